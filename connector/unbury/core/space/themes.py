"""Themes: the regions of the LSI space where a collection's documents gather.

Two hits that share few words may still fall under one theme. No single number of themes suits
every collection, so there are several partitions, from coarse to fine, and each has a vote.
"""

from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, unit_rows

PARTITIONS = (8, 12, 16, 24, 32, 48, 64)  # themes in each
_DRAFTS = (10, 14, 20, 28, 40, 56, 80)
_DIMENSIONS = 128
_DOCUMENTS_A_THEME = 8  # fewer would be noise
_ROUNDS = 6
_REWEIGHINGS = 2
_SHARPNESS = 1.5


def learn_themes(documents: csr_array, projected: Floats) -> Floats:
    """For each term, the log odds that it gives each theme, coarsest partition first.

    One run of k-means depends much on its start. So drafts are made first, and the themes gather
    the documents that the drafts agree on.
    """
    sizes = [size for size in PARTITIONS if size * _DOCUMENTS_A_THEME <= documents.shape[0]]
    if not sizes or projected.shape[1] < 2:
        return np.zeros((documents.shape[1], 0), np.float32)
    random = np.random.default_rng(0)
    points = unit_rows(projected[:, :_DIMENSIONS])
    drafts = [size for size in _DRAFTS if size <= max(2 * sizes[-1], _DRAFTS[0])]
    centres = np.vstack([_k_means(points, size, random) for size in drafts])
    agreement = np.sqrt(_softmax(15 * points @ centres.T, drafts))
    points = unit_rows(agreement - agreement.mean(axis=0))
    centres = np.vstack([_k_means(points, size, random) for size in sizes])

    # Naive Bayes then lets every word speak, also those that LSI has smoothed away.
    odds = _log_odds(documents, _softmax(60 * points @ centres.T, sizes), sizes)
    for _ in range(_REWEIGHINGS):
        odds = _log_odds(documents, _softmax(2 * _SHARPNESS * (documents @ odds), sizes), sizes)
    return odds


def theme_shares(odds: Floats, weight: float) -> Floats:
    """From hits' summed log odds, rows whose product is the weighted chance of a shared theme."""
    ends = accumulate(PARTITIONS)
    sizes = [size for size, end in zip(PARTITIONS, ends, strict=True) if end <= odds.shape[1]]
    if not sizes:
        return odds
    # A hit of which the space knows nothing has no theme.
    return _softmax(
        _SHARPNESS * odds, sizes, (odds[:, :1] != 0) * np.float32((weight / len(sizes)) ** 0.5)
    )


def _k_means(points: Floats, size: int, random: np.random.Generator) -> Floats:
    """The centres, by cosine."""
    centres = points[random.choice(len(points), size, replace=False)]
    ones, bounds = np.ones(len(points), np.float32), np.arange(len(points) + 1)
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(csr_array((ones, nearest, bounds), (len(points), size)).T @ points)
    return centres


def _log_odds(documents: csr_array, shares: Floats, sizes: list[int]) -> Floats:
    weights = documents.T @ shares
    totals = weights[:, : sizes[0]].sum(axis=1, keepdims=True)
    priors = weights.sum(axis=0) / max(totals.sum(), 1e-6) + 1e-6
    smoothing = 2 + 0.02 * totals
    odds: Floats = np.log((weights / priors + smoothing) / (totals + smoothing))
    return odds


def _softmax(scores: Floats, sizes: list[int], total: Floats | float = 1) -> Floats:
    """Within each partition's columns."""
    shares: Floats = np.exp(scores.clip(-80, 80, out=scores), out=scores)
    partition = np.eye(len(sizes), dtype=np.float32).repeat(sizes, axis=0)
    shares *= (total / (shares @ partition)) @ partition.T
    return shares
