"""How alike hits must be. A threshold is set by a z-score among the list's own similarities."""

import math
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Floats
from unbury.core.methods.topics.loops import power_sums
from unbury.core.tuning import Tuning

NOISE = 0.015  # a similarity that no threshold is below
_LINK_Z = 1.5
_Z_BY_LENGTH = -0.4, 0, 0, 0.5  # added to `Tuning.merge_z` at each of `Tuning.list_lengths`


class Spread(NamedTuple):
    """Of the similarities between hits."""

    mean: float
    deviation: float
    skew: float

    def threshold(self, z: float) -> float:
        return max(self.mean + z * self.deviation, NOISE)


class Thresholds(NamedTuple):
    link: float  # for two near neighbours to be linked
    merge: float  # for two groups to merge
    broad: float  # for two groups to be parts of one topic
    join: float  # for a hit to join a group


def spread_of(similarity: Floats, unrelated_pairs: int = 2) -> Spread:
    """Some pairs of similarity 0 are added, so that a list of two hits can have a group."""
    total, squares, cubes = power_sums(similarity)
    pairs = math.comb(len(similarity), 2) + unrelated_pairs
    mean = total / pairs
    deviation = math.sqrt(max(squares / pairs - mean**2, 0))
    moment = (cubes - 3 * mean * squares) / pairs + 2 * mean**3
    return Spread(mean, deviation, moment / (deviation + 1e-6) ** 3)


def thresholds_for(
    spread: Spread, hits: int, has_space: bool, granularity: float, tuning: Tuning
) -> Thresholds:
    finer = tuning.granularity_z * math.log2(granularity)
    # A long list has many topics, and a short one has few.
    by_length = float(np.interp(math.log(hits), np.log(tuning.list_lengths), _Z_BY_LENGTH))
    # Where very few pairs are alike, the narrow groups are the topics, and joining blurs them.
    by_skew = max(spread.skew - tuning.broad_skew, 0)
    broad = (tuning.broad_z if has_space else tuning.own_broad_z) + max(by_length, 0) + by_skew
    return Thresholds(
        link=spread.threshold(_LINK_Z),
        merge=spread.threshold(tuning.merge_z + by_length + finer),
        broad=spread.threshold(broad + finer),
        join=spread.threshold(tuning.join_z + finer),
    )
