"""Lingo's content discovery: the vector space model, with each label as a query."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    DoubleBuffer,
    FloatView,
    IndexBuffer,
    IndexView,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.methods.lingo.features import Features
from unbury.core.similarity.loops import postings_of
from unbury.core.tuning import Tuning


class Content(NamedTuple):
    """The hits of each label."""

    members: csr_array  # a row for each label, with a 1 in its hits' columns
    is_literal: Flags  # for each of those cells: the member needs no synonym
    qt_factor: Floats  # what synonyms added to each label

    def hits_of(self, label: Int) -> tuple[Ints, Ints]:
        """Its members, and the literal ones."""
        span = slice(self.members.indptr[label], self.members.indptr[label + 1])
        hits = self.members.indices[span].astype(np.intp)
        return np.sort(hits), np.sort(hits[self.is_literal[span]])


def find_content(labels: csr_array, features: Features, tuning: Tuning) -> Content:
    """A member holds enough of the label, and is near enough beside the label's best hit."""
    bounds: IndexView = labels.indptr
    words: IndexView = labels.indices
    values: FloatView = labels.data
    least_held: float = tuning.lingo_held
    passing: float = tuning.lingo_passing
    query = _Query(features)
    most: Int = 0
    for word in words:
        most += query.starts[word + 1] - query.starts[word]
    indices, indptr = np.empty(most, np.int32), np.zeros(len(bounds), np.int32)
    flags, qualities = np.empty(most, bool), np.zeros(len(bounds) - 1)
    members: IndexBuffer = indices
    ends: IndexBuffer = indptr
    is_literal: ByteBuffer = flags
    reached: DoubleBuffer = qualities
    end: Int = 0
    for label in range(len(reached)):
        query.clear()
        for at in range(bounds[label], bounds[label + 1]):
            query.add(words[at], values[at])
        for nth in range(query.count):
            hit = query.found[nth]
            if query.cosines[hit] >= passing * query.best and query.held[hit] >= least_held:
                members[end], is_literal[end] = hit, query.literal[hit] >= least_held
                if not is_literal[end]:
                    reached[label] += query.strength[hit]
                end += 1
        ends[label + 1] = end
    shape = len(reached), len(query.found)
    matrix = csr_array((np.ones(end, np.float32), indices[:end], indptr), shape)
    # Quantity times mean quality is the sum of the qualities.
    return Content(matrix, flags[:end], 1 + np.log1p(qualities))


@cython.final
@cython.cclass
class _Query:
    """How each hit matches the words added so far."""

    starts: IntView
    holders: IntView
    weights: FloatView
    strengths: FloatView
    literal_starts: IntView
    literal_holders: IntView

    found: IntBuffer  # its first `count` are the hits that match at all
    count: Int
    cosines: DoubleBuffer
    best: float
    held: DoubleBuffer  # the share of the query's squared length
    literal: DoubleBuffer  # the same without synonyms
    strength: DoubleBuffer  # the same with each synonym at its link's quality

    def __init__(self, features: Features) -> None:
        hits = np.arange(features.vectors.shape[0])
        self.starts, self.holders, self.weights, _ = postings_of(features.vectors, hits)
        self.strengths = postings_of(features.strength, hits).weights  # in the same cells
        self.literal_starts, self.literal_holders, _, _ = postings_of(features.literal, hits)
        self.found = np.empty(len(hits), np.intp)
        self.cosines, self.held, self.literal, self.strength = np.zeros((4, len(hits)))

    @cython.cfunc
    def clear(self) -> None:
        for nth in range(self.count):
            hit = self.found[nth]
            self.cosines[hit] = self.held[hit] = self.literal[hit] = self.strength[hit] = 0
        self.count, self.best = 0, 0

    @cython.cfunc
    def add(self, word: Int, weight: float) -> None:
        for at in range(self.starts[word], self.starts[word + 1]):
            hit = self.holders[at]
            if not self.held[hit]:
                self.found[self.count] = hit
                self.count += 1
            self.cosines[hit] += weight * self.weights[at]
            self.best = max(self.best, self.cosines[hit])
            self.held[hit] += weight * weight
            self.strength[hit] += weight * weight * self.strengths[at]
        for at in range(self.literal_starts[word], self.literal_starts[word + 1]):
            self.literal[self.literal_holders[at]] += weight * weight
