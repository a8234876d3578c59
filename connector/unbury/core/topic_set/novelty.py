"""Finds the groups of recent documents that are new topics.

There are two signs of one. Its documents' neighbours are recent too, which shows only beside old
documents. And they are more like each other than like any old prototype: that ratio is its gain.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.prototypes import similarities
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.calibration import fit_encoder
from unbury.core.topic_set.communities import Communities, find_communities, least_size
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.neighbours import Graph
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING
from unbury.limits import FIT_SAMPLE

_SMOOTHING = 3  # steps over the graph


def find_new_topics(model: Model, sample: Sample, is_recent: Flags, is_free: Flags) -> Communities:
    """Among the free documents."""
    # The old space knows nothing of a new topic, so the documents are linked in one of their own.
    settings, tuning = model.settings, SET_TUNING
    fresh = sample.points(fit_encoder(sample, model.query, own_space=True))
    graph = Graph.of(fresh, is_free.nonzero()[0])
    shares = indicator(graph.vertex_of, len(graph.copies)) @ is_recent / graph.copies
    recency = _Recency(graph, shares >= tuning.recent_share)
    encoder = model.encoder.knowing(sample.shared_stems())
    documents = min(max(len(sample.hits), len(model.seen)), FIT_SAMPLE)

    def communities(vertices: Ints) -> tuple[Communities, _Fits]:
        found = find_communities(fresh, graph, settings, documents, vertices)
        members = (found.leaf_of >= 0).nonzero()[0]
        return found, _Fits.of(sample.points(encoder, members), members, found, model.leaf_vectors)

    found, fits = communities(recency.among_their_like())
    if recency.usual > 0.5:  # then it tells little, and ordinary arrivals would dilute a topic
        gains = np.array([*map(fits.gain, range(len(found.topic_of))), 0])
        is_odd = gains[found.leaf_of] >= tuning.gain_if_surprising
        found, fits = communities(np.unique(graph.vertex_of[is_odd]))

    def is_new(leaves: Ints | int) -> bool:
        members = np.isin(found.leaf_of, leaves).nonzero()[0]
        if len(members) < max(least_size(documents, settings), tuning.least_new):
            return False
        share, chance = recency.around(members)
        if chance < tuning.surprise and share >= tuning.share_if_surprising:
            return fits.gain(leaves) >= tuning.gain_if_surprising
        # A few documents that were picked for being alike always fit each other well.
        least_gain = max(tuning.gain, 1 + tuning.gain_by_chance / math.sqrt(len(members)))
        return share >= tuning.recent_share and fits.gain(leaves) >= least_gain

    topic_of = np.full(len(found.topic_of), -1)
    for topic in np.unique(found.topic_of):
        leaves = (found.topic_of == topic).nonzero()[0]
        topic_of[leaves if is_new(leaves) else [*filter(is_new, leaves)]] = topic
    return replace(found, topic_of=topic_of).only(topic_of >= 0)


@dataclass(frozen=True)
class _Recency:
    graph: Graph
    is_recent: Flags  # for each vertex

    @cached_property
    def edges(self) -> csr_array:
        return self.graph.edges()

    @cached_property
    def usual(self) -> float:
        """The share of the documents that are recent."""
        return float(self.graph.weights @ self.is_recent / max(self.graph.weights.sum(), 1))

    def among_their_like(self) -> Ints:
        """The recent vertices whose surroundings are more so than usual."""
        degrees, around = self.edges.sum(axis=1), self.is_recent.astype(float)
        for _ in range(_SMOOTHING):
            beside = np.divide(self.edges @ around, degrees, out=around.copy(), where=degrees > 0)
            around = (around + beside) / 2
        least = self.usual + SET_TUNING.recent_lift * (1 - self.usual)
        return (self.is_recent & (around >= least - 1e-6)).nonzero()[0]

    def around(self, documents: Ints) -> tuple[float, float]:
        """The share of their neighbours that are recent, and the chance of so many."""
        from scipy.special import bdtrc  # slow to import, and of no use in assigning

        vertices = np.unique(self.graph.vertex_of[documents])
        neighbours = self.edges[vertices].sum(axis=0)
        share = float(neighbours @ self.is_recent / max(neighbours.sum(), 1e-9))
        size = int(self.graph.weights[vertices].sum())
        return share, float(bdtrc(int(share * size) - 1, size, self.usual))


@dataclass(frozen=True)
class _Fits:
    """For each leaf, the sum of its members' similarities."""

    own: Floats  # to the rest of the leaf
    old: Floats  # to the nearest old prototype

    @classmethod
    def of(cls, points: Points, members: Ints, found: Communities, landmarks: Vectors) -> "_Fits":
        leaves, weights, vectors = found.leaf_of[members], found.weights[members], points.vectors
        size = len(found.topic_of)
        sums = vectors.mixed(indicator(leaves, size, weights))
        products = vectors.dot(sums)[np.arange(len(members)), leaves]
        rest = sums.squares[leaves] - 2 * weights * products + weights**2 * vectors.squares
        own = (products - weights * vectors.squares) / np.sqrt(rest.clip(min=1e-6))
        old = similarities(vectors, points.embedded, landmarks).max(axis=1, initial=0)
        return cls(indicator(leaves, size) @ own, indicator(leaves, size) @ old)

    def gain(self, leaves: Ints | int) -> float:
        return float(self.own[leaves].sum() / max(self.old[leaves].sum(), 1e-6))
