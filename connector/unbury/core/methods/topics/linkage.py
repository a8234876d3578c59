"""Grows groups of hits by their similarity. A hit's assignment is its group's number, or -1."""

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.tuning import Tuning


def membership(assignments: Ints) -> Floats:
    """A row for each hit with a 1 in its group's column."""
    groups = assignments.max(initial=-1) + 1
    return np.eye(groups + 1, groups, dtype=np.float32).take(assignments, axis=0)


def merge(excess: Floats, assignments: Ints, tuning: Tuning) -> Ints:
    """Average linkage: joins groups, and lone hits, while their mean excess is high enough.

    All groups that are each other's best match merge in one round, so there are few rounds.
    """
    assignments = np.where(
        assignments < 0, assignments.max(initial=-1) + (assignments < 0).cumsum(), assignments
    )
    members = membership(assignments)
    means, sizes = members.T @ excess @ members, np.bincount(assignments).astype(np.float32)
    means /= sizes * sizes[:, None]
    while len(sizes) > 1:
        tightness = np.sqrt(np.maximum(means.diagonal(), 0) * (2 * tuning.merge_tightness))
        gains = means + means.T  # symmetric to the last bit, or ties could leave no mutual pair
        gains -= tightness * tightness[:, None]
        gains.ravel()[:: len(sizes) + 1] = 0
        numbers, best = np.arange(len(sizes)), gains.argmax(axis=1)
        paired = (best.take(best) == numbers) & (gains[numbers, best] > 0)
        if not paired.any():
            break
        leader = np.where(paired, np.minimum(best, numbers), numbers)
        into = ((leader == numbers).cumsum() - 1).take(leader)
        shares = membership(into) * sizes[:, None]
        sizes = shares.sum(axis=0)
        shares /= sizes
        means, assignments = shares.T @ means @ shares, into.take(assignments)
    return assignments


def settle(similarity: Floats, assignments: Ints, threshold: float, tuning: Tuning) -> Ints:
    """Moves each hit to the group that draws it most, or out of all if none draws it."""
    for _ in range(tuning.settling_passes):
        members = membership(renumbered(assignments))
        sizes = members.sum(axis=0)
        means = similarity @ members / np.maximum(sizes - members, 1)
        asked = group_thresholds(means, members, sizes, threshold, tuning)
        assignments = strongest(means, sizes, asked, tuning)
    return renumbered(assignments)


def group_thresholds(
    means: Floats, members: Floats, sizes: Floats, threshold: float, tuning: Tuning
) -> Floats:
    """The mean similarity that each group asks of a hit. A tight group asks more."""
    within = np.einsum("ij,ij->j", means, members) / np.maximum(sizes, 1)
    thresholds: Floats = threshold + tuning.join_tightness * np.maximum(within - threshold, 0)
    return thresholds


def strongest(means: Floats, sizes: Floats, thresholds: Floats, tuning: Tuning) -> Ints:
    """For each hit, the group that draws it most, if any does."""
    if not len(sizes):
        return np.full(len(means), -1)
    pull = (means - thresholds) * sizes**tuning.size_power
    assignments = pull.argmax(axis=1)
    return np.where(pull[np.arange(len(pull)), assignments] > 0, assignments, -1)


def renumbered(assignments: Ints) -> Ints:
    """Without gaps in the numbers, and without groups of one."""
    kept = np.bincount(assignments + 1, minlength=1) >= 2
    kept[0] = False
    return np.where(kept, kept.cumsum() - 1, -1).take(assignments + 1)
