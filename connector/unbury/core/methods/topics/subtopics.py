"""Divides topics into sub-topics."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
)

from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.assignments import group_count, group_sizes, renumbered
from unbury.core.methods.topics.linkage import grow
from unbury.core.methods.topics.thresholds import spread_of
from unbury.core.tuning import Tuning


def subtopics(similarity: Floats, parents: Ints, narrow: Ints, cores: Ints, tuning: Tuning) -> Ints:
    """A topic that was joined from narrow groups keeps those. Any other large one is split."""
    joined = _joined_parts(narrow, parents, tuning.least_subtopic)
    joined_topics = set(parents[joined >= 0].tolist())
    parts = np.full(len(parents), -1)
    seeds = _seeds(cores, parents)
    for topic, size in enumerate(group_sizes(parents).tolist()):
        if size >= tuning.split_size and topic not in joined_topics:
            hits = (parents == topic).nonzero()[0]
            z_scores = _z_scores(similarity, hits, tuning.noise)
            own_seeds = renumbered(seeds.take(hits))
            _add_groups(
                parts, hits, grow(z_scores, own_seeds, tuning.merge_z, tuning.join_z, tuning)
            )
    _add_groups(parts, np.arange(len(parts)), joined)
    return parts


@cython.cfunc
def _joined_parts(narrow: IntView, parents: IntView, least: Int) -> Ints:
    """The narrow groups that share their topic with another. Each counts where most of it lies."""
    inside: MatrixBuffer = np.zeros((group_count(narrow), group_count(parents)), np.float32)
    for hit in range(len(narrow)):
        if narrow[hit] >= 0 and parents[hit] >= 0:
            inside[narrow[hit], parents[hit]] += 1
    homes: IntBuffer = np.empty(inside.shape[0], np.intp)
    for group in range(len(homes)):
        homes[group], most = -1, least - 1.0
        for topic in range(inside.shape[1]):
            if inside[group, topic] > most:
                homes[group], most = topic, inside[group, topic]
    parts_in: IntView = group_sizes(homes)
    result = np.empty(len(narrow), np.intp)
    parts: IntBuffer = result
    for hit in range(len(narrow)):
        group, topic = narrow[hit], parents[hit]
        stays = group >= 0 and topic >= 0 and homes[group] == topic and parts_in[topic] >= 2
        parts[hit] = group if stays else -1
    return renumbered(result)


@cython.cfunc
def _seeds(cores: IntView, parents: IntView) -> Ints:
    """The cores, each within one topic: that of its last hit."""
    parent_of_core: IntBuffer = np.empty(group_count(cores), np.intp)
    for hit in range(len(cores)):
        if cores[hit] >= 0:
            parent_of_core[cores[hit]] = parents[hit]
    result = np.empty(len(cores), np.intp)
    seeds: IntBuffer = result
    for hit in range(len(cores)):
        is_inside = cores[hit] >= 0 and parent_of_core[cores[hit]] == parents[hit]
        seeds[hit] = cores[hit] if is_inside else -1
    return result


@cython.cfunc
def _z_scores(similarity: MatrixView, hits: IntView, noise: float) -> Floats:
    """The similarities among these hits, on their own scale."""
    result = np.empty((len(hits), len(hits)), np.float32)
    within: MatrixBuffer = result
    for one in range(len(hits)):
        for other in range(len(hits)):
            within[one, other] = similarity[hits[one], hits[other]]
    spread = spread_of(result, 0)
    mean: float = spread.mean
    deviation: float = max(spread.deviation, noise)
    for one in range(len(hits)):
        for other in range(len(hits)):
            within[one, other] = (within[one, other] - mean) / deviation if one != other else 0
    return result


@cython.cfunc
def _add_groups(parts: IntBuffer, hits: IntView, assignments: IntView) -> None:
    """Numbers these hits' groups after the parts so far."""
    first: Int = group_count(parts)
    for at in range(len(hits)):
        if assignments[at] >= 0:
            parts[hits[at]] = first + assignments[at]
