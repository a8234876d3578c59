"""Gives a space the table of what its terms mean."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, unit_rows
from unbury.core.space.loops import weigh
from unbury.core.space.lsi import idf
from unbury.core.space.model import Meanings, QuantisedMatrix, Space
from unbury.core.teaching.table import principal_axes, ridge
from unbury.core.threads import one_thread


def taught(
    space: Space, model: str, counts: csr_array, vectors: Floats, penalty: float = 0.5
) -> Space:
    """Learns from some documents' counts of the space's terms, and a model's vectors of them."""
    is_usable = vectors.any(axis=1) & (np.diff(counts.indptr) > 0)
    if np.count_nonzero(is_usable) < 2:
        return space
    weights = np.sqrt(idf(space.df, space.documents) + 1)
    with one_thread():
        mean, axes = principal_axes(vectors[is_usable])
        targets = (unit_rows(vectors[is_usable]) - mean) @ axes
        rows = ridge(weigh(counts[is_usable], weights), targets, penalty)
    # The terms' weights are multiplied in, so that a text needs only its counts.
    table = QuantisedMatrix.of(rows * weights[:, None])
    return replace(space, model=model, meanings=Meanings(table, mean, axes))
