"""Makes groups of the assignments: with copies, secondary members, a core and a score."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import DoubleBuffer, Int, IntBuffer, IntView, MatrixView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Group, groups_of_copies
from unbury.core.methods.topics.assign import Assigned
from unbury.core.methods.topics.assignments import regrouped

# A group has this many hits of its own for each secondary one, so two overlap by under a half.
_OWN_FOR_SECONDARY = 3


def gather(
    analysed: AnalysedHits,
    assigned: Assigned,
    cliques: Ints,
    offsets: Ints,
    secondary_threshold: float,
) -> dict[int, Group]:
    """The groups by their number, best first, with copies beside their originals.

    `cliques` holds the members of the pseudo-cliques, heaviest first, between these offsets.
    """
    found = _Gathering(analysed, assigned, secondary_threshold)
    cores = _heaviest_inside(found.of_hit, cliques, offsets)
    members, groups = found.members(), []
    for number in range(len(found.sizes)):
        if found.sizes[number]:
            clique = cores.get(number)
            core = found.most_central(number) if clique is None else cliques[clique]
            groups.append((number, Group(members[number], core, found.score(number))))
    return dict(sorted(groups, key=lambda each: -each[1].score))


def lone_copies(analysed: AnalysedHits, assignments: Ints) -> list[Group]:
    """The groups of copies whose original fits no topic."""
    is_lone = _with_copies(analysed, assignments) < 0
    has_copies = np.count_nonzero(is_lone) > np.count_nonzero(assignments < 0)
    return groups_of_copies(analysed.original, is_lone) if has_copies else []


@cython.final
@cython.cclass
class _Gathering:
    """A row is a distinct hit."""

    hits: IntView  # of each row
    of_row: IntView
    of_hit: IntView
    means: MatrixView
    sizes: IntBuffer  # in rows
    fits: DoubleBuffer  # each group's sum of its rows' means
    needed: DoubleBuffer  # the mean that makes each row a secondary member

    def __init__(
        self, analysed: AnalysedHits, assigned: Assigned, secondary_threshold: float
    ) -> None:
        self.hits, self.of_row, self.means = analysed.distinct, assigned.assignments, assigned.means
        self.of_hit = _with_copies(analysed, assigned.assignments)
        self.sizes = np.zeros(self.means.shape[1], np.intp)
        self.fits, self.needed = np.zeros(len(self.sizes)), np.empty(len(self.hits))
        closeness: float = analysed.tuning.secondary_closeness
        for row in range(len(self.hits)):
            group, fit = self.of_row[row], 0.0
            if group >= 0:
                fit = self.means[row, group]
                self.sizes[group] += 1
                self.fits[group] += fit
            self.needed[row] = max(closeness * fit, secondary_threshold)

    @cython.cfunc
    def score(self, group: Int) -> float:
        return sqrt(self.sizes[group] * max(self.fits[group], 0))

    @cython.cfunc
    def members(self) -> list[Ints]:
        """Of each group. Its room for secondary ones goes to the earliest."""
        room: IntBuffer = np.asarray(self.sizes) // _OWN_FOR_SECONDARY
        lists = _Lists(room, self.of_hit)
        row: Int = 0
        for hit in range(len(self.of_hit)):
            own = self.of_hit[hit]
            if own >= 0:
                lists.add(own, hit)
            if row < len(self.hits) and self.hits[row] == hit:
                needed = self.needed[row]
                for group in range(len(room)):
                    if self.means[row, group] > needed and group != own and room[group]:
                        lists.add(group, hit)
                        room[group] -= 1
                row += 1
        return lists.arrays()

    @cython.cfunc
    def most_central(self, group: Int) -> Ints:
        """The two hits that stand in for a core."""
        best: Int = -1
        second: Int = -1
        for row in range(len(self.hits)):
            if self.of_row[row] != group:
                continue
            if best < 0 or self.means[row, group] >= self.means[best, group]:
                best, second = row, best
            elif second < 0 or self.means[row, group] >= self.means[second, group]:
                second = row
        pair = [self.hits[best]] if second < 0 else [self.hits[best], self.hits[second]]
        return np.array(sorted(pair), np.intp)


@cython.final
@cython.cclass
class _Lists:
    """A list of hits for each group, side by side in one array."""

    hits: IntBuffer
    starts: IntBuffer
    ends: IntBuffer

    def __init__(self, spare: IntView, assignments: IntView) -> None:
        """Each has space for the hits that are assigned to it, and so many more."""
        self.starts, self.ends = np.empty(len(spare), np.intp), np.zeros(len(spare), np.intp)
        for group in assignments:
            if group >= 0:
                self.ends[group] += 1
        size: Int = 0
        for group in range(len(spare)):
            self.starts[group] = size
            size += self.ends[group] + spare[group]
            self.ends[group] = self.starts[group]
        self.hits = np.empty(size, np.intp)

    @cython.cfunc
    def add(self, group: Int, hit: Int) -> None:
        self.hits[self.ends[group]] = hit
        self.ends[group] += 1

    @cython.cfunc
    def arrays(self) -> list[Ints]:
        hits = np.asarray(self.hits)
        return [hits[self.starts[group] : self.ends[group]] for group in range(len(self.ends))]


@cython.cfunc
def _with_copies(analysed: AnalysedHits, assignments: Ints) -> Ints:
    """From the distinct hits' assignments to all hits'."""
    of_original = np.empty(len(analysed.original), np.intp)
    of_original[analysed.distinct] = assignments
    return regrouped(analysed.original, of_original)


@cython.cfunc
def _heaviest_inside(assignments: IntView, cliques: IntView, offsets: IntView) -> dict[int, slice]:
    """For each group, where its heaviest pseudo-clique is, of those that lie wholly inside it."""
    heaviest = {}
    for clique in range(len(offsets) - 1):
        start, end = offsets[clique], offsets[clique + 1]
        group, at = assignments[cliques[start]], start
        while at < end and assignments[cliques[at]] == group:
            at += 1
        if at == end and group not in heaviest:
            heaviest[group] = slice(start, end)
    return heaviest
