"""Turns hits into vectors whose products say how alike they are.

Words alone lose short texts, and LSI alone loses rare names, so a vector has both, and themes.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, unit_rows
from unbury.core.similarity.scaling import dimension_weights, scale_together
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.lsi import truncated_svd
from unbury.core.space.model import Space
from unbury.core.space.themes import theme_shares
from unbury.core.space.weighing import weigh
from unbury.core.tuning import Tuning

_OWN_DOCUMENTS = 2000  # that a space of the hits' own is fitted on
_COMPARED = 200  # hits, on which the embeddings' weight is found
_LEAST_VARIANCE = 0.02  # of embeddings; some models' is tiny


@dataclass(frozen=True)
class Views:
    """A row for each hit. Its words and its projection are together of length 1."""

    words: csr_array
    latent: Floats
    dimension_weights: Floats  # what each dimension of `latent` was multiplied by
    even_lengths: Floats  # of the rows of `latent`, without those weights
    embeddings: Floats | None


def views_of(analysed: AnalysedHits) -> Views:
    """Hits that come without a space get a small one of their own."""
    if analysed.space:
        return _in_stored_space(analysed, analysed.space)
    return _among_themselves(analysed)


def vectors_of(analysed: AnalysedHits, views: Views) -> Vectors:
    """The views and the themes, each as much as it tells the distinct hits apart."""
    space, tuning, hits = analysed.space, analysed.tuning, analysed.distinct
    share = np.zeros(len(views.latent), np.float32)  # of each hit in a mean
    share[hits] = 1 / len(hits)
    dense = [views.latent]
    if space and (weight := _fullness(space, tuning)):
        dense.append(_themes(analysed, space, share, weight))
    if views.embeddings is not None:
        dense.append(_centred(views.embeddings, hits, share, tuning))
    return Vectors(views.words, dense)


def _themes(analysed: AnalysedHits, space: Space, share: Floats, weight: float) -> Floats:
    words = weigh(analysed.classes.counts, _term_weights(analysed))
    themes = theme_shares(space.themes.project(words, analysed.terms.row), weight, analysed.tuning)
    # Where the query settles the theme, the little that is left to differ is noise.
    mean, squares = share @ themes, float(share @ np.vecdot(themes, themes))
    variety = max(1 - float(mean @ mean) / (squares + 1e-12), 0)
    themes *= analysed.tuning.theme_weight * variety**0.5
    return themes


def _centred(embeddings: Floats, hits: Ints, share: Floats, tuning: Tuning) -> Floats:
    mean = share @ embeddings
    centred: Floats = embeddings - tuning.embedding_centring * mean
    # A row of zeros stays one, or hits without an embedding would be alike.
    centred *= embeddings.any(axis=1, keepdims=True)
    centred /= math.sqrt(max(1 - float(mean @ mean), _LEAST_VARIANCE))
    centred *= _embedding_weight(centred, hits, tuning)
    return centred


def _embedding_weight(embeddings: Floats, hits: Ints, tuning: Tuning) -> float:
    """More as they set these hits further apart. Noise makes all pairs about equally alike."""
    sample = embeddings.take(hits[:: len(hits) // _COMPARED + 1], axis=0)
    pairs = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
    spread = pairs.std() if len(pairs) else 0
    return float(np.interp(spread, tuning.embedding_spreads, tuning.embedding_weights))


def _fullness(space: Space, tuning: Tuning) -> float:
    """From 0 for a small collection to 1 for a large one.

    In a small one, rare words, fine dimensions and themes are mostly noise.
    """
    small, large = tuning.small_collection, tuning.large_collection
    return min(max(math.log(space.documents / small) / math.log(large / small), 0), 1)


def _in_stored_space(analysed: AnalysedHits, space: Space) -> Views:
    tuning, counts = analysed.tuning, analysed.classes.counts
    fullness = _fullness(space, tuning)

    def by_size(shrunk: float, full: float) -> float:
        return shrunk + fullness * (full - shrunk)

    idf = _without_query(analysed, _term_weights(analysed))
    words = weigh(counts, idf ** by_size(tuning.shrunk_idf_power, tuning.idf_power))
    latent = space.basis.project(weigh(counts, idf), analysed.terms.row)
    latent[:, -1] = 0  # how ordinary a hit is
    power = by_size(tuning.shrunk_dimension_power, tuning.dimension_power)
    weights = dimension_weights(space.singular_values, tuning.lsi_weight, power, latent.shape[1])
    return _scaled(analysed, words, latent, weights)


def _among_themselves(analysed: AnalysedHits) -> Views:
    """Here a topic's own words are common, so idf helps only in long texts."""
    tuning, counts, distinct = analysed.tuning, analysed.classes.counts, analysed.distinct
    length = counts.nnz / counts.shape[0] / tuning.long_text
    idf = _without_query(analysed, _term_weights(analysed))
    words = weigh(counts, idf ** min(math.sqrt(length) + 0.01, 1))
    sample = words[distinct[:: len(distinct) // _OWN_DOCUMENTS + 1]]
    fewest, most = tuning.own_dimensions
    dimensions = int(math.sqrt(len(distinct) / tuning.own_hits_ratio) + 1)
    basis, values = truncated_svd(sample, min(max(dimensions, fewest), most))
    weight, power = tuning.own_lsi_weight, tuning.own_dimension_power
    weights = dimension_weights(values, weight, power, len(values))
    return _scaled(analysed, words, words @ basis, weights)


def _term_weights(analysed: AnalysedHits) -> Floats:
    weights: Floats = analysed.idf * (analysed.collection_df >= 2)
    return weights


def _without_query(analysed: AnalysedHits, weights: Floats) -> Floats:
    """Mutes a short query: what chose all the hits tells none apart."""
    for term in analysed.query_classes if analysed.short_query else ():
        weights[term] = 0
    return weights


def _scaled(analysed: AnalysedHits, words: csr_array, latent: Floats, weights: Floats) -> Views:
    even_lengths = scale_together(words, latent, weights)
    embeddings = None if analysed.embeddings is None else unit_rows(analysed.embeddings)
    return Views(words, latent, weights, even_lengths, embeddings)
