"""How well a phrase's words suit a heading, wherever they stand."""

import cython
import numpy as np
from cython.cimports.libc.math import pow
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    DoubleBuffer,
    DoubleView,
    Flag,
    Int,
    IntView,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, ranges
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules
from unbury.core.text.characters import LETTER
from unbury.core.text.phrases import Phrases
from unbury.core.text.stop_words import listed

_CONNECTORS, _DETERMINERS = listed("connectors"), listed("determiners")
_SHORT = cython.declare(Int, 3)  # letters of a stop word, that connect in other languages
_LETTER = cython.declare(Int, LETTER)


def grammar_of(analysed: AnalysedHits, phrases: Phrases, rules: LabelRules) -> tuple[Floats, Flags]:
    """What each phrase's words leave of its score, and whether it names a thing."""
    sizes: IntView = phrases.size
    words, result = _Grammar(analysed, phrases, rules), np.empty(len(sizes))
    grammar: DoubleBuffer = result
    are_nouns = np.empty(len(sizes), bool)
    is_noun: ByteBuffer = are_nouns
    least_noun: float = analysed.tuning.part_noun
    first: Int = 0
    for phrase in range(len(sizes)):
        last = first + sizes[phrase] - 1
        grammar[phrase] = words.alone(first) if first == last else words.together(first, last)
        is_noun[phrase] = words.noun[last] >= least_noun and words.verb[first] <= 1 - least_noun / 2
        first = last + 1
    return result, are_nouns


@cython.final
@cython.cclass
class _Grammar:
    """The words of all the phrases, end to end."""

    tokens: IntView
    noun: DoubleView
    verb: DoubleView
    senses: DoubleView
    weak: ByteView
    empty: ByteView
    content: ByteView  # this and the next are by token
    is_number: ByteView
    script: ByteView
    start: IntView
    end: IntView
    term: IntView
    words: list[str]
    is_english: Flag
    head_loss: float
    verb_loss: float
    inner_verb_loss: float
    filler_loss: float
    senses_power: float
    one_word: float
    lone_loss: float
    short_word: float
    stop_word: float
    odd_stop_word: float

    def __init__(self, analysed: AnalysedHits, phrases: Phrases, rules: LabelRules) -> None:
        terms, tuning = analysed.terms, analysed.tuning
        tokens = ranges(phrases.first.take(phrases.bounds[:-1]), phrases.size)
        roles = word_roles(analysed, analysed.classes.of_token.take(tokens), rules)
        self.tokens, self.noun, self.verb = tokens, roles.noun, roles.verb
        self.senses, self.weak, self.empty = roles.senses, roles.weak, roles.empty
        self.content, self.is_number, self.term = terms.content, terms.is_number, terms.term
        self.script, self.start, self.end = (
            terms.tokens.script,
            terms.tokens.start,
            terms.tokens.end,
        )
        self.words, self.is_english = terms.words, terms.language == "english"
        self.head_loss, self.verb_loss = tuning.head_loss, tuning.verb_loss
        self.inner_verb_loss, self.filler_loss = tuning.inner_verb_loss, tuning.filler_loss
        self.senses_power, self.one_word = tuning.senses_power, tuning.one_word
        self.short_word, self.stop_word = tuning.short_word, tuning.stop_word
        self.odd_stop_word, self.lone_loss = tuning.odd_stop_word, tuning.lone_loss

    @cython.cfunc
    def alone(self, word: Int) -> float:
        """Alone, "field" says less than "hockey", and "US" may be anything."""
        token = self.tokens[word]
        worth = self.one_word / pow(self.senses[word], self.senses_power)
        worth *= 1 - self.lone_loss * (1 - self.noun[word])
        is_short = self.end[token] - self.start[token] <= 2 and self.script[token] == _LETTER
        return worth * self.short_word if is_short or self.is_number[token] else worth

    @cython.cfunc
    def together(self, first: Int, last: Int) -> float:
        worth = (1 - self.verb_loss * self.verb[first]) * (
            1 - self.head_loss * (1 - self.noun[last])
        )
        verb = 0.0
        for word in range(first + 1, last):
            if self.content[self.tokens[word]]:
                verb = max(verb, self.verb[word])
            else:
                worth *= self.as_link(word)
        if self.is_filler(first, self.verb[first]) or self.is_filler(last, 1 - self.noun[last]):
            worth *= 1 - self.filler_loss
        return worth * (1 - self.inner_verb_loss * verb)

    @cython.cfunc
    def is_filler(self, word: Int, unfit: float) -> Flag:
        return self.empty[word] > 0 or (self.weak[word] > 0 and unfit > 0.5)

    @cython.cfunc
    def as_link(self, word: Int) -> float:
        """What a stop word inside leaves: more in "Cain and Abel" than in "country the day"."""
        token = self.tokens[word]
        letters = self.end[token] - self.start[token]
        if letters == 1 or self.is_number[token]:  # as in "Rubik's Cube"
            return 1
        connects = letters <= _SHORT
        if self.is_english and self.words[self.term[token]] in _DETERMINERS:
            connects = self.verb[word - 1] > 0.3 or not self.content[token - 1]
        elif self.is_english:
            connects = self.words[self.term[token]] in _CONNECTORS
        return self.stop_word if connects else self.odd_stop_word
