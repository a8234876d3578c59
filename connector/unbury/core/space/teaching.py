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

_PENALTY = 0.5
_SECOND_PENALTY = 0.02  # the first has smoothed those vectors already


def taught(space: Space, model: str, counts: csr_array, vectors: Floats) -> Space:
    """Learns from some documents' counts of the space's terms, and a model's vectors of them."""
    is_usable = vectors.any(axis=1) & (np.diff(counts.indptr) > 0)
    if np.count_nonzero(is_usable) < 2:
        return space
    with one_thread():
        mean, axes = principal_axes(vectors[is_usable])
        targets = (unit_rows(vectors[is_usable]) - mean) @ axes
        table = _table(space, counts[is_usable], targets, _PENALTY)
    return replace(space, model=model, meanings=Meanings(table, mean, axes))


def retaught(space: Space, source: Space, counts: csr_array, targets: Floats) -> Space:
    """Learns without a model, from the vectors that the `source` space gives the documents."""
    if not source.meanings or not space.terms:
        return space
    with one_thread():
        meanings = replace(source.meanings, table=_table(space, counts, targets, _SECOND_PENALTY))
    return replace(
        space, model=source.model, is_multilingual=source.is_multilingual, meanings=meanings
    )


def _table(space: Space, counts: csr_array, targets: Floats, penalty: float) -> QuantisedMatrix:
    """The terms' weights are multiplied in, so that a text needs only its counts."""
    weights = np.sqrt(idf(space.df, space.documents) + 1)
    return QuantisedMatrix.of(ridge(weigh(counts, weights), targets, penalty) * weights[:, None])
