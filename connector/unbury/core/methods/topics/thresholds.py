"""How alike hits must be. A threshold is set by a z-score among the list's own similarities."""

import math

import numpy as np

from unbury.core.arrays import Floats
from unbury.core.tuning import Tuning


def topic_count_z(hits: int, similarity: Floats, tuning: Tuning) -> float:
    """Raises the threshold where there are many topics, and lowers it where there are few.

    With many, few pairs are alike, so the similarities are skewed. A short list has few.
    """
    mean, deviation = mean_and_deviation(similarity, tuning.stranger_pairs)
    z = (similarity - mean) / (deviation + 1e-6)
    skew = float(np.vdot(z * z, z)) / z.size
    by_length = np.interp(math.log(hits), np.log(tuning.list_lengths), tuning.merge_z_by_length)
    return float(min(by_length, np.interp(skew, tuning.skews, tuning.merge_z_by_skew)))


def granularity_z(granularity: float, tuning: Tuning) -> float:
    return tuning.granularity_z * math.log2(granularity)


def thresholds(similarity: Floats, z_scores: list[float], tuning: Tuning) -> list[float]:
    mean, deviation = mean_and_deviation(similarity, tuning.stranger_pairs)
    return [max(mean + z * deviation, tuning.noise) for z in z_scores]


def mean_and_deviation(similarity: Floats, stranger_pairs: int) -> tuple[float, float]:
    """With this many more pairs, of similarity 0."""
    pairs = len(similarity) * (len(similarity) - 1) + stranger_pairs
    mean, square = float(similarity.sum()) / pairs, float(np.vdot(similarity, similarity)) / pairs
    return mean, math.sqrt(max(square - mean * mean, 0))
