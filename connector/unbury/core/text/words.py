"""Decides what the words of some texts are, where the characters alone do not tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text import japanese
from unbury.core.text.affixes import blank_endings
from unbury.core.text.chat import without_chat_markup
from unbury.core.text.codes import NUMBER, is_variable
from unbury.core.text.compounds import Cuts
from unbury.core.text.keys import factorise
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, profile
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import folded_twins, listed
from unbury.core.text.tokeniser import tokenize
from unbury.core.text.tokens import WITH_DIGIT, FoldedWords, Tokens, span_keys, word_keys
from unbury.core.text.vocabulary import Vocabulary, stems_of

FORMULAS = "formulas"  # a kind of markup

_LONGEST_ACRONYM = 3  # letters
_AROUND = 16  # characters on each side, which tell whether a whole passage is in capitals


@dataclass(frozen=True)
class Words:
    """The arrays from `keys` on have an element for each distinct word."""

    tokens: Tokens
    of_token: Ints  # for each token, its word
    cuts: Cuts | None
    keys: Keys  # ascending
    first: Ints  # token
    entry: Ints  # in the vocabulary
    words: FoldedWords  # but an acronym or a series is in capitals
    is_number: Flags
    is_variable: Flags  # such as a duration or a hash


def tokenize_in(
    texts: Sequence[str], language: str, read_as: Sequence[str] | None = None
) -> Tokens:
    segmenter = japanese.word_starts if language == MORPHOLOGICAL_JAPANESE else None
    return tokenize(texts, segmenter, profile(language).keeps_accents, read_as)


def read_tokens(texts: Sequence[str], vocabulary: Vocabulary) -> Tokens:
    """The tokens without markup, polite formulas and attached endings."""
    language, markup, read_as = vocabulary.language, vocabulary.conventions.markup, None
    if profile(language).endings:
        read_as = blank_endings(texts, language, lambda rests: vocabulary.knows(word_keys(rests)))
    elif FORMULAS in markup and (formulas := profile(language).formulas.split()):
        pattern = re.compile("|".join(formulas))
        read_as = [pattern.sub(lambda found: BREAK * len(found[0]), text) for text in texts]
    tokens = without_chat_markup(tokenize_in(texts, language, read_as), vocabulary.conventions)
    return tokens.in_capitals(_acronyms(tokens, vocabulary))


def distinct_words(tokens: Tokens, cuts: Cuts | None, vocabulary: Vocabulary) -> Words:
    first, form = factorise(tokens.key)
    if not profile(vocabulary.language).stems_folded_words:
        first, form = _apart_by_stem(tokens, first, form, vocabulary)
    keys, words = tokens.key.take(first), FoldedWords(tokens, first)
    numbers, variables = np.zeros((2, len(first)), bool)
    at = np.bincount(form.take(tokens.marked(WITH_DIGIT))).nonzero()[0]
    spelt = tokens.slices(tokens.folded, first.take(at))
    numbers[at] = [word.isdecimal() or bool(NUMBER.fullmatch(word)) for word in spelt]
    variables[at] = [not word.isdecimal() and is_variable(word) for word in spelt]
    entries = vocabulary.look_up(keys)
    return Words(tokens, form, cuts, keys, first, entries, words, numbers, variables & ~numbers)


def phrase_words(
    phrases: Sequence[str], language: str, cuts: Cuts | None
) -> list[list[tuple[str, str]]]:
    """A query's or a label's words, as written and folded, and split as those of the hits are."""
    tokens = tokenize_in(phrases, language)
    spans = map(slice, tokens.start.tolist(), tokens.end.tolist())
    every = [(tokens.text[span], tokens.folded[span]) for span in spans]
    found = [every[start:end] for start, end in pairwise(tokens.bounds.tolist())]
    if not cuts:
        return found
    return [[part for word in words for part in cuts.split(*word)] for words in found]


def _acronyms(tokens: Tokens, vocabulary: Vocabulary) -> list[int]:
    """The short stop words in capitals, such as IT and WHO, unless the text around is so too."""
    at = tokens.shouted
    at = at[tokens.end.take(at) - tokens.start.take(at) <= _LONGEST_ACRONYM]
    at = at[vocabulary.rows.take(vocabulary.look_up(tokens.key.take(at))) >= vocabulary.first_stop]
    spans = zip(at.tolist(), tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)
    return [token for token, start, end in spans if _is_acronym(tokens.text, start, end)]


def _is_acronym(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    if not word.isupper() or word.lower() in listed("stressed"):
        return False
    before = text[max(start - _AROUND, 0) : start].rpartition(BREAK)[2]
    around = before + text[end : end + _AROUND].partition(BREAK)[0]
    return not (around.isupper() and sum(map(str.isalpha, around)) > 2 * _LONGEST_ACRONYM)


def _apart_by_stem(
    tokens: Tokens, first: Ints, form: Ints, vocabulary: Vocabulary
) -> tuple[Ints, Ints]:
    """Keeps apart the spellings of a new word whose accents give them different stems.

    Without a space the texts are one collection, so there this is needed only for twins.
    """
    keys = tokens.key.take(first)
    if vocabulary.is_bare:
        is_open = np.isin(keys, word_keys([*folded_twins(vocabulary.language)]))
    else:
        is_open = vocabulary.look_up(keys) == 0
    is_open &= np.bincount(form, minlength=len(first)) > 1
    at = is_open.take(form).nonzero()[0]
    example, variant = factorise(span_keys(tokens.codes, tokens.start[at], tokens.end[at]))
    stems = stems_of(tokens.slices(tokens.text, at.take(example)), vocabulary.language)
    example_form, stem = form[at[example]], factorise(word_keys(stems))[1]
    if len({*zip(example_form.tolist(), stem.tolist(), strict=True)}) == np.count_nonzero(is_open):
        return first, form
    numbers = form * len(stems)
    numbers[at] += stem.take(variant)
    return factorise(numbers.astype(np.uint64))
