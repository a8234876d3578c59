"""Reads the user's own embeddings, given as an array or as a field of each hit."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unbury.core.arrays import Floats
from unbury.core.hits.fields import Hit, find, source_of
from unbury.errors import InputError


def read_embeddings(hits: Sequence[Hit], vectors: ArrayLike | str | None) -> Floats | None:
    """A row for each hit; zeros for a hit whose field is missing."""
    if vectors is None or not hits:
        return None
    rows = _from_field(hits, vectors) if isinstance(vectors, str) else vectors
    return checked_rows(rows, len(hits), "hit")


def checked_rows(rows: ArrayLike, count: int, kind: str) -> Floats:
    """Refuses anything but `count` finite vectors of one length, each of a hit or a text."""
    try:
        with np.errstate(over="ignore"):
            embeddings = np.ascontiguousarray(rows, np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError("The vectors must be lists of numbers, all of one length.") from error
    if embeddings.ndim != 2 or len(embeddings) != count or not embeddings.shape[1]:
        raise InputError(
            f"There must be one vector for each of the {count} {kind}s, "
            f"but their shape is {embeddings.shape}."
        )
    if len(broken := np.flatnonzero(~np.isfinite(embeddings).all(axis=1))):
        raise InputError(f"The vector of {kind} {broken[0] + 1} has a value that is not a number.")
    return embeddings


def _from_field(hits: Sequence[Hit], path: str) -> list[Any]:
    rows: list[Any] = [next(find(source_of(hit), path), None) for hit in hits]
    example = next((row for row in rows if row is not None), None)
    if example is None:
        raise InputError(
            f"No hit has the vector field {path!r}. A field that the mapping leaves out of "
            "_source cannot be read."
        )
    zeros = np.zeros(len(example) if isinstance(example, Sized) else 0)
    return [zeros if row is None else row for row in rows]
