"""Finds the low-ranked hits that belong with the top ones."""

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.listing import Listing
from unbury.core.vectors import Vectors
from unbury.results import BURIED_AFTER

TOP = 10  # hits that people read
_MOST = 20


def find_buried(listing: Listing, vectors: Vectors) -> Ints:
    """Best first. A copy of a better-ranked hit is no find."""
    low = listing.distinct[listing.distinct >= BURIED_AFTER]
    if not len(low):
        return low
    top = listing.distinct[listing.distinct < TOP]
    weights = np.zeros((len(listing.original), 1), np.float32)
    weights[top, 0] = 1 / (top + 1)
    likeness = vectors.times(vectors.sums(weights))[low, 0]
    order = (-likeness).argsort(kind="stable")[:_MOST]
    return low[order[likeness[order] > max(likeness.mean(), 0.02)]]
