"""The pseudo-cliques that topics grow from."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import DoubleBuffer, DoubleView, Int, IntBuffer, MatrixView

from unbury.core.arrays import Floats
from unbury.core.graph import PseudoCliques, search
from unbury.core.tuning import Tuning

_BUDGET = 200_000  # nodes of the search


def find_cores(similarity: MatrixView, least: float, tau: float, tuning: Tuning) -> PseudoCliques:
    """Links hits that are each other's near neighbours, and at least this alike."""
    hits = similarity.shape[0]
    near: DoubleView = _nth_highest(similarity, tuning.neighbours, least)
    edges, loads = np.empty(hits * hits, np.int64), np.zeros(hits)
    ends: IntBuffer = edges
    weights: DoubleBuffer = loads
    used: Int = 0
    with cython.nogil:
        for hit in range(hits):
            for other in range(hit + 1, hits):
                if similarity[hit, other] >= max(near[hit], near[other]):
                    ends[used], ends[used + 1] = hit, other
                    used += 2
                    weights[hit] += similarity[hit, other]
                    weights[other] += similarity[hit, other]
    return search(edges[:used].reshape(-1, 2), loads, tau, hits, _BUDGET)


@cython.cfunc
def _nth_highest(similarity: MatrixView, nth: Int, least: float) -> Floats:
    """In each row, or `least` if that is higher."""
    result = np.empty(similarity.shape[0])
    found: DoubleBuffer = result
    highest: DoubleBuffer = np.empty(nth)  # ascending
    with cython.nogil:
        for hit in range(len(found)):
            for place in range(nth):
                highest[place] = least
            for other in range(len(found)):
                value = similarity[hit, other]
                if value > highest[0]:
                    place = 0
                    while place + 1 < nth and highest[place + 1] < value:
                        highest[place] = highest[place + 1]
                        place += 1
                    highest[place] = value
            found[hit] = highest[0]
    return result
