"""How much a phrase reads like a heading, by where the hits have it."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, DoubleBuffer, Flag, Int, IntView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.phrases import Phrases

_TIE = cython.declare(float, 1e-4)  # of two phrases that are as good, the longer says more
_HIRAGANA = cython.declare(Int, HIRAGANA)


def form_of(analysed: AnalysedHits, phrases: Phrases) -> Floats:
    """More for standing in titles or being a name, and less for being a piece of something."""
    tuning, uses, result = analysed.tuning, _Uses(analysed, phrases), np.empty(len(phrases.size))
    form: DoubleBuffer = result
    title_gain: float = tuning.title_gain
    capital_gain: float = tuning.capital_gain
    going_on_loss: float = tuning.going_on_loss
    cut_off_share: float = tuning.cut_off_share
    cut_off_loss: float = tuning.cut_off_loss
    for phrase in range(len(form)):
        uses.turn_to(phrase)
        worth: float = 1 + title_gain * uses.in_titles() + capital_gain * uses.as_name()
        if uses.script_of_first() < _HIRAGANA:  # pairs of characters are completed when spelt
            before, after = uses.going_on(-1), uses.going_on(uses.size)
            worth *= (1 - going_on_loss * before * before) * (1 - going_on_loss * after * after)
            if max(before, after) > cut_off_share:
                worth *= 1 - cut_off_loss
        elif uses.script_of_first() == _HIRAGANA:  # which mostly spells endings
            worth *= 1 - cut_off_loss
        form[phrase] = worth * (1 + _TIE * uses.letters())
    return result


@cython.final
@cython.cclass
class _Uses:
    """The occurrences of one phrase after another. A share is of those."""

    first: IntView
    bounds: IntView
    sizes: IntView
    term: IntView
    may_end: ByteView
    joined: ByteView
    capital: ByteView
    script: ByteView
    start: IntView
    end: IntView
    hit: IntView
    title_ends: IntView
    text: str
    low: Int  # the phrase's place in `first`
    high: Int
    size: Int

    def __init__(self, analysed: AnalysedHits, phrases: Phrases) -> None:
        terms, tokens = analysed.terms, analysed.terms.tokens
        self.first, self.bounds, self.sizes = phrases.first, phrases.bounds, phrases.size
        self.term, self.may_end, self.text = terms.term, terms.may_end, tokens.text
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
    def script_of_first(self) -> Int:
        return self.script[self.first[self.low]]

    @cython.cfunc
    def in_titles(self) -> float:
        count: Int = 0
        for use in range(self.low, self.high):
            count += self.start[self.first[use]] < self.title_ends[self.hit[self.first[use]]]
        return count / (self.high - self.low)

    @cython.cfunc
    def as_name(self) -> float:
        """The share with a capital in mid-sentence on the last word."""
        count: Int = 0
        for use in range(self.low, self.high):
            last = self.first[use] + self.size - 1
            count += self.capital[last] & self.joined[last]
        return count / (self.high - self.low)

    @cython.cfunc
    def going_on(self, offset: Int) -> float:
        """The share that go on with one word at this offset, by Boyer and Moore's vote."""
        leader, lead, count = -1, 0, 0
        for use in range(self.low, self.high):
            if (word := self.beside(self.first[use], offset)) >= 0:
                leader = word if lead == 0 else leader
                lead += 1 if word == leader else -1
        for use in range(self.low, self.high if leader >= 0 else 0):
            count += self.beside(self.first[use], offset) == leader
        return count / (self.high - self.low) if count >= 2 else 0

    @cython.cfunc
    def beside(self, first: Int, offset: Int) -> Int:
        """The term that continues the phrase there, or -1."""
        token = first + offset
        joint = max(token, first)
        if token < 0 or token >= len(self.term) or not self.joined[joint]:
            return -1
        return self.term[token] if self.may_end[token] or self.is_glued(token, joint) else -1

    @cython.cfunc
    def is_glued(self, token: Int, joint: Int) -> Flag:
        """A single letter is a piece of the same name, as in "Rubik's Cube" and "F/A-18"."""
        is_letter = self.end[token] - self.start[token] == 1 and self.script[token] < _HIRAGANA
        return is_letter and self.text[self.end[joint - 1]] != " "
