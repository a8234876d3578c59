"""Finds the negations in the hits, and in the text of a label."""

import re
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.labels import small_words as kind
from unbury.core.labels.loops import distances
from unbury.core.labels.small_words import BRIDGING_PAIRS, DENYING_PAIRS, SmallWords, own_list
from unbury.core.text.characters import LETTER, fold
from unbury.core.text.stop_words import listed

Span = tuple[int, int]  # a first and a last token

_REACH = 4  # tokens from a negation to what it denies
_WORDS = listed("negations") | listed("late_negations")
_CLOSING = listed("closing_negations")
_BRIDGES = "before_late_negation", "after_foreign_negation", "closing_negations"

# Few lists need these patterns, so they are compiled on first use.
_EARLY = "|".join(sorted(listed("unspaced_negations")))
_LATE = "|".join(sorted(listed("unspaced_late_negations")))
_ENDING = "[ぁ-ゖ]{0,4}?"  # of a Japanese verb, before its negation
# Two characters must remain, as "未来" denies nothing.
_UNSPACED = rf"^(?>{_EARLY})(?=\w\w)|(?<=\w){_ENDING}(?:{_LATE})$"
_TWO_HALVES = rf"(?:ne |n['’]).* (?:{'|'.join(sorted(_CLOSING))})$"
_DENYING_PHRASE = rf"(?i)\b(?:(?:{'|'.join(sorted(DENYING_PAIRS))}) |{_TWO_HALVES})"
_ANY_PAIR = rf"(?i)\b(?:{'|'.join(sorted(DENYING_PAIRS | BRIDGING_PAIRS))}) "


class Negations:
    """`before` and `after` give each token's distance from the negation that denies it, or 0."""

    def __init__(self, words: SmallWords) -> None:
        self._tokens = tokens = words.terms.tokens
        self._kinds, self._early, self._late = words.kinds, list[int](), list[int]()
        self._add_contractions(words.tokens(kind.CONTRACTION))
        self._add_pairs(words.tokens(kind.PAIR_START))
        self._add_halves(words.tokens(kind.OPENING))
        early = np.array(sorted(self._early + words.tokens(kind.NEGATION).tolist()), np.intp)
        late = np.array(self._late + words.tokens(kind.LATE_NEGATION).tolist(), np.intp)
        self.before = distances(early, words.kinds, kind.FILLER, tokens.joined, 1, _REACH)
        self.after = distances(late, words.kinds, kind.LATE_FILLER, tokens.joined, -1, _REACH)
        self._before, self._after = self.before.data, self.after.data
        self.tokens: Ints = np.concatenate([early, late, self._add_unspaced()])

    def around(self, spans: list[Span]) -> dict[Span, Span]:
        """The spans that are denied, each under the longer span that includes its negation."""
        before, after = self._before, self._after
        return {
            (first - before[first], last + after[last]): (first, last)
            for first, last in spans
            if before[first] or after[last]
        }

    def _add_contractions(self, ends: Ints) -> None:
        """In "don't", the first token becomes the negation and the second a filler."""
        if len(ends):
            tokens = self._tokens
            letter = tokens.codes.take(tokens.end.take(ends - 1) - 1)
            ends = ends[tokens.joined.take(ends) & ((letter == ord("n")) | (letter == ord("N")))]
            self._kinds[ends] |= kind.FILLER
            self._early += (ends - 1).tolist()

    def _add_pairs(self, starts: Ints) -> None:
        """The pair "free of" is a negation, and "signs of" may follow one."""
        tokens = self._tokens
        for first in starts.tolist():
            if first + 1 < len(tokens.start):
                pair = tokens.folded[tokens.start[first] : tokens.end[first + 1]]
                if pair in DENYING_PAIRS or pair in BRIDGING_PAIRS:
                    self._kinds[first : first + 2] |= kind.FILLER
                if pair in DENYING_PAIRS:
                    self._early.append(first)

    def _add_halves(self, openings: Ints) -> None:
        """The words "ne" and "plus" deny only together."""
        kinds, joined = self._kinds.data, self._tokens.joined.data
        for opening in openings.tolist():
            for token in range(opening + 1, min(opening + _REACH + 1, len(kinds))):
                if not joined[token]:
                    break
                if kinds[token] & (kind.CLOSING | kind.LATE_NEGATION):
                    self._early.append(opening)
                    self._late.append(token)
                    break

    def _add_unspaced(self) -> Ints:
        """In scripts without spaces a token is a pair of characters, so the text is searched."""
        tokens, found = self._tokens, []
        if not tokens.paired or tokens.script.max(initial=0) <= LETTER:
            return np.empty(0, np.intp)
        starts, ends = tokens.start.data, tokens.end.data
        for match in re.finditer(_EARLY, tokens.text):
            first, denied = bisect_left(starts, match.start()), bisect_left(starts, match.end())
            found.append(bisect_left(ends, match.end()))
            if denied < len(starts) and starts[denied] == match.end():
                self._before[denied] = denied - first
        for match in re.finditer(_LATE, tokens.text):
            last = min(bisect_left(ends, match.end()), len(ends) - 1)
            if ends[last] != match.end():  # it is part of a polite ending, which is not read
                continue
            found.append(last)
            lead_in = tokens.text[max(match.start() - 4, 0) : match.start()]
            ending = re.search(rf"{_ENDING}\Z", lead_in)
            start = match.start() - (len(ending[0]) if ending else 0)
            for denied in range(bisect_left(ends, start), last):
                self._after[denied] = last - denied
        return np.array([token for token in found if token < len(starts)], np.intp)


@lru_cache(10_000)
def denies(text: str) -> bool:
    """Whether a word or a phrase has a negation."""
    words = text.split()
    if len(words) > 1:
        return any(map(denies, words)) or bool(re.search(_DENYING_PHRASE, text))
    if fold(text) in _WORDS or text.lower().endswith(("n't", "n\N{RIGHT SINGLE QUOTATION MARK}t")):
        return True
    return not text.isascii() and bool(re.search(_UNSPACED, text))


def denied_words(phrase: str, language: str) -> list[str]:
    """The words of a phrase that denies, without the negation and what leads up to it."""
    words = [re.sub(_UNSPACED, "", word) for word in re.sub(_ANY_PAIR, "", phrase).split()]
    bridges = {word for name in _BRIDGES for word in own_list(language, name)}
    return [word for word in words if not (denies(word) or fold(word) in bridges)]
