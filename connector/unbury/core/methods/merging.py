"""Grows groups of hits by their similarity. A hit's place is its group's number, or -1."""

import numpy as np

from unbury.core.arrays import Floats, Ints

# A tight group is choosy: this share of its own likeness raises the bar to ...
_CHOOSY_MERGE = 0.22  # merge with it
_CHOOSY_JOIN = 0.2  # join it
_PASSES = 2
_SIZE = 0.35  # a group's pull on a hit grows with this power of its size


def membership(places: Ints) -> Floats:
    """A row for each hit with a 1 in its group's column."""
    groups = places.max(initial=-1) + 1
    return np.eye(groups + 1, groups, dtype=np.float32).take(places, axis=0)


def merge(excess: Floats, places: Ints) -> Ints:
    """Average linkage: joins groups, and lone hits, while their mean excess is high enough.

    All groups that are each other's best match merge in one round, so there are few rounds.
    """
    places = np.where(places < 0, places.max(initial=-1) + (places < 0).cumsum(), places)
    members = membership(places)
    means, sizes = members.T @ excess @ members, np.bincount(places).astype(np.float32)
    means /= sizes * sizes[:, None]
    while len(sizes) > 1:
        tightness = np.sqrt(np.maximum(means.diagonal(), 0) * (2 * _CHOOSY_MERGE))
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
        means, places = shares.T @ means @ shares, into.take(places)
    return places


def settle(similarity: Floats, places: Ints, bar: float) -> Ints:
    """Moves each hit to the group that draws it most, or out of all if none draws it."""
    for _ in range(_PASSES):
        members = membership(renumbered(places))
        places, _ = move(similarity @ members, members, bar)
    return renumbered(places)


def move(sums: Floats, members: Floats, bar: float) -> tuple[Ints, Floats]:
    """One pass, from each hit's summed similarity to each group. Also gives the means."""
    sizes = members.sum(axis=0)
    means = sums / np.maximum(sizes - members, 1)
    return strongest(means, sizes, asked(means, members, sizes, bar)), means


def asked(means: Floats, members: Floats, sizes: Floats, bar: float) -> Floats:
    """The mean similarity that each group asks of a hit."""
    within = np.einsum("ij,ij->j", means, members) / np.maximum(sizes, 1)
    bars: Floats = bar + _CHOOSY_JOIN * np.maximum(within - bar, 0)
    return bars


def strongest(means: Floats, sizes: Floats, bars: Floats) -> Ints:
    """For each hit, the group that draws it most, if any does."""
    if not len(sizes):
        return np.full(len(means), -1)
    pull = (means - bars) * sizes**_SIZE
    places = pull.argmax(axis=1)
    return np.where(pull[np.arange(len(pull)), places] > 0, places, -1)


def renumbered(places: Ints) -> Ints:
    """Without gaps in the numbers, and without groups of one."""
    kept = np.bincount(places + 1, minlength=1) >= 2
    kept[0] = False
    return np.where(kept, kept.cumsum() - 1, -1).take(places + 1)
