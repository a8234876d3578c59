"""What every method returns. Hits go by their number here, counted from 0."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from unbury.core.arrays import Flags, Ints, commonest
from unbury.results import SearchEffort

_MOST_COPIES = 20  # groups of them


@dataclass(frozen=True)
class Name:
    label: str
    terms: list[int]  # the label's content terms
    phrases: dict[str, float]  # the label's score is 1


@dataclass(frozen=True)
class Group:
    members: Ints  # ascending
    core: Ints
    score: float
    name: Name | None = None  # if the method names its groups itself
    links: list[str] = field(default_factory=list)  # WordNet links that the method used

    def among(self, hits: Ints) -> "Group":
        """Without the members that are none of these hits."""
        members = np.intersect1d(self.members, hits, assume_unique=True)
        if len(members) == len(self.members):
            return self
        core = np.intersect1d(self.core, members, assume_unique=True)
        return replace(self, members=members, core=core if len(core) >= 2 else members[:2])


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # best first
    search: SearchEffort | None = None
    split: Callable[[], list[tuple[int, Group]]] = list  # sub-groups, each with its group's number


def groups_of_copies(original: Ints, among: Flags) -> list[Group]:
    """The largest sets of copies among these hits."""
    originals = np.where(among, original, -1)
    repeated = commonest(np.bincount(originals + 1)[1:], 2, _MOST_COPIES)
    sets = ((originals == first).nonzero()[0] for first in repeated)
    return [Group(members, members[:2], 0.0) for members in sets]
