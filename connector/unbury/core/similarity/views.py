"""The encoder's weights for a result list."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, row_lengths, unit_rows
from unbury.core.similarity.encoder import View, Weights, embedding_view, encode, space_views
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.loops import weigh
from unbury.core.space.lsi import relative_values, truncated_svd
from unbury.core.space.model import Space

_LARGE_COLLECTION = 1000  # documents
_OWN_DOCUMENTS = 2000  # the most that a space of the hits' own is fitted on
_OWN_DIMENSIONS = 6, 24  # the fewest and the most there
_LONG_LIST, _LONG_DIMENSIONS = 300, 64  # more hits use only so many of a taught space's LSI
_ACROSS_LANGUAGES = 4  # times the usual weight of meanings, as all else goes by language
_EMBEDDING_WEIGHT = 1.0  # beside the text at 1


class Views(NamedTuple):
    """A row for each hit."""

    words: csr_array  # of length 1
    dense: dict[str, View]  # of the text
    embeddings: Floats | None  # the user's own


def views_of(analysed: AnalysedHits, for_topics: bool = True) -> Views:
    """Hits without a space get a small one of their own. Only topics need more views than LSI."""
    idf = analysed.idf * (analysed.collection_df >= 2)
    if analysed.short_query:  # what chose all the hits tells none apart
        idf[analysed.query_classes] = 0
    if analysed.space:
        return _in_stored_space(analysed, analysed.space, idf, for_topics)
    return _in_own_space(analysed, idf)


def vectors_of(analysed: AnalysedHits, views: Views) -> Vectors:
    """Each hit's text at length 1, followed by its embedding."""
    squares = np.ones(len(analysed.original), np.float32)
    for view in views.dense.values():
        squares += view.weight**2
    vectors = encode(views.words, views.dense.values(), squares**-0.5)
    if views.embeddings is None:
        return vectors
    given = unit_rows(views.embeddings.take(analysed.distinct, axis=0))
    mean = given.sum(axis=0) / max(int(given.any(axis=1).sum()), 1)
    embedding = embedding_view(views.embeddings, mean, _EMBEDDING_WEIGHT)
    return Vectors(vectors.words, [*vectors.dense, embedding.scaled()])


def _in_stored_space(analysed: AnalysedHits, space: Space, idf: Floats, for_topics: bool) -> Views:
    tuning, counts = analysed.tuning, analysed.classes.counts
    # A small collection says less, both by its tables and by which words are rare in it.
    trust = min(max(space.documents / _LARGE_COLLECTION, 0.5), 1)
    dimensions, strength_power = relative_values(space.singular_values), 1.0
    if space.meanings and len(analysed.distinct) > _LONG_LIST:
        # Fewer dimensions keep less of each text, which the root makes up for.
        dimensions, strength_power = dimensions[:_LONG_DIMENSIONS], 0.5
    of_themes = trust * tuning.theme_weight if for_topics else 0
    weights = Weights(trust * tuning.lsi_weight, dimensions, of_themes, strength_power)
    views = space_views(space, weigh(counts, idf), analysed.terms.row, weights)
    share = np.zeros(len(analysed.original), np.float32)  # of each hit in the list's means
    share[analysed.distinct] = 1 / len(analysed.distinct)
    if themes := views.get("themes"):
        # Where the query settles the theme, the little that is left to differ is noise.
        views["themes"] = View(themes.rows, themes.weight * math.sqrt(_variety(themes.rows, share)))
    if space.meanings and for_topics:
        rows = space.meanings.of(counts, analysed.terms.row, idf > 0)
        lengths = row_lengths(rows)
        rows /= np.maximum(lengths, 1e-12)[:, None]
        rows -= tuning.meaning_centring * (share @ rows)
        weight = tuning.meaning_weight * (_ACROSS_LANGUAGES if space.is_multilingual else 1)
        views["meanings"] = View(rows, (lengths > 0) * np.float32(weight))
    return Views(weigh(counts, idf ** (2 * trust)), views, analysed.embeddings)


def _variety(rows: Floats, share: Floats) -> float:
    """The share of these rows' squared length that is not their mean's."""
    mean, squares = share @ rows, float(share @ np.vecdot(rows, rows))
    return max(1 - float(mean @ mean) / (squares + 1e-12), 0)


def _in_own_space(analysed: AnalysedHits, idf: Floats) -> Views:
    """Here a topic's own words are common, so idf helps only in long texts."""
    tuning, counts, distinct = analysed.tuning, analysed.classes.counts, analysed.distinct
    length = counts.nnz / counts.shape[0] / tuning.long_text
    words = weigh(counts, idf ** min(math.sqrt(length) + 0.01, 1))
    sample = words[distinct[:: len(distinct) // _OWN_DOCUMENTS + 1]]
    fewest, most = _OWN_DIMENSIONS
    wanted = int(math.sqrt(len(distinct) / tuning.own_hits_ratio) + 1)
    basis, values = truncated_svd(sample, min(max(wanted, fewest), most))
    dimensions = relative_values(values) ** tuning.own_dimension_power
    latent = words @ basis
    weight = tuning.lsi_weight * row_lengths(latent * dimensions)
    return Views(words, {"lsi": View(latent, weight, dimensions)}, analysed.embeddings)
