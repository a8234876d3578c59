"""Compiled loops over Lingo's sparse matrix of hits and terms."""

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
    strengths: Floats  # 1 for a term that the hit contains, or else those links' quality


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
    hits: IntView = postings.hits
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
                for at in range(bounds[hits[posting]], bounds[hits[posting] + 1]):
                    if values[at] and terms[at] != words[row]:
                        sums[row, column[terms[at]]] += values[at]
                        squares[row] += values[at] * values[at]
    return result


def matching_hits(
    labels: csr_array,
    postings: Postings,
    strengths: FloatView,
    literal: Postings,
    least_share: float,
    least_cosine: float,
) -> tuple[csr_array, Floats, Floats]:
    """For each label, the hits that have this share of its squared length and of its best cosine.

    Also gives two shares for each of those cells: that in the `literal` postings, and that with
    each of the `postings` at its strength.
    """
    bounds: IndexView = labels.indptr
    terms: IndexView = labels.indices
    values: FloatView = labels.data
    starts: IntView = postings.starts
    hits: IntView = postings.hits
    weights: FloatView = postings.weights
    literal_starts: IntView = literal.starts
    literal_hits: IntView = literal.hits
    most = int(np.diff(postings.starts).take(labels.indices).sum())
    indices, indptr = np.empty(most, np.int32), np.zeros(len(bounds), np.int32)
    results = np.empty((2, most))
    members: IndexBuffer = indices
    ends: IndexBuffer = indptr
    kept_literal: DoubleBuffer = results[0]
    kept_strength: DoubleBuffer = results[1]
    # These are by hit, for the label at hand.
    cosine: DoubleBuffer = np.zeros(postings.hit_count)
    share: DoubleBuffer = np.zeros(len(cosine))
    literal_share: DoubleBuffer = np.zeros(len(cosine))
    strength: DoubleBuffer = np.zeros(len(cosine))
    found: IntBuffer = np.empty(len(cosine), np.intp)  # its first `count` have any of its terms
    end: Int = 0
    for label in range(len(bounds) - 1):
        count: Int = 0
        best = 0.0
        for cell in range(bounds[label], bounds[label + 1]):
            term = terms[cell]
            weight: float = values[cell]
            for at in range(starts[term], starts[term + 1]):
                hit = hits[at]
                if not share[hit]:
                    found[count] = hit
                    count += 1
                cosine[hit] += weight * weights[at]
                best = max(best, cosine[hit])
                share[hit] += weight * weight
                strength[hit] += weight * weight * strengths[at]
            for at in range(literal_starts[term], literal_starts[term + 1]):
                literal_share[literal_hits[at]] += weight * weight
        for at in range(count):
            hit = found[at]
            if cosine[hit] >= least_cosine * best and share[hit] >= least_share:
                members[end] = hit
                kept_literal[end], kept_strength[end] = literal_share[hit], strength[hit]
                end += 1
            cosine[hit] = share[hit] = literal_share[hit] = strength[hit] = 0
        ends[label + 1] = end
    matrix = csr_array(
        (np.ones(end, np.float32), indices[:end], indptr), (len(bounds) - 1, len(share))
    )
    return matrix, results[0, :end], results[1, :end]
