"""Turns scores into shares."""

from functools import cache

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import Int, IntView, MatrixBuffer, MatrixView, Single

from unbury.core.arrays import Floats, Ints


def softmax(
    scores: Floats, sizes: tuple[int, ...], sharpness: float = 1, total: Floats | int = 1
) -> Floats:
    """In place, within each run of columns of these sizes. Each run adds up to `total`."""
    bounds, runs = _runs(sizes)
    _sharpen(scores, sharpness)
    np.exp(scores, out=scores)
    _scale(scores, bounds, total / (scores @ runs))
    return scores


@cache
def _runs(sizes: tuple[int, ...]) -> tuple[Ints, Floats]:
    """Their bounds, and a row for each column with a 1 for its run."""
    return np.cumsum([0, *sizes]), np.eye(len(sizes), dtype=np.float32).repeat(sizes, axis=0)


@cython.cfunc
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def _sharpen(scores: MatrixBuffer, sharpness: Single) -> None:
    most: Single = 80  # or exp could overflow
    for row in range(scores.shape[0]):
        for column in range(scores.shape[1]):
            scores[row, column] = min(max(scores[row, column] * sharpness, -most), most)


@cython.cfunc
@cython.boundscheck(False)  # the product that gave the factors has checked the shapes
@cython.wraparound(False)
def _scale(shares: MatrixBuffer, bounds: IntView, factors: MatrixView) -> None:
    for row in range(shares.shape[0]):
        for run in range(len(bounds) - 1):
            factor = factors[row, run]
            column: Int
            for column in range(bounds[run], bounds[run + 1]):
                shares[row, column] *= factor
