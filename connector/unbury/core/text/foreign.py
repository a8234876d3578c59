"""Finds the texts that are written in another language, and their stop words."""

from functools import cache

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.identify import by_stop_words
from unbury.core.text.keys import WordTable
from unbury.core.text.loops import uses_in_each
from unbury.core.text.stop_words import (
    listed_stop_words,
    marker_words,
    ordinary_words,
    stop_words_and_nouns,
)
from unbury.core.text.vocabulary import Vocabulary
from unbury.core.text.words import Words

_USUAL_STOP_SHARE = 0.22  # of a text's words; one with fewer stop words may be foreign
_PROBED_WORDS = 30  # of a text
_PROBES, _TEXTS_A_PROBE = 3, 1000  # identified in vain before the search ends, and for one more
_STOP, _SIGN = 1, 2  # a sign is a stop word that shows a text to be in its language


def find_languages(words: Words, vocabulary: Vocabulary) -> list[str]:
    """The other languages that some of the texts are in.

    It identifies only the texts that lack the most stop words. A language's signs tell the rest.
    """
    tokens, own, found = words.tokens, _own_stop_words(words, vocabulary), set()
    lack = _USUAL_STOP_SHARE * np.diff(tokens.bounds) - own
    probes = _PROBES + len(own) // _TEXTS_A_PROBE
    while probes and lack.max(initial=0) > 0.5:
        text = lack.argmax()
        lack[text] = 0
        probes -= 1
        at = np.arange(tokens.bounds[text], tokens.bounds[text + 1])[:_PROBED_WORDS]
        probed = [word.lower() for word in tokens.slices(tokens.text, at)]
        if other := by_stop_words(probed, vocabulary.language):
            written = _written_in(words, _roles(other, vocabulary.language).of(words.keys), own)
            probes += bool(written[text])
            lack[written] = 0
            found.add(other)
    return sorted(found)


def foreign_stop_words(words: Words, vocabulary: Vocabulary) -> dict[str, Flags]:
    """For each other language, the tokens of its stop words in the texts that are written in it."""
    if not (languages := vocabulary.conventions.other_languages):
        return {}
    own, found = _own_stop_words(words, vocabulary), {}
    for language in languages:
        roles = _roles(language, vocabulary.language).of(words.keys)
        if (written := _written_in(words, roles, own)).any():
            found[language] = (roles > 0).take(words.of_token) & written.take(words.tokens.hit)
    return found


def are_signs(language: str, keys: Keys) -> Flags:
    """Which of these words show a text to be in that language."""
    return np.asarray(_roles(language, language).of(keys) == _SIGN)


def _own_stop_words(words: Words, vocabulary: Vocabulary) -> Ints:
    is_stop = vocabulary.rows.take(words.entry) >= vocabulary.first_stop
    return uses_in_each(words.tokens.bounds, words.of_token, is_stop)


def _written_in(words: Words, roles: Ints, own: Ints) -> Flags:
    """The texts with more signs of a language than stop words of their `own`."""
    return uses_in_each(words.tokens.bounds, words.of_token, roles == _SIGN) > own


@cache
def _roles(language: str, main: str) -> WordTable:
    """An ordinary word of the main language is no sign, as the French "thé" is none of English."""
    stops = stop_words_and_nouns(language)
    doubtful = {*listed_stop_words(language)} - marker_words(language) | ordinary_words(main)
    return WordTable({word: _STOP if word in doubtful else _SIGN for word in stops})
