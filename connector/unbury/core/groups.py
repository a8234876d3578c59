"""What every method returns. Hits go by their number here, counted from 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Flags, Ints, commonest
from unbury.results import SearchEffort

_MOST_COPIES = 20  # groups of them


class Name(NamedTuple):
    label: str
    terms: list[int]  # the label's content terms
    phrases: dict[str, float]  # the label's score is 1
    nearness: float = 1  # its cosine with the group in a taught space


class Group(NamedTuple):
    members: Ints  # ascending
    core: Ints
    score: float
    name: Name | None = None  # if the method names its groups itself
    links: Sequence[str] = ()  # WordNet links that the method used
    parent: int = -1  # for a sub-topic, its topic's position in the tree

    def among(self, hits: Ints) -> "Group":
        """Without the members that are none of these hits."""
        kept = {*hits.tolist()}
        return self.part(np.array([hit for hit in self.members.tolist() if hit in kept], np.intp))

    def part(self, members: Ints) -> "Group":
        """With only these of its members."""
        if len(members) == len(self.members):
            return self
        kept = {*members.tolist()}
        core = [hit for hit in self.core.tolist() if hit in kept]
        core = core if len(core) >= 2 else members[:2].tolist()
        return self._replace(members=members, core=np.array(core, np.intp))


class Grouping(NamedTuple):
    groups: list[Group]  # the tree: topics, best first, and then sub-topics
    search: SearchEffort | None = None


def groups_of_copies(original: Ints, among: Flags) -> list[Group]:
    """The largest sets of copies among these hits."""
    originals = np.where(among, original, -1)
    repeated = commonest(np.bincount(originals + 1)[1:], 2, _MOST_COPIES)
    sets = ((originals == first).nonzero()[0] for first in repeated)
    return [Group(members, members[:2], 0.0) for members in sets]
