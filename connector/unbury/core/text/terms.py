"""Numbers the words of many texts so that all forms of one word share a term."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from unicodedata import normalize

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Ints, Keys, df_of
from unbury.core.loops import count_terms
from unbury.core.text.affixes import without_prefixes
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.compounds import Cuts, split_compounds
from unbury.core.text.foreign import foreign_stop_words
from unbury.core.text.keys import factorise
from unbury.core.text.language import profile
from unbury.core.text.numbers import find_codes
from unbury.core.text.stop_words import GRAMMAR
from unbury.core.text.tokens import FoldedWords, Tokens, word_key, word_keys
from unbury.core.text.vocabulary import NO_CONTENT, Vocabulary, stems_of
from unbury.core.text.words import Words, distinct_words, phrase_words, read_tokens

_LONGEST_WORD = 40


@dataclass(frozen=True)
class Forms(Words):
    """The distinct words, each with its term."""

    term: Ints

    def term_of(self, word: str, folded: str) -> int:
        """-1 for one that no hit contains. In capitals it is an acronym, if the hits have that."""
        for spelling in (word, folded) if word[0].isupper() else (folded,):
            at = bisect_left(self.keys.data, key := word_key(spelling))
            if at < len(self.keys) and self.keys.item(at) == key:
                return int(self.term.item(at))
        return -1


@dataclass(frozen=True)
class Terms:
    tokens: Tokens
    vocabulary: Vocabulary
    other_languages: frozenset[str]  # those of the conventions that some of the texts are in
    foreign_share: float  # of the tokens, that are stop words of those
    forms: Forms
    term: Ints  # for each token; stop words and numbers have terms too
    content: Flags  # for each token: it is no stop word, and no number other than a code
    may_end: Flags  # for each token: it may end a phrase, as the year in "Office 2007" does
    is_number: Flags  # for each token
    words: FoldedWords  # for each term: one of its forms
    key: Keys  # for each term: that form's
    row: Ints  # for each term, ascending: its row in the vocabulary, or else in new_stems
    new_stems: dict[str, int]  # their rows follow the vocabulary's
    cuts: Cuts | None  # of the words that are read as several

    @property
    def language(self) -> str:
        return self.vocabulary.language

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tokens.offsets) - 1, len(self.words)

    @cached_property
    def counts(self) -> csr_array:
        """How often each hit contains each content term."""
        return count_terms(self.tokens.bounds, self.term, self.content, len(self.words))

    @cached_property
    def df(self) -> Ints:
        """How many hits contain each term, copies included."""
        return df_of(self.counts)

    def stems_from(self, first: int) -> list[str]:
        """The stem of each term from this one on. A stem names its term in any list."""
        known, new = self.vocabulary.stem_list, list(self.new_stems)
        rows = self.row[first:].tolist()
        return [known[n] if n < len(known) else new[n - len(known)] for n in rows]

    def spellings(self, forms: Ints) -> list[str]:
        """These forms as a space stores them: folded, and without any attached prefix."""
        if profile(self.language).prefixes:
            return [*map(self.stems_from(0).__getitem__, self.forms.term.take(forms))]
        return [*map(self.forms.words.__getitem__, forms.tolist())]

    def with_stems(self, stems: Sequence[str]) -> Ints:
        """The term of each stem; -1 if no hit contains it."""
        rows = [self.vocabulary.stems.get(stem, self.new_stems.get(stem, -1)) for stem in stems]
        at = self.row.searchsorted(rows)
        return np.where(np.append(self.row, -1).take(at) == rows, at, -1)

    def find(self, phrases: Sequence[str]) -> list[list[int]]:
        """The terms of each phrase's words, with -1 for a word that no hit contains."""
        if not any(phrases) or not self.words:
            return [[] for _ in phrases]
        read = phrase_words([normalize("NFC", p) for p in phrases], self.language, self.cuts)
        terms = {word: self.forms.term_of(*word) for words in read for word in words}
        if other_forms := [word for word, term in terms.items() if term < 0]:
            roots = stems_of([word for word, _ in other_forms], self.language)
            roots = without_prefixes(
                roots, self.language, lambda rests: self.with_stems(rests) >= 0
            )
            terms.update(zip(other_forms, self.with_stems(roots).tolist(), strict=True))
        return [[terms[word] for word in words] for words in read]

    def without(self, words: Sequence[str]) -> Self:
        """With these as further stop words."""
        stopped = [term for terms in self.find(words) for term in terms]
        return self.keeping(~np.isin(self.term, stopped))

    def keeping(self, tokens: Flags) -> Self:
        return replace(self, content=self.content & tokens, may_end=self.may_end & tokens)


