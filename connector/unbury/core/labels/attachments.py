"""Keeps in a label the small words that change what it means: "not waterproof", "log in"."""

from collections.abc import Callable

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms

Span = tuple[int, int]  # its first token and its last

_NEGATIONS, _LATE_NEGATIONS = listed("negations"), listed("late_negations")
_FILLERS, _PARTICLES = listed("after_negation"), listed("particles")
_PHRASAL = listed("phrasal_verbs")
_REACH = 3  # words between a negation and what it denies


class Attachments:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._words, self._form = terms.forms.words, terms.forms.of_token.data
        self._joined = terms.tokens.joined.data

    def extend(self, spans: list[Span]) -> tuple[list[Span], bool]:
        """A phrase's occurrences, with what most of them have attached, and if that denies it."""
        spans = self._by_majority(spans, self._with_particle) or spans
        denied = self._by_majority(spans, self._with_negation)
        return denied or spans, bool(denied)

    def phrasal_terms(self) -> Ints:
        """Both terms of each pair such as "top up", if the first is mostly used so."""
        terms = self._terms
        particles = [terms.vocabulary.stems.get(w, terms.new_stems.get(w)) for w in _PARTICLES]
        is_particle: Flags = np.isin(terms.row, [row for row in particles if row is not None])
        at = is_particle.take(terms.term).nonzero()[0]
        at = at[terms.tokens.joined.take(at) & terms.content.take(at - 1)]
        if len(at) < 2 or terms.language != "english":
            return at[:0]
        uses, verbs = np.bincount(terms.term), terms.term.take(at - 1)
        at = at[2 * np.bincount(verbs).take(verbs) > np.maximum(uses.take(verbs), 3)]
        return terms.term.take(np.concatenate([at - 1, at]))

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
