"""Names groups of hits by a phrase that is typical of each and rare elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Floats, Ints, best_in_each, ranges
from unbury.core.listing import Listing
from unbury.core.methods.groups import Name
from unbury.core.phrases import MAX_WORDS, LabelRules, Phrases, find_phrases

_READ = 48  # members of each group whose words are counted
_TELLING = 5  # terms of each group that a label may be built on
_CANDIDATES = 30
_RUNNERS_UP = 3
_WEAK = 0.15  # what is left of a weak word's score
_RARITY = 0.5
_COVERAGE = 0.5  # how much a phrase loses by being rarer than its words
_FURTHER = 0.6  # what its other words add to a phrase's best
# Each telling token is tried as the start and as the end of a phrase of every size.
_SIZES = np.array([*range(1, MAX_WORDS + 1), *range(2, MAX_WORDS + 1)])
_SHIFTS = np.array([0] * MAX_WORDS + [*range(1, MAX_WORDS)])


@dataclass(frozen=True)
class Candidates:
    phrases: Phrases
    scores: Floats
    ranked: list[list[int]]  # each group's phrases, best first


def name_groups(
    listing: Listing, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules
) -> list[Name | None]:
    """A name for each group, or None if its members share no phrase that may be a label.

    Earlier groups choose first.
    """
    if len(listing.distinct) < len(listing.original):
        groups = [_without_copies(listing, members) for members in groups]
    found = find_candidates(listing, groups, parents, rules, _READ)
    return [_choose(found.phrases, ranked, found.scores, rules) for ranked in found.ranked]


def find_candidates(
    listing: Listing, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules, most: int
) -> Candidates:
    """Sets each group against its parent, or against all hits where that is -1.

    It reads at most `most` members of a group, evenly spread.
    """
    sampled = [members[:: (len(members) - 1) // most + 1] for members in groups]
    sizes, read = np.array([[*map(len, groups)], [*map(len, sampled)]])
    hits, owners = np.concatenate(sampled), np.arange(len(groups)).repeat(read)

    usable = listing.terms.frequency >= 2  # a label gives away no word of a single document
    usable[listing.query_terms] = False
    shared = usable.nonzero()[0]
    column = np.where(usable, usable.cumsum(), 0)  # column 0 takes all other terms
    holders = _holders(listing, hits, owners, column, (len(groups), len(shared) + 1))
    shares = holders / read[:, None]
    telling = np.zeros_like(shares)
    telling[:, 1:] = _contrast(listing, shared, shares[:, 1:], sizes, np.array(parents))
    telling[:, 1:] *= listing.rarity.take(shared) ** _RARITY * np.where(
        rules.weak(shared), _WEAK, 1
    )
    telling *= holders >= 2

    phrases = _phrases(listing, hits, owners, column, telling)
    scores = _scores(listing, phrases, column, telling, holders)
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    bounds = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1)).tolist()
    return Candidates(phrases, scores, [best[a:b].tolist() for a, b in pairwise(bounds)])


def _without_copies(listing: Listing, members: Ints) -> Ints:
    distinct = members[listing.original.take(members) == members]
    return distinct if len(distinct) >= 2 else members[:2]


def _holders(
    listing: Listing, hits: Ints, owners: Ints, column: Ints, shape: tuple[int, int]
) -> Ints:
    """How many of each group's hits hold each term."""
    counts = listing.strengths
    lengths = counts.indptr.take(hits + 1) - counts.indptr.take(hits)
    at = ranges(counts.indptr.take(hits), lengths)
    cells = (owners * shape[1]).repeat(lengths) + column.take(counts.indices.take(at))
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _contrast(listing: Listing, terms: Ints, shares: Floats, sizes: Ints, parents: Ints) -> Floats:
    """The share of a group that holds each term, times how much of the term is the group's."""
    inside = shares * sizes[:, None]
    around = np.vstack([inside, listing.frequency.take(terms)]).take(parents, axis=0)
    others = np.append(sizes, len(listing.distinct)).take(parents) - sizes
    elsewhere = np.maximum(around - inside, 0) / np.maximum(others, 1)[:, None]
    contrast: Floats = shares * (shares / (shares + elsewhere + 1e-9)) ** 4
    return contrast


def _phrases(listing: Listing, hits: Ints, owners: Ints, column: Ints, telling: Floats) -> Phrases:
    """The phrases that start or end with one of their group's most telling terms."""
    terms = listing.terms
    bar = np.sort(telling, axis=1)[:, -min(_TELLING, telling.shape[1])]
    is_anchor = (telling >= np.maximum(bar, 1e-9)[:, None]).ravel()
    bounds = terms.tokens.bounds
    lengths = bounds.take(hits + 1) - bounds.take(hits)
    tokens, owner = ranges(bounds.take(hits), lengths), owners.repeat(lengths)
    anchors = is_anchor.take(owner * telling.shape[1] + column.take(terms.term.take(tokens)))
    tokens, owner = tokens[anchors], owner[anchors]
    first = (tokens - _SHIFTS[:, None]).ravel()
    size, owner = _SIZES.repeat(len(tokens)), np.tile(owner, len(_SIZES))
    return find_phrases(listing.ideas.terms, first, size, owner, ideas=listing.ideas.of_term)


def _scores(
    listing: Listing, phrases: Phrases, column: Ints, telling: Floats, holders: Ints
) -> Floats:
    """Each word's score, less as the phrase is rarer than the word; the best counts most."""
    tokens = phrases.tokens()
    cells = phrases.owner[:, None] * telling.shape[1] + column.take(listing.terms.term.take(tokens))
    coverage = phrases.frequency[:, None] / np.maximum(holders.take(cells), 1)
    parts = telling.take(cells) * np.minimum(coverage, 1) ** _COVERAGE
    for later in range(1, MAX_WORDS):  # a word counts once
        parts[:, later] *= (cells[:, :later] != cells[:, later, None]).all(axis=1)
    scores: Floats = (1 - _FURTHER) * parts.max(axis=1) + _FURTHER * parts.sum(axis=1)
    return scores * (1 + phrases.size / 1000)  # of two phrases that say the same, the whole one


def _choose(phrases: Phrases, ranked: list[int], scores: Floats, rules: LabelRules) -> Name | None:
    for place, phrase in enumerate(ranked):
        occurrences, size = phrases.occurrences(phrase), phrases.size.item(phrase)
        if label := rules.take(occurrences, size):
            candidates = {label: 1.0}
            for other in ranked[place + 1 : place + 1 + _RUNNERS_UP]:
                length = phrases.size.item(other)
                text, first = rules.commonest(phrases.occurrences(other), length)
                if rules.allows(first, length):
                    share = scores.item(other) / max(scores.item(phrase), 1e-12)
                    candidates.setdefault(text, round(share, 3))
            return Name(label, rules.content_terms(occurrences.item(0), size), candidates)
    return None
