"""Pairs new topics with old ones, so that a topic which is found again keeps its ID."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import product
from typing import TypeVar

Old = TypeVar("Old", bound=Hashable)
New = TypeVar("New", bound=Hashable)


def match(
    similarity: Mapping[tuple[Old, New], float],
    minimum: float,
    is_second_choice: Callable[[Old, New], bool] = lambda old, new: False,
) -> dict[New, Old]:
    """Gives each new topic at most one old one, and no old one twice.

    Pairs that reach `minimum` are taken greedily, the most similar first. Second choices come after
    all other pairs, and ties go by the order of `similarity`.
    """
    pairs = [pair for pair, value in similarity.items() if value >= minimum]
    pairs.sort(key=lambda pair: (is_second_choice(*pair), -similarity[pair]))
    matched: dict[New, Old] = {}
    taken: set[Old] = set()
    for old, new in pairs:
        if new not in matched and old not in taken:
            matched[new] = old
            taken.add(old)
    return matched


def member_f1(
    documents: Iterable[tuple[tuple[Old, ...], tuple[New, ...]]],
) -> dict[tuple[Old, New], float]:
    """Scores each old and new topic that share members. A document is its old and new topics."""
    old_sizes: Counter[Old] = Counter()
    new_sizes: Counter[New] = Counter()
    shared: Counter[tuple[Old, New]] = Counter()
    for (were, are), count in Counter(documents).items():
        old_sizes.update(dict.fromkeys(were, count))
        new_sizes.update(dict.fromkeys(are, count))
        shared.update(dict.fromkeys(product(were, are), count))
    return {
        (old, new): 2 * n / (old_sizes[old] + new_sizes[new]) for (old, new), n in shared.items()
    }
