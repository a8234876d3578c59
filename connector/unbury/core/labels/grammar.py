"""How well a phrase's words suit a heading, wherever they stand."""

import cython
import numpy as np
from cython.cimports.libc.math import pow
from cython.cimports.unbury.core.buffers import ByteView, DoubleBuffer, Flag, Int, IntView
from cython.cimports.unbury.core.labels.roles import Roles

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats
from unbury.core.text.characters import LETTER
from unbury.core.text.phrases import Phrases
from unbury.core.text.stop_words import ARTICLES, listed
from unbury.core.text.tokens import FoldedWords

_CONNECTORS, _DETERMINERS = listed("connectors"), listed("determiners")
_SHORT = cython.declare(Int, 3)  # letters of a stop word that connects, in other languages
_LETTER = cython.declare(Int, LETTER)


def grammar_of(analysed: AnalysedHits, phrases: Phrases, roles: Roles) -> Floats:
    """What each phrase's words leave of its score: all, for a noun phrase of telling words."""
    firsts: IntView = phrases.first
    bounds: IntView = phrases.bounds
    sizes: IntView = phrases.size
    words, result = _Grammar(analysed, roles), np.empty(len(sizes))
    grammar: DoubleBuffer = result
    for phrase in range(len(sizes)):
        first, size = firsts[bounds[phrase]], sizes[phrase]
        grammar[phrase] = words.alone(first) if size == 1 else words.in_a_row(first, size)
    return result


@cython.final
@cython.cclass
class _Grammar:
    roles: Roles
    content: ByteView
    is_number: ByteView
    script: ByteView
    start: IntView
    end: IntView
    term: IntView
    words: FoldedWords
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

    def __init__(self, analysed: AnalysedHits, roles: Roles) -> None:
        terms, tokens, tuning = analysed.terms, analysed.terms.tokens, analysed.tuning
        self.content, self.is_number, self.term = terms.content, terms.is_number, terms.term
        self.script, self.start, self.end = tokens.script, tokens.start, tokens.end
        self.roles, self.words, self.is_english = roles, terms.words, terms.language == "english"
        self.head_loss, self.verb_loss = tuning.head_loss, tuning.verb_loss
        self.inner_verb_loss, self.filler_loss = tuning.inner_verb_loss, tuning.filler_loss
        self.senses_power, self.one_word = tuning.senses_power, tuning.one_word
        self.short_word, self.lone_loss = tuning.short_word, tuning.lone_loss
        self.stop_word, self.odd_stop_word = tuning.stop_word, tuning.odd_stop_word

    @cython.cfunc
    def alone(self, token: Int) -> float:
        """Alone, "field" says less than "hockey", and "US" may be anything."""
        self.roles.of_token(token)
        worth = self.one_word / pow(self.roles.senses, self.senses_power)
        worth *= 1 - self.lone_loss * (1 - self.roles.noun)
        is_short = self.end[token] - self.start[token] <= (
            2 if self.script[token] == _LETTER else 1
        )
        return worth * self.short_word if is_short or self.is_number[token] else worth

    @cython.cfunc
    def in_a_row(self, first: Int, size: Int) -> float:
        roles, inner_verb = self.roles, 0.0
        roles.of_token(first)
        worth = 1 - self.verb_loss * roles.verb
        has_filler = roles.is_empty or (roles.is_weak and roles.verb > 0.5)
        for token in range(first + 1, first + size - 1):
            if self.content[token]:
                roles.of_token(token)
                inner_verb = max(inner_verb, roles.verb)
            else:
                worth *= self.as_link(token, roles.verb)
        roles.of_token(first + size - 1)
        if roles.is_empty and self.words[self.term[first + size - 1]] in ARTICLES:
            return 0
        if has_filler or roles.is_empty or (roles.is_weak and roles.noun < 0.5):
            worth *= 1 - self.filler_loss
        worth *= 1 - self.head_loss * (1 - roles.noun)
        return worth * (1 - self.inner_verb_loss * inner_verb)

    @cython.cfunc
    def as_link(self, token: Int, verb_before: float) -> float:
        """What a stop word inside leaves: more in "Cain and Abel" than in "country the day"."""
        letters = self.end[token] - self.start[token]
        if letters == 1 or self.is_number[token]:  # as in "Rubik's Cube"
            return 1
        connects: Flag = letters <= _SHORT
        if self.is_english and self.words[self.term[token]] in _DETERMINERS:
            connects = verb_before > 0.3 or not self.content[token - 1]
        elif self.is_english:
            connects = self.words[self.term[token]] in _CONNECTORS
        return self.stop_word if connects else self.odd_stop_word
