"""The default method: pseudo-cliques as cores, grown into topics."""

import math
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.graph import PseudoCliques, pseudo_cliques
from unbury.core.listing import Listing
from unbury.core.methods.groups import Grouping
from unbury.core.methods.merging import membership, merge, renumbered, settle
from unbury.core.methods.placing import Placing, extend, gather
from unbury.core.vectors import Vectors
from unbury.results import SearchEffort
from unbury.settings import Settings


class Bars(NamedTuple):
    """How alike hits must be on average to be neighbours, to merge groups, and to join one."""

    link: float
    merge: float
    join: float


_SAMPLE = 300  # hits among which topics are found; the rest are assigned to them
_HEAD = 50  # the top hits are always in the sample
_NEIGHBOURS = 6
_BUDGET = 200_000
_HEIGHTS = Bars(link=1.5, merge=0.6, join=0.3)  # standard deviations above the mean
_LEAST = 0.015  # no bar is lower: below this, similarity is noise
_GRANULARITY = 0.5  # how far the bars rise when the granularity doubles
_PASSES = 5
_SPLIT_SIZE = 12  # a topic of this many hits may have sub-topics


def find_topics(listing: Listing, vectors: Vectors, settings: Settings) -> Grouping:
    sample = sample_of(listing.distinct)
    similarity = vectors.among(sample)
    to_link, to_merge, to_join = bars(similarity, settings.granularity)
    cores = _cores(similarity, to_link, settings.tau)
    places = _grow(similarity, cores.groups, to_merge, to_join)
    subplaces = _split(similarity, places, cores.groups)

    if len(sample) == len(listing.distinct):
        placing = Placing(sample, places, subplaces, similarity @ membership(places))
    else:
        placing = extend(listing, vectors, sample, places, subplaces, to_join)
    groups = gather(listing, placing, sample.take(cores.members), cores.offsets, to_link)
    return Grouping(groups, SearchEffort(cores.finished, cores.examined, cores.pruned))


def sample_of(hits: Ints) -> Ints:
    if len(hits) <= _SAMPLE:
        return hits
    spread = np.linspace(_HEAD, len(hits) - 1, _SAMPLE - _HEAD).astype(np.intp)
    return np.concatenate([hits[:_HEAD], hits.take(spread)])


def bars(similarity: Floats, granularity: float) -> Bars:
    mean, spread = _spread(similarity, np.ones((len(similarity), 1), np.float32))
    heights = (height + _GRANULARITY * math.log2(granularity) for height in _HEIGHTS)
    return Bars(*(max(mean.item() + height * spread.item(), _LEAST) for height in heights))


def _spread(similarity: Floats, members: Floats) -> tuple[Floats, Floats]:
    """Each group's mean similarity and its standard deviation.

    Two pairs of strangers are counted in, so that two or three hits can still be a group.
    """
    sizes = members.sum(axis=0)
    pairs = sizes * (sizes - 1) + 4
    mean = ((similarity @ members) * members).sum(axis=0) / pairs
    square = (((similarity * similarity) @ members) * members).sum(axis=0) / pairs
    return mean, np.sqrt(np.maximum(square - mean * mean, 0))


def _cores(similarity: Floats, least: float, tau: float) -> PseudoCliques:
    """The pseudo-cliques among hits that are each other's near neighbours."""
    nth = max(len(similarity) - _NEIGHBOURS, 0)
    bar = np.maximum(np.sort(similarity, axis=1)[:, nth], least)
    near = similarity >= bar[:, None]
    near &= near.T
    weights = (similarity * near).sum(axis=1)
    return pseudo_cliques(np.argwhere(near), weights, tau, len(similarity), _BUDGET)


def _grow(similarity: Floats, cores: Ints, to_merge: float, to_join: float) -> Ints:
    return settle(similarity.__matmul__, merge(similarity - to_merge, cores), to_join, _PASSES)


def _split(similarity: Floats, places: Ints, cores: Ints) -> Ints:
    """Sub-topics: the same growth within all large topics at once, each by its own bars."""
    subplaces = np.full(len(places), -1)
    members = membership(places)
    inside = (members @ (members.sum(axis=0) >= _SPLIT_SIZE)).nonzero()[0]
    if len(inside):
        mean, spread = _spread(similarity, members)
        parent = places.take(inside)
        excess = similarity.take(inside, 0).take(inside, 1) - mean.take(parent)
        excess /= np.maximum(spread, _LEAST).take(parent)
        excess[parent[:, None] != parent] = -len(inside)
        np.fill_diagonal(excess, 0)
        core = cores.take(inside)
        parts = np.unique(np.where(core < 0, -1, core * len(mean) + parent), return_inverse=True)[1]
        seeds = renumbered(np.where(core < 0, -1, parts))
        subplaces[inside] = _grow(excess, seeds, _HEIGHTS.merge, _HEIGHTS.join)
    return subplaces
