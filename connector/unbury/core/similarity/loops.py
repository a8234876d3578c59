"""Compiled loops that sum hits' similarity in words from an inverted index."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    FloatBuffer,
    FloatView,
    IndexView,
    IntBuffer,
    IntView,
    MatrixBuffer,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints


class Postings(NamedTuple):
    """For each term, the hits in which it has weight. They are numbered from 0, as given."""

    starts: Ints  # term t lies from starts[t] up to starts[t + 1] in the next two
    hits: Ints  # ascending
    weights: Floats
    hit_count: int


def postings_of(words: csr_array, hits: IntView) -> Postings:
    bounds: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = np.asarray(words.data, np.float32)
    offsets = np.zeros(words.shape[1] + 1, np.intp)
    starts: IntBuffer = offsets
    for hit in hits:
        for at in range(bounds[hit], bounds[hit + 1]):
            starts[terms[at]] += values[at] != 0
    for term in range(1, len(starts)):
        starts[term] += starts[term - 1]

    size = starts[len(starts) - 1]
    postings = Postings(offsets, np.empty(size, np.intp), np.empty(size, np.float32), len(hits))
    listed: IntBuffer = postings.hits
    weights: FloatBuffer = postings.weights
    for number in range(len(hits) - 1, -1, -1):  # each term fills from its end to its start
        for at in range(bounds[hits[number]], bounds[hits[number] + 1]):
            if values[at]:
                starts[terms[at]] -= 1
                listed[starts[terms[at]]] = number
                weights[starts[terms[at]]] = values[at]
    return postings


def products_among(postings: Postings) -> Floats:
    """Of each of the hits with each other; 0 with itself."""
    starts: IntView = postings.starts
    listed: IntView = postings.hits
    weights: FloatView = postings.weights
    result = np.zeros((postings.hit_count, postings.hit_count), np.float32)
    products: MatrixBuffer = result
    with cython.nogil:
        for term in range(len(starts) - 1):
            for first in range(starts[term], starts[term + 1]):
                hit, weight = listed[first], weights[first]
                for second in range(starts[term], first):
                    products[hit, listed[second]] += weight * weights[second]
        for hit in range(products.shape[0]):
            for other in range(hit):
                products[other, hit] = products[hit, other]
    return result


def products_with(words: csr_array, postings: Postings) -> Floats:
    """Of each row of words with each of the hits. The postings may know fewer terms."""
    bounds: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = np.asarray(words.data, np.float32)
    starts: IntView = postings.starts
    listed: IntView = postings.hits
    weights: FloatView = postings.weights
    result = np.zeros((len(bounds) - 1, postings.hit_count), np.float32)
    products: MatrixBuffer = result
    with cython.nogil:
        for row in range(products.shape[0]):
            for at in range(bounds[row], bounds[row + 1]):
                term, value = terms[at], values[at]
                if term < len(starts) - 1:
                    for other in range(starts[term], starts[term + 1]):
                        products[row, listed[other]] += value * weights[other]
    return result
