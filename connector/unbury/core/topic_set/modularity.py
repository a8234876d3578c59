"""The Louvain method: communities that hold more of a graph's weight than chance would give."""

from collections import defaultdict, deque

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Ints, indicator


def louvain(edges: csr_array, resolution: float) -> Ints:
    """Each vertex's community, in a symmetric graph. A higher resolution gives smaller ones."""
    communities = np.arange(edges.shape[0])
    while edges.count_nonzero():
        moved = numbered(_moved(edges, resolution))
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


def _moved(edges: csr_array, resolution: float) -> Ints:
    """Moves vertices to their best community, one by one, and then looks again beside them."""
    bounds, others, weights = edges.indptr.tolist(), edges.indices.tolist(), edges.data.tolist()
    degrees = edges.sum(axis=1).tolist()
    community, totals, price = list(range(len(degrees))), degrees.copy(), resolution / sum(degrees)
    waiting, is_waiting = deque(community), [True] * len(degrees)
    while waiting:
        vertex = waiting.popleft()
        is_waiting[vertex] = False
        span, own, degree = slice(*bounds[vertex : vertex + 2]), community[vertex], degrees[vertex]
        links: dict[int, float] = defaultdict(float)
        for other, weight in zip(others[span], weights[span], strict=True):
            if other != vertex:
                links[community[other]] += weight
        totals[own] -= degree
        cost = price * degree
        best, most = own, links[own] - cost * totals[own] + 1e-9  # a tie moves nothing
        for candidate, weight in links.items():
            if (gain := weight - cost * totals[candidate]) > most:
                best, most = candidate, gain
        community[vertex] = best
        totals[best] += degree
        for other in others[span] if best != own else ():
            if community[other] != best and not is_waiting[other]:
                is_waiting[other] = True
                waiting.append(other)
    return np.array(community)
