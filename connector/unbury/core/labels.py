"""Names groups of hits by a phrase that is typical of each and rare elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints, best_in_each, spans
from unbury.core.keywords import Keywords, find_keywords, word_roles
from unbury.core.label_rules import LabelRules
from unbury.core.listing import Listing
from unbury.core.methods.groups import Name
from unbury.core.phrases import MAX_WORDS, Phrases, find_phrases
from unbury.core.text.characters import HIRAGANA

_READ = 64  # members of each group whose words are counted
_CANDIDATES = 30
_RUNNERS_UP, _RUNNER_UP_SHARE = 3, 0.3
_COVERAGE = 0.14  # how much a phrase loses by being rarer than its words
_QUERY = 0.3  # what the query's words add: "Jaguar cars" reads better than "cars"
_TITLE = 0.5  # what standing in titles adds
_CAPITAL = 0.2  # what a capital in mid-sentence adds: a name, or a German noun
_CUT_OFF = 0.3  # what a phrase loses if its hits go on with the same word
_INNER, _INNER_LONG = 0.95, 0.5  # what is left for a stop word inside: "of", and "which"
_HEAD = 0.3  # what a phrase loses by not ending in a noun
_VERB = 0.2  # by starting with a verb
_FILLER = 0.4  # by starting or ending with a weak word
# Each anchor is tried as the start and as the end of a phrase of every size.
_SIZES = np.array([*range(1, MAX_WORDS + 1), *range(2, MAX_WORDS + 1)])
_SHIFTS = np.array([0] * MAX_WORDS + [*range(1, MAX_WORDS)])
_EARLIER = np.tri(MAX_WORDS, k=-1, dtype=bool)


@dataclass(frozen=True)
class Candidates:
    phrases: Phrases
    scores: Floats
    ranked: list[list[int]]  # each group's phrases, best first
    read_all: bool  # so that the phrases' frequencies are those among all members


def name_groups(
    listing: Listing, found: Candidates, numbers: Sequence[int], rules: LabelRules
) -> list[Name | None]:
    """A name for each of these groups, or None if its members share no phrase that may be a label.

    Earlier groups choose first.
    """
    return [_choose(listing, found, found.ranked[number], rules) for number in numbers]


def find_candidates(
    listing: Listing,
    groups: Sequence[Ints],
    parents: Sequence[int],
    rules: LabelRules,
    read_all: bool = False,
) -> Candidates:
    """Sets each group against its parent, or against all hits where that is -1."""
    members = sum(map(len, groups))
    if not read_all and len(listing.distinct) < len(listing.original):
        groups = [_without_copies(listing, group) for group in groups]
    keywords = find_keywords(listing, groups, parents, rules, members if read_all else _READ)
    phrases = _phrases(listing, keywords)
    scores = _meaning(listing, phrases, keywords) * _form(listing, phrases)
    scores *= _grammar(listing, phrases, rules)
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    bounds = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1)).tolist()
    ranked = best.tolist()
    return Candidates(
        phrases, scores, [ranked[a:b] for a, b in pairwise(bounds)], len(keywords.hits) == members
    )


def _without_copies(listing: Listing, members: Ints) -> Ints:
    distinct = members[listing.original.take(members) == members]
    return distinct if len(distinct) >= 2 else members[:2]


def _phrases(listing: Listing, keywords: Keywords) -> Phrases:
    """The phrases that start or end with one of their group's best keywords."""
    terms = listing.terms
    tokens, lengths = spans(terms.tokens.bounds, keywords.hits)
    owner = keywords.owners.repeat(lengths)
    anchors = keywords.is_best.take(keywords.number(owner, terms.term.take(tokens))).nonzero()[0]
    first = (tokens.take(anchors) - _SHIFTS[:, None]).ravel()
    size, owner = _SIZES.repeat(len(anchors)), np.tile(owner.take(anchors), len(_SIZES))
    return find_phrases(terms, first, size, owner)


def _meaning(listing: Listing, phrases: Phrases, keywords: Keywords) -> Floats:
    """The sum of its words' scores, each less as the phrase is rarer than the word."""
    terms = listing.terms.term.take(phrases.tokens())
    words = keywords.number(phrases.owner[:, None], terms)
    coverage = np.minimum(phrases.frequency[:, None] / keywords.holders.take(words), 1)
    parts = keywords.scores.take(words) * coverage**_COVERAGE
    parts *= ~((words[:, :, None] == words[:, None, :]) & _EARLIER).any(axis=2)  # each counts once
    has_query = (terms[:, :, None] == listing.query_terms).any(axis=(1, 2))
    scores: Floats = parts.sum(axis=1) * (1 + _QUERY * has_query)
    return scores


