"""Term weights and the truncated SVD."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, row_numbers, unit_rows, with_values
from unbury.core.tuning import Tuning

_SPARE = 16  # extra random directions, which sharpen the last ones kept
_PASSES = 2


def idf(df: Ints | Floats, documents: int) -> Floats:
    weights: Floats = np.log((documents + 1) / np.maximum(df, 1), dtype=np.float32)
    return weights


def weigh(counts: csr_array, term_weights: Floats) -> csr_array:
    """(1 + log tf) times each term's weight, in rows of length 1."""
    values = (1 + np.log(counts.data)) * term_weights.take(counts.indices)
    rows = row_numbers(counts)
    lengths = np.sqrt(np.bincount(rows, values * values, counts.shape[0]), dtype=np.float32)
    return with_values(counts, values / np.maximum(lengths, 1e-12).take(rows))


def features(counts: csr_array, df: Ints, tuning: Tuning) -> csr_array:
    """The matrix whose SVD is the space. Too rare and too frequent terms weigh nothing."""
    documents = counts.shape[0]
    kept = (df >= 2) & (df <= max(tuning.too_frequent * documents, tuning.few_documents))
    return weigh(counts, idf(df, documents) * kept)


def with_mean_apart(basis: Floats, matrix: csr_array) -> Floats:
    """Moves the direction of the rows' mean to a new last column. Lengths and angles stay.

    That direction tells how ordinary a text is, and no topic.
    """
    direction = unit_rows(matrix.sum(axis=0)[None] @ basis)
    along = basis @ direction.T
    return np.hstack([basis - along * direction, along], dtype=np.float32)


def truncated_svd(matrix: csr_array, dimensions: int) -> tuple[Floats, Floats]:
    """The leading right singular vectors, as columns, and their values. Exact on few rows.

    Randomised subspace iteration, with every factorisation done on a small Gram matrix.
    Lists without a space need it too, and importing scikit-learn's takes as long as a search.
    """
    width = dimensions + _SPARE
    if matrix.shape[0] <= 2 * width:
        values, left = _axes((matrix @ matrix.T).toarray(), dimensions)
        return matrix.T @ (left / values), values
    random = np.random.default_rng(0)
    basis = random.random((matrix.shape[1], width), np.float32) - np.float32(0.5)
    for _ in range(_PASSES):
        basis = matrix.T @ (matrix @ basis)
        values, turn = _axes(basis.T @ basis, width)
        basis = basis @ (turn / values)
    projected = matrix @ basis
    values, turn = _axes(projected.T @ projected, dimensions)
    return basis @ turn, values


def _axes(gram: Floats, most: int) -> tuple[Floats, Floats]:
    """The roots of the largest eigenvalues that are not rounding noise, and their vectors."""
    squares, vectors = np.linalg.eigh(gram.astype(np.float64))
    kept = (squares > 1e-6 * squares.max(initial=1e-6)).nonzero()[0][::-1][:most]
    return np.sqrt(squares[kept]).astype(np.float32), vectors[:, kept].astype(np.float32)
