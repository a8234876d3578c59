"""The compiled loop of the Louvain method."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    DoubleBuffer,
    DoubleView,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Ints


def move_vertices(edges: csr_array, resolution: float) -> Ints:
    """Each vertex's community, once no vertex can raise the modularity by moving.

    A vertex is looked at again only after one of its neighbours has moved.
    """
    size: Int = edges.shape[0]
    bounds: IntView = edges.indptr.astype(np.intp)
    others: IntView = edges.indices.astype(np.intp)
    weights: DoubleView = edges.data.astype(np.float64)
    sums = edges.sum(axis=1).astype(np.float64)
    degrees: DoubleView = sums
    price: float = resolution / sums.sum()
    result = np.arange(size)
    community: IntBuffer = result
    totals: DoubleBuffer = sums.copy()  # of each community's degrees
    links: DoubleBuffer = np.zeros(size)  # from the vertex at hand to each community
    queue: IntBuffer = np.arange(size)  # a ring, which holds no vertex twice
    is_waiting: ByteBuffer = np.ones(size, bool)
    head: Int = 0
    tail: Int = size
    with cython.nogil:
        while head < tail:
            vertex = queue[head % size]
            head += 1
            is_waiting[vertex] = False
            own = community[vertex]
            for edge in range(bounds[vertex], bounds[vertex + 1]):
                if others[edge] != vertex:
                    links[community[others[edge]]] += weights[edge]

            totals[own] -= degrees[vertex]
            cost = price * degrees[vertex]
            best, most = own, links[own] - cost * totals[own] + 1e-9  # a tie moves nothing
            for edge in range(bounds[vertex], bounds[vertex + 1]):
                candidate = community[others[edge]]
                gain = links[candidate] - cost * totals[candidate]
                links[candidate] = 0  # so a second edge to it gains less than the first
                if gain > most:
                    best, most = candidate, gain
            community[vertex] = best
            totals[best] += degrees[vertex]
            if best == own:
                continue

            for edge in range(bounds[vertex], bounds[vertex + 1]):
                other = others[edge]
                if community[other] != best and not is_waiting[other]:
                    is_waiting[other] = True
                    queue[tail % size] = other
                    tail += 1
    return result
