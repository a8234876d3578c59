"""Decides what the words of some texts are, where the characters alone do not tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text import japanese
from unbury.core.text.acronyms import find_acronyms, in_capitals
from unbury.core.text.affixes import blank_endings
from unbury.core.text.compounds import cuts_alone, find_cuts, find_series
from unbury.core.text.keys import factorise
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, TONAL
from unbury.core.text.numbers import numbers_and_variables
from unbury.core.text.parting import Cuts, everywhere, parted, series_letters
from unbury.core.text.tokeniser import Segmenter, split_words, tokenize
from unbury.core.text.tokens import FoldedWords, Tokens, word_key, word_keys
from unbury.core.text.vocabulary import Vocabulary, stems_of


@dataclass(frozen=True)
class Words:
    """The arrays from `keys` to `is_variable` have an element for each distinct word."""

    tokens: Tokens
    form: Ints  # for each token, its word
    cuts: Cuts
    keys: Keys  # ascending
    first: Ints  # token
    entries: Ints  # in the vocabulary
    words: FoldedWords  # but an acronym or a series is in capitals
    is_number: Flags
    is_variable: Flags  # such as a duration or a hash
    new: Ints  # the words that the vocabulary lacks


def tokenize_in(texts: Sequence[str], language: str, read_as: list[str] | None = None) -> Tokens:
    return tokenize(texts, _segmenter(language), language == TONAL, read_as)


def _segmenter(language: str) -> Segmenter | None:
    return japanese.word_starts if language == MORPHOLOGICAL_JAPANESE else None


def find_words(texts: Sequence[str], vocabulary: Vocabulary, alone: bool) -> Words:
    is_korean = vocabulary.language == "korean"
    read_as = blank_endings(texts, vocabulary.stems, alone) if is_korean else None
    tokens = tokenize_in(texts, vocabulary.language, read_as)
    tokens = in_capitals(tokens, find_acronyms(tokens, vocabulary))
    cuts = {} if alone else find_cuts(tokens, vocabulary) | find_series(tokens)
    if parts := cuts_alone(tokens, vocabulary) if alone else everywhere(tokens, cuts):
        tokens = parted(tokens, parts)
        tokens = in_capitals(tokens, series_letters(tokens))

    first, form = factorise(tokens.key)
    if alone and vocabulary.language != "english":
        first, form = factorise(_parted_by_stem(tokens, form, vocabulary))
    keys = tokens.key.take(first)
    entries = vocabulary.look_up(keys)
    words, new = FoldedWords(tokens, first), (entries == 0).nonzero()[0]
    numbers, variables = numbers_and_variables(words, form, tokens.with_digit)
    return Words(tokens, form, cuts, keys, first, entries, words, numbers, variables, new)


def _parted_by_stem(tokens: Tokens, form: Ints, vocabulary: Vocabulary) -> Keys:
    """Keys in the forms' order. Accents may decide a new word's stem, and each text has its own."""
    new = (vocabulary.look_up(tokens.key) == 0).nonzero()[0]
    spellings = tokens.slices(tokens.text, new)
    distinct = [*dict.fromkeys(spellings)]
    stems = factorise(word_keys(stems_of(distinct, vocabulary.language)))[1]
    stem_of = dict(zip(distinct, stems.tolist(), strict=True))
    keys = form * (len(distinct) + 1)
    keys[new] += np.fromiter(map(stem_of.__getitem__, spellings), np.intp, len(new))
    return keys.astype(np.uint64)


def phrase_words(phrases: Sequence[str], language: str, cuts: Cuts) -> list[list[tuple[str, str]]]:
    """A query's or a label's words, as written and folded, and parted as those of the hits are."""
    found = split_words(phrases, _segmenter(language), language == TONAL)
    if not cuts:
        return found
    return [[part for word in words for part in _parts(*word, cuts)] for words in found]


def _parts(word: str, folded: str, cuts: Cuts) -> list[tuple[str, str]]:
    if not (at := cuts.get(word_key(folded))):
        return [(word, folded)]
    return [(word[start:end], folded[start:end]) for start, end in pairwise([0, *at, len(word)])]
