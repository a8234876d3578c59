"""Themes: the directions in the LSI space along which a collection's documents gather.

Two hits that share few words may still fall under one theme. No single number of themes suits
every collection, so there are several partitions, from coarse to fine, and each has a vote.
"""

from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, unit_rows

PARTITIONS = (8, 12, 16, 24, 32, 48, 64)  # themes in each
DIMENSIONS = slice(1, 128)  # the first only tells how ordinary a document is
_ENDS = list(accumulate(PARTITIONS))
_DOCUMENTS_A_THEME = 8  # fewer would be noise
_ROUNDS = 8
_SHARPNESS = 30


def learn_themes(projected: Floats) -> Floats:
    """Spherical k-means on the documents' projections. A row for each theme, coarsest first."""
    points = unit_rows(projected[:, DIMENSIONS])
    random = np.random.default_rng(0)
    everyone = np.arange(len(points))
    themes = [points[:0]]
    for size in PARTITIONS:
        if size * _DOCUMENTS_A_THEME > len(points) or not points.shape[1]:
            break
        centres = points[random.choice(len(points), size, replace=False)]
        for _ in range(_ROUNDS):
            nearest = (points @ centres.T).argmax(axis=1)
            ones = np.ones(len(points), np.float32)
            members = csr_array((ones, (nearest, everyone)), shape=(size, len(points)))
            centres = unit_rows(members @ points)
        themes.append(centres)
    return np.vstack(themes)


def theme_shares(projected: Floats, themes: Floats) -> Floats:
    """A row for each hit, such that two rows' product is the chance that they share a theme."""
    points = unit_rows(projected[:, DIMENSIONS])
    known = points.any(axis=1)[:, None]
    shares: Floats = np.exp((points * np.float32(_SHARPNESS)) @ themes.T)
    if sizes := [n for n, end in zip(PARTITIONS, _ENDS, strict=True) if end <= len(themes)]:
        totals = np.add.reduceat(shares, [0, *_ENDS[: len(sizes) - 1]], axis=1)
        shares *= (known / (totals * len(sizes) ** 0.5)).repeat(sizes, axis=1)
    return shares
