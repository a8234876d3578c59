"""Scores the phrases that are typical of each group of hits and rare elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    DoubleBuffer,
    DoubleView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
    KeyView,
    bit_count,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, Keys
from unbury.core.counting import best_in_each
from unbury.core.labels.form import form_of
from unbury.core.labels.grammar import grammar_of
from unbury.core.labels.keywords import Keywords, find_keywords
from unbury.core.labels.rules import LabelRules
from unbury.core.text.phrases import Phrases, find_phrases

_CANDIDATES = 30
_MOST_WORDS = cython.declare(Int, 6)


class Candidates(NamedTuple):
    """The first three arrays have an element for each of the phrases."""

    phrases: Phrases
    scores: Floats
    holders: Keys  # a bit for each member read that has all the phrase's words
    grammar: Floats  # up to 1, for a noun phrase of telling words
    ranked: Ints  # each group's phrases, best first
    starts: Ints  # of each group in `ranked`, and the end of the last
    keywords: Keywords


def find_candidates(
    analysed: AnalysedHits, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules
) -> Candidates:
    """Sets each group against its parent, or against all hits where that is -1."""
    are_small = [len(members) < analysed.tuning.small_group for members in groups]
    if len(analysed.distinct) < len(analysed.original):
        original: IntView = analysed.original
        groups = [_without_copies(original, members) for members in groups]
    keywords = find_keywords(analysed, groups, parents, rules.roles)
    words = _Words(analysed, keywords)
    first, size, owner = words.spans()
    phrases = find_phrases(analysed.terms, analysed.classes.of_token, first, size, owner)
    scores, holders = words.judge(phrases, are_small)
    grammar = grammar_of(analysed, phrases, rules.roles)
    scores *= form_of(analysed, phrases) * grammar
    best = best_in_each(phrases.owner, scores, _CANDIDATES)
    best = best[scores.take(best) > 0]
    starts = phrases.owner.take(best).searchsorted(np.arange(len(groups) + 1))
    return Candidates(phrases, scores, holders, grammar, best, starts, keywords)


@cython.cfunc
def _without_copies(original: IntView, members: Ints) -> Ints:
    hits: IntView = members
    distinct = np.empty(len(hits), np.intp)
    kept: IntBuffer = distinct
    size: Int = 0
    for hit in hits:
        kept[size] = hit
        size += original[hit] == hit
    return distinct[:size] if size >= 2 else members[:2]


@cython.final
@cython.cclass
class _Words:
    """The words that the members of one group after another share."""

    read: list[Ints]
    starts: IntView
    terms: IntView
    holders: KeyView
    scores: DoubleView
    is_anchor: ByteView
    is_telling: ByteView
    group: Int
    low: Int  # its words' place in the arrays above
    high: Int
    members: Int  # that were read
    place: IntBuffer  # of each class in the arrays above; out of the group's range if it has none
    is_keyword: ByteBuffer  # for each class
    classes: IntView  # of each token
    content: ByteView
    is_number: ByteView
    joined: ByteView
    bounds: IntView
    in_query: ByteView
    coverage_power: float
    literal_power: float
    query_gain: float

    def __init__(self, analysed: AnalysedHits, keywords: Keywords) -> None:
        terms, tuning = analysed.terms, analysed.tuning
        self.read, self.starts, self.terms = keywords.read, keywords.starts, keywords.term
        self.holders, self.scores = keywords.holders, keywords.scores
        self.is_anchor, self.is_telling = keywords.is_anchor, keywords.is_telling
        self.group, self.place = -1, np.full(len(terms.words), -1)
        self.is_keyword = np.zeros(len(terms.words), bool)
        self.classes, self.in_query = analysed.classes.of_token, analysed.in_query
        self.content, self.is_number = terms.content, terms.is_number
        self.joined, self.bounds = terms.tokens.joined, terms.tokens.bounds
        self.coverage_power, self.literal_power = tuning.coverage_power, tuning.literal_power
        self.query_gain = tuning.query_gain

    @cython.cfunc
    def turn_to(self, group: Int) -> None:
        if group != self.group:
            for at in range(self.low, self.high):
                self.is_keyword[self.terms[at]] = False
            self.group, self.members = group, len(self.read[group])
            self.low, self.high = self.starts[group], self.starts[group + 1]
            for at in range(self.low, self.high):
                self.place[self.terms[at]] = at
                self.is_keyword[self.terms[at]] = self.scores[at] > 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-2)
    def shared(self, token: Int) -> Int:
        """Its word's place, or -1 if it is no content word that the members share."""
        at = self.place[self.classes[token]]
        return at if self.low <= at < self.high and self.content[token] else -1

    @cython.cfunc
    def spans(self) -> Ints:
        """Rows of first tokens, sizes and groups: the keywords, and the phrases of the best."""
        found = _Spans()
        for group in range(len(self.read)):
            self.turn_to(group)
            members: IntView = self.read[group]
            for hit in members:
                for token in range(self.bounds[hit], self.bounds[hit + 1]):
                    if self.is_keyword[self.classes[token]] and (at := self.shared(token)) >= 0:
                        found.add(token, 1, group)
                        if self.is_anchor[at]:
                            self.add_phrases(token, found)
        return found.rows()

    @cython.cfunc
    def add_phrases(self, anchor: Int, found: _Spans) -> None:
        """Those that start or end with it, as far as the members share their words."""
        for last in range(anchor + 1, min(anchor + _MOST_WORDS, len(self.classes))):
            if not self.joined[last] or (self.content[last] and self.shared(last) < 0):
                break
            found.add(anchor, last - anchor + 1, self.group)
        for first in range(anchor - 1, max(anchor - _MOST_WORDS, -1), -1):
            at = self.shared(first)
            if not self.joined[first + 1] or (self.content[first] and at < 0):
                break
            if at >= 0 and not self.is_anchor[at]:
                found.add(first, anchor - first + 1, self.group)

    @cython.cfunc
    def judge(self, phrases: Phrases, are_small: list[bool]) -> tuple[Floats, Keys]:
        """What each phrase's words are worth, and which members hold them all."""
        firsts: IntView = phrases.first
        bounds: IntView = phrases.bounds
        sizes: IntView = phrases.size
        owners: IntView = phrases.owner
        result = np.zeros(len(sizes)), np.empty(len(sizes), np.uint64)
        scores: DoubleBuffer = result[0]
        holders: KeyBuffer = result[1]
        for phrase in range(len(sizes)):
            self.turn_to(owners[phrase])
            first, df = firsts[bounds[phrase]], bounds[phrase + 1] - bounds[phrase]
            end = first + sizes[phrase]
            holders[phrase] = self.holding(first, end)
            # A number that some members lack would say that they are something else.
            if self.has_number(first, end) and bit_count(holders[phrase]) < 0.8 * self.members:
                continue
            if not (are_small[self.group] and self.may_be_chance(first, end)):
                held = max(bit_count(holders[phrase]), df)
                scores[phrase] = self.meaning(first, end, held) * (df / held) ** self.literal_power
        return result

    @cython.cfunc
    def holding(self, first: Int, end: Int) -> Key:
        bits: Key = self.holders[self.shared(first)]
        for token in range(first + 1, end):
            if self.shared(token) >= 0:
                bits &= self.holders[self.shared(token)]
        return bits

    @cython.cfunc
    def meaning(self, first: Int, end: Int, held: Int) -> float:
        """The sum of its words' scores, each less as fewer hold the phrase than the word."""
        total, gain = 0.0, 0.0
        for token in range(first, end):
            at = self.shared(token)
            if self.in_query[self.classes[token]]:
                gain = self.query_gain
            elif at >= 0 and not self.is_repeated(first, token):
                kept = held / bit_count(self.holders[at])
                total += self.scores[at] * (kept**self.coverage_power if kept < 1 else 1)
        return total * (1 + gain)

    @cython.cfunc
    def is_repeated(self, first: Int, token: Int) -> Flag:
        while self.classes[first] != self.classes[token]:
            first += 1
        return first < token

    @cython.cfunc
    def has_number(self, first: Int, end: Int) -> Flag:
        while first < end and not self.is_number[first]:
            first += 1
        return first < end

    @cython.cfunc
    def may_be_chance(self, first: Int, end: Int) -> Flag:
        """A few hits must share a telling word, or a phrase of two keywords or with the query."""
        for token in range(first, end):
            if self.shared(token) >= 0 and self.is_telling[self.shared(token)]:
                return False
        return not (end - first > 1 and self.counts(first) and self.counts(end - 1))

    @cython.cfunc
    def counts(self, token: Int) -> Flag:
        word = self.classes[token]
        return self.is_keyword[word] | self.in_query[word] | self.is_number[token] > 0


@cython.final
@cython.cclass
class _Spans:
    """A list that grows."""

    values: IntBuffer
    length: Int

    def __init__(self) -> None:
        self.values, self.length = np.empty(3 * 2048, np.intp), 0

    @cython.cfunc
    def add(self, first: Int, size: Int, group: Int) -> None:
        if self.length == len(self.values):
            self.values = np.tile(np.asarray(self.values), 2)
        self.values[self.length] = first
        self.values[self.length + 1] = size
        self.values[self.length + 2] = group
        self.length += 3

    @cython.cfunc
    def rows(self) -> Ints:
        return np.asarray(self.values)[: self.length].reshape(-1, 3).T.copy()
