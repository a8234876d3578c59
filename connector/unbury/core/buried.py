"""Finds the low-ranked hits that belong with the top ones."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    FloatView,
    Int,
    IntView,
    MatrixBuffer,
    MatrixView,
)
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.analysis import AnalysedHits
from unbury.core.similarity.postings import postings_of, products_with
from unbury.core.similarity.views import Views
from unbury.results import BURIED_AFTER

_TOP = 10  # hits that people read
_MOST = cython.declare(Int, 20)
_ROUNDING = cython.declare(float, 1e-9)  # so that equal scores all reach their mean


def find_buried(analysed: AnalysedHits, views: Views) -> list[tuple[int, int]]:
    """The buried hits, best first, each with the top hit that it is most like.

    This asks for a closer likeness than a topic does: themes do not count, and the fine
    dimensions of the space count as much as the broad ones. A copy of a hit is no find.
    """
    hits, tuning = analysed.distinct, analysed.tuning
    top, low = hits[: hits.searchsorted(_TOP)], hits[hits.searchsorted(BURIED_AFTER) :]
    if not len(low) or not len(top):
        return []
    likeness = products_with(views.words, postings_of(views.words, top))
    _add_even_cosines(likeness, views, top, tuning.buried_lsi_weight)
    if views.embeddings is not None:
        likeness += views.embeddings @ views.embeddings[top].T
    return _best(likeness, low, top, tuning.buried_likeness)


@cython.cfunc
def _add_even_cosines(likeness: MatrixBuffer, views: Views, top: IntView, weight: float) -> None:
    """Between each hit's projection and the top hits', with all dimensions counting the same."""
    latent: MatrixView = views.latent
    weights: FloatView = views.dimension_weights
    lengths: FloatView = views.even_lengths
    columns = np.zeros((len(weights), len(top)), np.float32)
    evened: MatrixBuffer = columns
    for dimension in range(len(weights)):
        if weights[dimension] > 0:
            evening: float = weight / weights[dimension] / weights[dimension]
            for column in range(len(top)):
                evened[dimension, column] = latent[top[column], dimension] * evening
    products: MatrixView = views.latent @ columns
    for hit in range(len(lengths)):
        for column in range(len(top)):
            likeness[hit, column] += products[hit, column] / (lengths[hit] * lengths[top[column]])


@cython.cfunc
def _best(likeness: MatrixView, low: IntView, top: IntView, least: float) -> list[tuple[int, int]]:
    """Of the low hits that score above their mean, and are this like one top hit.

    A hit scores its likeness to each top hit, over that one's rank.
    """
    scores: DoubleBuffer = np.zeros(len(low))
    mean: float = 0
    for at in range(len(low)):
        for column in range(len(top)):
            scores[at] += likeness[low[at], column] / (top[column] + 1.0)
        mean += scores[at]
    mean /= len(low)
    best, lowest = Leaders(_MOST), mean - _ROUNDING
    for at in range(len(low)):
        if scores[at] >= lowest and likeness[low[at], _nearest(likeness, low[at])] > least:
            best.offer(low[at], scores[at])
            if best.size == _MOST:
                lowest = best.scores[best.size - 1]
    found: IntView = best.numbers
    return [(found[at], top[_nearest(likeness, found[at])]) for at in range(best.size)]


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _nearest(likeness: MatrixView, hit: Int) -> Int:
    """The column of the top hit that this one is most like."""
    nearest: Int = 0
    for column in range(likeness.shape[1]):
        if likeness[hit, column] > likeness[hit, nearest]:
            nearest = column
    return nearest
