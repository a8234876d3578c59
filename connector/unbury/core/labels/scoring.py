"""Names groups of hits by a phrase that is typical of each and rare elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, best_in_each, spans
from unbury.core.groups import Name
from unbury.core.labels.keywords import Keywords, find_keywords
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.phrases import MAX_WORDS, Phrases, find_phrases

_READ = 64  # members of each group whose words are counted
_CANDIDATES = 30
_RUNNERS_UP = 3
# Each anchor is tried as the start and as the end of a phrase of every size.
_SIZES = np.array([*range(1, MAX_WORDS + 1), *range(2, MAX_WORDS + 1)])
_SHIFTS = np.array([0] * MAX_WORDS + [*range(1, MAX_WORDS)])
_EARLIER = np.tri(MAX_WORDS, k=-1, dtype=bool)


@dataclass(frozen=True)
class Candidates:
    phrases: Phrases
    scores: Floats
    ranked: list[list[int]]  # each group's phrases, best first
    read_all: bool  # so that the phrases' df is that among all members


def name_groups(
    analysed: AnalysedHits, found: Candidates, numbers: Sequence[int], rules: LabelRules
) -> list[Name | None]:
    """A name for each of these groups, or None if its members share no phrase that may be a label.

    Earlier groups choose first.
    """
    return [_choose(analysed, found, found.ranked[number], rules) for number in numbers]


def find_candidates(
    analysed: AnalysedHits,
    groups: Sequence[Ints],
    parents: Sequence[int],
    rules: LabelRules,
    read_all: bool = False,
) -> Candidates:
    """Sets each group against its parent, or against all hits where that is -1."""
    members = sum(map(len, groups))
    if not read_all and len(analysed.distinct) < len(analysed.original):
        groups = [_without_copies(analysed, group) for group in groups]
    keywords = find_keywords(analysed, groups, parents, rules, members if read_all else _READ)
    phrases = _phrases(analysed, keywords)
    scores = _meaning(analysed, phrases, keywords) * _form(analysed, phrases)
    scores *= _grammar(analysed, phrases, rules)
    scores *= ~_has_rare_number(analysed, phrases, keywords)
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    bounds = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1)).tolist()
    ranked = best.tolist()
    read_all = sum(map(len, keywords.read)) == members
    return Candidates(phrases, scores, [ranked[a:b] for a, b in pairwise(bounds)], read_all)


def _without_copies(analysed: AnalysedHits, members: Ints) -> Ints:
    distinct = members[analysed.original.take(members) == members]
    return distinct if len(distinct) >= 2 else members[:2]


def _phrases(analysed: AnalysedHits, keywords: Keywords) -> Phrases:
    """The phrases that start or end with one of their group's best keywords."""
    terms, classes = analysed.terms, analysed.classes.of_token
    tokens, lengths = spans(terms.tokens.bounds, np.concatenate(keywords.read))
    owner = np.arange(len(keywords.read)).repeat([*map(len, keywords.read)]).repeat(lengths)
    anchors = keywords.is_anchor.take(keywords.number(owner, classes.take(tokens))).nonzero()[0]
    first = (tokens.take(anchors) - _SHIFTS[:, None]).ravel()
    size, owner = _SIZES.repeat(len(anchors)), np.tile(owner.take(anchors), len(_SIZES))
    return find_phrases(terms, classes, first, size, owner)


def _meaning(analysed: AnalysedHits, phrases: Phrases, keywords: Keywords) -> Floats:
    """The sum of its words' scores, each less as the phrase is rarer than the word."""
    tuning, terms = analysed.tuning, analysed.classes.of_token.take(phrases.tokens())
    words = keywords.number(phrases.owner[:, None], terms)
    coverage = np.minimum(phrases.df[:, None] / keywords.df.take(words), 1)
    parts = keywords.scores.take(words) * coverage**tuning.coverage_power
    parts *= ~((words[:, :, None] == words[:, None, :]) & _EARLIER).any(axis=2)  # each counts once
    has_query = analysed.in_query.take(terms).any(axis=1)
    scores: Floats = parts.sum(axis=1) * (1 + tuning.query_gain * has_query)
    return scores


def _has_rare_number(analysed: AnalysedHits, phrases: Phrases, keywords: Keywords) -> Flags:
    """A code that most members lack would say that they are something else."""
    members = np.take([*map(len, keywords.read)], phrases.owner)
    has_number = analysed.terms.is_number.take(phrases.tokens()).any(axis=1)
    return np.asarray(has_number & (2 * phrases.df <= members))


