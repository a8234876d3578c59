"""Names groups of hits by a phrase that is typical of each and rare elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Floats, Ints, best_in_each, ranges
from unbury.core.keywords import Keywords, find_keywords
from unbury.core.listing import Listing
from unbury.core.methods.groups import Name
from unbury.core.phrases import MAX_WORDS, LabelRules, Phrases, find_phrases

_READ = 48  # members of each group whose words are counted
_CANDIDATES = 30
_RUNNERS_UP = 3
_COVERAGE = 0.25  # how much a phrase loses by being rarer than its words
_FURTHER = 0.6  # what its other words add to its best
_QUERY = 0.3  # what the query's words add: "Jaguar cars" reads better than "cars"
_TITLE = 0.5  # what standing in titles adds
_CAPITAL = 0.2  # what a capital in mid-sentence adds: a name, or a German noun
_CUT_OFF = 0.5  # what a phrase loses if its hits go on with the same word
_INNER = 0.75  # what is left for each stop word inside
_HEAD = 0.5  # what a phrase loses by not ending in a noun
# Each anchor is tried as the start and as the end of a phrase of every size.
_SIZES = np.array([*range(1, MAX_WORDS + 1), *range(2, MAX_WORDS + 1)])
_SHIFTS = np.array([0] * MAX_WORDS + [*range(1, MAX_WORDS)])
_EARLIER = np.tri(MAX_WORDS, k=-1, dtype=bool)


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
    keywords = find_keywords(listing, groups, parents, rules, most)
    phrases = _phrases(listing, keywords)
    scores = _meaning(listing, phrases, keywords) * _form(listing, phrases)
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    bounds = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1)).tolist()
    return Candidates(phrases, scores, [best[a:b].tolist() for a, b in pairwise(bounds)])


def _without_copies(listing: Listing, members: Ints) -> Ints:
    distinct = members[listing.original.take(members) == members]
    return distinct if len(distinct) >= 2 else members[:2]


def _phrases(listing: Listing, keywords: Keywords) -> Phrases:
    """The phrases that start or end with one of their group's best keywords."""
    terms, hits = listing.terms, keywords.hits
    bounds = terms.tokens.bounds
    lengths = bounds.take(hits + 1) - bounds.take(hits)
    tokens, owner = ranges(bounds.take(hits), lengths), keywords.owners.repeat(lengths)
    anchors = keywords.is_best.take(keywords.number(owner, terms.term.take(tokens))).nonzero()[0]
    first = (tokens.take(anchors) - _SHIFTS[:, None]).ravel()
    size, owner = _SIZES.repeat(len(anchors)), np.tile(owner.take(anchors), len(_SIZES))
    return find_phrases(listing.ideas.terms, first, size, owner, ideas=listing.ideas.of_term)


def _meaning(listing: Listing, phrases: Phrases, keywords: Keywords) -> Floats:
    """Each word's score, less as the phrase is rarer than the word; the best counts most."""
    terms = listing.terms.term.take(phrases.tokens())
    words = keywords.number(phrases.owner[:, None], terms)
    coverage = np.minimum(phrases.frequency[:, None] / keywords.holders.take(words), 1)
    parts = keywords.scores.take(words) * coverage**_COVERAGE
    parts *= ~((words[:, :, None] == words[:, None, :]) & _EARLIER).any(axis=2)  # each counts once
    has_query = (terms[:, :, None] == listing.query_terms).any(axis=(1, 2))
    best = parts.max(axis=1)
    scores: Floats = best * (1 - _FURTHER + _QUERY * has_query) + _FURTHER * parts.sum(axis=1)
    return scores * (1 - _HEAD * (1 - keywords.noun_shares.take(words[:, -1])))


def _form(listing: Listing, phrases: Phrases) -> Floats:
    """How much each phrase reads like a heading."""
    terms, frequency = listing.ideas.terms, phrases.frequency
    tokens, heads = terms.tokens, phrases.bounds[:-1]
    first, last = phrases.first, phrases.first + (phrases.size - 1).repeat(frequency)

    def share(flags: Ints) -> Floats:
        shares: Floats = np.add.reduceat(flags, heads, dtype=float) / frequency
        return shares

    def goes_on(beside: Ints, joint: Ints) -> Floats:
        held = tokens.joined.take(joint, mode="wrap") & terms.content.take(beside, mode="wrap")
        word = terms.term.take(beside, mode="wrap")
        return share(held & (word == word.take(heads).repeat(frequency)))

    cut_off = np.maximum(goes_on(first - 1, first), goes_on(last + 1, last + 1)) > 0.7
    in_title = tokens.start.take(first) < listing.title_ends.take(tokens.hit.take(first))
    capital = tokens.capital.take(last) & tokens.joined.take(last)
    inner = (~terms.content.take(phrases.tokens()[:, 1:-1])).sum(axis=1) * (phrases.size > 2)
    form: Floats = (1 + _TITLE * share(in_title) + _CAPITAL * share(capital)) * _INNER**inner
    return form * (1 - _CUT_OFF * cut_off)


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
