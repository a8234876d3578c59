"""Lingo's sums over the sparse matrix of hits and terms."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    FloatBuffer,
    FloatView,
    IndexBuffer,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints
from unbury.core.similarity.loops import Postings


class Cells(NamedTuple):
    """Hit h's terms lie from starts[h] up to starts[h + 1] in the other three."""

    starts: Ints
    terms: Ints
    counts: Floats  # 1 for a term that only links lead to
    strengths: Floats  # 1 for a term that the hit holds, or else those links' quality


def with_linked_terms(counts: csr_array, links: Postings) -> Cells:
    """Each hit's terms, and those that they link to. `links` lists each source's targets."""
    bounds: IndexView = counts.indptr
    own_terms: IndexView = counts.indices
    own_counts: FloatView = counts.data
    link_starts: IntView = links.starts
    targets: IntView = links.hits
    qualities: FloatView = links.weights
    most: Int = len(own_terms)
    for term in own_terms:
        most += link_starts[term + 1] - link_starts[term]
    cells = Cells(
        np.zeros(len(bounds), np.int32),
        np.empty(most, np.int32),
        np.ones(most, np.float32),
        np.zeros(most, np.float32),
    )
    starts: IndexBuffer = cells.starts
    terms: IndexBuffer = cells.terms
    new_counts: FloatBuffer = cells.counts
    strengths: FloatBuffer = cells.strengths
    latest: IntBuffer = np.full(links.hit_count, -1)  # each term's last cell
    end: Int = 0
    with cython.nogil:
        for hit in range(len(bounds) - 1):
            for at in range(bounds[hit], bounds[hit + 1]):
                terms[end], new_counts[end], strengths[end] = own_terms[at], own_counts[at], 1
                latest[own_terms[at]] = end
                end += 1
            for at in range(bounds[hit], bounds[hit + 1]):
                for link in range(link_starts[own_terms[at]], link_starts[own_terms[at] + 1]):
                    target = targets[link]
                    if latest[target] < starts[hit]:
                        terms[end], latest[target] = target, end
                        end += 1
                    strengths[latest[target]] = min(strengths[latest[target]] + qualities[link], 1)
            starts[hit + 1] = end
    return Cells(cells.starts, cells.terms[:end], cells.counts[:end], cells.strengths[:end])


def contexts_of(words: IntView, postings: Postings, vectors: csr_array) -> tuple[Floats, Floats]:
    """For each word, the sum of its hits' vectors, and of their squared lengths.

    A word is no part of its own context. Only the terms that have weight get a column.
    """
    starts: IntView = postings.starts
    holders: IntView = postings.hits
    bounds: IndexView = vectors.indptr
    terms: IndexView = vectors.indices
    values: FloatView = vectors.data
    has_weight = np.bincount(vectors.indices, vectors.data) > 0
    column: IntView = has_weight.cumsum() - 1
    result = np.zeros((len(words), np.count_nonzero(has_weight)), np.float32), np.zeros(len(words))
    sums: MatrixBuffer = result[0]
    squares: DoubleBuffer = result[1]
    with cython.nogil:
        for row in range(len(words)):
            for posting in range(starts[words[row]], starts[words[row] + 1]):
                for at in range(bounds[holders[posting]], bounds[holders[posting] + 1]):
                    if values[at] and terms[at] != words[row]:
                        sums[row, column[terms[at]]] += values[at]
                        squares[row] += values[at] * values[at]
    return result