def _grammar(analysed: AnalysedHits, phrases: Phrases, rules: LabelRules) -> Floats:
    """A heading is a noun phrase, with no filler at either end."""
    ends = analysed.classes.of_token.take(phrases.tokens()[:, [0, -1]])
    tuning, roles = analysed.tuning, word_roles(analysed, ends.ravel(), rules)
    weak, nouns, verbs = (role.reshape(-1, 2) for role in (roles.weak, roles.noun, roles.verb))
    fillers = np.maximum(weak[:, 0] * verbs[:, 0], weak[:, 1] * (1 - nouns[:, 1]))
    grammar: Floats = (1 - tuning.verb_loss * verbs[:, 0]) * (
        1 - tuning.head_loss * (1 - nouns[:, 1])
    )
    grammar *= 1 - tuning.filler_loss * fillers * (phrases.size > 1)
    return grammar


def _form(analysed: AnalysedHits, phrases: Phrases) -> Floats:
    """How much each phrase reads like a heading."""
    tuning, terms, df = analysed.tuning, analysed.terms, phrases.df
    tokens, heads = terms.tokens, phrases.bounds[:-1]
    first, last = phrases.first, phrases.first + (phrases.size - 1).repeat(df)

    def share(flags: Flags) -> Floats:
        shares: Floats = np.add.reduceat(flags, heads, dtype=float) / df
        return shares

    def goes_on(beside: Ints, joint: Ints) -> Floats:
        held = tokens.joined.take(joint, mode="wrap") & terms.may_end.take(beside, mode="wrap")
        word = terms.term.take(beside, mode="wrap")
        return share(held & (word == word.take(heads).repeat(df)))

    going_on = np.maximum(goes_on(first - 1, first), goes_on(last + 1, last + 1))
    cut_off = going_on > tuning.cut_off_share
    script = tokens.script.take(first.take(heads))
    cut_off &= script < HIRAGANA  # pairs are completed when spelt
    in_title = tokens.start.take(first) < analysed.title_ends.take(tokens.hit.take(first))
    capital = tokens.capital.take(last) & tokens.joined.take(last)
    inside = phrases.tokens()[:, 1:-1]
    stops = ~terms.content.take(inside) & (phrases.size > 2)[:, None]
    long_stops = stops & (tokens.end.take(inside) - tokens.start.take(inside) > 3)
    form: Floats = 1 + tuning.title_gain * share(in_title) + tuning.capital_gain * share(capital)
    inner = tuning.short_stop_word ** stops.sum(axis=1)
    form *= inner * tuning.long_stop_word ** long_stops.sum(axis=1)
    cut_off |= script == HIRAGANA  # which mostly spells endings
    form *= 1 - tuning.cut_off_loss * cut_off
    return form


def _choose(
    analysed: AnalysedHits, found: Candidates, ranked: list[int], rules: LabelRules
) -> Name | None:
    def with_runners_up(label: str, best: float, start: int) -> dict[str, float]:
        phrases, least = {label: 1.0}, analysed.tuning.runner_up_share * best
        rest = islice(_usable(analysed, found, ranked), start, start + _RUNNERS_UP)
        for score, occurrences, size in rest:
            if score >= least and (text := rules.offer(occurrences, size)):
                phrases.setdefault(text, round(score / best, 3))
        return phrases

    for place, (score, occurrences, size) in enumerate(_usable(analysed, found, ranked)):
        if label := rules.take(occurrences, size):
            terms = rules.content_terms(occurrences.item(0), size)
            terms = [] if rules.is_denied(occurrences, size) else terms  # it has no synonyms
            return Name(label, terms, with_runners_up(label, score, place + 1))
    return None


def _usable(
    analysed: AnalysedHits, found: Candidates, ranked: list[int]
) -> Iterator[tuple[float, Ints, int]]:
    """The score, occurrences and size of each of these phrases."""
    for phrase in ranked:
        score, size = found.scores.item(phrase), found.phrases.size.item(phrase)
        occurrences = found.phrases.occurrences(phrase)
        if analysed.classes.own:
            occurrences = _uncut(analysed, occurrences, size)
        if score > 0 and len(occurrences):
            yield score, occurrences, size


def _uncut(analysed: AnalysedHits, occurrences: Ints, size: int) -> Ints:
    """Those that cut no synonym of several words in two, as "New" does where it counts as "NYC"."""
    classes = analysed.classes

    def is_inside(token: Ints) -> Flags:
        pair = np.minimum([token - 1, token], len(classes.of_token) - 1)
        rewritten = classes.of_token[pair] != classes.of_term[classes.terms.term[pair]]
        inside: Flags = rewritten.all(axis=0) & classes.terms.tokens.joined[pair[1]]
        return inside & (token < len(classes.of_token))

    return occurrences[~is_inside(occurrences) & ~is_inside(occurrences + size)]
