"""Themes: the regions of the LSI space where a collection's documents gather.

Two hits that share few words may still fall under one theme. No single number of themes suits
every collection, so there are several partitions, from coarse to fine, and each has a vote.
"""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, unit_rows
from unbury.core.tuning import Tuning

PARTITIONS = (8, 12, 16, 24, 32, 48, 64)  # themes in each
WIDTHS = (0, *accumulate(PARTITIONS))  # themes in the first so many partitions
_DRAFTS = (10, 14, 20, 28, 40, 56, 80)
_DOCUMENTS_PER_THEME = 8  # a partition with fewer would be noise
_K_MEANS_ROUNDS = 6
_SMOOTHING_SHARE = 0.02  # of a term's weight, that is added under each theme
_SHARPNESS = 1.5  # turns log odds into shares; stored topic sets depend on it


def learn_themes(documents: csr_array, projected: Floats, tuning: Tuning) -> Floats:
    """For each term, the log odds that it gives each theme, coarsest partition first.

    One run of k-means depends much on its start. So drafts are made first, and the themes gather
    the documents that the drafts agree on.
    """
    most = documents.shape[0] // _DOCUMENTS_PER_THEME
    sizes = tuple(size for size in PARTITIONS if size <= most)
    if not sizes or projected.shape[1] < 2:
        return np.zeros((documents.shape[1], 0), np.float32)
    random = np.random.default_rng(0)
    points = unit_rows(projected[:, : tuning.theme_dimensions])
    drafts = tuple(size for size in _DRAFTS if size <= max(2 * sizes[-1], _DRAFTS[0]))
    centres = np.vstack([_k_means(points, size, random) for size in drafts])
    agreement = np.sqrt(softmax(tuning.draft_sharpness * points @ centres.T, drafts))
    points = unit_rows(agreement - agreement.mean(axis=0))
    centres = np.vstack([_k_means(points, size, random) for size in sizes])

    # Naive Bayes then lets every word speak, also those that LSI has smoothed away.
    shares = softmax(tuning.centre_sharpness * points @ centres.T, sizes)
    odds = _log_odds(documents, shares, sizes, tuning)
    for _ in range(2):
        shares = softmax(documents @ odds, sizes, 2 * _SHARPNESS)
        odds = _log_odds(documents, shares, sizes, tuning)
    return odds


def theme_shares(odds: Floats) -> Floats:
    """Turns texts' summed log odds, in place, into their shares of each partition's themes."""
    sizes = PARTITIONS[: WIDTHS.index(odds.shape[1])]
    if not sizes:
        return odds
    # A text of which the space knows nothing has no theme.
    return softmax(odds, sizes, _SHARPNESS, (odds[:, :1] != 0).astype(np.float32))


def softmax(
    scores: Floats, sizes: tuple[int, ...], sharpness: float = 1, total: Floats | int = 1
) -> Floats:
    """In place, within each run of columns of these sizes. Each run adds up to `total`."""
    scores *= sharpness
    np.exp(scores.clip(-80, 80, out=scores), out=scores)  # more could overflow
    factors = total / (scores @ _runs(sizes))
    for run, (start, end) in enumerate(pairwise([0, *accumulate(sizes)])):
        scores[:, start:end] *= factors[:, run, None]
    return scores


@cache
def _runs(sizes: tuple[int, ...]) -> Floats:
    """A row for each column with a 1 for its run."""
    return np.eye(len(sizes), dtype=np.float32).repeat(sizes, axis=0)


def _k_means(points: Floats, size: int, random: np.random.Generator) -> Floats:
    """The centres, by cosine."""
    centres = points[random.choice(len(points), size, replace=False)]
    ones, bounds = np.ones(len(points), np.float32), np.arange(len(points) + 1)
    for _ in range(_K_MEANS_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(csr_array((ones, nearest, bounds), (len(points), size)).T @ points)
    return centres


def _log_odds(
    documents: csr_array, shares: Floats, sizes: tuple[int, ...], tuning: Tuning
) -> Floats:
    weights = documents.T @ shares
    totals = weights[:, : sizes[0]].sum(axis=1, keepdims=True)
    priors = weights.sum(axis=0) / max(totals.sum(), 1e-6) + 1e-6
    smoothing = tuning.theme_smoothing + _SMOOTHING_SHARE * totals
    odds: Floats = np.log((weights / priors + smoothing) / (totals + smoothing))
    return odds
