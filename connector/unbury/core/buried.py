"""Finds the low-ranked hits that belong with the top ones."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.unbury.core.buffers import DoubleBuffer, Flag, IntView, MatrixView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats
from unbury.core.similarity.postings import postings_of, products_with
from unbury.core.similarity.views import Views
from unbury.results import BURIED_AFTER

_TOP = 10  # hits that people read
_MOST = 20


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
    likeness += tuning.buried_lsi_weight * views.even_cosines(top)
    if views.embeddings is not None:
        likeness += views.embeddings @ views.embeddings[top].T
    scores = _scores(likeness, low, top, tuning.buried_likeness)
    able = (scores > -np.inf).nonzero()[0]
    best = low.take(able.take((-scores.take(able)).argsort(kind="stable")[:_MOST]))
    most_like = top.take(likeness.take(best, axis=0).argmax(axis=1))
    return list(zip(best.tolist(), most_like.tolist(), strict=True))


@cython.cfunc
def _scores(likeness: MatrixView, low: IntView, top: IntView, least: float) -> Floats:
    """Each low hit's likeness to the top ones, weighted by their rank.

    One that is below the mean, or near no top hit, has minus infinity.
    """
    result = np.empty(len(low))
    scores: DoubleBuffer = result
    total: float = 0
    for at in range(len(low)):
        score: float = 0
        is_near: Flag = False
        for column in range(len(top)):
            value: float = likeness[low[at], column]
            score += value / (top[column] + 1)
            is_near = is_near or value > least
        total += score
        scores[at] = score if is_near else -INFINITY
    for at in range(len(low)):
        if scores[at] < total / len(low):
            scores[at] = -INFINITY
    return result
