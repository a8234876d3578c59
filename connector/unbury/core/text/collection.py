"""Decides what only a whole collection can tell about its words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbury.core.arrays import Ints, Keys
from unbury.core.text.affixes import shared_rests, words_with_endings
from unbury.core.text.chat import HANDLES, MASKS, SPEAKERS, addressees, find_handles
from unbury.core.text.compounds import also_plain, find_series, split_compounds, written_together
from unbury.core.text.foreign import find_languages
from unbury.core.text.keys import KeyTable
from unbury.core.text.language import profile
from unbury.core.text.numbers import learn_codes
from unbury.core.text.terms import Terms, find_terms
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Conventions, Vocabulary, bare, stems_of
from unbury.core.text.words import FORMULAS, Words, distinct_words, read_tokens

_SAMPLE_CHARS = 4_000_000
_FEW_WORDS = 10_000  # distinct; a collection of fewer lacks many parts of its compounds
_LONGEST_SIMPLE = 7  # letters; the stem of a longer word may be a compound's


def analyse_collection(texts: Sequence[str], language: str) -> Terms:
    """Reads texts that have no space, and so are their own collection."""
    words, vocabulary = _learn(texts, language)
    tokens, cuts = split_compounds(words.tokens, vocabulary)
    return find_terms(distinct_words(tokens, cuts, vocabulary) if cuts else words, vocabulary)


def learn_vocabulary(texts: Sequence[str], language: str) -> Vocabulary:
    """Learns how to read a collection from an even sample of it."""
    return _learn(texts[:: sum(map(len, texts)) // _SAMPLE_CHARS + 1], language)[1]


def _learn(texts: Sequence[str], language: str) -> tuple[Words, Vocabulary]:
    """The collection's words before any is split, and the vocabulary that they give."""
    own = profile(language)
    handles = find_handles(texts)
    markup = (FORMULAS, MASKS, SPEAKERS) + (() if handles is None else (HANDLES,))
    conventions = Conventions(markup=markup, closed_compounds=True)
    known = word_keys(shared_rests(words_with_endings(texts), language) if own.endings else [])
    vocabulary = bare(language).adapted(conventions, known)
    tokens = read_tokens(texts, vocabulary)
    if handles and (accounts := addressees(handles, tokens)):
        conventions = replace(conventions, handles=accounts)
        tokens = read_tokens(texts, vocabulary := vocabulary.adapted(conventions, known))
    words = distinct_words(tokens, None, vocabulary)

    is_content = (words.entry == 0) & ~(words.is_number | words.is_variable)
    conventions = replace(conventions, new_parts=len(words.keys) < _FEW_WORDS)
    if own.prefixes:
        stems = stems_of(tokens.slices(tokens.text, words.first[is_content]), language)
        known = word_keys(shared_rests(stems, language))
    elif not own.endings:
        known = _possible_parts(tokens, words.first[is_content], language)
        if len(compounds := written_together(tokens, vocabulary.adapted(conventions, known))):
            known = known[KeyTable(compounds, sparse=True).positions(known) < 0]
            conventions = replace(conventions, compounds=also_plain(tokens, compounds))

    numbers = words.is_number.take(words.of_token).nonzero()[0]
    codes, pairs = learn_codes(tokens, numbers, is_content.take(words.of_token))
    known = np.concatenate([known, word_keys(codes + find_series(tokens))])
    languages = tuple(find_languages(words, vocabulary))
    conventions = replace(conventions, other_languages=languages, codes=tuple(pairs))
    return words, vocabulary.adapted(conventions, known)


def _possible_parts(tokens: Tokens, examples: Ints, language: str) -> Keys:
    """The keys of these tokens. In a closed compound a word may lack its ending, so stems count."""
    if not profile(language).links:
        return tokens.key.take(examples)
    short = examples[tokens.end[examples] - tokens.start[examples] <= _LONGEST_SIMPLE]
    stems = stems_of(tokens.slices(tokens.text, short), language)
    return np.concatenate([tokens.key.take(examples), word_keys(stems)])
