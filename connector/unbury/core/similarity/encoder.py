"""Turns texts into vectors whose products say how alike they are.

Words alone lose short texts, and LSI alone loses rare names. So a vector is a text's weighted
words, followed by several dense views of it. Result lists and topic sets differ in the weights.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, row_lengths, unit_rows, with_values
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.model import Space
from unbury.core.space.themes import theme_shares


class Weights(NamedTuple):
    """How much each of a space's views counts."""

    lsi: float
    dimensions: Floats  # within the LSI view, which has no more than these
    themes: float
    strength_power: float  # on the share of a text that its projection keeps


class View(NamedTuple):
    """A row for each text. In the vector it keeps its direction, and its weight is its length."""

    rows: Floats
    weight: Floats | float  # of each row, or of all
    dimensions: Floats | None = None  # the weight of each column

    def scaled(self, scale: Floats | float = 1) -> Floats:
        """The view's part of the vectors. It overwrites the rows, as they are large."""
        rows = self.rows
        if self.dimensions is not None:
            rows *= self.dimensions
        rows *= (self.weight * scale / np.maximum(row_lengths(rows), 1e-12))[:, None]
        return rows


def space_views(space: Space, words: csr_array, rows: Ints, weights: Weights) -> dict[str, View]:
    """Each is the product of the tf-idf `words` with a table of the space.

    `rows` has each column's row in those tables.
    """
    # The basis has one more column, which only says how ordinary a text is.
    latent = space.basis.project(words, rows, len(weights.dimensions))
    # The space has only a vague idea of words that are rare in the collection.
    strength = row_lengths(latent) ** weights.strength_power
    views = {"lsi": View(latent, weights.lsi * strength, weights.dimensions)}
    if weights.themes:
        themes = theme_shares(space.themes.project(words, rows))
        views["themes"] = View(themes, weights.themes * strength)
    return views


def embedding_view(embeddings: Floats, mean: Floats, weight: float) -> View:
    """The user's own vectors, less their mean, since some models make all texts alike."""
    centred = unit_rows(embeddings)
    centred -= mean
    # Texts without an embedding, and those at the mean, have no direction.
    has_direction = embeddings.any(axis=1) & (row_lengths(centred) > 1e-6)
    return View(centred, has_direction * np.float32(weight))


def encode(words: csr_array, views: Iterable[View], scale: Floats) -> Vectors:
    """The words and the views side by side, with each text's row multiplied by its scale.

    This uses the views up.
    """
    values = words.data * scale.repeat(words.indptr[1:] - words.indptr[:-1])
    return Vectors(with_values(words, values), [view.scaled(scale) for view in views])
