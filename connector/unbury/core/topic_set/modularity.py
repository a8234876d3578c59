"""The Louvain method: communities that hold more of a graph's weight than chance would give."""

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

from unbury.core.arrays import Ints, indicator


def louvain(edges: csr_array, resolution: float) -> Ints:
    """Each vertex's community, in a symmetric graph. A higher resolution gives smaller ones."""
    communities = np.arange(edges.shape[0])
    while edges.count_nonzero():
        moved = numbered(_Moves(edges, resolution).settled())
        if moved.max() + 1 == len(moved):
            break
        communities, edges = moved[communities], contracted(edges, moved)
    return communities


def contracted(edges: csr_array, groups: Ints) -> csr_array:
    """With each group as one vertex, and without the vertices of group -1."""
    members = indicator(groups, groups.max(initial=-1) + 1)
    return csr_array(members @ edges @ members.T)


def numbered(groups: Ints) -> Ints:
    """From 0, without gaps."""
    return np.unique(groups, return_inverse=True)[1]


@cython.final
@cython.cclass
class _Moves:
    """Moves vertices to their best community, one by one, and then looks again beside them."""

    bounds: IntView
    others: IntView
    weights: DoubleView
    degrees: DoubleView
    price: float
    community: IntBuffer
    totals: DoubleBuffer  # of each community's degrees
    links: DoubleBuffer  # from the vertex at hand to each community; otherwise 0

    def __init__(self, edges: csr_array, resolution: float) -> None:
        degrees = edges.sum(axis=1).astype(np.float64)
        self.bounds, self.others = edges.indptr.astype(np.intp), edges.indices.astype(np.intp)
        self.weights = edges.data.astype(np.float64)
        self.degrees, self.totals = degrees, degrees.copy()
        self.price = resolution / degrees.sum()
        self.community, self.links = np.arange(len(degrees)), np.zeros(len(degrees))

    def settled(self) -> Ints:
        size: Int = len(self.degrees)
        queue: IntBuffer = np.arange(size)  # a ring, which holds no vertex twice
        is_waiting: ByteBuffer = np.ones(size, bool)
        head: Int = 0
        tail: Int = size
        with cython.nogil:
            while head < tail:
                vertex = queue[head % size]
                head += 1
                is_waiting[vertex] = False
                own = self.community[vertex]
                best = self._move(vertex)
                if best == own:
                    continue
                for edge in range(self.bounds[vertex], self.bounds[vertex + 1]):
                    other = self.others[edge]
                    if self.community[other] != best and not is_waiting[other]:
                        is_waiting[other] = True
                        queue[tail % size] = other
                        tail += 1
        return np.asarray(self.community)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _move(self, vertex: Int) -> Int:
        """Returns its community."""
        own, degree = self.community[vertex], self.degrees[vertex]
        for edge in range(self.bounds[vertex], self.bounds[vertex + 1]):
            if self.others[edge] != vertex:
                self.links[self.community[self.others[edge]]] += self.weights[edge]
        self.totals[own] -= degree
        cost = self.price * degree
        best, most = own, self.links[own] - cost * self.totals[own] + 1e-9  # a tie moves nothing
        for edge in range(self.bounds[vertex], self.bounds[vertex + 1]):
            candidate = self.community[self.others[edge]]
            gain = self.links[candidate] - cost * self.totals[candidate]
            self.links[candidate] = 0  # so a second edge to it gains less than the first
            if gain > most:
                best, most = candidate, gain
        self.community[vertex] = best
        self.totals[best] += degree
        return best
