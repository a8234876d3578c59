"""Scores the phrases that are typical of each group of hits and rare elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, Keys, spans
from unbury.core.counting import best_in_each
from unbury.core.labels.keywords import Keywords, find_keywords
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.phrases import MAX_WORDS, Phrases, find_phrases

_READ = 64  # members of each group whose words are counted: one for each bit of a number
_CANDIDATES = 30
_TIE = 1e-4  # of two phrases that are as good, the longer says more
# Each anchor is tried as the start and as the end of a phrase of every size but 1.
_SIZES = np.array([*range(2, MAX_WORDS + 1)] * 2)
_SHIFTS = np.array([0] * (MAX_WORDS - 1) + [*range(1, MAX_WORDS)])
_EARLIER = np.tri(MAX_WORDS, k=-1, dtype=bool)


@dataclass(frozen=True)
class Candidates:
    phrases: Phrases
    scores: list[float]
    holders: list[int]  # a bit for each member read that has all the phrase's words
    ranked: list[list[int]]  # each group's phrases, best first
    grammar: list[float]  # 1 for a noun phrase
    keywords: Keywords


def find_candidates(
    analysed: AnalysedHits, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules
) -> Candidates:
    """Sets each group against its parent, or against all hits where that is -1."""
    is_small = np.array([len(members) < analysed.tuning.small_group for members in groups])
    if len(analysed.distinct) < len(analysed.original):
        groups = [_without_copies(analysed, group) for group in groups]
    keywords = find_keywords(analysed, groups, parents, rules, _READ)
    phrases = _phrases(analysed, keywords)
    holders = _holders(analysed, phrases, keywords.read)
    scores = _meaning(analysed, phrases, keywords, np.bitwise_count(holders))
    grammar = _grammar(analysed, phrases, rules)
    scores *= _form(analysed, phrases) * grammar
    scores *= ~_has_rare_number(analysed, phrases, keywords)
    scores *= ~(is_small.take(phrases.owner) & _may_be_chance(analysed, phrases, keywords))
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    best = best[scores.take(best) > 0]
    bounds = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1)).tolist()
    ranked = [best[start:end].tolist() for start, end in pairwise(bounds)]
    return Candidates(
        phrases, scores.tolist(), holders.tolist(), ranked, grammar.tolist(), keywords
    )


def _without_copies(analysed: AnalysedHits, members: Ints) -> Ints:
    distinct = members[analysed.original.take(members) == members]
    return distinct if len(distinct) >= 2 else members[:2]


def _phrases(analysed: AnalysedHits, keywords: Keywords) -> Phrases:
    """The keywords, and the phrases that start or end with one of their group's best."""
    terms, classes = analysed.terms, analysed.classes.of_token
    tokens, lengths = spans(terms.tokens.bounds, np.concatenate(keywords.read))
    owner = np.arange(len(keywords.read)).repeat([*map(len, keywords.read)]).repeat(lengths)
    numbers = keywords.number(owner, classes.take(tokens))
    words, anchors = numbers.nonzero()[0], keywords.is_anchor.take(numbers).nonzero()[0]
    first = np.append(tokens.take(words), tokens.take(anchors) - _SHIFTS[:, None])
    size = np.append(np.ones_like(words), _SIZES.repeat(len(anchors)))
    owner = np.concatenate([owner.take(words), *[owner.take(anchors)] * len(_SIZES)])
    return find_phrases(terms, classes, first, size, owner)


def _holders(analysed: AnalysedHits, phrases: Phrases, read: list[Ints]) -> Keys:
    """For each phrase, a bit for each of its group's members that has all its content words."""
    counts, tokens = analysed.classes.counts, phrases.tokens()
    tokens = np.where(analysed.terms.content.take(tokens), tokens, tokens[:, :1])
    words = analysed.classes.of_token.take(tokens)
    is_used = np.bincount(words.ravel(), minlength=counts.shape[1]) > 0
    columns = is_used.cumsum() * is_used  # column 0 takes all other classes
    width = columns.max(initial=0) + 1
    at, lengths = spans(counts.indptr, np.concatenate(read))
    rows = np.arange(len(read)).repeat([*map(len, read)])
    bits = np.uint64(1) << (np.arange(len(rows)) - rows.searchsorted(rows)).astype(np.uint64)
    table = np.zeros(len(read) * width, np.uint64)
    cells = (rows * width).repeat(lengths) + columns.take(counts.indices.take(at))
    np.add.at(table, cells, bits.repeat(lengths))
    held: Keys = np.bitwise_and.reduce(table.take(phrases.owner * width + columns.take(words.T)))
    return held


def _meaning(analysed: AnalysedHits, phrases: Phrases, keywords: Keywords, held: Ints) -> Floats:
    """The sum of its words' scores, each less as fewer members hold the phrase than the word."""
    tuning, terms = analysed.tuning, analysed.classes.of_token.take(phrases.tokens())
    words = keywords.number(phrases.owner[:, None], terms)
    kept = np.minimum(held[:, None] / keywords.df.take(words), 1)
    parts = keywords.scores.take(words) * kept**tuning.coverage_power
    parts *= ~((words[:, :, None] == words[:, None, :]) & _EARLIER).any(axis=2)  # each counts once
    has_query = analysed.in_query.take(terms).any(axis=1)
    scores: Floats = parts.sum(axis=1) * (1 + tuning.query_gain * has_query)
    scores *= (phrases.df / held) ** tuning.literal_power
    return scores


def _may_be_chance(analysed: AnalysedHits, phrases: Phrases, keywords: Keywords) -> Flags:
    """A few hits must share a telling word, or a phrase with two of their keywords or the query."""
    terms = analysed.classes.of_token.take(phrases.tokens())
    words = keywords.number(phrases.owner[:, None], terms)
    counts = (words > 0) | analysed.in_query.take(terms)
    counts |= analysed.terms.is_number.take(phrases.tokens())
    is_phrase = (phrases.size > 1) & counts[:, 0] & counts[:, -1]
    return np.asarray(~is_phrase & ~keywords.is_telling.take(words).any(axis=1))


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
    letters = tokens.end.take(last.take(heads)) - tokens.start.take(first.take(heads))
    form *= 1 + _TIE * letters
    return form
