"""From groups found among a sample to groups of all the hits."""

import math
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleView,
    FloatView,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
)
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.assignments import (
    group_sizes,
    means_to_groups,
    renumbered,
    sums_by_group,
    word_sums_by_group,
    word_totals,
)
from unbury.core.methods.topics.linkage import group_thresholds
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
        self._has_text = np.diff(vectors.words.indptr) > 0
        given = analysed.embeddings
        self._embedded = None if given is None else np.count_nonzero(given, axis=1) > 0

    def assign(self, sample: Ints, assignments: Ints, parents: Ints | None) -> Assigned:
        """With `parents`, the groups lie within topics, and a hit stays within its own."""
        distinct, tuning = self._analysed.distinct, self._analysed.tuning
        everyone, rows = self._of_all(sample, assignments), np.arange(len(distinct))
        if parents is not None:
            parents = self._of_all(distinct, parents)
            rows = np.isin(parents.take(distinct), parents[everyone >= 0]).nonzero()[0]
        hits = distinct.take(rows)

        # Groups of many hits are better guides than those of the sample.
        is_guide = everyone >= 0
        is_guide[hits[:: math.ceil(len(hits) / tuning.guides) or 1]] = True
        guides = is_guide.nonzero()[0]
        everyone = self._of_all(guides, self._nearest(guides, everyone, parents).assignments)
        if self._embedded is None:
            everyone = _connected_parts(self._vectors.words, everyone)
        return _among(self._nearest(hits, renumbered(everyone), parents), rows, len(distinct))

    def _of_all(self, hits: Ints, assignments: Ints) -> Ints:
        everyone = np.full(len(self._vectors), -1)
        everyone[hits] = assignments
        return everyone

    def _nearest(self, hits: Ints, everyone: Ints, parents: Ints | None) -> Assigned:
        """A row for each of these hits, which include all the groups' members."""
        assignments, sizes = everyone.take(hits), group_sizes(everyone)
        if not len(sizes):
            return Assigned(assignments, np.zeros((len(hits), 0), np.float32))
        totals, squares = self._totals(hits, everyone)
        _leave_out_own(totals, assignments, self._vectors.squares.take(hits))
        if parents is not None:
            _keep_within(totals, assignments, parents.take(hits))
        means = means_to_groups(totals, assignments)
        asked = group_thresholds(means, assignments, sizes, self._threshold, self._analysed.tuning)
        return Assigned(_accepted(means, sizes / np.sqrt(squares + 1e-12), asked), means)

    def _totals(self, hits: Ints, everyone: Ints) -> tuple[Floats, Floats]:
        """These hits' similarity to each group's sum, and those sums' squared lengths."""
        vectors = self._vectors
        words = word_sums_by_group(vectors.words, everyone)
        dense = [sums_by_group(part, everyone) for part in vectors.dense]
        squares = np.einsum("ij,ij->j", words, words) + sum(np.vecdot(d, d) for d in dense)
        by_words, by_dense = word_totals(vectors.words, hits, words), vectors.dot_rows(hits, dense)
        embedded = None if self._embedded is None else self._embedded.take(hits)
        totals = judged(self._has_text.take(hits), embedded, by_words, by_dense, dense, squares)
        return totals, squares


def _among(some: Assigned, rows: Ints, count: Int) -> Assigned:
    """With these rows among so many, of which the others are like no group."""
    if len(rows) == count:
        return some
    every = Assigned(np.full(count, -1), np.zeros((count, some.means.shape[1]), np.float32))
    every.assignments[rows], every.means[rows] = some
    return every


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
def _connected_parts(words: csr_array, assignments: Ints) -> Ints:
    """Splits each group into the parts that words connect. A projection can lump strangers."""
    starts: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = words.data
    group_of: IntView = assignments
    members = (assignments >= 0).nonzero()[0]
    by_group: IntView = members.take(assignments.take(members).argsort(kind="stable"))
    holders: IntBuffer = np.full(words.shape[1], -1)  # each term's first in the latest group
    parts = _Parts(len(group_of))
    for hit in by_group:
        for at in range(starts[hit], starts[hit + 1]):
            if values[at]:
                holder = holders[terms[at]]
                if holder < 0 or group_of[holder] != group_of[hit]:
                    holders[terms[at]] = hit
                elif parts.earlier[holder] != parts.earlier[hit]:
                    parts.connect(holder, hit)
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
