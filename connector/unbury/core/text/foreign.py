"""Finds the stop words of the hits that are written in another language."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import DoubleBuffer, Int, IntView

from unbury.core.arrays import Flags, Floats, Ints, Keys
from unbury.core.text.identify import by_stop_words
from unbury.core.text.keys import WordTable
from unbury.core.text.stop_words import (
    listed_stop_words,
    ordinary_words,
    stop_words_and_nouns,
    telling_words,
)
from unbury.core.text.tallies import uses_in_each
from unbury.core.text.tokens import Tokens
from unbury.core.text.words import Words
from unbury.core.tuning import Tuning

if TYPE_CHECKING:
    from unbury.core.text.terms import Terms

_PROBED_WORDS = cython.declare(Int, 30)  # of a hit
_PROBES = 3  # hits identified in vain before the search for other languages ends


def find_languages(terms: "Terms") -> list[str]:
    """The other languages that some of these texts are in."""
    return sorted(terms.other_languages)


def foreign_stops(
    words: Words, own: Ints, language: str, tuning: Tuning
) -> Iterator[tuple[str, Flags]]:
    """Each other language found, and its stop words' tokens in the hits that are written in it.

    Only the hits that lack the most of their `own` are identified. Stop words then tell the rest.
    """
    bounds: IntView = words.tokens.bounds
    lacks = _lacking(bounds, own, tuning.usual_stop_share)
    lacking: DoubleBuffer = lacks
    hit: Int
    misses = 0
    while misses < _PROBES and len(lacking):
        hit = int(lacks.argmax())
        if lacking[hit] <= 0.5:
            break
        lacking[hit] = 0
        misses += 1
        probed = _lower_words(words.tokens, bounds[hit], bounds[hit + 1])
        if other := by_stop_words(probed, language, tuning.foreign_stop_share):
            written, stops = written_in(other, words, own, language)
            misses -= bool(written[hit])
            lacks[written] = 0
            yield other, stops


@cython.cfunc
def _lacking(bounds: IntView, own: IntView, usual_share: float) -> Floats:
    lacks = np.empty(len(own))
    lacking: DoubleBuffer = lacks
    for hit in range(len(own)):
        lacking[hit] = usual_share * (bounds[hit + 1] - bounds[hit]) - own[hit]
    return lacks


@cython.cfunc
def _lower_words(tokens: Tokens, first: Int, stop: Int) -> list[str]:
    """The first few of these tokens."""
    text: str = tokens.text
    start: IntView = tokens.start
    end: IntView = tokens.end
    words = [text[start[at] : end[at]] for at in range(first, min(stop, first + _PROBED_WORDS))]
    return [*map(str.lower, words)]


def written_in(language: str, words: Words, own: Ints, own_language: str) -> tuple[Flags, Flags]:
    """The hits with more signs of it than stop words of their `own`, and its stop words in them."""
    theirs = _stops(language).of(words.keys) > 0
    signs = are_signs(language, words.keys) & (_ordinary(own_language).of(words.keys) == 0)
    written = uses_in_each(words.tokens.bounds, words.form, signs) > own
    return written, theirs.take(words.form) & written.take(words.tokens.hit)


def are_signs(language: str, keys: Keys) -> Flags:
    """Which of these words show a text to be in that language."""
    return _signs(language).of(keys) > 0


@cache
def _ordinary(language: str) -> WordTable:
    """The French "thé" is no sign of English."""
    return WordTable(dict.fromkeys(ordinary_words(language), 1))


@cache
def _stops(language: str) -> WordTable:
    return WordTable(dict.fromkeys(stop_words_and_nouns(language), 1))


@cache
def _signs(language: str) -> WordTable:
    doubtful = {*listed_stop_words(language)} - telling_words(language)
    return WordTable(dict.fromkeys(stop_words_and_nouns(language) - doubtful, 1))
