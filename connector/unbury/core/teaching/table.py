"""Fits the table that predicts a model's vector of a text from the text's words."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, unit_rows

_DIMENSIONS = 128
_TOLERANCE = 0.01  # of the residual; solving more exactly changes no measure


def principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """Returns the mean of the vectors at length 1, and their main directions as columns."""
    vectors = unit_rows(vectors)
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return mean, np.ascontiguousarray(axes[:, :_DIMENSIONS])


def ridge(words: csr_array, targets: Floats, penalty: float) -> Floats:
    """Returns a row for each term, so that `words @ rows` is near the targets.

    Conjugate gradients solve for all the columns at once, and never hold a square matrix.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    transposed, shape = words.T.tocsr(), (words.shape[1], targets.shape[1])
    diagonal = np.repeat(words.power(2).sum(axis=0) + np.float32(penalty), shape[1])

    def normal(flat: Floats) -> Floats:
        rows = flat.reshape(shape)
        return np.ravel(transposed @ (words @ rows) + np.float32(penalty) * rows)

    size = (len(diagonal),) * 2
    solution, _ = cg(
        LinearOperator(size, normal, dtype=np.float32),
        np.ravel(transposed @ targets),
        rtol=_TOLERANCE,
        M=LinearOperator(size, lambda flat: flat / diagonal, dtype=np.float32),
    )
    return np.asarray(solution, np.float32).reshape(shape)
