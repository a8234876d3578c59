"""Grows groups of hits by their similarity."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    DoubleView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
)

from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.assignments import (
    group_count,
    group_sizes,
    means_to_groups,
    regrouped,
    renumbered,
    totals_between_groups,
    totals_to_groups,
)
from unbury.core.tuning import Tuning


def grow(similarity: Floats, cores: Ints, to_merge: float, to_join: float, tuning: Tuning) -> Ints:
    return settle(similarity, merge(similarity, cores, to_merge, tuning), to_join, tuning)


def merge(similarity: Floats, cores: Ints, threshold: float, tuning: Tuning) -> Ints:
    """Average linkage: joins groups, and lone hits, while they are far enough above the threshold.

    All groups that are each other's best match merge in one round, so there are few rounds.
    """
    assignments = cores.copy()
    group_of: IntBuffer = assignments
    groups: Int = group_count(cores)
    for hit in range(len(group_of)):
        if group_of[hit] < 0:
            group_of[hit] = groups
            groups += 1
    linkage = _Linkage(similarity, assignments, threshold, tuning.merge_tightness)
    while linkage.merge_mutual_best():
        pass
    return regrouped(assignments, linkage.leaders())


@cython.final
@cython.cclass
class _Linkage:
    """Two groups that merge go by the lower number."""

    totals: MatrixBuffer
    sizes: IntBuffer
    merged_into: IntBuffer
    left: IntBuffer  # its first `count` are the groups that remain
    count: Int
    best: IntBuffer
    gains: DoubleBuffer  # of merging with the best
    shares: DoubleBuffer  # 1 / size
    tightness: DoubleBuffer
    threshold: float
    tightness_share: float

    def __init__(
        self, similarity: Floats, assignments: Ints, threshold: float, tightness_share: float
    ) -> None:
        self.totals = totals_between_groups(similarity, assignments)
        self.sizes = group_sizes(assignments)
        self.count = len(self.sizes)
        self.merged_into, self.left = np.arange(self.count), np.arange(self.count)
        self.best, self.gains = np.empty(self.count, np.intp), np.empty(self.count)
        self.shares, self.tightness = np.empty(self.count), np.empty(self.count)
        self.threshold, self.tightness_share = threshold, tightness_share

    @cython.cfunc
    def merge_mutual_best(self) -> Flag:
        """Whether any did."""
        self._find_best()
        before, self.count = self.count, 0
        for at in range(before):
            group = self.left[at]
            other = self.best[group]
            if 0 <= other < group and self.best[other] == group:
                self._merge(other, group)
            else:
                self.left[self.count] = group
                self.count += 1
        return self.count < before

    @cython.cfunc
    def _find_best(self) -> None:
        for at in range(self.count):
            group = self.left[at]
            share = self.shares[group] = 1 / self.sizes[group]
            excess = self.totals[group, group] * share * share - self.threshold
            tightness = self.tightness[group] = sqrt(max(excess, 0) * self.tightness_share)
            self.best[group], self.gains[group] = -1, 0
            for earlier in range(at):
                other = self.left[earlier]
                excess = self.totals[group, other] * share * self.shares[other] - self.threshold
                gain = excess - tightness * self.tightness[other]
                if gain > self.gains[group]:
                    self.best[group], self.gains[group] = other, gain
                if gain > self.gains[other]:
                    self.best[other], self.gains[other] = group, gain

    @cython.cfunc
    def _merge(self, one: Int, other: Int) -> None:
        for group in range(len(self.sizes)):
            self.totals[one, group] += self.totals[other, group]
        for group in range(len(self.sizes)):
            self.totals[group, one] += self.totals[group, other]
        self.sizes[one] += self.sizes[other]
        self.merged_into[other] = one

    @cython.cfunc
    def leaders(self) -> Ints:
        """The group that each one ended in."""
        for group in range(len(self.merged_into)):
            self.merged_into[group] = self.merged_into[self.merged_into[group]]
        return np.asarray(self.merged_into)


def settle(similarity: Floats, assignments: Ints, threshold: float, tuning: Tuning) -> Ints:
    """Moves each hit to the group that draws it most, or out of all if none draws it."""
    for _ in range(tuning.settling_passes):
        assignments = renumbered(assignments)
        means = means_to_groups(totals_to_groups(similarity, assignments), assignments)
        sizes = group_sizes(assignments)
        asked = group_thresholds(means, assignments, sizes, threshold, tuning)
        assignments = _strongest(means, asked, sizes**tuning.size_power)
    return renumbered(assignments)


def group_thresholds(
    means: MatrixView, assignments: IntView, sizes: IntView, threshold: float, tuning: Tuning
) -> Floats:
    """The mean similarity that each group asks of a hit. A tight group asks more."""
    tightness: float = tuning.join_tightness
    result = np.zeros(len(sizes))
    asked: DoubleBuffer = result
    for hit in range(len(assignments)):
        if assignments[hit] >= 0:
            asked[assignments[hit]] += means[hit, assignments[hit]]
    for group in range(len(sizes)):
        within = asked[group] / max(sizes[group], 1)
        asked[group] = threshold + tightness * max(within - threshold, 0)
    return result


@cython.cfunc
def _strongest(means: MatrixView, asked: DoubleView, weights: DoubleView) -> Ints:
    """For each hit, the group that draws it most, if any does."""
    result = np.empty(means.shape[0], np.intp)
    assignments: IntBuffer = result
    for hit in range(len(assignments)):
        assignments[hit], strongest = -1, 0.0
        for group in range(len(asked)):
            pull = (means[hit, group] - asked[group]) * weights[group]
            if pull > strongest:
                assignments[hit], strongest = group, pull
    return result
