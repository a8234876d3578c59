"""Keeps in a label the small words that change what it means: "not waterproof", "log in"."""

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

from unbury.core.arrays import Flags
from unbury.core.text.codes import code_start
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms

Span = tuple[int, int]  # its first token and its last

# What a word can be, as bits.
_NEGATION = cython.declare(Int, 1)
_LATE_NEGATION = cython.declare(Int, 2)
_CONTRACTED = cython.declare(Int, 4)  # the end of "don't"
_FILLER = cython.declare(Int, 8)
_PARTICLE = cython.declare(Int, 16)
_PREPOSITION = cython.declare(Int, 32)  # that some verbs take as a particle
_SEEN = cython.declare(Int, 64)
_LISTS = {
    _NEGATION: listed("negations"),
    _LATE_NEGATION: listed("late_negations"),
    _CONTRACTED: frozenset(["t"]),
    _FILLER: listed("after_negation"),
    _PARTICLE: listed("particles"),
    _PREPOSITION: frozenset(["in", "on"]),
}
_KINDS = {
    word: sum([kind for kind in _LISTS if word in _LISTS[kind]])
    for word in frozenset[str]().union(*_LISTS.values())
}
NEGATING = _LISTS[_NEGATION] | _LISTS[_LATE_NEGATION] | _LISTS[_CONTRACTED]
_PHRASAL = tuple(listed("phrasal_verbs"))
_PARTICLE_STEMS, _DENIAL_STEMS = sorted(listed("particles")), [" not", " t", "never"]
_REACH = cython.declare(Int, 3)  # words between a negation and what it denies


@cython.final
@cython.cclass
class Attachments:
    _terms: Terms
    _text: str
    _words: np.ndarray
    _is_english: Flag
    _form: IntView
    _kinds: ByteBuffer  # of each form that was asked about
    _joined: ByteView
    _is_number: ByteView
    _start: IntView
    _end: IntView

    def __init__(self, terms: Terms) -> None:
        tokens = terms.tokens
        self._terms, self._text, self._is_english = terms, tokens.text, terms.language == "english"
        self._words, self._form = terms.forms.words, terms.forms.of_token
        self._kinds = np.zeros(len(self._words), np.uint8)
        self._joined, self._is_number = tokens.joined, terms.is_number
        self._start, self._end = tokens.start, tokens.end

    def extend(self, spans: list[Span]) -> tuple[list[Span], bool]:
        """A phrase's occurrences, with what most of them have attached, and if that denies it."""
        opening: Int = spans[0][0]
        if self._is_number[opening]:
            starts = [(code_start(self._terms.tokens, first), last) for first, last in spans]
            spans = _if_most([(at, last) for at, last in starts if at is not None], spans)
        spans = _if_most(
            [(first, last + 1) for first, last in spans if self._has_particle(last)], spans
        )
        denied = [span for first, last in spans if (span := self._with_negation(first, last))]
        return (denied, True) if 2 * len(denied) > len(spans) else (spans, False)

    def is_denied(self, token: Int) -> bool:
        """In "why isn't my card here", the card is not."""
        span = self._with_negation(token, token)
        return span is not None and self._word(span[1] - 1) != "my"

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

    @cython.cfunc
    def _word(self, token: Int) -> str:
        word: str = self._words[self._form[token]]
        return word

    @cython.cfunc
    def _kind(self, token: Int) -> Int:
        if not self._kinds[self._form[token]]:
            self._kinds[self._form[token]] = _SEEN | _KINDS.get(self._word(token), 0)
        return self._kinds[self._form[token]]

    @cython.cfunc
    def _next_kind(self, token: Int) -> Int:
        goes_on = token + 1 < len(self._joined) and self._joined[token + 1] > 0
        return self._kind(token + 1) if goes_on else 0

    @cython.cfunc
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

    @cython.cfunc
    def _with_negation(self, first: Int, last: Int) -> Span | None:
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
        return None


@cython.cfunc
def _if_most(longer: list[Span], spans: list[Span]) -> list[Span]:
    return longer if 2 * len(longer) > len(spans) else spans
