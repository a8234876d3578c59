"""Keeps in a label the small words that change what it means: "not waterproof", "log in".

attachments.pxd declares it to other compiled loops.
"""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    Flag,
    Int,
    IntBuffer,
    IntView,
)
from cython.cimports.unbury.core.labels.spans import Spans

from unbury.core.arrays import Flags
from unbury.core.text.codes import code_start
from unbury.core.text.keys import WordTable
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms

# What a word can be, as bits.
_NEGATION = cython.declare(Int, 1)
_LATE_NEGATION = cython.declare(Int, 2)
_CONTRACTED = cython.declare(Int, 4)  # the end of "don't"
_FILLER = cython.declare(Int, 8)
_PARTICLE = cython.declare(Int, 16)
_PREPOSITION = cython.declare(Int, 32)  # that some verbs take as a particle
_LISTS = {
    _NEGATION: listed("negations"),
    _LATE_NEGATION: listed("late_negations"),
    _CONTRACTED: frozenset(["t"]),
    _FILLER: listed("after_negation"),
    _PARTICLE: listed("particles"),
    _PREPOSITION: frozenset(["in", "on"]),
}
_KINDS = WordTable(
    {
        word: sum([kind for kind in _LISTS if word in _LISTS[kind]])
        for word in frozenset[str]().union(*_LISTS.values())
    }
)
_PHRASAL = tuple(listed("phrasal_verbs"))
_PARTICLE_STEMS, _DENIAL_STEMS = sorted(listed("particles")), [" not", " t", "never"]
_REACH = cython.declare(Int, 3)  # words between a negation and what it denies


class Attachments:
    def __init__(self, terms: Terms) -> None:
        tokens = terms.tokens
        self._terms, self._text, self._is_english = terms, tokens.text, terms.language == "english"
        self._words, self._form = terms.forms.words, terms.forms.of_token
        self._kinds = _KINDS.of(terms.forms.keys)
        self._joined, self._is_number = tokens.joined, terms.is_number
        self._start, self._end = tokens.start, tokens.end

    def extend(self, spans: Spans) -> Flag:
        """Gives a phrase's occurrences what most of them have attached. True if that denies it."""
        if self._is_number[spans.first[0]]:
            for at in range(spans.size):
                if (start := code_start(self._terms.tokens, spans.first[at])) is not None:
                    spans.propose(start, spans.last[at])
            spans.vote()
        for at in range(spans.size):
            if self._has_particle(spans.last[at]):
                spans.propose(spans.first[at], spans.last[at] + 1)
        spans.vote()
        for at in range(spans.size):
            first, last = self._with_negation(spans.first[at], spans.last[at])
            if first >= 0:
                spans.propose(first, last)
        return spans.vote()

    def negates(self, token: Int) -> Flag:
        return self._kind(token) & (_NEGATION | _LATE_NEGATION | _CONTRACTED) > 0

    def is_denied(self, token: Int) -> Flag:
        """In "why isn't my card here", the card is not."""
        first, last = self._with_negation(token, token)
        return first >= 0 and self._word(last - 1) != "my"

    def bound_terms(self) -> Flags:
        """Those that say more than usual, being mostly used as in "top up", "not working", "AI"."""
        terms = self._terms
        term: IntView = terms.term
        content: ByteView = terms.content
        shouted: IntView = terms.tokens.shouted
        counts = np.zeros((3, len(terms.words) + 1), np.intp)  # the last is for missing words
        uses: IntBuffer = counts[0]
        bound_uses: IntBuffer = counts[1]
        kind: IntBuffer = counts[2]
        if self._is_english:
            stems: IntView = terms.with_stems(_PARTICLE_STEMS + _DENIAL_STEMS)
            for at in range(len(stems)):
                kind[stems[at]] = _PARTICLE if at < len(_PARTICLE_STEMS) else _NEGATION
        token: Int
        for token in shouted:
            bound_uses[term[token]] += self._end[token] - self._start[token] <= 3
        joined, particles = self._joined, []
        for token in range(len(term)):
            uses[term[token]] += 1
            if kind[term[token]] == _PARTICLE and joined[token] and content[token - 1]:
                bound_uses[term[token - 1]] += 1
                particles.append(token)
            elif kind[term[token]] == _NEGATION and token + 1 < len(term) and joined[token + 1]:
                bound_uses[term[token + 1]] += 1
        result = np.zeros(len(uses) - 1, bool)
        is_bound: ByteBuffer = result
        for at in range(len(is_bound)):
            is_bound[at] = 2 * bound_uses[at] > max(uses[at], 3)
        for token in particles:
            is_bound[term[token]] |= is_bound[term[token - 1]]
        return result

    def _word(self, token: Int) -> str:
        word: str = self._words[self._form[token]]
        return word

    def _kind(self, token: Int) -> Int:
        kind: Int = self._kinds[self._form[token]]
        return kind

    def _next_kind(self, token: Int) -> Int:
        goes_on = token + 1 < len(self._joined) and self._joined[token + 1] > 0
        return self._kind(token + 1) if goes_on else 0

    def _has_particle(self, token: Int) -> Flag:
        kind = self._next_kind(token) if self._is_english else 0
        if not kind & _PREPOSITION:
            return kind & _PARTICLE > 0
        if self._text[self._end[token]] == "-" and self._text[self._end[token + 1]] != "-":
            return True
        verb = self._word(token)
        return verb.startswith(_PHRASAL) and any(
            verb.startswith(each) and len(verb) <= len(each) + 4 for each in _PHRASAL
        )

    def _with_negation(self, first: Int, last: Int) -> tuple[Int, Int]:
        """The first and last token of these and what denies them; (-1, -1) if nothing does."""
        if self._next_kind(last) & _LATE_NEGATION:
            return first, last + 1
        for token in range(first - 1, max(first - _REACH - 2, -1), -1):
            if not self._joined[token + 1]:
                break
            kind = self._kind(token)
            if kind & _NEGATION:
                return token, last
            if kind & _CONTRACTED and self._joined[token] and self._word(token - 1).endswith("n"):
                return token - 1, last
            if not kind & _FILLER:
                break
        return -1, -1
