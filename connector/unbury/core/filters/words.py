"""Chooses the words that tell each cluster's members from the hits around them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import spans, tally
from unbury.core.counting import best_in_each
from unbury.core.tuning import Tuning

Rule = list[list[int]]  # a hit meets it if it has a term of each list


def choose_rules(
    analysed: AnalysedHits, ranks: Sequence[Sequence[int]], parents: Sequence[int]
) -> list[list[Rule]]:
    """For each group, the rules of which a hit must meet one.

    A sub-topic is compared with its parent, and a topic, whose parent is -1, with the whole list.
    """
    tuning, counts, list_df = analysed.tuning, analysed.terms.counts, analysed.terms.df
    sizes, width = np.array([*map(len, ranks)]), len(list_df)
    members = np.fromiter(chain.from_iterable(ranks), np.intp, sizes.sum()) - 1
    at, lengths = spans(counts.indptr, members)
    rows = np.arange(len(ranks)).repeat(sizes).repeat(lengths)
    cells, inside = tally(rows * width + counts.indices.take(at))
    shared = (inside > 1).nonzero()[0]  # a single member is better named by its ID
    cells, inside = cells.take(shared), inside.take(shared)
    group, term = np.divmod(cells, width)
    parent = np.take(parents, group)
    in_parent = inside.take(cells.searchsorted(parent * width + term))
    around = np.where(parent < 0, list_df.take(term), in_parent)

    # Long texts offer many words that fit by chance.
    length = len(at) / len(members) / tuning.filter_short_text
    doubt = max(length, 1) ** tuning.filter_length_power
    precision = inside / (around + tuning.filter_doubt * doubt)
    scores = inside * precision**tuning.filter_precision_power
    usual = np.maximum(tuning.filter_usual * sizes, tuning.filter_usual_hits)
    is_usual = inside >= usual.take(group)
    able = ((precision >= tuning.filter_paired) | is_usual & (inside < around)).nonzero()[0]
    best = able.take(best_in_each(group.take(able), scores.take(able), tuning.filter_words))

    words: list[list[tuple[int, float, bool]]] = [[] for _ in ranks]
    facts = (column.take(best).tolist() for column in (term, precision, is_usual))
    for number, word in zip(group.take(best).tolist(), zip(*facts, strict=True), strict=True):
        words[number].append(word)
    return [_rules(each, tuning) for each in words]


def _rules(words: list[tuple[int, float, bool]], tuning: Tuning) -> list[Rule]:
    """A precise word counts alone, and the others in pairs: one from each half of them."""
    alone = [term for term, precision, _ in words if precision >= tuning.filter_alone]
    paired = [
        t for t, precision, _ in words if tuning.filter_paired <= precision < tuning.filter_alone
    ]
    usual = [[term] for term, _, is_usual in words if is_usual]
    if not alone and len(usual) > 1:  # none is its own, but together they are
        return [usual]
    return [rule for rule in ([alone], [paired[::2], paired[1::2]]) if all(rule)]
