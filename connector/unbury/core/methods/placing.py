"""From groups found among a sample to groups of all the hits."""

from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Floats, Ints, commonest
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group
from unbury.core.methods.merging import membership, move
from unbury.core.vectors import Vectors

_NEARLY = 0.8  # a hit is also in a second group that is this close, beside its own
_MOST_GUESTS = 1 / 3  # of a group's own hits, which keeps any two groups' overlap under a half
_MOST_COPIES = 20  # groups of them


@dataclass(frozen=True)
class Placing:
    """A row for each distinct hit."""

    places: Ints
    means: Floats  # the mean similarity to each group's other hits


def extend(
    listing: Listing, vectors: Vectors, places: Ints, bar: float, homes: Ints | None
) -> Placing:
    """Places every distinct hit, given some of their places, in linear time and memory.

    With `homes`, the groups lie within topics, and a hit stays within its own.
    """
    hits, members = listing.distinct, membership(places)
    weights = np.zeros((len(listing.original), members.shape[1]), np.float32)
    weights[hits] = members
    sums = vectors.times(vectors.sums(weights)) - vectors.squares[:, None] * weights
    sums = sums.take(hits, axis=0)
    if homes is not None:
        sums *= homes[:, None] == homes.take(members.argmax(axis=0))
    return Placing(*move(sums, members, bar))


def gather(
    listing: Listing, placing: Placing, cliques: Ints, offsets: Ints, guest_bar: float
) -> dict[int, Group]:
    """The groups by their place, best first, with copies beside their originals.

    `cliques` holds the members of the pseudo-cliques, heaviest first, between these offsets.
    """
    hits, means = listing.distinct, placing.means
    own = placing.places[:, None] == np.arange(means.shape[1])
    sizes, own_means = own.sum(axis=0), means * own
    scores = np.sqrt(sizes * np.maximum(own_means.sum(axis=0), 0))
    fit = own_means.sum(axis=1)
    guests = (means > np.maximum(_NEARLY * fit, guest_bar)[:, None]) & ~own
    if (guests.sum(axis=0) > _MOST_GUESTS * sizes).any():
        guests &= guests.cumsum(axis=0) <= _MOST_GUESTS * sizes

    places = _with_copies(listing, placing.places)
    members = places == np.arange(len(sizes))[:, None]
    members[:, hits] |= guests.T
    cores = _cores(places, cliques, offsets)
    groups = {}
    for place in (-scores).argsort(kind="stable").tolist():
        if (core := cores.get(place)) is None:  # it grew from its two most central hits
            rows = own[:, place].nonzero()[0]
            core = hits[np.sort(rows[fit[rows].argsort(kind="stable")[-2:]])]
        if len(core):
            groups[place] = Group(members[place].nonzero()[0], core, scores.item(place))
    return groups


def lone_copies(listing: Listing, places: Ints) -> list[Group]:
    """The groups of copies whose original fits no topic."""
    if len(listing.distinct) == len(listing.original):
        return []
    originals = np.where(_with_copies(listing, places) < 0, listing.original, -1)
    sizes = np.bincount(originals + 1)[1:]
    repeated = commonest(sizes, 2, _MOST_COPIES)
    groups = ((originals == original).nonzero()[0] for original in repeated)
    return [Group(members, members[:2], 0.0) for members in groups]


def _with_copies(listing: Listing, places: Ints) -> Ints:
    """From the distinct hits' places to all hits'."""
    everyone = np.full(len(listing.original) + 1, -1)  # the last is for a hit with no original
    everyone[listing.distinct] = places
    return everyone.take(listing.original)


def _cores(places: Ints, cliques: Ints, offsets: Ints) -> dict[int, Ints]:
    """For each group, the heaviest pseudo-clique that lies wholly inside it."""
    held = places.take(cliques)
    lowest = np.minimum.reduceat(held, offsets[:-1])
    whole = (lowest == np.maximum.reduceat(held, offsets[:-1])).nonzero()[0][::-1]
    heaviest = dict(zip(lowest.take(whole).tolist(), whole.tolist(), strict=True))
    return {place: cliques[offsets[n] : offsets[n + 1]] for place, n in heaviest.items()}
