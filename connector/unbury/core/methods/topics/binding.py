"""Binding words: those whose hits are alike. In this list, they mark the topics."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    FloatBuffer,
    FloatView,
    Int,
    IntView,
    MatrixView,
)

from unbury.core.arrays import Floats
from unbury.core.methods.topics.thresholds import Spread, spread_of
from unbury.core.similarity.loops import Postings, products_among
from unbury.core.tuning import Tuning


def with_binding_words(
    plain: Floats, spread: Spread, postings: Postings, idf: Floats, tuning: Tuning
) -> Floats:
    """The plain similarity, whose spread is given, with more weight on binding words."""
    alike = spread.mean + tuning.binding_z * spread.deviation
    weights = _binding_weights(plain, alike, postings, idf, tuning)
    binding = products_among(Postings(postings.starts, postings.hits, weights, postings.hit_count))
    own_deviation = spread_of(binding, tuning.stranger_pairs).deviation
    binding *= tuning.binding_weight * spread.deviation / (own_deviation + 1e-6)
    binding += plain
    return binding


@cython.cfunc
def _binding_weights(
    similarity: MatrixView, alike: float, postings: Postings, idf: FloatView, tuning: Tuning
) -> Floats:
    """For each posting: the idf times the share of alike pairs, with each hit at length 1."""
    starts: IntView = postings.starts
    holders: IntView = postings.hits
    prior_pairs: float = tuning.binding_prior_pairs
    prior_alike: float = prior_pairs * tuning.binding_prior_share
    result = np.zeros(len(holders), np.float32)
    weights: FloatBuffer = result
    squares: DoubleBuffer = np.zeros(similarity.shape[0])
    with cython.nogil:
        for term in range(len(starts) - 1):
            start, end = starts[term], starts[term + 1]
            df = end - start
            if df < 2:
                continue
            pairs: Int = 0
            for first in range(start, end):
                for second in range(start, first):
                    pairs += similarity[holders[first], holders[second]] > alike
            weight = idf[term] * (2 * pairs + prior_alike) / (df * (df - 1) + prior_pairs)
            for at in range(start, end):
                weights[at] = weight
                squares[holders[at]] += weight * weight
        for at in range(len(holders)):
            weights[at] /= sqrt(squares[holders[at]] + 1e-12)
    return result
