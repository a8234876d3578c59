"""Finds the groups of recent documents that are new topics."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtrc

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.fit import learn_space
from unbury.core.topic_set.communities import Communities, Graph, find_communities, least_size
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.learning import fit_encoder
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING, TUNING
from unbury.limits import FIT_SAMPLE

_DIMENSIONS = 256
_SMOOTHING = 3  # steps over the graph


def find_new_topics(
    model: Model, sample: Sample, landmarks: Vectors, is_recent: Flags, is_free: Flags
) -> Communities:
    """Among the free documents. `landmarks` are the old prototypes.

    The old space knows nothing of a new topic, so the documents are linked in one of their own.
    """
    language = model.reader.space.language
    space = learn_space(list(dict.fromkeys(sample.texts())), language, _DIMENSIONS, TUNING)
    points = sample.points(fit_encoder(space, sample, model.query))
    graph = Graph.of(points, is_free.nonzero()[0])
    copies = indicator(graph.vertex_of, len(graph.copies))
    recent = (copies @ is_recent) / graph.copies >= SET_TUNING.recent_share
    edges, usual = graph.edges(), float(recent.mean()) if len(recent) else 0.0
    degrees = edges.sum(axis=1).clip(min=1e-9)
    around = recent.astype(float)
    for _ in range(_SMOOTHING):
        around = (edges @ around / degrees + around) / 2
    suspects = (recent & (around >= usual + 0.35 * (1 - usual) - 1e-6)).nonzero()[0]
    documents = min(max(len(sample.hits), len(model.seen)), FIT_SAMPLE)
    found = find_communities(points, graph, model.settings, documents, suspects)
    del points

    points = sample.points(model.encoder.knowing(sample.shared_stems()))
    judge = _Judge(graph, edges, recent, usual, *_fits(points, found, landmarks), found)
    least = max(least_size(documents, model.settings), 5)
    topic_of = np.full(len(found.topic_of), -1)
    for topic in np.unique(found.topic_of):
        leaves = (found.topic_of == topic).nonzero()[0]
        if judge.is_new(leaves, least):
            topic_of[leaves] = topic
        elif len(leaves) > 1:
            topic_of[[leaf for leaf in leaves if judge.is_new(leaf, least)]] = topic
    is_kept = topic_of >= 0
    leaf_of = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)[found.leaf_of]
    return replace(found, leaf_of=leaf_of, topic_of=topic_of[is_kept])


@dataclass(frozen=True)
class _Judge:
    graph: Graph
    edges: csr_array
    recent: Flags  # for each vertex
    usual: float  # the share of those that are
    own_fits: Floats  # for each document, in its new leaf
    old_fits: Floats
    found: Communities

    def is_new(self, leaves: Ints, least: int) -> bool:
        members = np.isin(self.found.leaf_of, leaves).nonzero()[0]
        if len(members) < least:
            return False
        vertices = np.unique(self.graph.vertex_of[members])
        around = self.edges[vertices].sum(axis=0)
        share = around @ self.recent / around.sum()
        size = int(self.graph.weights[vertices].sum())
        chance = bdtrc(int(share * size) - 1, size, self.usual)
        gain = self.own_fits[members].mean() / max(self.old_fits[members].mean(), 1e-6)
        tuning = SET_TUNING
        needed = tuning.gain_if_surprising if chance < tuning.surprise else tuning.gain
        return bool(share >= tuning.recent_share and gain >= needed)


def _fits(points: Points, found: Communities, landmarks: Vectors) -> tuple[Floats, Floats]:
    """Each member's similarity to the rest of its leaf, and to the nearest old prototype."""
    own, old = np.zeros((2, len(found.leaf_of)), np.float32)
    members = (found.leaf_of >= 0).nonzero()[0]
    leaves, vectors = found.leaf_of[members], points.vectors.take(members)
    weights = found.weights[members]
    sums = vectors.mixed(indicator(leaves, len(found.topic_of), weights))
    products = vectors.dot(sums)[np.arange(len(members)), leaves]
    rest = sums.squares[leaves] - 2 * weights * products + weights**2 * vectors.squares
    own[members] = (products - weights * vectors.squares) / np.sqrt(rest.clip(min=1e-6))
    old[members] = vectors.dot(landmarks).max(axis=1, initial=0)
    return own, old
