"""Finds topics, and the leaves that they consist of, in the graph of nearest neighbours.

A leaf is the finest group, and has a prototype. It shows as a sub-topic if its topic has several.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, csr_matrix, diags_array
from scipy.sparse.csgraph import connected_components

from unbury.core.arrays import Flags, Floats, Ints, indicator, with_values
from unbury.core.graph import PseudoCliques, pseudo_cliques
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.neighbours import links, nearest_neighbours, originals
from unbury.core.tuning import SET_TUNING
from unbury.settings import Settings

_WORDS = 300  # of each leaf, that count when leaves are compared


@dataclass(frozen=True)
class Graph:
    """Its vertices are the distinct documents: copies are one, with a loop."""

    documents: Ints  # the first of each vertex
    vertex_of: Ints  # for each document; -1 if it is left out
    copies: Ints  # for each vertex, itself included
    numbers: Ints  # of each vertex's neighbours
    cosines: Floats

    @classmethod
    def of(cls, points: Points, among: Ints) -> "Graph":
        original = originals(points).take(among)
        among, original = among[original >= 0], original[original >= 0]
        _, first, vertex, copies = np.unique(
            original, return_index=True, return_inverse=True, return_counts=True
        )
        vertex_of = np.full(len(points.vectors), -1)
        vertex_of[among] = vertex
        if not len(first):
            return cls(first, vertex_of, copies, np.zeros((0, 0), int), np.zeros((0, 0)))
        return cls(among[first], vertex_of, copies, *nearest_neighbours(points.take(among[first])))

    @property
    def weights(self) -> Floats:
        """Of each vertex. Copies count only until they would fill a list of neighbours."""
        return np.minimum(self.copies, SET_TUNING.neighbours).astype(np.float32)

    def edges(self) -> csr_array:
        """Nearer neighbours weigh more, whatever their cosine. Copies take up places too."""
        most, copies = SET_TUNING.neighbours, self.weights.astype(np.intp)
        up_to_place = np.append(0, (1 / np.sqrt(1 + np.arange(most))).cumsum())
        taken = np.column_stack([copies - 1, copies[self.numbers] * (self.cosines > 0)])
        weights = np.diff(up_to_place[taken.cumsum(axis=1).clip(max=most)], prepend=0)
        weights *= copies[:, None]
        edges = links(self.numbers, weights[:, 1:]) + diags_array(weights[:, 0])
        return csr_array(edges + edges.T)

    def cores(self, tau: float) -> PseudoCliques:
        """The pseudo-cliques among documents that are each other's near neighbours."""
        near = slice(min(SET_TUNING.core_neighbours, len(self.copies) // 4 + 1))
        edges = links(self.numbers[:, near], self.cosines[:, near])
        mutual = edges.minimum(edges.T)
        pairs = np.column_stack(mutual.nonzero())
        return pseudo_cliques(pairs, mutual.sum(axis=1), tau, max(len(self.copies), 1))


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
    vertices = np.arange(len(graph.copies)) if among is None else among
    share = 1.0 if among is None else np.clip(graph.copies[among].sum() / documents, 1e-6, 1)
    cores, edges = graph.cores(settings.tau), graph.edges()[vertices][:, vertices]
    seeds = _numbered(np.where(cores.groups < 0, -1 - np.arange(len(graph.copies)), cores.groups))
    seeds = _numbered(seeds[vertices])
    tuning, weights = SET_TUNING, graph.weights
    finest = min(tuning.leaf_resolution * share, 1 + len(vertices) / tuning.leaf_documents)
    leaves = _louvain(_contracted(edges, seeds), finest * settings.granularity)[seeds]
    is_kept = np.bincount(leaves, graph.copies[vertices]) >= least_size(documents, settings)
    leaves = np.where(is_kept, is_kept.cumsum() - 1, -1)[leaves]

    leaf_of = np.full(len(graph.copies) + 1, -1)  # the last is for documents with no vertex
    leaf_of[vertices] = leaves
    leaf_of = leaf_of[graph.vertex_of]
    weights = np.append(weights / graph.copies, 0)[graph.vertex_of]
    members = indicator(leaf_of, int(is_kept.sum()), weights)
    sums = points.vectors.mixed(members).pruned(_WORDS)
    products = sums.dot(sums).astype(float)
    cohesion = np.sqrt(sums.squares).sum() / (members @ np.sqrt(points.vectors.squares)).sum().clip(
        1e-9
    )
    between = _contracted(edges, leaves)
    resolution = _resolution(between, cohesion, share) * settings.granularity
    topic_of = _rejoined(_louvain(between, resolution), products, members, points.vectors.words)
    most = tuning.most_topics * max(settings.granularity, 1)
    merged = _merge_leaves(products, members.sum(axis=1), topic_of, most)
    return Communities(
        leaf_of=np.append(merged, -1)[leaf_of],
        topic_of=topic_of[np.unique(merged, return_index=True)[1]],
        weights=weights,
        cores=np.split(graph.documents[cores.members], cores.offsets[1:])[:-1],
    )


def centroids(points: Points, found: Communities) -> Vectors:
    """For each leaf, its direction, turned a little towards its topic's."""
    sums = points.vectors.mixed(indicator(found.leaf_of, len(found.topic_of), found.weights))
    kin = indicator(found.topic_of, found.topic_of.max(initial=-1) + 1)
    lengths = np.sqrt(sums.squares + 1e-12), np.sqrt(sums.mixed(kin).squares + 1e-12)
    pull = kin.T @ diags_array(SET_TUNING.topic_pull / lengths[1]) @ kin
    # The topic's words are pruned first, or each of its leaves would hold them all for a while.
    return (
        sums.pruned(_WORDS)
        .mixed(csr_array(diags_array(1 / lengths[0]) + pull))
        .pruned(_WORDS)
        .unit()
    )


def _resolution(edges: csr_array, cohesion: float, share: float) -> float:
    """Modularity overlooks small topics among many, so there it looks closer.

    That is unless the leaves are loose: then they are parts of broad subjects, however many.
    """
    tuning = SET_TUNING
    crowding = (_louvain(edges, share).max(initial=0) + 1) / share / tuning.usual_topics
    power = tuning.crowding_power * np.interp(cohesion, tuning.loose_and_tight, (0, 1))
    return share * float(np.clip(crowding**power, 1, tuning.top_resolution))


def _rejoined(topic_of: Ints, products: Floats, members: csr_array, words: csr_array) -> Ints:
    """Modularity cuts up any large group, even the lines of one log template, by their names.

    So topics are joined that point the same way, or whose members mostly consist of the same words.
    """
    if not len(topic_of):
        return topic_of
    tuning, kin = SET_TUNING, indicator(topic_of, topic_of.max() + 1)
    is_same = _cosines(kin @ (kin @ products).T) > tuning.same_topic
    holds, members = with_values(words, (words.data > 0).astype(np.float32)), kin @ members
    shares = diags_array(1 / members.sum(axis=1)) @ members @ holds
    is_telling = holds.mean(axis=0) < tuning.template_share
    templates = ((shares >= tuning.template_share) * is_telling).astype(np.float32)
    common, lengths = (templates @ templates.T).toarray(), shares.sum(axis=1)
    is_same |= common >= np.maximum(tuning.template_part * np.maximum.outer(lengths, lengths), 2)
    return np.asarray(connected_components(csr_array(is_same))[1][topic_of])


def _merge_leaves(products: Floats, sizes: Floats, topic_of: Ints, most: float) -> Ints:
    """Ward's linkage within topics, while there are too many leaves or two that are the same."""
    products, sizes, into = products.copy(), sizes.astype(float), np.arange(len(sizes))
    pairs = np.argwhere(np.triu(topic_of[:, None] == topic_of, 1))
    leaves = np.bincount(topic_of)
    while len(pairs):
        one, other = pairs.T
        lengths = np.sqrt(products.diagonal()) + 1e-12
        cosines = products[one, other] / (lengths[one] * lengths[other])
        if cosines.max() > SET_TUNING.same_leaf:
            kept, gone = pairs[cosines.argmax()]
        elif len(leaves) + leaves[leaves > 1].sum() > most:
            kept, gone = pairs[((1 - cosines) / (1 / sizes[one] + 1 / sizes[other])).argmin()]
        else:
            break
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        into[into == gone] = kept
        leaves[topic_of[kept]] -= 1
        pairs = pairs[(one != gone) & (other != gone)]
    return _numbered(into)


def _louvain(edges: csr_array, resolution: float) -> Ints:
    from sknetwork.clustering import Louvain  # slow to import, and assigning needs none of it

    if not edges.count_nonzero():
        return np.arange(edges.shape[0])
    louvain = Louvain(resolution, "newman", return_probs=False, return_aggregate=False)
    matrix = csr_matrix((edges.data, edges.indices, edges.indptr), edges.shape)
    return np.asarray(louvain.fit_predict(matrix), np.intp)


def _contracted(edges: csr_array, groups: Ints) -> csr_array:
    members = indicator(groups, groups.max(initial=-1) + 1)
    return csr_array(members @ edges @ members.T)


def _cosines(products: Floats) -> Floats:
    lengths = np.sqrt(products.diagonal()) + 1e-12
    cosines: Floats = products / lengths / lengths[:, None]
    return cosines


def _numbered(groups: Ints) -> Ints:
    return np.unique(groups, return_inverse=True)[1]
