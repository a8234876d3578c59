"""The default method: pseudo-cliques as cores, grown into topics."""

import math

import numpy as np

from unbury.core.arrays import Floats, Ints, row_numbers, with_values
from unbury.core.graph import PseudoCliques, pseudo_cliques
from unbury.core.listing import Listing
from unbury.core.methods.bars import NOISE, bars, mean_and_spread, rise_for_topic_count
from unbury.core.methods.groups import Group, Grouping
from unbury.core.methods.merging import membership, merge, renumbered, settle
from unbury.core.methods.placing import Placing, extend, gather, lone_copies
from unbury.core.vectors import Vectors
from unbury.results import SearchEffort
from unbury.settings import Settings

_SAMPLE = 300  # hits among which topics are found; the rest are assigned to them
_HEAD = 50  # the top hits are always in the sample
_NEIGHBOURS = 6
_BUDGET = 200_000
# How alike hits must be on average, in standard deviations above the mean, ...
_ALIKE = 1.0  # for the words they share to count as binding
_LINK = 1.5  # to be neighbours
_MERGE = 0.4  # for their groups to merge
_JOIN = 0.0  # for one to join a group
_JOIN_LATE = 0.25  # for one from outside the sample
_GRANULARITY = 0.5  # how far the last three rise when the granularity doubles
_BINDING = 0.4  # the weight of binding words, beside all else
_DOUBT, _USUAL_SHARE = 8, 0.25  # a word starts with this many pairs, of which this share is alike
_SPLIT_SIZE = 12  # a topic of this many hits may have sub-topics
_LEAST_PART = 3


def find_topics(listing: Listing, vectors: Vectors, settings: Settings) -> Grouping:
    sample = sample_of(listing.distinct)
    block, terms = vectors.block(sample)
    plain = block.similarity()
    similarity = _with_binding_words(plain, block, listing.rarity.take(terms))
    finer = _GRANULARITY * math.log2(settings.granularity)
    many = rise_for_topic_count(len(listing.distinct), similarity)
    to_link, to_merge, to_join = bars(similarity, _LINK, _MERGE + finer + many, _JOIN + finer)
    cores = _cores(similarity, to_link, settings.tau)
    places = _grow(similarity, cores.groups, to_merge, to_join)
    cliques, rows = sample.take(cores.members), listing.distinct.searchsorted(sample)

    def place_all(found: Ints, homes: Ints | None = None) -> Placing:
        if len(sample) == len(listing.distinct):
            members = membership(found)
            return Placing(found, similarity @ members / (members.sum(axis=0) - members))
        everyone, bar = np.full(len(listing.distinct), -1), joining_bar(plain, settings)
        everyone[rows] = found
        placing = extend(listing, vectors, everyone, bar, homes)
        # Groups of all the hits are better guides than those of the sample.
        return extend(listing, vectors, renumbered(placing.places), bar, homes)

    placing = place_all(places)
    topics = gather(listing, placing, cliques, cores.offsets, to_merge)

    def split() -> list[tuple[int, Group]]:
        homes = placing.places
        parts = place_all(_split(similarity, homes.take(rows), cores.groups), homes)
        numbers = {place: number for number, place in enumerate(topics)}
        return [
            (numbers[homes[parts.places == place][0]], part)
            for place, part in gather(listing, parts, cliques, cores.offsets, math.inf).items()
            if len(part.members) >= _LEAST_PART
        ]

    groups = [*topics.values(), *lone_copies(listing, placing.places)]  # copies weigh as one hit
    return Grouping(groups, SearchEffort(cores.finished, cores.examined, cores.pruned), split)


def sample_of(hits: Ints) -> Ints:
    if len(hits) <= _SAMPLE:
        return hits
    spread = np.linspace(_HEAD, len(hits) - 1, _SAMPLE - _HEAD).astype(np.intp)
    return np.concatenate([hits[:_HEAD], hits.take(spread)])


def joining_bar(similarity: Floats, settings: Settings, height: float = _JOIN_LATE) -> float:
    """For hits from outside the sample."""
    return bars(similarity, height + _GRANULARITY * math.log2(settings.granularity))[0]


def _with_binding_words(similarity: Floats, block: Vectors, rarity: Floats) -> Floats:
    """Adds weight to the words whose holders are alike: in this list, those mark the topics."""
    words, hit = block.words, row_numbers(block.words)
    mean, spread = mean_and_spread(similarity)
    alike = (similarity > mean + _ALIKE * spread).astype(np.float32)
    alike_holders = (with_values(words, np.ones_like(words.data)).T @ alike)[words.indices, hit]
    holders = np.bincount(words.indices)
    pairs = np.bincount(words.indices, alike_holders) + _DOUBT * _USUAL_SHARE
    weights = (rarity * pairs / (holders * (holders - 1) + _DOUBT)).take(words.indices)
    weights /= np.sqrt(np.bincount(hit, weights * weights) + 1e-12).take(hit)
    binding = Vectors(with_values(words, weights.astype(np.float32)), []).similarity()
    binding *= _BINDING * spread / (mean_and_spread(binding)[1] + 1e-6)
    return similarity + binding


def _cores(similarity: Floats, least: float, tau: float) -> PseudoCliques:
    """The pseudo-cliques among hits that are each other's near neighbours."""
    nth = max(len(similarity) - _NEIGHBOURS, 0)
    bar = np.maximum(np.sort(similarity, axis=1)[:, nth], least)
    near = similarity >= np.maximum(bar, bar[:, None])
    one, other = np.divmod(near.ravel().nonzero()[0], len(near))
    weights = np.bincount(one, similarity[one, other], len(near))
    return pseudo_cliques(np.column_stack([one, other]), weights, tau, len(near), _BUDGET)


def _grow(similarity: Floats, cores: Ints, to_merge: float, to_join: float) -> Ints:
    return settle(similarity, merge(similarity - to_merge, cores), to_join)


def _split(similarity: Floats, places: Ints, cores: Ints) -> Ints:
    """Sub-topics: the same growth within all large topics at once, each on its own scale."""
    subplaces = np.full(len(places), -1)
    sizes = np.bincount(places + 1)[1:]
    large = [(places == place).nonzero()[0] for place in (sizes >= _SPLIT_SIZE).nonzero()[0]]
    if not large:
        return subplaces
    inside, start = np.concatenate(large), 0
    heights = np.full((len(inside), len(inside)), -len(inside), np.float32)
    for hits in large:
        within, span = similarity.take(hits, 0).take(hits, 1), slice(start, start + len(hits))
        mean, spread = mean_and_spread(within, strangers=0)
        heights[span, span], start = (within - mean) / max(spread, NOISE), span.stop
    np.fill_diagonal(heights, 0)
    home = np.empty(len(cores) + 1, np.intp)  # a core that two topics share seeds one of them
    home[cores] = places
    seeds = renumbered(np.where(home[cores] == places, cores, -1).take(inside))
    subplaces[inside] = _grow(heights, seeds, _MERGE, _JOIN)
    return subplaces
