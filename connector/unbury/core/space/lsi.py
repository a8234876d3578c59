"""Term weights and the truncated SVD."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, unit_rows
from unbury.core.space.loops import weigh
from unbury.core.threads import one_thread

_SPARE = 16  # extra random directions, which sharpen the last ones kept
_PASSES = 2
_FEW_DOCUMENTS = 50  # a term in no more than these is never too frequent
_ROUNDING = 1e-3  # a singular value below this share of the first is noise


def idf(df: Ints | Floats, documents: int) -> Floats:
    weights: Floats = np.log((documents + 1) / np.maximum(df, 1), dtype=np.float32)
    return weights


def features(counts: csr_array, df: Ints) -> csr_array:
    """The matrix whose SVD is the space. Too rare and too frequent terms weigh nothing."""
    documents = counts.shape[0]
    kept = (df >= 2) & (df <= max(documents / 2, _FEW_DOCUMENTS))
    return weigh(counts, idf(df, documents) * kept)


def with_mean_apart(basis: Floats, matrix: csr_array) -> Floats:
    """Moves the direction of the rows' mean to a new last column. Lengths and angles stay.

    That direction tells how ordinary a text is, and no topic.
    """
    direction = unit_rows(matrix.sum(axis=0)[None] @ basis)
    along = basis @ direction.T
    return np.hstack([basis - along * direction, along], dtype=np.float32)


def relative_values(singular_values: Floats) -> Floats:
    """Each over the second, and at most 1, since the first often stands far above the rest."""
    values: Floats = np.minimum(singular_values / singular_values[:2].min(initial=np.inf), 1)
    return values


def collection_svd(matrix: csr_array, dimensions: int) -> tuple[Floats, Floats]:
    """The leading right singular vectors, as columns, and their values."""
    from sklearn.utils.extmath import randomized_svd

    if not matrix.count_nonzero():
        return np.zeros((matrix.shape[1], 0), np.float32), np.zeros(0, np.float32)
    with one_thread():  # again, since that import loads scipy's own BLAS
        _, values, rows = randomized_svd(
            matrix, dimensions, n_oversamples=_SPARE, n_iter=_PASSES, random_state=0
        )
    kept = values > _ROUNDING * values[0]
    return rows[kept].T, values[kept]


def truncated_svd(matrix: csr_array, dimensions: int) -> tuple[Floats, Floats]:
    """The same for one result list, where importing scikit-learn would take longer than a search.

    Randomised subspace iteration, with every factorisation done on a small Gram matrix. Exact on
    few rows.
    """
    width, transposed = dimensions + _SPARE, matrix.T
    if matrix.shape[0] <= 2 * width:
        values, left = _axes((matrix @ transposed).toarray(), dimensions)
        return transposed @ (left / values), values
    random = np.random.default_rng(0)
    basis = random.random((matrix.shape[1], width), np.float32) - np.float32(0.5)
    for _ in range(_PASSES):
        basis = transposed @ (matrix @ basis)
        values, turn = _axes(basis.T @ basis, width)
        basis = basis @ (turn / values)
    projected = matrix @ basis
    values, turn = _axes(projected.T @ projected, dimensions)
    return basis @ turn, values


def _axes(gram: Floats, most: int) -> tuple[Floats, Floats]:
    """The roots of the largest eigenvalues that are not rounding noise, and their vectors."""
    squares, vectors = np.linalg.eigh(gram.astype(np.float64))
    kept = (squares > _ROUNDING**2 * squares.max(initial=1e-6)).nonzero()[0][::-1][:most]
    return np.sqrt(squares[kept]).astype(np.float32), vectors[:, kept].astype(np.float32)
