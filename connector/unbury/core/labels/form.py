"""How much a phrase reads like a heading, by its words and by where the hits have it."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    DoubleBuffer,
    DoubleView,
    Flag,
    Int,
    IntBuffer,
    IntView,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.phrases import Phrases

_TIE = cython.declare(float, 1e-4)  # of two phrases that are as good, the longer says more
_SHORT = cython.declare(Int, 3)  # letters
_UNSPACED = cython.declare(Int, HIRAGANA)


def grammar_of(analysed: AnalysedHits, phrases: Phrases, rules: LabelRules) -> Floats:
    """1 for a noun phrase with no filler at either end."""
    first: IntView = phrases.first
    bounds: IntView = phrases.bounds
    size: IntView = phrases.size
    classes: IntView = analysed.classes.of_token
    ends = np.empty(2 * len(size), np.intp)
    end: IntBuffer = ends
    for phrase in range(len(size)):
        end[2 * phrase] = classes[first[bounds[phrase]]]
        end[2 * phrase + 1] = classes[first[bounds[phrase]] + size[phrase] - 1]
    roles, result = word_roles(analysed, ends, rules), np.empty(len(size))
    weak: ByteView = roles.weak
    noun: DoubleView = roles.noun
    verb: DoubleView = roles.verb
    grammar: DoubleBuffer = result
    verb_loss: float = analysed.tuning.verb_loss
    head_loss: float = analysed.tuning.head_loss
    filler_loss: float = analysed.tuning.filler_loss
    for phrase in range(len(size)):
        start, head = 2 * phrase, 2 * phrase + 1
        grammar[phrase] = (1 - verb_loss * verb[start]) * (1 - head_loss * (1 - noun[head]))
        if size[phrase] > 1:
            filler = max(weak[start] * verb[start], weak[head] * (1 - noun[head]))
            grammar[phrase] *= 1 - filler_loss * filler
    return result


def form_of(analysed: AnalysedHits, phrases: Phrases) -> Floats:
    """More for standing in titles or being a name, and less for being a piece of something."""
    tuning, uses, result = analysed.tuning, _Uses(analysed, phrases), np.empty(len(phrases.size))
    form: DoubleBuffer = result
    title_gain: float = tuning.title_gain
    capital_gain: float = tuning.capital_gain
    cut_off_share: float = tuning.cut_off_share
    cut_off_loss: float = tuning.cut_off_loss
    short_stop: float = tuning.short_stop_word
    long_stop: float = tuning.long_stop_word
    for phrase in range(len(form)):
        uses.turn_to(phrase)
        form[phrase] = 1 + title_gain * uses.in_titles() + capital_gain * uses.as_name()
        form[phrase] *= uses.stop_words_inside(short_stop, long_stop) * (1 + _TIE * uses.letters())
        if uses.is_cut_off(cut_off_share):
            form[phrase] *= 1 - cut_off_loss
    return result


@cython.final
@cython.cclass
class _Uses:
    """The occurrences of one phrase after another. A share is of those."""

    first: IntView
    bounds: IntView
    sizes: IntView
    term: IntView
    content: ByteView
    may_end: ByteView
    joined: ByteView
    capital: ByteView
    script: ByteView
    start: IntView
    end: IntView
    hit: IntView
    title_ends: IntView
    low: Int  # the phrase's place in `first`
    high: Int
    size: Int

    def __init__(self, analysed: AnalysedHits, phrases: Phrases) -> None:
        terms, tokens = analysed.terms, analysed.terms.tokens
        self.first, self.bounds, self.sizes = phrases.first, phrases.bounds, phrases.size
        self.term, self.content, self.may_end = terms.term, terms.content, terms.may_end
        self.joined, self.capital, self.script = tokens.joined, tokens.capital, tokens.script
        self.start, self.end, self.hit = tokens.start, tokens.end, tokens.hit
        self.title_ends = analysed.title_ends

    @cython.cfunc
    def turn_to(self, phrase: Int) -> None:
        self.low, self.high = self.bounds[phrase], self.bounds[phrase + 1]
        self.size = self.sizes[phrase]

    @cython.cfunc
    def letters(self) -> Int:
        return self.end[self.first[self.low] + self.size - 1] - self.start[self.first[self.low]]

    @cython.cfunc
    def in_titles(self) -> float:
        count = 0.0
        for use in range(self.low, self.high):
            count += self.start[self.first[use]] < self.title_ends[self.hit[self.first[use]]]
        return count / (self.high - self.low)

    @cython.cfunc
    def as_name(self) -> float:
        """The share with a capital in mid-sentence on the last word."""
        count = 0.0
        for use in range(self.low, self.high):
            last = self.first[use] + self.size - 1
            count += self.capital[last] and self.joined[last]
        return count / (self.high - self.low)

    @cython.cfunc
    def stop_words_inside(self, if_short: float, if_long: float) -> float:
        left = 1.0
        for token in range(self.first[self.low] + 1, self.first[self.low] + self.size - 1):
            if not self.content[token]:
                left *= if_short * (if_long if self.end[token] - self.start[token] > _SHORT else 1)
        return left

    @cython.cfunc
    def is_cut_off(self, least: float) -> Flag:
        """Pairs of characters are completed when spelt, and hiragana mostly spells endings."""
        script = self.script[self.first[self.low]]
        if script >= _UNSPACED:
            return script == _UNSPACED
        return self.going_on(-1) > least or self.going_on(self.size) > least

    @cython.cfunc
    def going_on(self, offset: Int) -> float:
        """The share that go on with one word at this offset, if most do. Boyer and Moore's vote."""
        leader, lead, count = -1, 0, 0.0
        for use in range(self.low, self.high):
            word = self.beside(self.first[use], offset)
            leader = word if lead == 0 else leader
            lead += 1 if word == leader else -1
        for use in range(self.low, self.high):
            count += leader >= 0 and self.beside(self.first[use], offset) == leader
        return count / (self.high - self.low)

    @cython.cfunc
    def beside(self, first: Int, offset: Int) -> Int:
        """The term that continues the phrase there, or -1."""
        token = first + offset
        if token < 0 or token >= len(self.term) or not self.joined[max(token, first)]:
            return -1
        return self.term[token] if self.may_end[token] else -1
