"""Grows groups from their cores, joins them into broad topics, and divides those again.

Groups come and go as assignments: each hit's group's number, or -1 if it is in none.
"""

from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.loops import (
    average_linkage,
    group_sizes,
    means_to_groups,
    renumbered,
    strongest_pull,
    totals_between_groups,
)
from unbury.core.methods.topics.thresholds import NOISE, spread_of
from unbury.core.tuning import Tuning


class Level(NamedTuple):
    """The topics, or the sub-topics. Both arrays have a row for each hit."""

    groups: Ints
    means: Floats  # the mean similarity to each group's other hits


class Tree(NamedTuple):
    topics: Level
    parts: Level
    parents: Ints  # each sub-topic's topic


def tree_of(similarity: Floats, topics: Ints, parts: Ints) -> Tree:
    levels = [Level(groups, means_to_groups(similarity, groups)) for groups in (topics, parts)]
    parents = np.empty(levels[1].means.shape[1] + 1, np.intp)  # the last is for hits in no part
    parents[parts] = topics
    return Tree(levels[0], levels[1], parents[:-1])


def grow(similarity: Floats, cores: Ints, to_merge: float, to_join: float, tuning: Tuning) -> Ints:
    """Merges the cores and the other hits by average linkage, and then lets the hits move."""
    groups = renumbered(cores, lone_groups=True)
    sizes = group_sizes(groups)
    totals = totals_between_groups(similarity, groups, len(sizes))
    merged = average_linkage(totals, sizes, to_merge, tuning.merge_tightness).take(groups)
    return settle(similarity, merged, to_join, tuning)


def settle(similarity: Floats, groups: Ints, threshold: float, tuning: Tuning) -> Ints:
    """Moves each hit to the group that draws it most, or out of all if none draws it."""
    groups = renumbered(groups)
    means = means_to_groups(similarity, groups)
    weights = group_sizes(groups) ** float(tuning.size_power)
    return renumbered(strongest_pull(means, threshold, weights))


def broad_topics(
    similarity: Floats, by_words: Floats, narrow: Ints, threshold: float, tuning: Tuning
) -> Ints:
    """Joins narrow groups into the few subjects or senses that people see.

    A space finds unrelated senses alike, such as two bands of one name. So the groups must also
    share words about as much as any two hits do.
    """
    sizes = group_sizes(narrow)
    usual = tuning.broad_words * float(by_words.sum()) / len(narrow) ** 2
    support = totals_between_groups(by_words, narrow, len(sizes))
    support -= usual * sizes * sizes[:, None]
    totals = totals_between_groups(similarity, narrow, len(sizes))
    topic_of = average_linkage(totals, sizes, threshold, support=support)
    return np.concatenate([topic_of, [-1]]).take(narrow)


def subtopics(similarity: Floats, topics: Ints, narrow: Ints, cores: Ints, tuning: Tuning) -> Ints:
    """A topic that was joined from narrow groups keeps those. Any other large one is split."""
    parts = np.full(len(topics), -1)
    for topic, size in enumerate(group_sizes(topics).tolist()):
        if size < min(2 * tuning.least_subtopic, tuning.split_size):
            continue
        hits = (topics == topic).nonzero()[0]
        own = narrow.take(hits)
        if np.count_nonzero(group_sizes(own) >= tuning.least_subtopic) < 2:
            if size < tuning.split_size:
                continue
            own = _split(similarity.take(hits, 0).take(hits, 1), cores.take(hits), tuning)
        # Sub-topics of different topics get different numbers.
        parts[hits] = np.where(own < 0, -1, own + topic * len(topics))
    return renumbered(parts)


def _split(similarity: Floats, cores: Ints, tuning: Tuning) -> Ints:
    """The same growth within one topic, whose similarities are turned into z-scores."""
    mean, deviation, _ = spread_of(similarity, unrelated_pairs=0)
    z_scores = (similarity - mean) / max(deviation, NOISE)
    np.fill_diagonal(z_scores, 0)
    return grow(z_scores, cores, tuning.merge_z, tuning.join_z, tuning)
