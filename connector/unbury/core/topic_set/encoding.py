"""The encoder's weights for a topic set, and the words that the set knows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import (
    Flags,
    Floats,
    Ints,
    commonest,
    row_lengths,
    row_numbers,
    unit_rows,
    with_values,
)
from unbury.core.bags import Bags
from unbury.core.similarity.encoder import View, Weights, embedding_view, encode, space_views
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.loops import weigh
from unbury.core.space.lsi import idf, relative_values
from unbury.core.space.model import Space
from unbury.errors import InputError

_MOST_STEMS = 30_000  # beside the space's
_EMBEDDINGS = 0.9  # their weight, beside the text at 1
_PROBE, _FULL_STRUCTURE = 1500, 0.2  # embeddings that are measured; less structure weighs less

# A stored set is read with these, so they are part of its format.
_IDF_FLOOR = 1.0  # added to each idf, as a log template's words are common
_WORDS, _LSI, _THEMES = 0.6, 0.8, 0.5  # the views' weights
_MEANINGS = 1.0
_MEANINGS_ACROSS_LANGUAGES = 3.0  # the other views go by language
_ADDED_WORDS = 1.2  # the weight of the words that updates learnt
_EVEN_SHARE = 0.25  # of the LSI view, with all dimensions equal; the rest stresses broad ones
_STRENGTH_POWER = 0.6


@dataclass(frozen=True)
class Points:
    vectors: Vectors
    embedded: Flags | None  # which have an embedding, or else a taught one; None if none can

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
        df_of = dict(zip(bags.stems, df.tolist(), strict=True))
        known = [*space.terms, *stems]
        weights = idf(np.array([df_of.get(stem, 0) for stem in known]), bags.counts.shape[0])
        weights += _IDF_FLOOR
        weights[[column for column, stem in enumerate(known) if stem in muted]] = 0
        return cls(space, stems, weights.astype(np.float32), *_embedding_scale(embeddings))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate([*self.space.terms, *self.stems])}

    def knowing(self, stems: Iterable[str]) -> Self:
        added = [stem for stem in dict.fromkeys(stems) if stem not in self.columns]
        return replace(self, stems=self.stems + added) if added else self

    def encode(self, bags: Bags, embeddings: Floats | None = None) -> Points:
        counts = bags.counts_in(self.columns)
        first = counts[:, : len(self.weights)]
        # A text of mostly unknown words is like no topic, whatever its few known ones say.
        stems = np.diff(bags.counts.indptr).clip(min=1)
        known = np.sqrt(np.diff(first.indptr) / stems, dtype=np.float32)
        length = math.hypot(_WORDS, _LSI, _THEMES, self._meaning_weight)
        weighed = weigh(first, self.weights)
        words = with_values(weighed, weighed.data * _WORDS)
        text = encode(words, self._views(first, weighed), known / length)

        added = _ADDED_WORDS / np.sqrt(stems, dtype=np.float32)
        values = added.take(row_numbers(counts))
        values[counts.indices < len(self.weights)] = text.words.data
        if not len(self.mean_embedding):
            has_meaning = row_lengths(text.dense[-1]) > 0 if self.space.meanings else None
            return Points(Vectors(with_values(counts, values), text.dense), has_meaning)
        embedding = self._embedding(embeddings, len(stems))
        vectors = Vectors(with_values(counts, values), [*text.dense, embedding])
        return Points(vectors, np.count_nonzero(embedding, axis=1) > 0)

    def _views(self, counts: csr_array, words: csr_array) -> list[View]:
        space, rows, views = self.space, np.arange(words.shape[1]), list[View]()
        if space.dimensions >= 2:
            views += space_views(space, words, rows, self._view_weights).values()
        if space.meanings:
            meanings = space.meanings.of(counts, rows, self.weights > 0)
            views.append(View(meanings, self._meaning_weight))
        return views

    @property
    def _meaning_weight(self) -> float:
        if not self.space.meanings:
            return 0
        return _MEANINGS_ACROSS_LANGUAGES if self.space.is_multilingual else _MEANINGS

    @cached_property
    def _view_weights(self) -> Weights:
        even = _EVEN_SHARE
        energy = relative_values(self.space.singular_values) ** 2
        dimensions = np.sqrt(even / energy.sum() + (1 - even) * energy / (energy**2).sum())
        return Weights(_LSI, dimensions, _THEMES, _STRENGTH_POWER)

    def _embedding(self, embeddings: Floats | None, documents: int) -> Floats:
        width = len(self.mean_embedding)
        if embeddings is None:
            return np.zeros((documents, width), np.float32)
        if embeddings.shape[1] != width:
            raise InputError(
                f"The topics were learnt with vectors of {width} numbers, but these have "
                f"{embeddings.shape[1]}. Learn them afresh for another model."
            )
        return embedding_view(embeddings, self.mean_embedding, self.embedding_weight).scaled()


def stacked(parts: list[Vectors]) -> Vectors:
    """With as many word columns as the first has."""
    width = parts[0].words.shape[1]
    words = [
        csr_array((w.data, w.indices, w.indptr), (w.shape[0], width))
        for w in (p.words for p in parts)
    ]
    dense = zip(*(part.dense for part in parts), strict=True)
    return Vectors(vstack(words, format="csr"), [np.vstack(each) for each in dense])


def _embedding_scale(embeddings: Floats | None) -> tuple[NDArray[np.float32], float]:
    """Returns their mean and their weight. Embeddings that are mere noise get neither.

    Their structure is how much nearer neighbours are than with each dimension shuffled on its own.
    """
    unused = np.zeros(0, np.float32), 0.0
    if embeddings is None or len(present := np.flatnonzero(embeddings.any(axis=1))) < 3:
        return unused
    probe = unit_rows(embeddings[present[:: len(present) // _PROBE + 1]])
    mean = probe.mean(axis=0, dtype=np.float32)
    shuffled = np.random.default_rng(0).permuted(probe, axis=0)
    real, by_chance = (_distance_to_nearest(unit_rows(rows - mean)) for rows in (probe, shuffled))
    structure = 1 - real / max(by_chance, 1e-6) if np.ptp(probe, axis=0).max() > 1e-6 else 0
    trust = min(structure / _FULL_STRUCTURE, 1)
    return (mean, _EMBEDDINGS * trust) if trust >= 0.25 else unused


def _distance_to_nearest(rows: Floats) -> float:
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, -1)
    return 1 - float(cosines.max(axis=1).mean())
