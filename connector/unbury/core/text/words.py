"""Decides what the words of some texts are, where the characters alone do not tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys, factorise
from unbury.core.text import japanese
from unbury.core.text.affixes import blank_endings
from unbury.core.text.codes import NUMBER, is_variable
from unbury.core.text.compounds import Cuts, find_cuts, find_series, parted, series_letters
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, TONAL
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens, tokenize, word_keys
from unbury.core.text.vocabulary import Vocabulary

_STRESSED = listed("stressed")
_LONGEST_ACRONYM = 3  # letters


@dataclass(frozen=True)
class Words:
    """The arrays from `keys` on have an element for each distinct word."""

    tokens: Tokens
    form: Ints  # for each token, its word
    cuts: Cuts
    keys: Keys  # ascending
    first: Ints  # token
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
    found, with_digits = _distinct(tokens, vocabulary, {})
    keys, form = found.keys, found.form
    cuts = find_cuts(tokens, keys, form, vocabulary, alone)
    cuts |= find_series(tokens, keys, form, with_digits, vocabulary if alone else None)
    if not cuts:
        return found
    tokens = parted(tokens, cuts)
    return _distinct(_in_capitals(tokens, series_letters(tokens)), vocabulary, cuts)[0]


def as_in_hits(phrases: Tokens, cuts: Cuts, keys: Keys) -> Tokens:
    """A query's or a label's tokens, read as those of the hits whose words have these keys."""
    phrases = parted(phrases, cuts) if cuts else phrases
    at = phrases.capital.nonzero()[0]
    return _in_capitals(phrases, at[np.isin(word_keys(phrases.slices(phrases.text, at)), keys)])


def _distinct(tokens: Tokens, vocabulary: Vocabulary, cuts: Cuts) -> tuple[Words, dict[int, str]]:
    """Also the words that have both letters and digits, by their number."""
    first, form = factorise(tokens.key)
    keys = tokens.key.take(first)
    entries = vocabulary.look_up(keys)
    words, new = vocabulary.words.take(entries), (entries == 0).nonzero()[0]
    words[new] = tokens.slices(tokens.folded, first.take(new))
    numbers, variables, mixed = np.zeros(len(keys), bool), np.zeros(len(keys), bool), {}
    for number in np.unique(form.take(tokens.with_digit)).tolist():
        if NUMBER.fullmatch(word := words[number]):
            numbers[number] = True
        elif is_variable(word):
            variables[number] = True
        else:
            mixed[number] = word
    return Words(tokens, form, cuts, keys, first, words, numbers, variables), mixed


def _acronyms(tokens: Tokens, vocabulary: Vocabulary) -> Ints:
    """The stop words in capitals, such as IT, WHO and US, unless the text around is so too."""
    at = tokens.shouted
    at = at[tokens.end.take(at) - tokens.start.take(at) <= _LONGEST_ACRONYM]
    at = at[vocabulary.rows.take(vocabulary.look_up(tokens.key.take(at))) >= vocabulary.first_stop]

    def is_acronym(token: int, word: str) -> bool:
        hit = tokens.hit[token]
        around = np.arange(*np.clip([token - 2, token + 3], *tokens.bounds[hit : hit + 2]))
        is_shouted = len(around) > 2 and " ".join(tokens.slices(tokens.text, around)).isupper()
        return word.isupper() and word.lower() not in _STRESSED and not is_shouted

    words = zip(at.tolist(), tokens.slices(tokens.text, at), strict=True)
    return np.array([token for token, word in words if is_acronym(token, word)], np.intp)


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