def _grammar(listing: Listing, phrases: Phrases, rules: LabelRules) -> Floats:
    """A heading is a noun phrase, with no filler at either end."""
    ends = listing.terms.term.take(phrases.tokens()[:, [0, -1]])
    weak, nouns, verbs = (role.reshape(-1, 2) for role in word_roles(listing, ends.ravel(), rules))
    fillers = np.maximum(weak[:, 0] * verbs[:, 0], weak[:, 1] * (1 - nouns[:, 1]))
    grammar: Floats = (1 - _VERB * verbs[:, 0]) * (1 - _HEAD * (1 - nouns[:, 1]))
    grammar *= 1 - _FILLER * fillers * (phrases.size > 1)
    return grammar


def _form(listing: Listing, phrases: Phrases) -> Floats:
    """How much each phrase reads like a heading."""
    terms, frequency = listing.ideas.terms, phrases.frequency
    tokens, heads = terms.tokens, phrases.bounds[:-1]
    first, last = phrases.first, phrases.first + (phrases.size - 1).repeat(frequency)

    def share(flags: Flags) -> Floats:
        shares: Floats = np.add.reduceat(flags, heads, dtype=float) / frequency
        return shares

    def goes_on(beside: Ints, joint: Ints) -> Floats:
        held = tokens.joined.take(joint, mode="wrap") & terms.may_end.take(beside, mode="wrap")
        word = terms.term.take(beside, mode="wrap")
        return share(held & (word == word.take(heads).repeat(frequency)))

    cut_off = np.maximum(goes_on(first - 1, first), goes_on(last + 1, last + 1)) > 0.7
    script = tokens.script.take(first.take(heads))
    cut_off &= script < HIRAGANA  # pairs are completed when spelt
    in_title = tokens.start.take(first) < listing.title_ends.take(tokens.hit.take(first))
    capital = tokens.capital.take(last) & tokens.joined.take(last)
    inside = phrases.tokens()[:, 1:-1]
    stops = ~terms.content.take(inside) & (phrases.size > 2)[:, None]
    long_stops = stops & (tokens.end.take(inside) - tokens.start.take(inside) > 3)
    form: Floats = 1 + _TITLE * share(in_title) + _CAPITAL * share(capital)
    form *= _INNER ** stops.sum(axis=1) * _INNER_LONG ** long_stops.sum(axis=1)
    form *= 1 - _CUT_OFF * (cut_off | (script == HIRAGANA))  # which mostly spells endings
    return form


def _choose(
    listing: Listing, found: Candidates, ranked: list[int], rules: LabelRules
) -> Name | None:
    def with_runners_up(label: str, best: float, start: int) -> dict[str, float]:
        phrases = {label: 1.0}
        rest = islice(_usable(listing, found, ranked), start, start + _RUNNERS_UP)
        for score, occurrences, size in rest:
            if score >= _RUNNER_UP_SHARE * best and (text := rules.offer(occurrences, size)):
                phrases.setdefault(text, round(score / best, 3))
        return phrases

    for place, (score, occurrences, size) in enumerate(_usable(listing, found, ranked)):
        if label := rules.take(occurrences, size):
            terms = rules.content_terms(occurrences.item(0), size)
            return Name(label, terms, with_runners_up(label, score, place + 1))
    return None


def _usable(
    listing: Listing, found: Candidates, ranked: list[int]
) -> Iterator[tuple[float, Ints, int]]:
    """The score, occurrences and size of each of these phrases."""
    for phrase in ranked:
        score, size = found.scores.item(phrase), found.phrases.size.item(phrase)
        occurrences = found.phrases.occurrences(phrase)
        if listing.ideas.own:
            occurrences = _uncut(listing, occurrences, size)
        if score > 0 and len(occurrences):
            yield score, occurrences, size


def _uncut(listing: Listing, occurrences: Ints, size: int) -> Ints:
    """Those that cut no synonym of several words in two, as "New" does where it counts as "NYC"."""
    ideas = listing.ideas

    def is_inside(token: Ints) -> Flags:
        pair = np.minimum([token - 1, token], len(ideas.of_token) - 1)
        rewritten = ideas.of_token[pair] != ideas.of_term[ideas.terms.term[pair]]
        inside: Flags = rewritten.all(axis=0) & ideas.terms.tokens.joined[pair[1]]
        return inside & (token < len(ideas.of_token))

    return occurrences[~is_inside(occurrences) & ~is_inside(occurrences + size)]
