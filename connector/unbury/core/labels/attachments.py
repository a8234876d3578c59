"""Keeps in a label the small words that change what it means: "not waterproof", "log in"."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np

from unbury.core.arrays import Flags, Ints, among
from unbury.core.text.codes import code_start
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import word_keys

Span = tuple[int, int]  # its first token and its last

_NEGATIONS, _LATE_NEGATIONS = listed("negations"), listed("late_negations")
_FILLERS, _PARTICLES = listed("after_negation"), listed("particles")
_PHRASAL = listed("phrasal_verbs")
_CUES = word_keys([*_NEGATIONS, *_LATE_NEGATIONS, *_PARTICLES, "in", "on", "t"])
_DENIALS = word_keys([*_NEGATIONS, *_LATE_NEGATIONS, "t"])
_REACH = 3  # words between a negation and what it denies


class Attachments:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._words, self._form = terms.forms.words, terms.forms.of_token.data
        self._uses = np.bincount(terms.term)
        self._joined = terms.tokens.joined.data
        is_near = np.zeros(len(terms.term) + _REACH + 2, bool)
        is_near[among(terms.tokens.key, _CUES)[:, None] + np.arange(-1, _REACH + 2)] = True
        self._is_near = is_near.data  # spares most phrases a closer look

    def extend(self, spans: list[Span]) -> tuple[list[Span], bool]:
        """A phrase's occurrences, with what most of them have attached, and if that denies it."""
        if self._terms.is_number[spans[0][0]]:
            spans = self._by_majority(spans, self._with_prefix) or spans
        near = sum(self._is_near[first] or self._is_near[last] for first, last in spans)
        if 2 * near <= len(spans):
            return spans, False
        spans = self._by_majority(spans, self._with_particle) or spans
        denied = self._by_majority(spans, self._with_negation)
        return denied or spans, bool(denied)

    @cached_property
    def near_negation(self) -> Ints:
        """The tokens that may be denied."""
        keys = self._terms.tokens.key
        near = among(keys, _DENIALS)[:, None] + np.arange(-1, _REACH + 2)
        return near[(near >= 0) & (near < len(keys))]

    def are_denied(self, tokens: Ints) -> Flags:
        """In "why isn't my card here", the card is not."""
        spans = (self._with_negation((at, at)) for at in tokens.tolist())
        return np.array([s is not None and self._word(s[1] - 1) != "my" for s in spans], bool)

    def bound_terms(self) -> Ints:
        """Those that say more than usual, being mostly used as in "top up", "not working", "AI"."""
        terms = self._terms
        acronyms = terms.tokens.shouted[self._is_usual(terms.tokens.shouted)]
        acronyms = acronyms[terms.tokens.end[acronyms] - terms.tokens.start[acronyms] <= 3]
        if terms.language != "english":
            return terms.term.take(acronyms)
        particles = self._tokens_of(_PARTICLES)
        particles = particles[terms.tokens.joined.take(particles) & terms.content[particles - 1]]
        denied = self._tokens_of({" not", " t", "never"}) + 1
        denied = denied[terms.tokens.joined.take(denied, mode="wrap")]
        particles = particles[self._is_usual(particles - 1)]
        denied = denied[self._is_usual(denied)]
        return terms.term.take(np.concatenate([acronyms, particles - 1, particles, denied]))

    def _tokens_of(self, stems: Collection[str]) -> Ints:
        is_wanted = np.zeros(len(self._terms.words) + 1, bool)
        is_wanted[self._terms.with_stems([*stems])] = True
        return is_wanted.take(self._terms.term).nonzero()[0]

    def _is_usual(self, tokens: Ints) -> Flags:
        """Whether most uses of each one's term are among these."""
        words = self._terms.term.take(tokens)
        return np.bincount(words).take(words) * 2 > np.maximum(self._uses.take(words), 3)

    def _by_majority(
        self, spans: list[Span], extended: Callable[[Span], Span | None]
    ) -> list[Span]:
        found = [longer for span in spans if (longer := extended(span))]
        return found if 2 * len(found) > len(spans) else []

    def _word(self, token: int) -> str:
        return str(self._words[self._form[token]])

    def _next(self, token: int) -> str:
        goes_on = token + 1 < len(self._joined) and self._joined[token + 1]
        return self._word(token + 1) if goes_on else ""

    def _with_prefix(self, span: Span) -> Span | None:
        first = code_start(self._terms.tokens, span[0])
        return None if first is None else (first, span[1])

    def _with_particle(self, span: Span) -> Span | None:
        first, last = span
        if not (particle := self._next(last)) or self._terms.language != "english":
            return None
        tokens = self._terms.tokens
        is_hyphenated = tokens.text[tokens.end[last]] == "-" and not self._is_hyphenated(last + 1)
        if particle in ("in", "on"):
            verb = self._word(last)
            is_phrasal = any(
                verb.startswith(each) and len(verb) <= len(each) + 4 for each in _PHRASAL
            )
            return (first, last + 1) if is_phrasal or is_hyphenated else None
        return (first, last + 1) if particle in _PARTICLES else None

    def _is_hyphenated(self, token: int) -> bool:
        return self._terms.tokens.text[self._terms.tokens.end[token]] == "-"

    def _with_negation(self, span: Span) -> Span | None:
        first, last = span
        if self._next(last) in _LATE_NEGATIONS:
            return first, last + 1
        for token in range(first - 1, max(first - _REACH - 2, -1), -1):
            if not self._joined[token + 1]:
                break
            word = self._word(token)
            if word in _NEGATIONS:
                return token, last
            if word == "t" and self._joined[token] and self._word(token - 1).endswith("n"):
                return token - 1, last
            if word not in _FILLERS:
                break
        return None
