"""Finds topics, and the leaves that they consist of, in the graph of nearest neighbours.

A leaf is the finest group, and has a prototype. It shows as a sub-topic if its topic has several.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.joining import WORDS, Leaves
from unbury.core.topic_set.modularity import contracted, louvain, numbered
from unbury.core.topic_set.neighbours import Graph
from unbury.core.tuning import SET_TUNING
from unbury.settings import Settings


@dataclass(frozen=True)
class Communities:
    leaf_of: Ints  # for each document; -1 if it is in none
    topic_of: Ints  # for each leaf
    weights: Floats  # of each document in its leaf's prototype
    cores: list[Ints]  # documents, the heaviest pseudo-clique first

    def only(self, is_kept: Flags) -> "Communities":
        """With these leaves alone."""
        leaf_of = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)[self.leaf_of]
        return replace(self, leaf_of=leaf_of, topic_of=self.topic_of[is_kept])


def least_size(documents: int, settings: Settings) -> int:
    return max(settings.min_size, math.ceil(math.sqrt(documents) / 20))


def find_communities(
    points: Points, graph: Graph, settings: Settings, documents: int, among: Ints | None = None
) -> Communities:
    """`among` some vertices, groups are as fine as they would be among so many `documents`."""
    tuning, vertices = SET_TUNING, np.arange(len(graph.copies)) if among is None else among
    share = 1.0 if among is None else np.clip(graph.copies[among].sum() / documents, 1e-6, 1)
    cores, edges = graph.cores(settings.tau), graph.edges()[vertices][:, vertices]

    # Leaves grow from the cores, and from the vertices that are in none.
    seeds = numbered(np.where(cores.groups[vertices] < 0, -1 - vertices, cores.groups[vertices]))
    finest = min(tuning.leaf_resolution * share, 1 + len(vertices) / tuning.leaf_documents)
    leaves = louvain(contracted(edges, seeds), finest * settings.granularity)[seeds]
    is_kept = np.bincount(leaves, graph.copies[vertices]) >= least_size(documents, settings)
    leaves = np.where(is_kept, is_kept.cumsum() - 1, -1)[leaves]
    of_vertex = np.full(len(graph.copies) + 1, -1)  # the last is for documents with no vertex
    of_vertex[vertices] = leaves
    leaf_of = of_vertex[graph.vertex_of]
    weights = np.append(graph.weights / graph.copies, 0)[graph.vertex_of]
    if not is_kept.any():
        return Communities(leaf_of, np.zeros(0, np.intp), weights, [])

    summary = Leaves(points.vectors, indicator(leaf_of, int(is_kept.sum()), weights))
    between = summary.related(contracted(edges, leaves))
    resolution = min(tuning.topic_resolution * share, 1 + len(vertices) / tuning.topic_documents)
    topic_of = summary.joined_topics(louvain(between, resolution * settings.granularity))
    merged = summary.joined_leaves(topic_of, tuning.most_topics * max(settings.granularity, 1))
    return Communities(
        leaf_of=np.append(merged, -1)[leaf_of],
        topic_of=topic_of[np.unique(merged, return_index=True)[1]],
        weights=weights,
        cores=np.split(graph.documents[cores.members], cores.offsets[1:])[:-1],
    )


def centroids(points: Points, found: Communities) -> Vectors:
    """Each leaf's direction, turned a little towards its topic's."""
    members = indicator(found.leaf_of, len(found.topic_of), found.weights)
    leaves = points.vectors.mixed(members).pruned(WORDS)
    kin = indicator(found.topic_of, found.topic_of.max(initial=-1) + 1)
    own, shared = (1 / np.sqrt(each.squares + 1e-12) for each in (leaves, leaves.mixed(kin)))
    mix = diags_array(own) + kin.T @ diags_array(SET_TUNING.topic_pull * shared) @ kin
    return leaves.mixed(csr_array(mix)).pruned(WORDS).unit()


def prototypes_of(points: Points, found: Communities, most: float = 0) -> Prototypes:
    """Each leaf asks for a share of its members' median fit, and for no more than `most`."""
    thresholds, tuning = np.full(len(found.topic_of), most, np.float32), SET_TUNING
    families = found.topic_of.astype(np.int32)
    leaves = Prototypes(centroids(points, found), thresholds, families, tuning.rivalry)
    if not most:
        return leaves
    nearest, fits = leaves.nearest(points.vectors, points.embedded)
    for leaf in np.unique(nearest[nearest >= 0]):
        thresholds[leaf] = min(tuning.median_share * np.median(fits[nearest == leaf]), most)
    return replace(leaves, thresholds=thresholds.clip(min=min(tuning.fits[0], most)))
