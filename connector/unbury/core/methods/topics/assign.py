"""From groups found among a sample to groups of all the hits."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    FloatView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, indicator
from unbury.core.methods.topics.assignments import (
    group_count,
    group_sizes,
    means_to_groups,
    renumbered,
)
from unbury.core.methods.topics.linkage import group_thresholds
from unbury.core.similarity.postings import postings_of
from unbury.core.similarity.prototypes import Prototypes, similarities
from unbury.core.similarity.vectors import Vectors


class Assigned(NamedTuple):
    """A row for each distinct hit."""

    assignments: Ints
    means: Floats  # the mean similarity to each group's other hits


def extend(
    analysed: AnalysedHits,
    vectors: Vectors,
    assignments: Ints,
    threshold: float,
    parents: Ints | None,
) -> Assigned:
    """Assigns every distinct hit, given the assignments of some, in linear time and memory.

    With `parents`, the groups lie within topics, and a hit stays within its own.
    """
    hits, sizes = analysed.distinct, group_sizes(assignments)
    if not len(sizes):
        return Assigned(assignments, np.zeros((len(hits), 0), np.float32))
    given = analysed.embeddings
    embedded = None if given is None else np.count_nonzero(given, axis=1) > 0
    everyone = np.full(len(vectors), -1)
    everyone[hits] = assignments
    sums = vectors.mixed(indicator(everyone, len(sizes)))
    totals = similarities(vectors, embedded, sums).take(hits, axis=0)
    _leave_out_own(totals, assignments, vectors.squares.take(hits))
    if parents is not None:
        _keep_within(totals, assignments, parents)
    means = means_to_groups(totals, assignments)
    asked = group_thresholds(means, assignments, sizes, threshold, analysed.tuning)
    # From a mean to the similarity to a prototype.
    scale = sizes.astype(np.float32) / np.sqrt(sums.squares + 1e-12)
    prototypes = Prototypes(sums, asked * scale, np.arange(len(sizes), dtype=np.int32), 0.0)
    return Assigned(prototypes.accepted(*prototypes.best(means * scale)), means)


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


def without_strangers(analysed: AnalysedHits, vectors: Vectors, assignments: IntView) -> Ints:
    """Splits each group into the parts that words connect. A projection can lump strangers."""
    if analysed.embeddings is not None:
        return renumbered(assignments)
    postings = postings_of(vectors.words, analysed.distinct)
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
    return renumbered(parts.of_each())


@cython.final
@cython.cclass
class _Parts:
    """Disjoint sets of hits. Each goes by its first hit."""

    earlier: IntBuffer  # a hit of the same part; for the first, itself

    def __init__(self, hits: Int) -> None:
        self.earlier = np.arange(hits)

    @cython.cfunc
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
