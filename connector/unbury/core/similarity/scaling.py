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


def scale_together(words: csr_array, latent: MatrixBuffer, weights: FloatView) -> Floats:
    """Weighs the dimensions, and scales both in place.

    Returns the length that each projection would have if its dimensions were not weighed.
    """
    if len(weights) != latent.shape[1]:
        raise ValueError("Each dimension needs a weight.")
    starts: IndexView = np.asarray(words.indptr, np.int32)
    values: FloatBuffer = words.data
    result = np.empty(latent.shape[0], np.float32)
    even_lengths: FloatBuffer = result
    with cython.nogil:
        for hit in range(len(even_lengths)):
            even, square = _squares(latent, hit, weights)
            for at in range(starts[hit], starts[hit + 1]):
                square += values[at] * values[at]
            scale: Single = 1 / sqrt(square + 1e-12)
            for at in range(starts[hit], starts[hit + 1]):
                values[at] *= scale
            _scale_row(latent, hit, weights, scale)
            even_lengths[hit] = max(sqrt(even) * scale, 1e-6)
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # the caller has checked the shapes
@cython.wraparound(False)
def _squares(latent: MatrixBuffer, hit: Int, weights: FloatView) -> tuple[Single, Single]:
    """The row's squared length without weights, and with them."""
    even: Single = 0
    weighed: Single = 0
    for column in range(len(weights)):
        square = latent[hit, column] * latent[hit, column]
        even += square
        weighed += square * weights[column] * weights[column]
    return even, weighed


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _scale_row(latent: MatrixBuffer, hit: Int, weights: FloatView, scale: Single) -> cython.void:
    for column in range(len(weights)):
        latent[hit, column] *= weights[column] * scale
