"""Finds the low-ranked hits that belong with the top ones."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, row_lengths
from unbury.core.similarity.loops import postings_of, products_with
from unbury.core.similarity.views import Views
from unbury.results import BURIED_AFTER

_TOP = 10  # hits that people read
_MOST = 20
_LEAST_SIMILARITY = 0.05  # to one top hit
_ROUNDING = 1e-6  # so that equal scores all reach their mean


def find_buried(analysed: AnalysedHits, views: Views) -> list[tuple[int, int]]:
    """The buried hits, best first, each with the top hit that it is most like.

    This asks for a closer likeness than a topic does: themes do not count, and the fine
    dimensions of the space count as much as the broad ones. A copy of a hit is no find.
    """
    hits = analysed.distinct
    top, low = hits[: hits.searchsorted(_TOP)], hits[hits.searchsorted(BURIED_AFTER) :]
    if not len(low) or not len(top):
        return []
    similarity = products_with(views.words, postings_of(views.words, top))
    similarity += _cosines(views.dense["lsi"].rows, top)
    if views.embeddings is not None:
        similarity += _cosines(views.embeddings, top)
    similarity = similarity.take(low, axis=0)

    # Squaring makes one close top hit count for more than several loose ones.
    scores = np.maximum(similarity, 0) ** 2 @ (1 / (top + 1))
    found = (scores >= scores.sum() / len(scores) - _ROUNDING).nonzero()[0]
    best = found[(-scores[found]).argsort(kind="stable")[:_MOST]]
    nearest = similarity.take(best, axis=0).argmax(axis=1)
    is_close = similarity[best, nearest] > _LEAST_SIMILARITY
    return [*zip(low[best[is_close]].tolist(), top[nearest[is_close]].tolist(), strict=True)]


def _cosines(rows: Floats, top: Ints) -> Floats:
    """Of every row with each of the top ones."""
    lengths = np.maximum(row_lengths(rows), 1e-6)[:, None]
    cosines: Floats = rows @ (rows.take(top, axis=0) / lengths.take(top, axis=0)).T / lengths
    return cosines
