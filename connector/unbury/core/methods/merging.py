"""Grows groups of hits by their similarity. A hit's place is its group's number, or -1."""

from collections.abc import Callable

import numpy as np

from unbury.core.arrays import Floats, Ints

_TIGHTNESS = 0.15
_SIZE = 0.75


def membership(places: Ints) -> Floats:
    """A row for each hit with a 1 in its group's column."""
    return (places[:, None] == np.arange(places.max(initial=-1) + 1)).astype(np.float32)


def merge(excess: Floats, places: Ints) -> Ints:
    """Average linkage: joins groups, and lone hits, while their mean excess is positive.

    Groups that are each other's best match merge in the same round, which gives the same
    result as merging one pair at a time.
    """
    places = np.where(places < 0, places.max(initial=-1) + (places < 0).cumsum(), places)
    members = membership(places)
    sums, sizes = members.T @ excess @ members, members.sum(axis=0)
    while len(sizes) > 1:
        numbers = np.arange(len(sizes))
        means = sums / sizes
        means[numbers, numbers] = -1
        best = means.argmax(axis=1)
        leaves = (best.take(best) == numbers) & (best < numbers) & (means[numbers, best] > 0)
        if not leaves.any():
            break
        stays, partner = ~leaves, best[leaves]
        sums[partner] += sums[leaves]
        sums = sums[stays].T
        sums[partner] += sums[leaves]
        sums = sums[stays]
        sizes[partner] += sizes[leaves]
        sizes = sizes[stays]
        places = (stays.cumsum() - 1).take(np.where(leaves, best, numbers)).take(places)
    return places


def settle(closeness: Callable[[Floats], Floats], places: Ints, bar: float, passes: int) -> Ints:
    """Moves each hit to the group that draws it most, or out of all if none draws it.

    `closeness` turns a membership matrix into each hit's summed similarity to each group.
    """
    for _ in range(passes):
        places = renumbered(places)
        if places.max(initial=-1) < 0:
            break
        members = membership(places)
        sizes, sums = members.sum(axis=0), closeness(members)
        others = sizes - members
        before, places = places, strongest(sums / others, others, asked(sums, members, bar))
        if (before == places).all():
            break
    return renumbered(places)


def asked(sums: Floats, members: Floats, bar: float) -> Floats:
    """The mean similarity that each group asks of a hit. A tight group asks for more."""
    sizes = members.sum(axis=0)
    within = np.einsum("ij,ij->j", sums, members) / np.maximum(sizes * (sizes - 1), 1)
    bars: Floats = bar + _TIGHTNESS * np.maximum(within - bar, 0)
    return bars


def strongest(means: Floats, sizes: Floats, bars: Floats) -> Ints:
    """For each hit, the group that draws it most. A large group draws more, but not in step."""
    pull = (means - bars) * sizes**_SIZE
    places = pull.argmax(axis=1)
    return np.where(pull[np.arange(len(pull)), places] > 0, places, -1)


def renumbered(places: Ints) -> Ints:
    """Without gaps in the numbers, and without groups of one."""
    kept = np.bincount(places + 1, minlength=1) >= 2
    kept[0] = False
    return np.where(kept, kept.cumsum() - 1, -1).take(places + 1)
