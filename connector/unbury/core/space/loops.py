"""Compiled loops that weigh the terms of texts, and project them."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import (
    FloatBuffer,
    FloatView,
    IndexView,
    Int,
    IntView,
    MatrixBuffer,
    Single,
    StepsView,
    prefetch,
)
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, with_values

_AHEAD = cython.declare(Int, 12)  # terms, by which a row is fetched before it is added
_CACHE_LINE = cython.declare(Int, 64)  # bytes


def weigh(counts: csr_array, term_weights: Floats) -> csr_array:
    """(1 + log tf) times each term's weight, in rows of length 1."""
    starts: IndexView = np.asarray(counts.indptr, np.int32)
    terms: IndexView = np.asarray(counts.indices, np.int32)
    weights: FloatView = np.asarray(term_weights, np.float32)
    logarithms = np.log(counts.data, dtype=np.float32)
    values: FloatBuffer = logarithms
    with cython.nogil:
        for text in range(len(starts) - 1):
            square = 0.0
            for at in range(starts[text], starts[text + 1]):
                frequency: Single = 1 + values[at]
                values[at] = frequency * weights[terms[at]]
                square += values[at] * values[at]
            rounded: Single = square
            length: Single = max(sqrt(rounded), 1e-12)
            for at in range(starts[text], starts[text + 1]):
                values[at] /= length
    return with_values(counts, logarithms)


def project(
    words: csr_array, rows: Ints, scales: FloatView, matrix: NDArray[np.int8], columns: Int
) -> Floats:
    """Each text's weighted sum of its terms' scaled rows, in the matrix's first columns.

    A row past the matrix's end adds nothing.
    """
    starts: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = np.asarray(words.data, np.float32)
    row_of: IntView = np.asarray(rows, np.intp)
    steps: StepsView = np.ascontiguousarray(matrix)
    width: Int = min(columns, steps.shape[1])
    result = np.zeros((len(starts) - 1, width), np.float32)
    sums: MatrixBuffer = result
    with cython.nogil:
        for text in range(len(sums) if width else 0):
            for at in range(starts[text], starts[text + 1]):
                # A rare term's row is seldom in the processor's cache.
                coming = row_of[terms[min(at + _AHEAD, len(terms) - 1)]]
                for line in range(width // _CACHE_LINE + 1 if 0 <= coming < len(steps) else 0):
                    prefetch(cython.address(steps[coming, min(line * _CACHE_LINE, width - 1)]))
                row = row_of[terms[at]]
                if values[at] and 0 <= row < len(steps):
                    _add_row(sums, text, steps, row, values[at] * scales[row])
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def _add_row(
    sums: MatrixBuffer, text: Int, steps: StepsView, row: Int, weight: Single
) -> cython.void:
    for column in range(sums.shape[1]):
        sums[text, column] += weight * steps[row, column]
