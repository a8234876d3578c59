"""The Louvain method: communities that hold more of a graph's weight than chance would give."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Ints, indicator
from unbury.core.topic_set.loops import move_vertices


def louvain(edges: csr_array, resolution: float) -> Ints:
    """Each vertex's community, in a symmetric graph. A higher resolution gives smaller ones."""
    communities = np.arange(edges.shape[0])
    while edges.count_nonzero():
        moved = numbered(move_vertices(edges, resolution))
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
