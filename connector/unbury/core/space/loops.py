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
    MatrixView,
    Single,
    StepsView,
    prefetch,
)
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, with_values

_AHEAD = cython.declare(Int, 6)  # terms, by which a row is fetched before it is added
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
    result = np.zeros((len(starts) - 1, min(columns, steps.shape[1])), np.float32)
    sums: MatrixBuffer = result
    with cython.nogil:
        for text in range(sums.shape[0]):
            for at in range(starts[text], starts[text + 1]):
                if at + _AHEAD < len(terms):
                    _fetch_row(steps, row_of[terms[at + _AHEAD]])
                row = row_of[terms[at]]
                if values[at] and 0 <= row < steps.shape[0]:
                    _add_row(sums, text, steps, row, values[at] * scales[row])
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _fetch_row(steps: StepsView, row: Int) -> cython.void:
    """A rare term's row is seldom in the processor's cache."""
    column: Int = 0
    while column < steps.shape[1] and 0 <= row < steps.shape[0]:
        prefetch(cython.address(steps[row, column]))
        column += _CACHE_LINE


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


@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def scale_runs(matrix: MatrixBuffer, ends: IntView, factors: MatrixView) -> None:
    """Multiplies each row's runs of columns, which have these ends, by that row's factors."""
    if len(factors) != len(matrix) or factors.shape[1] != len(ends):
        raise ValueError("Each run of each row needs a factor.")
    for row in range(len(matrix)):
        start: Int = 0
        for run in range(len(ends)):
            factor: Single = factors[row, run]
            end: Int = min(max(ends[run], start), matrix.shape[1])
            column: Int
            for column in range(start, end):
                matrix[row, column] *= factor
            start = end