def analyse(texts: Sequence[str], vocabulary: Vocabulary) -> Terms:
    """Reads each text alone: the vocabulary decides how, and never the other texts."""
    tokens, cuts = split_compounds(read_tokens(texts, vocabulary), vocabulary)
    return find_terms(distinct_words(tokens, cuts, vocabulary), vocabulary)


def find_terms(found: Words, vocabulary: Vocabulary) -> Terms:
    tokens, form = found.tokens, found.of_token
    rows, is_content, new_stems = _find_rows(found, vocabulary)
    example, term = factorise(rows.view(np.uint64))
    content, is_number = is_content.take(form), found.is_number.take(form)
    others = foreign_stop_words(found, vocabulary)
    foreign = 0
    for stops in others.values():
        content &= ~stops
        foreign += int(np.count_nonzero(stops))
    codes, named = find_codes(tokens, is_number.nonzero()[0], content, vocabulary)
    content[codes] = True
    may_end = content.copy()
    may_end[named] = True
    return Terms(
        tokens=tokens,
        vocabulary=vocabulary,
        other_languages=frozenset(others),
        foreign_share=foreign / max(len(form), 1),
        forms=Forms(**vars(found), term=term),
        term=term.take(form),
        content=content,
        may_end=may_end,
        is_number=is_number,
        words=FoldedWords(tokens, found.first.take(example)),
        key=found.keys.take(example),
        row=rows.take(example),
        new_stems=new_stems,
        cuts=found.cuts,
    )


def _find_rows(found: Words, vocabulary: Vocabulary) -> tuple[Ints, Flags, dict[str, int]]:
    """Each word's row and whether it is content, and the rows that follow the vocabulary's."""
    tokens, language = found.tokens, vocabulary.language
    rows, new = vocabulary.rows.take(found.entry), (found.entry == 0).nonzero()[0]
    content = (rows < vocabulary.first_stop) & ~(found.is_number | found.is_variable)
    content &= tokens.end.take(found.first) - tokens.start.take(found.first) <= _LONGEST_WORD
    first = found.first.take(new)
    text = tokens.folded if profile(language).stems_folded_words else tokens.text
    spellings = tokens.slices(text, first)
    stems = stems_of(spellings, language)
    stems = without_prefixes(stems, language, lambda rests: vocabulary.knows(word_keys(rests)))

    is_content = content.take(new)
    if "" in stems:  # invisible characters, or the twin that is a stop word
        is_content &= [*map(bool, stems)]
    if len(unspaced := (tokens.script.take(first) >= HIRAGANA).nonzero()[0]):
        pairs = tokens.slices(tokens.folded, first.take(unspaced))
        is_content[unspaced[[*map(bool, map(GRAMMAR.fullmatch, pairs))]]] = False
    content[new] = is_content
    for place in (~is_content).nonzero()[0].tolist():
        stems[place] = NO_CONTENT + spellings[place].lower()

    known, size, new_stems = vocabulary.stems, len(vocabulary.stem_list), dict[str, int]()
    rows[new] = [
        known[stem] if stem in known else new_stems.setdefault(stem, size + len(new_stems))
        for stem in stems
    ]
    return rows, content, new_stems
