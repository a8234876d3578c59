"""Finds the low-ranked hits that belong with the top ones."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.similarity.views import Views
from unbury.results import BURIED_AFTER

_TOP = 10  # hits that people read
_MOST = 20


def find_buried(analysed: AnalysedHits, views: Views) -> list[tuple[int, int]]:
    """The buried hits, best first, each with the top hit that it is most like.

    This asks for a closer likeness than a topic does: themes do not count, and the fine
    dimensions of the space count as much as the broad ones. A copy of a hit is no find.
    """
    low, top = analysed.distinct[analysed.distinct >= BURIED_AFTER], analysed.distinct[:_TOP]
    if not len(low) or not len(top := top[top < _TOP]):
        return []
    bounds = views.words.indptr
    words = np.zeros((views.words.shape[1], len(top)), np.float32)
    for column, hit in enumerate(top.tolist()):
        span = slice(bounds[hit], bounds[hit + 1])
        words[views.words.indices[span], column] = views.words.data[span]
    evening = np.where(views.dimension_weights > 0, views.dimension_weights, 1) ** -2
    lengths = np.sqrt(np.square(views.latent) @ evening + 1e-12)[:, None]
    latent = views.latent @ (views.latent[top] * evening / lengths[top]).T / lengths
    tuning, embedded = analysed.tuning, views.embeddings @ views.embeddings[top].T
    likeness = (views.words @ words + tuning.buried_lsi_weight * latent + embedded)[low]

    scores = likeness @ (1 / (top + 1))
    is_near = likeness.max(axis=1) > tuning.buried_likeness
    able = ((scores >= scores.mean()) & is_near).nonzero()[0]
    best = able[(-scores[able]).argsort(kind="stable")[:_MOST]]
    return list(zip(low[best].tolist(), top[likeness[best].argmax(axis=1)].tolist(), strict=True))
