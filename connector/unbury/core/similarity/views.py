"""Turns hits into vectors whose products say how alike they are.

Words alone lose short texts, and LSI alone loses rare names, so a vector has both, and themes.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, row_numbers, unit_rows, with_values
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.lsi import truncated_svd, weigh
from unbury.core.space.model import Space
from unbury.core.space.themes import theme_shares
from unbury.core.tuning import Tuning

_OWN_DOCUMENTS = 2000  # that a space of the hits' own is fitted on
_COMPARED = 200  # hits, on which the embeddings' weight is found
_LEAST_VARIANCE = 0.02  # of embeddings; some models' is tiny


@dataclass(frozen=True)
class Views:
    """Each hit as it is whatever list it is in. A view that is missing has no columns."""

    words: csr_array
    latent: Floats
    dimension_weights: Floats  # what each dimension of `latent` was multiplied by
    themes: Floats
    embeddings: Floats

    def combined(self, hits: Ints, tuning: Tuning) -> Vectors:
        """Each view as much as it tells these hits apart."""
        share = np.zeros(len(self.themes), np.float32)
        share[hits] = 1 / len(hits)
        # Where the query settles the theme, the little that is left to differ is noise.
        mean, squares = share @ self.themes, share @ np.einsum("ij,ij->i", self.themes, self.themes)
        variety = max(1 - float(mean @ mean / (squares + 1e-12)), 0)
        parts = (self.latent, self.themes * (tuning.theme_weight * variety**0.5))
        dense = [part for part in parts if part.shape[1]]
        if not self.embeddings.shape[1]:
            return Vectors(self.words, dense)
        mean = share @ self.embeddings
        centred = self.embeddings - tuning.embedding_centring * mean
        # A row of zeros stays one, or hits without an embedding would be alike.
        centred *= self.embeddings.any(axis=1, keepdims=True)
        centred /= math.sqrt(max(1 - float(mean @ mean), _LEAST_VARIANCE))
        centred *= _embedding_weight(centred, hits, tuning)
        return Vectors(self.words, [*dense, centred])


def _embedding_weight(embeddings: Floats, hits: Ints, tuning: Tuning) -> float:
    """More as they set these hits further apart. Noise makes all pairs about equally alike."""
    sample = embeddings.take(hits[:: len(hits) // _COMPARED + 1], axis=0)
    pairs = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
    spread = pairs.std() if len(pairs) else 0
    return float(np.interp(spread, tuning.embedding_spreads, tuning.embedding_weights))


def views_of(analysed: AnalysedHits, own_space: bool = True) -> Views:
    """`own_space` fits a small space on the hits if they came without one."""
    if analysed.space:
        return _in_stored_space(analysed, analysed.space)
    return _among_themselves(analysed, own_space)


def _in_stored_space(analysed: AnalysedHits, space: Space) -> Views:
    """In a small collection, rare words, fine dimensions and themes are mostly noise."""
    tuning, counts, rows = analysed.tuning, analysed.classes.counts, analysed.terms.row
    sizes = math.log(tuning.small_collection), math.log(tuning.large_collection)

    def by_size(shrunk: float, full: float) -> float:
        return float(np.interp(math.log(space.documents), sizes, (shrunk, full)))

    idf, idf_without_query = _term_weights(analysed)
    words = weigh(counts, idf_without_query ** by_size(tuning.shrunk_idf_power, tuning.idf_power))
    latent = space.basis.project(weigh(counts, idf_without_query), rows)
    latent[:, -1] = 0  # how ordinary a hit is
    power = by_size(tuning.shrunk_dimension_power, tuning.dimension_power)
    weights = tuning.lsi_weight * _relative(space.singular_values) ** power
    themes = _no_view(analysed)
    if theme_weight := by_size(0, 1):
        themes = theme_shares(space.themes.project(weigh(counts, idf), rows), theme_weight, tuning)
    return _scaled(analysed, words, latent, np.append(weights, np.float32(1)), themes)


def _among_themselves(analysed: AnalysedHits, own_space: bool) -> Views:
    """Here a topic's own words are common, so idf helps only in long texts."""
    tuning, counts, distinct = analysed.tuning, analysed.classes.counts, analysed.distinct
    length = counts.nnz / counts.shape[0] / tuning.long_text
    _, idf_without_query = _term_weights(analysed)
    words = weigh(counts, idf_without_query ** min(math.sqrt(length) + 0.01, 1))
    latent, weights = _no_view(analysed), np.zeros(0, np.float32)
    if own_space:
        sample = words[distinct[:: len(distinct) // _OWN_DOCUMENTS + 1]]
        dimensions = math.sqrt(len(distinct) / tuning.own_hits_ratio) + 1
        basis, values = truncated_svd(sample, int(np.clip(dimensions, *tuning.own_dimensions)))
        latent = words @ basis
        weights = tuning.own_lsi_weight * _relative(values) ** tuning.own_dimension_power
    return _scaled(analysed, words, latent, weights, _no_view(analysed))


def _term_weights(analysed: AnalysedHits) -> tuple[Floats, Floats]:
    """The idf, and the same without a short query: what chose all the hits tells none apart."""
    idf = analysed.idf * (analysed.collection_df >= 2)
    without_query = idf.copy()
    if analysed.short_query:
        without_query[analysed.query_classes] = 0
    return idf, without_query


def _scaled(
    analysed: AnalysedHits, words: csr_array, latent: Floats, weights: Floats, themes: Floats
) -> Views:
    """With words and weighted projection together at length 1."""
    hit = row_numbers(words)
    latent *= weights
    squares = np.bincount(hit, words.data * words.data, len(latent)).astype(np.float32) + 1e-12
    scale = 1 / np.sqrt(squares + np.einsum("ij,ij->i", latent, latent))
    latent *= scale[:, None]
    given = analysed.embeddings
    embeddings = _no_view(analysed) if given is None else unit_rows(given)
    words = with_values(words, words.data * scale.take(hit))
    return Views(words, latent, weights, themes, embeddings)


def _no_view(analysed: AnalysedHits) -> Floats:
    return np.zeros((len(analysed.original), 0), np.float32)


def _relative(singular_values: Floats) -> Floats:
    """To the second, since the first often stands far above the rest."""
    relative: Floats = singular_values / singular_values[:2].min(initial=np.inf)
    return relative.clip(max=1)
