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
    groups = []
    for number in range(len(found.sizes)):
        if found.sizes[number]:
            clique = cores.get(number)
            core = found.most_central(number) if clique is None else cliques[clique]
            groups.append((number, Group(found.members(number), core, found.score(number))))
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
    scratch: IntBuffer

    def __init__(
        self, analysed: AnalysedHits, assigned: Assigned, secondary_threshold: float
    ) -> None:
        self.hits, self.of_row, self.means = analysed.distinct, assigned.assignments, assigned.means
        self.of_hit = _with_copies(analysed, assigned.assignments)
        self.sizes = np.zeros(self.means.shape[1], np.intp)
        self.fits, self.needed = np.zeros(len(self.sizes)), np.empty(len(self.hits))
        self.scratch = np.empty(len(self.of_hit), np.intp)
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
    def members(self, group: Int) -> Ints:
        room: Int = self.sizes[group] // _OWN_FOR_SECONDARY
        row: Int = 0
        size: Int = 0
        for hit in range(len(self.of_hit)):
            is_member = self.of_hit[hit] == group
            if row < len(self.hits) and self.hits[row] == hit:
                if room and not is_member and self.means[row, group] > self.needed[row]:
                    is_member = True
                    room -= 1
                row += 1
            if is_member:
                self.scratch[size] = hit
                size += 1
        result = np.empty(size, np.intp)
        members: IntBuffer = result
        for at in range(size):
            members[at] = self.scratch[at]
        return result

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
