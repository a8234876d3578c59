"""Turns bags of stems and embeddings into vectors: words, projection, themes and embedding."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbury.core.arrays import (
    Flags,
    Floats,
    Ints,
    commonest,
    indicator,
    row_numbers,
    unit_rows,
    with_values,
)
from unbury.core.bags import Bags
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.lsi import idf
from unbury.core.space.model import Space
from unbury.core.space.themes import theme_shares
from unbury.core.space.weighing import weigh
from unbury.core.tuning import SET_TUNING, TUNING
from unbury.errors import InputError

_MOST_STEMS = 30_000  # beside the space's
_PROBE = 1500  # embeddings whose structure is measured


@dataclass(frozen=True)
class Points:
    vectors: Vectors
    embedded: Flags | None  # which have an embedding; None if the set uses none

    def take(self, rows: Ints) -> "Points":
        embedded = None if self.embedded is None else self.embedded.take(rows)
        return Points(self.vectors.take(rows), embedded)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Words that are added later get columns of their own, and change nothing in the others."""

    space: Space
    stems: list[str]  # of the columns that follow the space's terms
    weights: NDArray[np.float32]  # of the columns that it began with
    mean_embedding: NDArray[np.float32]  # empty if it uses none
    embedding_weight: float

    @classmethod
    def fit(cls, space: Space, bags: Bags, embeddings: Floats | None, muted: Sequence[str]) -> Self:
        """`muted` stems tell no documents apart."""
        df = np.bincount(bags.counts.indices, minlength=len(bags.stems))
        is_new = np.array([stem not in space.vocabulary.stems for stem in bags.stems], bool)
        stems = [bags.stems[n] for n in commonest(df * (bags.shared & is_new), 2, _MOST_STEMS)]
        held = dict(zip(bags.stems, df.tolist(), strict=True))
        known = [*space.terms, *stems]
        weights = idf(np.array([held.get(stem, 0) for stem in known]), bags.counts.shape[0])
        weights += SET_TUNING.idf_floor
        weights[[column for column, stem in enumerate(known) if stem in muted]] = 0
        return cls(space, stems, weights.astype(np.float32), *_embedding_scale(embeddings))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate([*self.space.terms, *self.stems])}

    def knowing(self, stems: Iterable[str]) -> Self:
        added = [stem for stem in dict.fromkeys(stems) if stem not in self.columns]
        return replace(self, stems=self.stems + added) if added else self

    def encode(self, bags: Bags, embeddings: Floats | None = None) -> Points:
        columns = np.array([self.columns.get(stem, -1) for stem in bags.stems], np.intp)
        counts = csr_array(bags.counts @ indicator(columns, len(self.columns)).T)
        counts.sort_indices()
        first, tuning = counts[:, : len(self.weights)], SET_TUNING
        # A text of mostly unknown words is like no topic, whatever its few known ones say.
        held = np.diff(bags.counts.indptr).clip(min=1)
        known = np.sqrt(np.diff(first.indptr) / held, dtype=np.float32)
        length = math.hypot(tuning.word_weight, tuning.lsi_weight, tuning.theme_weight)
        weighed, rows = weigh(first, self.weights), row_numbers(counts)

        values = (tuning.added_word_weight / np.sqrt(held, dtype=np.float32)).take(rows)
        is_first = counts.indices < len(self.weights)
        values[is_first] = weighed.data * (known * tuning.word_weight / length).take(rows[is_first])
        dense = [part * (known / length)[:, None] for part in self._projections(weighed)]
        if not len(self.mean_embedding):
            return Points(Vectors(with_values(counts, values), dense), None)
        embedding = self._centred(embeddings, len(held))
        vectors = Vectors(with_values(counts, values), [*dense, embedding])
        return Points(vectors, np.count_nonzero(embedding, axis=1) > 0)

    def _projections(self, words: csr_array) -> list[Floats]:
        space, tuning = self.space, SET_TUNING
        if space.dimensions < 2:
            return []
        rows, columns = np.unique(words.indices, return_inverse=True)
        words = csr_array((words.data, columns, words.indptr), (words.shape[0], len(rows)))
        latent = space.basis.project(words, rows)[:, :-1]
        # Of words that are rare in the collection, the space has only a vague idea.
        strength = np.linalg.norm(latent, axis=1, keepdims=True) ** tuning.strength_power
        themes = theme_shares(space.themes.project(words, rows), 1, TUNING)
        return [
            unit_rows(latent * self._dimension_weights) * (tuning.lsi_weight * strength),
            unit_rows(themes) * (tuning.theme_weight * strength),
        ]

    @cached_property
    def _dimension_weights(self) -> Floats:
        values, even = self.space.singular_values, SET_TUNING.even_share
        energy = np.minimum(values / values[1], 1) ** 2  # the first stands far above the rest
        weights: Floats = np.sqrt(even / energy.sum() + (1 - even) * energy / (energy**2).sum())
        return weights

    def _centred(self, embeddings: Floats | None, documents: int) -> Floats:
        width = len(self.mean_embedding)
        if embeddings is None:
            return np.zeros((documents, width), np.float32)
        if embeddings.shape[1] != width:
            raise InputError(
                f"The topics were learnt with vectors of {width} numbers, but these have "
                f"{embeddings.shape[1]}. Learn them afresh for another model."
            )
        centred = unit_rows(embeddings)  # and then in place, as they are large
        centred -= self.mean_embedding
        lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred)).clip(min=1e-6)
        centred *= (embeddings.any(axis=1) / lengths * self.embedding_weight)[:, None]
        return centred


def _embedding_scale(embeddings: Floats | None) -> tuple[NDArray[np.float32], float]:
    """Their mean and their weight. Embeddings that are mere noise get none.

    Structure is how much nearer neighbours are than with each dimension shuffled on its own.
    """
    present = np.flatnonzero([] if embeddings is None else embeddings.any(axis=1))
    if embeddings is None or len(present) < 3:
        return np.zeros(0, np.float32), 0.0
    probe = unit_rows(embeddings[present[:: len(present) // _PROBE + 1]])
    mean = probe.mean(axis=0, dtype=np.float32)
    shuffled = np.random.default_rng(0).permuted(probe, axis=0)
    real, by_chance = (_distance_to_nearest(unit_rows(rows - mean)) for rows in (probe, shuffled))
    structure = 1 - real / max(by_chance, 1e-6) if probe.std(axis=0).max() > 1e-6 else 0
    trust = min(structure / SET_TUNING.full_structure, 1)
    if trust < 0.25:
        return np.zeros(0, np.float32), 0.0
    return mean, SET_TUNING.embedding_weight * trust


def _distance_to_nearest(rows: Floats) -> float:
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, -1)
    return 1 - float(cosines.max(axis=1).mean())
