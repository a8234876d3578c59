"""From topics found among a sample to groups of all the hits."""

from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group
from unbury.core.methods.merging import membership, settle
from unbury.core.vectors import Vectors

_PASSES = 2
_LEAST_CHILD = 3
_NEARLY = 0.8  # a hit is also in a second topic that is this close, beside its own
_MOST_GUESTS = 1 / 3  # of a topic's own hits, which keeps any two topics' overlap under a half


@dataclass(frozen=True)
class Placing:
    hits: Ints  # distinct ones; each has a row below
    places: Ints
    subplaces: Ints
    closeness: Floats  # summed similarity to the other hits of each topic


def extend(
    listing: Listing, vectors: Vectors, sample: Ints, found: Ints, subfound: Ints, to_join: float
) -> Placing:
    """Places the hits outside the sample too, in time and memory that grow linearly."""
    hits, squares = listing.distinct, vectors.squares()[:, None]
    is_distinct = (listing.original == np.arange(len(squares)))[:, None]

    def closeness(members: Floats) -> Floats:
        return (vectors.times(vectors.sums(members)) - squares * members) * is_distinct

    places, subplaces = np.full((2, len(squares)), -1)
    places[sample], subplaces[sample] = found, subfound
    places = settle(closeness, places, to_join, _PASSES)
    topics, parts = membership(places), membership(subplaces)
    both = closeness(np.hstack([topics, parts]))
    if parts.size and topics.size:
        own_parts = places[:, None] == (parts.T @ topics).argmax(axis=1)
        fit = both[:, topics.shape[1] :] / parts.sum(axis=0) * own_parts
        subplaces = np.where(fit.max(axis=1) > to_join, fit.argmax(axis=1), -1)
    return Placing(hits, places[hits], subplaces[hits], both[hits, : topics.shape[1]])


def gather(
    listing: Listing, placing: Placing, cliques: Ints, offsets: Ints, to_link: float
) -> list[Group]:
    """The groups, best first, with copies beside their originals.

    `cliques` holds the members of the pseudo-cliques, heaviest first, between these offsets.
    """
    own = membership(placing.places)
    sizes = own.sum(axis=0)
    means = placing.closeness / np.maximum(sizes - own, 1)
    own_means = means * own
    scores = np.sqrt(sizes * np.maximum(own_means.sum(axis=0), 0))
    guests = (means > np.maximum(_NEARLY * own_means.sum(axis=1), to_link)[:, None]) & (own == 0)
    guests &= guests.cumsum(axis=0) <= _MOST_GUESTS * sizes

    # The spare last element is what a hit without an original finds.
    places, subplaces = np.full((2, len(listing.original) + 1), -1)
    places[placing.hits], subplaces[placing.hits] = placing.places, placing.subplaces
    places, subplaces = places[listing.original], subplaces[listing.original]
    members = places == np.arange(len(sizes))[:, None]
    members[:, placing.hits] |= guests.T

    def group(inside: Ints, core: Ints | None, score: float, children: list[Group]) -> Group:
        if core is None:  # it grew from its two most central hits
            rows = placing.hits.searchsorted(inside[listing.original[inside] == inside])
            core = np.sort(placing.hits[rows[own_means[rows].sum(axis=1).argsort()[-2:]]])
        return Group(inside, core, score, children)

    cores, subcores = (_cores(each, cliques, offsets) for each in (places, subplaces))
    children: dict[int, list[Group]] = {}
    subsizes = np.bincount(placing.subplaces + 1)[1:]
    for part in (-subsizes).argsort(kind="stable")[: np.count_nonzero(subsizes >= _LEAST_CHILD)]:
        inside = (subplaces == part).nonzero()[0]
        place = places.item(inside[0])
        score = scores.item(place) * subsizes.item(part) / sizes.item(place)
        children.setdefault(place, []).append(group(inside, subcores.get(part), score, []))
    topics = [
        group(members[place].nonzero()[0], cores.get(place), score, children.get(place, []))
        for place, score in sorted(enumerate(scores.tolist()), key=lambda pair: -pair[1])
    ]
    return topics + _copies(np.where(places < 0, listing.original, -1))


def _cores(places: Ints, cliques: Ints, offsets: Ints) -> dict[int, Ints]:
    """For each group, the heaviest pseudo-clique that lies wholly inside it."""
    if len(offsets) < 2:
        return {}
    held = places.take(cliques)
    lowest = np.minimum.reduceat(held, offsets[:-1])
    whole = (lowest == np.maximum.reduceat(held, offsets[:-1])).nonzero()[0][::-1]
    heaviest = dict(zip(lowest.take(whole).tolist(), whole.tolist(), strict=True))
    return {place: cliques[offsets[n] : offsets[n + 1]] for place, n in heaviest.items()}


def _copies(originals: Ints) -> list[Group]:
    """Copies that fit no topic weigh as one hit, so they come last."""
    sizes = np.bincount(originals + 1)[1:]
    repeated = (-sizes).argsort(kind="stable")[: min(np.count_nonzero(sizes >= 2), 20)]
    groups = ((originals == original).nonzero()[0] for original in repeated)
    return [Group(members, members[:2], 0.0) for members in groups]
