"""How alike hits must be. Bars stand in standard deviations above a list's mean similarity."""

import math

import numpy as np

from unbury.core.arrays import Floats

_LENGTHS, _RISES = (16, 64, 200, 1000), (-0.4, 0, 0, 0.5)  # the rise by the length of the list
_SKEWS, _SKEW_RISES = (0.5, 1.2, 3), (-0.4, 0, 0.5)
NOISE = 0.015  # a similarity that no bar is below


def rise_for_topic_count(hits: int, similarity: Floats) -> float:
    """Raises the bar where there are many topics, and lowers it where there are few.

    With many, few pairs are alike, so the similarities are skewed. A short list has few.
    """
    mean, spread = mean_and_spread(similarity)
    deviations = (similarity - mean) / (spread + 1e-6)
    skew = float(np.vdot(deviations * deviations, deviations)) / deviations.size
    by_length = np.interp(math.log(hits), np.log(_LENGTHS), _RISES)
    return float(min(by_length, np.interp(skew, _SKEWS, _SKEW_RISES)))


def bars(similarity: Floats, *heights: float) -> list[float]:
    mean, spread = mean_and_spread(similarity)
    return [max(mean + height * spread, NOISE) for height in heights]


def mean_and_spread(similarity: Floats, strangers: int = 4) -> tuple[float, float]:
    """The mean and standard deviation.

    Some pairs of strangers are counted in, so that two or three hits can still be a group.
    """
    pairs = len(similarity) * (len(similarity) - 1) + strangers
    mean, square = float(similarity.sum()) / pairs, float(np.vdot(similarity, similarity)) / pairs
    return mean, math.sqrt(max(square - mean * mean, 0))
