"""Extends the groups of a sample to all the hits of a long list, in linear time and memory."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints, row_lengths
from unbury.core.methods.topics.growth import Level, Tree
from unbury.core.methods.topics.loops import strongest_pull
from unbury.core.similarity.prototypes import similarities
from unbury.core.similarity.vectors import Vectors

_SAMPLE = 300  # hits among which topics are found
_HEAD = 50  # top hits that are always among them


def sample_of(hits: Ints) -> Ints:
    """The top hits, and the rest at even steps."""
    if len(hits) <= _SAMPLE:
        return hits
    rest = np.linspace(_HEAD, len(hits) - 1, _SAMPLE - _HEAD).astype(np.intp)
    return np.concatenate([hits[:_HEAD], hits.take(rest)])


def extended(
    analysed: AnalysedHits, vectors: Vectors, sample: Ints, tree: Tree, threshold: float
) -> Tree:
    """Assigns each distinct hit to the nearest topic of the sample, and to one of its sub-topics.

    A hit of the sample keeps its own mean similarities, since those leave the hit itself out.
    Like any other, it cannot join a group with which it shares no word.
    """
    topics, parts, parents = tree
    first_part = topics.means.shape[1]
    groups = np.concatenate(
        [topics.groups, np.where(parts.groups < 0, -1, parts.groups + first_part)]
    )
    is_placed = groups >= 0
    groups, hits = groups[is_placed], np.tile(sample, 2)[is_placed]
    sizes = np.bincount(groups)
    shares = 1 / sizes.astype(np.float32).take(groups)
    shape = first_part + len(parents), len(vectors)
    centroids = vectors.mixed(csr_array((shares, (groups, hits)), shape))

    embedded = None if analysed.embeddings is None else row_lengths(vectors.dense[-1]) > 0
    means = similarities(vectors, embedded, centroids)
    own = np.hstack([topics.means, parts.means]) * (means[sample] != 0)
    means[sample] = np.where(sizes > 1, own, means[sample])
    if len(analysed.distinct) < len(means):
        means = means.take(analysed.distinct, axis=0)
    # These turn a mean into the similarity to the group's direction.
    scales = (centroids.squares.astype(float) + 1e-12) ** -0.5

    topic_means = means[:, :first_part].copy()
    of_hit = strongest_pull(topic_means, threshold, scales[:first_part])
    part_means = means[:, first_part:] * (of_hit[:, None] == parents)
    part_of_hit = strongest_pull(part_means, threshold, scales[first_part:])
    return Tree(Level(of_hit, topic_means), Level(part_of_hit, part_means), parents)
