"""Keeps in a label the small words that change what it means: "not waterproof", "log in".

attachments.pxd declares it to other compiled loops.
"""

import re
from bisect import bisect_left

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
from unbury.core.labels.negations import (
    BRIDGING_PAIRS,
    DENYING_PAIRS,
    UNSPACED_AFTER,
    UNSPACED_BEFORE,
    unspaced_negations,
)
from unbury.core.text import characters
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
_FOREIGN_FILLER = cython.declare(Int, 64)
_LATE_FILLER = cython.declare(Int, 128)
_OPENING = cython.declare(Int, 256)
_CLOSING = cython.declare(Int, 512)
_PAIR_START = cython.declare(Int, 1024)  # as in "free of"
_LISTS = {
    _NEGATION: listed("negations"),
    _LATE_NEGATION: listed("late_negations"),
    _CONTRACTED: frozenset(["t"]),
    _FILLER: listed("after_negation"),
    _PARTICLE: listed("particles"),
    _PREPOSITION: frozenset(["in", "on"]),
    _FOREIGN_FILLER: listed("after_foreign_negation"),
    _LATE_FILLER: listed("before_late_negation"),
    _OPENING: listed("opening_negations"),
    _CLOSING: listed("closing_negations"),
    _PAIR_START: frozenset([pair.split()[0] for pair in DENYING_PAIRS | BRIDGING_PAIRS]),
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
_NEAR = 6  # characters, or pairs of them, within which a negation starts
_LETTER = cython.declare(Int, characters.LETTER)


class Attachments:
    """`cores` has the phrase's own tokens for spans that `extend` last gave a loose negation.

    Such a one is worded in many ways, as "gar nicht" and "leider nicht", so its words do not count.
    """

    def __init__(self, terms: Terms) -> None:
        tokens = terms.tokens
        self._terms, self._text, self._is_english = terms, tokens.text, terms.language == "english"
        self._words, self._form = terms.forms.words, terms.forms.of_token
        self._kinds = _KINDS.of(terms.forms.keys)
        self._joined, self._is_number = tokens.joined, terms.is_number
        self._start, self._end = tokens.start, tokens.end
        self._script = tokens.script
        self.cores: dict[tuple[int, int], tuple[int, int]] = {}
        self._unspaced = set() if self._is_english else set(unspaced_negations(tokens))
        self.negating_hits = self._find_negating_hits(tokens.bounds)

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
        self.cores.clear()
        for at in range(spans.size):
            first, last = self._with_negation(spans.first[at], spans.last[at])
            if first >= 0:
                spans.propose(first, last)
                has_pair = False
                for token in range(first, spans.first[at]):
                    has_pair = has_pair or self._kind(token) & _PAIR_START > 0
                if has_pair or not self._is_english:
                    self.cores[first, last] = spans.first[at], spans.last[at]
        return spans.vote()

    def negates(self, token: Int) -> Flag:
        if self._script[token] > _LETTER:
            return token in self._unspaced
        kind = self._kind(token)
        if kind & _PAIR_START:
            return self._pair(token) in DENYING_PAIRS
        if kind & _OPENING:
            return not self._is_english
        return kind & (_NEGATION | _LATE_NEGATION | _CONTRACTED) > 0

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

    def _find_negating_hits(self, bounds: IntView) -> Flags:
        """For each hit, whether it has a negation at all."""
        result = np.zeros(len(bounds) - 1, bool)
        negates: ByteBuffer = result
        for hit in range(len(negates)):
            token = bounds[hit]
            while token < bounds[hit + 1] and not self.negates(token):
                token += 1
            negates[hit] = token < bounds[hit + 1]
        return result

    def _word(self, token: Int) -> str:
        word: str = self._words[self._form[token]]
        return word

    def _pair(self, token: Int) -> str:
        """This word and the next, if it runs on to one."""
        goes_on = token + 1 < len(self._joined) and self._joined[token + 1] > 0
        return f"{self._word(token)} {self._word(token + 1)}" if goes_on else ""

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
        if (late := self._late_negation(last)) >= 0:
            return first, late
        is_closed: Flag = self._next_kind(last) & _CLOSING > 0 and not self._is_english
        if (early := self._early_negation(first, is_closed)) < 0:
            if self._unspaced and self._script[last] > _LETTER:
                return self._with_unspaced_negation(first, last)
            return -1, -1
        return early, last + 1 if self._kind(early) & _OPENING and is_closed else last

    def _late_negation(self, last: Int) -> Int:
        while self._next_kind(last) & _LATE_FILLER:
            last += 1
        return last + 1 if self._next_kind(last) & _LATE_NEGATION else -1

    def _early_negation(self, first: Int, is_closed: Flag) -> Int:
        """Its first token, or -1. "Ne" is one only if the phrase is closed by its other half."""
        negations = _NEGATION | _OPENING if is_closed else _NEGATION
        fillers = _FILLER if self._is_english else _FILLER | _FOREIGN_FILLER
        token = first - 1
        while token >= max(first - _REACH - 1, 0) and self._joined[token + 1]:
            kind = self._kind(token)
            if kind & negations:
                return token
            if kind & _CONTRACTED and self._joined[token] and self._word(token - 1).endswith("n"):
                return token - 1
            if self._joined[token] and self._kind(token - 1) & _PAIR_START:
                if (pair := self._pair(token - 1)) in DENYING_PAIRS:
                    return token - 1
                if pair in BRIDGING_PAIRS:
                    token -= 2
                    continue
            if not kind & fillers:
                break
            token -= 1
        return -1

    def _with_unspaced_negation(self, first: Int, last: Int) -> tuple[Int, Int]:
        """Tokens are pairs of characters there, so the text around them is read instead."""
        if self._unspaced.isdisjoint(range(first - _NEAR, last + _NEAR + 1)):
            return -1, -1
        start, end = self._start[first], self._end[last]
        before = self._text[max(start - _NEAR, 0) : start]
        if found := re.search(UNSPACED_BEFORE, before):
            return bisect_left(self._start, start - len(found[0])), last
        if found := re.compile(UNSPACED_AFTER).match(self._text, end):
            return first, bisect_left(self._end, found.end())
        return -1, -1
