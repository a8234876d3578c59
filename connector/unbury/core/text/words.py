"""Decides what the words of some texts are, where the characters alone do not tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys, factorise
from unbury.core.text import japanese
from unbury.core.text.affixes import blank_endings
from unbury.core.text.codes import NUMBER, is_variable
from unbury.core.text.compounds import (
    Cuts,
    cuts_alone,
    everywhere,
    find_cuts,
    find_series,
    parted,
    series_letters,
)
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, TONAL
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens, tokenize, word_keys
from unbury.core.text.vocabulary import Vocabulary

_STRESSED = listed("stressed")
_LONGEST_ACRONYM = 3  # letters
_AROUND = 16  # characters on each side, which tell whether a whole passage is in capitals


@dataclass(frozen=True)
class Words:
    """The arrays from `keys` on have an element for each distinct word."""

    tokens: Tokens
    form: Ints  # for each token, its word
    cuts: Cuts
    keys: Keys  # ascending
    first: Ints  # token
    entries: Ints  # in the vocabulary
    words: np.ndarray  # folded, but an acronym or a series is in capitals
    is_number: Flags
    is_variable: Flags  # such as a duration or a hash


def tokenize_in(texts: Sequence[str], language: str, read_as: list[str] | None = None) -> Tokens:
    segmenter = japanese.word_starts if language == MORPHOLOGICAL_JAPANESE else None
    return tokenize(texts, segmenter, language == TONAL, read_as)


def find_words(texts: Sequence[str], vocabulary: Vocabulary, alone: bool) -> Words:
    is_korean = vocabulary.language == "korean"
    read_as = blank_endings(texts, vocabulary.stems, alone) if is_korean else None
    tokens = tokenize_in(texts, vocabulary.language, read_as)
    tokens = _in_capitals(tokens, _acronyms(tokens, vocabulary))
    cuts = {} if alone else find_cuts(tokens, vocabulary) | find_series(tokens)
    if parts := cuts_alone(tokens, vocabulary) if alone else everywhere(tokens, cuts):
        tokens = parted(tokens, parts)
        tokens = _in_capitals(tokens, series_letters(tokens))

    first, form = factorise(tokens.key)
    keys = tokens.key.take(first)
    entries = vocabulary.look_up(keys)
    words, new = vocabulary.words.take(entries), (entries == 0).nonzero()[0]
    words[new] = tokens.slices(tokens.folded, first.take(new))
    numbers, variables = np.zeros(len(keys), bool), np.zeros(len(keys), bool)
    at = np.bincount(form.take(tokens.with_digit)).nonzero()[0]
    numbers[at] = [word.isdecimal() or bool(NUMBER.fullmatch(word)) for word in words[at]]
    at = at[~numbers.take(at)]
    variables[at] = list(map(is_variable, words[at]))
    return Words(tokens, form, cuts, keys, first, entries, words, numbers, variables)


def as_in_hits(phrases: Tokens, cuts: Cuts, keys: Keys) -> Tokens:
    """A query's or a label's tokens, read as those of the hits whose words have these keys."""
    phrases = parted(phrases, everywhere(phrases, cuts))
    if not len(at := phrases.capital.nonzero()[0]):
        return phrases
    return _in_capitals(phrases, at[np.isin(word_keys(phrases.slices(phrases.text, at)), keys)])


def _acronyms(tokens: Tokens, vocabulary: Vocabulary) -> Ints:
    """The stop words in capitals, such as IT, WHO and US, unless the text around is so too."""
    at = tokens.shouted
    at = at[tokens.end.take(at) - tokens.start.take(at) <= _LONGEST_ACRONYM]
    at = at[vocabulary.rows.take(vocabulary.look_up(tokens.key.take(at))) >= vocabulary.first_stop]

    def is_acronym(start: int, end: int) -> bool:
        word, text = tokens.text[start:end], tokens.text
        before = text[max(start - _AROUND, 0) : start].rpartition(BREAK)[2]
        around = before + text[end : end + _AROUND].partition(BREAK)[0]
        is_shouted = around.isupper() and sum(map(str.isalpha, around)) > 2 * _LONGEST_ACRONYM
        return word.isupper() and word.lower() not in _STRESSED and not is_shouted

    return at[list(map(is_acronym, tokens.start[at].tolist(), tokens.end[at].tolist()))]


def _in_capitals(tokens: Tokens, at: Ints) -> Tokens:
    """With these tokens as words of their own, apart from the same in small letters."""
    if not len(at):
        return tokens
    key, pieces, done = tokens.key.copy(), [], 0
    words = [word.upper() for word in tokens.slices(tokens.folded, at)]
    key[at] = word_keys(words)
    for word, start, end in zip(words, tokens.start[at], tokens.end[at], strict=True):
        pieces += [tokens.folded[done:start], word[: end - start]]
        done = end
    return replace(tokens, key=key, folded="".join([*pieces, tokens.folded[done:]]))
