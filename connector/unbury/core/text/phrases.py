"""Finds the phrases that several hits hold."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntBuffer, IntView, Key

from unbury.core.arrays import Ints
from unbury.core.text.terms import Terms

MAX_WORDS = 4


class Phrases(NamedTuple):
    """Distinct phrases. Phrase p occurs at first[bounds[p] : bounds[p + 1]], once for each hit."""

    first: Ints  # tokens
    bounds: Ints
    size: Ints  # in tokens
    owner: Ints  # as given to find_phrases

    @property
    def df(self) -> Ints:
        """How many hits hold each."""
        return self.bounds[1:] - self.bounds[:-1]

    def occurrences(self, phrase: int) -> Ints:
        return self.first[self.bounds[phrase] : self.bounds[phrase + 1]]


def find_phrases(
    terms: Terms, words: Ints, first: Ints, size: Ints, owner: Ints, least: Int = 2
) -> Phrases:
    """Counts the hits that hold each of these spans of tokens, separately for each owner.

    `words` numbers each token: by its term, or by its synonym class if synonyms are to be one.
    A phrase crosses no punctuation, starts with a content word, and ends with one or a number.
    The spans of one phrase must come hit by hit. Phrases are in the order of their first.
    """
    spans = _Spans(terms, words, first, size, owner)
    leader: IntBuffer = np.full(len(first), -1)  # the first span of its phrase, if it counts
    df: IntBuffer = np.zeros(len(first), np.intp)
    last_hit: IntBuffer = np.full(len(first), -1)
    hit: IntView = terms.tokens.hit
    for span in range(len(leader)):
        if spans.is_phrase(span):
            head = spans.first_like(span)
            if last_hit[head] != hit[spans.first[span]]:
                leader[span], last_hit[head] = head, hit[spans.first[span]]
                df[head] += 1
    heads = (np.asarray(df) >= least).nonzero()[0]
    bounds = np.zeros(len(heads) + 1, np.intp)
    np.asarray(df).take(heads).cumsum(out=bounds[1:])
    places = np.full(len(first), -1)
    places[heads] = bounds[:-1]
    occurrences = np.empty(bounds[-1], np.intp)
    place: IntBuffer = places
    occurrence: IntBuffer = occurrences
    for span in range(len(leader)):
        if leader[span] >= 0 and place[leader[span]] >= 0:
            occurrence[place[leader[span]]] = spans.first[span]
            place[leader[span]] += 1
    return Phrases(occurrences, bounds, size.take(heads), owner.take(heads))


@cython.final
@cython.cclass
class _Spans:
    """Spans of tokens, and a hash table of the distinct ones."""

    words: IntView
    first: IntView
    size: IntView
    owner: IntView
    content: ByteView
    may_end: ByteView
    joined: ByteView
    slots: IntBuffer

    def __init__(self, terms: Terms, words: Ints, first: Ints, size: Ints, owner: Ints) -> None:
        self.words, self.first, self.size, self.owner = words, first, size, owner
        self.content, self.may_end, self.joined = terms.content, terms.may_end, terms.tokens.joined
        self.slots = np.full(2 << first.size.bit_length(), -1)

    @cython.cfunc
    def is_phrase(self, span: Int) -> Flag:
        first, end = self.first[span], self.first[span] + self.size[span]
        if (
            first < 0
            or end > len(self.words)
            or not (self.content[first] and self.may_end[end - 1])
        ):
            return False
        token = first + 1
        while token < end and self.joined[token]:
            token += 1
        return token == end

    @cython.cfunc
    def first_like(self, span: Int) -> Int:
        """The first span that was asked about with the same words and owner."""
        multiplier: Key = 0x9E3779B97F4A7C15
        key: Key = self.owner[span] + 1
        for token in range(self.first[span], self.first[span] + self.size[span]):
            key = (key * multiplier + self.words[token]) * multiplier
        slot: Int = (key >> 32) & (len(self.slots) - 1)
        while self.slots[slot] >= 0 and not self.are_alike(span, self.slots[slot]):
            slot = (slot + 1) & (len(self.slots) - 1)
        if self.slots[slot] < 0:
            self.slots[slot] = span
        return self.slots[slot]

    @cython.cfunc
    def are_alike(self, one: Int, other: Int) -> Flag:
        if self.size[one] != self.size[other] or self.owner[one] != self.owner[other]:
            return False
        for step in range(self.size[one]):
            if self.words[self.first[one] + step] != self.words[self.first[other] + step]:
                return False
        return True
