"""How alike hits must be. A threshold is set by a z-score among the list's own similarities."""

import math
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

import cython
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import Flag, Int, MatrixView

from unbury.core.tuning import Tuning


class Spread(NamedTuple):
    """Of the similarities between hits."""

    mean: float
    deviation: float
    skew: float

    def threshold(self, z: float, tuning: Tuning) -> float:
        return max(self.mean + z * self.deviation, tuning.noise)


def spread_of(similarity: MatrixView, stranger_pairs: Int) -> Spread:
    """With this many more pairs, of similarity 0. The skew is that of the matrix's cells."""
    hits = similarity.shape[0]
    total = squares = cubes = 0.0
    with cython.nogil:
        for hit in range(hits):
            for other in range(hit):
                value: float = similarity[hit, other]
                total += value
                squares += value * value
                cubes += value * value * value
    pairs = (hits * (hits - 1) + stranger_pairs) / 2
    mean = total / pairs
    deviation = sqrt(max(squares / pairs - mean * mean, 0))
    moment = (cubes - 3 * mean * squares + 3 * mean * mean * total) / (hits * hits / 2) - mean**3
    return Spread(mean, deviation, moment / (deviation + 1e-6) ** 3)


def topic_count_z(hits: Int, skew: float, tuning: Tuning) -> float:
    """Raises the threshold where there are many topics, and lowers it where there are few.

    With many, few pairs are alike, so the similarities are skewed. A short list has few.
    """
    lengths = [math.log(length) for length in tuning.list_lengths]
    by_length = _interpolated(math.log(hits), lengths, tuning.merge_z_by_length)
    return min(by_length, _interpolated(skew, tuning.skews, tuning.merge_z_by_skew))


@cython.cfunc
def _interpolated(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """As np.interp, which is slow for one number."""
    after = bisect(xs, x)
    if after in (0, len(xs)):
        return ys[max(after - 1, 0)]
    share = (x - xs[after - 1]) / (xs[after] - xs[after - 1])
    return ys[after - 1] + share * (ys[after] - ys[after - 1])


def broad_z(has_space: Flag, many: float, skew: float, tuning: Tuning) -> float:
    """For groups to be parts of one topic. `many` is from `topic_count_z`.

    Where very few pairs are alike, the narrow groups are the topics, and joining them blurs them.
    """
    usual = tuning.broad_z if has_space else tuning.own_broad_z
    return usual + max(many, 0) + tuning.broad_z_by_skew * max(skew - tuning.broad_skew, 0)


def granularity_z(granularity: float, tuning: Tuning) -> float:
    return tuning.granularity_z * math.log2(granularity)
