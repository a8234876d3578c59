"""From groups found among a sample to groups of all the hits."""

from functools import reduce
from operator import iadd
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleView,
    FloatView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.assignments import (
    group_count,
    group_sizes,
    means_to_groups,
    renumbered,
    sums_by_group,
    word_totals_to_groups,
)
from unbury.core.methods.topics.linkage import group_thresholds
from unbury.core.similarity.postings import Postings, postings_of
from unbury.core.similarity.prototypes import judged
from unbury.core.similarity.vectors import Vectors


class Assigned(NamedTuple):
    """A row for each distinct hit."""

    assignments: Ints
    means: Floats  # the mean similarity to each group's other hits


class Extension:
    """Assigns every distinct hit, given the assignments of some, in linear time and memory."""

    def __init__(self, analysed: AnalysedHits, vectors: Vectors, threshold: float) -> None:
        self._analysed, self._vectors, self._threshold = analysed, vectors, threshold
        self._postings = postings_of(vectors.words, np.arange(len(vectors)))
        given = analysed.embeddings
        self._embedded = None if given is None else np.count_nonzero(given, axis=1) > 0

    def assign(self, hits: Ints, assignments: Ints, parents: Ints | None) -> Assigned:
        """With `parents`, the groups lie within topics, and a hit stays within its own."""
        first = self._nearest(self._of_all(hits, assignments), parents)
        # Groups of all the hits are better guides than those of the sample.
        everyone = self._of_all(self._analysed.distinct, first.assignments)
        if self._embedded is None:
            everyone = _connected_parts(self._postings, everyone)
        return self._nearest(renumbered(everyone), parents)

    def _of_all(self, hits: Ints, assignments: Ints) -> Ints:
        everyone = np.full(len(self._vectors), -1)
        everyone[hits] = assignments
        return everyone

    def _nearest(self, everyone: Ints, parents: Ints | None) -> Assigned:
        vectors, hits = self._vectors, self._analysed.distinct
        assignments, sizes = everyone.take(hits), group_sizes(everyone)
        if not len(sizes):
            return Assigned(assignments, np.zeros((len(hits), 0), np.float32))
        sums = [sums_by_group(part, everyone) for part in vectors.dense]
        by_words, squares = word_totals_to_groups(self._postings, everyone)
        squares += sum(np.vecdot(part, part) for part in sums)
        by_dense = reduce(
            iadd, (part @ each.T for part, each in zip(vectors.dense, sums, strict=True))
        )
        totals = judged(vectors, self._embedded, by_words, by_dense, sums, squares).take(hits, 0)
        _leave_out_own(totals, assignments, vectors.squares.take(hits))
        if parents is not None:
            _keep_within(totals, assignments, parents)
        means = means_to_groups(totals, assignments)
        asked = group_thresholds(means, assignments, sizes, self._threshold, self._analysed.tuning)
        return Assigned(_accepted(means, sizes / np.sqrt(squares + 1e-12), asked), means)


@cython.cfunc
def _accepted(means: MatrixView, scales: DoubleView, asked: DoubleView) -> Ints:
    """Each hit's nearest group, if it has the mean that is asked there.

    The scales turn a mean into the similarity to the group's direction.
    """
    result = np.empty(means.shape[0], np.intp)
    assignments: IntBuffer = result
    with cython.nogil:
        for hit in range(len(assignments)):
            nearest: Int = 0
            highest: float = 0
            for group in range(len(scales)):
                if means[hit, group] * scales[group] > highest:
                    nearest, highest = group, means[hit, group] * scales[group]
            assignments[hit] = nearest if means[hit, nearest] > asked[nearest] else -1
    return result


@cython.cfunc
def _leave_out_own(totals: MatrixBuffer, assignments: IntView, squares: FloatView) -> None:
    for hit in range(len(assignments)):
        if assignments[hit] >= 0:
            totals[hit, assignments[hit]] -= squares[hit]


@cython.cfunc
def _keep_within(totals: MatrixBuffer, assignments: IntView, parents: IntView) -> None:
    parent_of: IntBuffer = np.zeros(totals.shape[1], np.intp)
    for hit in range(len(assignments)):
        if assignments[hit] >= 0:
            parent_of[assignments[hit]] = parents[hit]
    for hit in range(len(assignments)):
        for group in range(len(parent_of)):
            if parent_of[group] != parents[hit]:
                totals[hit, group] = 0


@cython.cfunc
def _connected_parts(postings: Postings, assignments: IntView) -> Ints:
    """Splits each group into the parts that words connect. A projection can lump strangers."""
    starts: IntView = postings.starts
    holders: IntView = postings.holders
    last_seen: IntBuffer = np.full(group_count(assignments), -1)  # a posting, in each group
    parts = _Parts(len(assignments))
    for term in range(len(starts) - 1):
        for at in range(starts[term], starts[term + 1]):
            group = assignments[holders[at]]
            if group >= 0:
                if last_seen[group] >= starts[term]:
                    parts.connect(holders[last_seen[group]], holders[at])
                last_seen[group] = at
    return parts.of_each()


@cython.final
@cython.cclass
class _Parts:
    """Disjoint sets of hits. Each goes by its first hit."""

    earlier: IntBuffer  # a hit of the same part; for the first, itself

    def __init__(self, hits: Int) -> None:
        self.earlier = np.arange(hits)

    @cython.cfunc
    @cython.exceptval(-1)
    def first(self, hit: Int) -> Int:
        while self.earlier[hit] != hit:
            self.earlier[hit] = self.earlier[self.earlier[hit]]
            hit = self.earlier[hit]
        return hit

    @cython.cfunc
    def connect(self, one: Int, other: Int) -> None:
        one, other = self.first(one), self.first(other)
        self.earlier[max(one, other)] = min(one, other)

    @cython.cfunc
    def of_each(self) -> Ints:
        for hit in range(len(self.earlier)):
            self.earlier[hit] = self.first(hit)
        return np.asarray(self.earlier)
