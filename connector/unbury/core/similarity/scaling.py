"""Brings a hit's words and its projection together to length 1."""

import cython
import numpy as np
from cython.cimports.libc.math import pow, sqrt
from cython.cimports.unbury.core.buffers import (
    FloatBuffer,
    FloatView,
    IndexView,
    Int,
    MatrixBuffer,
    Single,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats


def dimension_weights(singular_values: FloatView, weight: float, power: float, size: Int) -> Floats:
    """By each value beside the second, since the first often stands far above the rest.

    Of the `size` dimensions, those that have no value weigh nothing.
    """
    result = np.zeros(size, np.float32)
    weights: FloatBuffer = result
    for at in range(len(singular_values)):
        weights[at] = weight * pow(singular_values[at] / singular_values[min(at, 1)], power)
    return result


def scale_together(words: csr_array, latent: Floats, weights: Floats) -> Floats:
    """Weighs the dimensions, and scales both in place.

    Returns the length that each projection would have if its dimensions were not weighed.
    """
    even: Floats = np.vecdot(latent, latent)
    latent *= weights
    starts: IndexView = np.asarray(words.indptr, np.int32)
    values: FloatBuffer = words.data
    rows: MatrixBuffer = latent
    squares: FloatView = np.vecdot(latent, latent)
    even_lengths: FloatBuffer = even
    with cython.nogil:
        for hit in range(rows.shape[0]):
            square = squares[hit]
            for at in range(starts[hit], starts[hit + 1]):
                square += values[at] * values[at]
            scale: Single = 1 / sqrt(square + 1e-12)
            for at in range(starts[hit], starts[hit + 1]):
                values[at] *= scale
            _scale_row(rows, hit, scale)
            even_lengths[hit] = max(sqrt(even_lengths[hit]) * scale, 1e-6)
    return even


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def _scale_row(rows: MatrixBuffer, hit: Int, scale: Single) -> cython.void:
    for column in range(rows.shape[1]):
        rows[hit, column] *= scale
