"""Finds the groups of recent documents that are new topics.

There are two signs of one. Its documents' neighbours are recent too, which shows only beside old
documents. And they are more like each other than like any old prototype: that ratio is its gain.
"""

import math
from dataclasses import replace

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
    """Looks among the documents that no category or template has taken, which are `is_free`."""
    from scipy.special import bdtrc  # slow to import, and of no use in assigning

    # The old space knows nothing of a new topic, so the documents are linked in one of their own.
    settings, tuning = model.settings, SET_TUNING
    fresh = sample.points(fit_encoder(sample, model.query, own_space=True))
    graph = Graph.of(fresh, is_free.nonzero()[0])
    edges, copies = graph.edges(), indicator(graph.vertex_of, len(graph.copies))
    recent = copies @ is_recent / graph.copies >= tuning.recent_share  # for each vertex
    usual = float(graph.weights @ recent / max(graph.weights.sum(), 1))
    encoder = model.encoder.knowing(sample.shared_stems())
    documents = min(max(len(sample.hits), len(model.seen)), FIT_SAMPLE)

    def groups_among(vertices: Ints) -> tuple[Communities, Floats, Floats]:
        found = find_communities(fresh, graph, settings, documents, vertices)
        points = sample.points(encoder, (found.leaf_of >= 0).nonzero()[0])
        return found, *_similarities(points, found, model.leaf_vectors)

    found, own, old = groups_among(_among_recent(edges, recent, usual))
    is_mostly_recent = usual > 0.5  # then being recent tells little
    if is_mostly_recent:  # and ordinary arrivals would dilute a topic
        is_unusual = np.append(own > tuning.gain_if_surprising * old, False)[found.leaf_of]
        found, own, old = groups_among(np.unique(graph.vertex_of[is_unusual]))

    def is_new(leaves: Ints | int) -> bool:
        members = np.isin(found.leaf_of, leaves).nonzero()[0]
        if len(members) < max(least_size(documents, settings), tuning.least_new):
            return False
        vertices = np.unique(graph.vertex_of[members])
        neighbours, size = edges[vertices].sum(axis=0), int(graph.weights[vertices].sum())
        share = float(neighbours @ recent / max(neighbours.sum(), 1e-9))
        gain = float(own[leaves].sum() / max(old[leaves].sum(), 1e-6))
        chance = bdtrc(int(share * size) - 1, size, usual)  # of so many recent neighbours
        if chance < tuning.surprise and share >= tuning.share_if_surprising:
            return gain >= tuning.gain_if_surprising
        # Among many groups, some have mostly recent neighbours by luck.
        if not is_mostly_recent and chance * len(found.topic_of) > tuning.groups_by_chance:
            return False
        # A few documents that were picked for being alike always fit each other well.
        least_gain = max(tuning.gain, 1 + tuning.gain_by_chance / math.sqrt(len(members)))
        return share >= tuning.recent_share and gain >= least_gain

    topic_of = np.full(len(found.topic_of), -1)
    for topic in np.unique(found.topic_of):
        leaves = (found.topic_of == topic).nonzero()[0]
        topic_of[leaves if is_new(leaves) else [*filter(is_new, leaves)]] = topic
    return replace(found, topic_of=topic_of).only(topic_of >= 0)


def _among_recent(edges: csr_array, is_recent: Flags, usual: float) -> Ints:
    """The recent vertices whose surroundings have more than the `usual` share of recent ones."""
    degrees, around = edges.sum(axis=1), is_recent.astype(float)
    for _ in range(_SMOOTHING):
        beside = np.divide(edges @ around, degrees, out=around.copy(), where=degrees > 0)
        around = (around + beside) / 2
    least = usual + SET_TUNING.recent_lift * (1 - usual)
    return (is_recent & (around >= least - 1e-6)).nonzero()[0]


def _similarities(members: Points, found: Communities, old: Vectors) -> tuple[Floats, Floats]:
    """For each leaf, its members' summed similarity to the rest of it, and to the nearest `old`."""
    vectors, size, is_member = members.vectors, len(found.topic_of), found.leaf_of >= 0
    leaves, weights = found.leaf_of[is_member], found.weights[is_member]
    sums = vectors.mixed(indicator(leaves, size, weights))
    products = vectors.dot(sums)[np.arange(len(leaves)), leaves]
    rest = sums.squares[leaves] - 2 * weights * products + weights**2 * vectors.squares
    own = (products - weights * vectors.squares) / np.sqrt(rest.clip(min=1e-6))
    nearest = similarities(vectors, members.embedded, old).max(axis=1, initial=0)
    return indicator(leaves, size) @ own, indicator(leaves, size) @ nearest
