"""Finds the low-ranked hits that belong with the top ones."""

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.listing import Listing
from unbury.core.views import Views
from unbury.results import BURIED_AFTER

_TOP = 10  # hits that people read
_MOST = 20
_LATENT = 0.5
_LEAST = 0.05  # likeness to one top hit


def find_buried(listing: Listing, seen: Views) -> tuple[Ints, Ints]:
    """The buried hits, best first, and the top hit that each is most like.

    This asks for a closer likeness than a topic does: themes do not count, and the fine
    dimensions of the space count as much as the broad ones. A copy of a hit is no find.
    """
    low, top = listing.distinct[listing.distinct >= BURIED_AFTER], listing.distinct[:_TOP]
    if not len(low) or not len(top := top[top < _TOP]):
        return low[:0], low[:0]
    bounds = seen.words.indptr
    words = np.zeros((seen.words.shape[1], len(top)), np.float32)
    for column, hit in enumerate(top.tolist()):
        span = slice(bounds[hit], bounds[hit + 1])
        words[seen.words.indices[span], column] = seen.words.data[span]
    evening = seen.stress**-2
    lengths = np.sqrt(np.square(seen.latent) @ evening + 1e-12)[:, None]
    latent = seen.latent @ (seen.latent[top] * evening / lengths[top]).T / lengths
    likeness = (seen.words @ words + _LATENT * latent + seen.given @ seen.given[top].T)[low]

    scores = likeness @ (1 / (top + 1))
    able = ((scores >= scores.mean()) & (likeness.max(axis=1) > _LEAST)).nonzero()[0]
    best = able[(-scores[able]).argsort(kind="stable")[:_MOST]]
    return low[best], top[likeness[best].argmax(axis=1)]
