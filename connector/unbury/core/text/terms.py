"""Numbers the words of many texts so that all forms of one word share a term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, repeat
from typing import Self
from unicodedata import normalize

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Ints, count_pairs
from unbury.core.text import characters, japanese
from unbury.core.text.characters import fold
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, identify, stem, stop_words
from unbury.core.text.tokens import Tokens, tokenize

_LONGEST_WORD = 40
_NO_CONTENT = " "  # marks the key of a stop word or number, which might equal a stem
_USUAL_STOP_SHARE = 0.22  # a text with fewer stop words than this may be in another language
_PROBES = 6


@dataclass(frozen=True)
class Vocabulary:
    """The words that a space knows, each with its term's row there."""

    language: str
    stems: Mapping[str, int] = field(default_factory=dict)
    forms: Mapping[str, int] = field(default_factory=dict)  # spares the stemmer


@dataclass(frozen=True)
class Terms:
    tokens: Tokens
    vocabulary: Vocabulary
    other_languages: frozenset[str]
    forms: list[str]  # the distinct words, folded
    form: Ints  # for each token
    term: Ints  # for each token; stop words and numbers have terms too
    content: Flags  # for each token: it is no stop word and no number
    number: Flags  # for each token
    words: list[str]  # for each term: one of its forms, folded
    row: Ints  # for each term, ascending: its row in the vocabulary, or else in new_stems
    new_stems: dict[str, int]  # their rows follow the vocabulary's

    @property
    def language(self) -> str:
        return self.vocabulary.language

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tokens.offsets) - 1, len(self.words)

    @cached_property
    def counts(self) -> csr_array:
        """How often each hit holds each content term."""
        return count_pairs(self.tokens.hit[self.content], self.term[self.content], self.shape)

    @cached_property
    def frequency(self) -> Ints:
        """How many hits hold each term."""
        return np.bincount(self.counts.indices, minlength=len(self.words))

    def find(self, phrases: Sequence[str]) -> list[list[int]]:
        """The terms of each phrase's words, with -1 for a word that no hit holds."""
        found: list[list[int]] = [[] for _ in phrases]
        if not any(phrases):
            return found
        tokens = _tokenize([normalize("NFC", phrase) for phrase in phrases], self.language)
        roots = _stems(tokens.folded, np.arange(len(tokens.folded)), tokens, self.language)
        for number, form, root in zip(tokens.hit.tolist(), tokens.folded, roots, strict=True):
            row = self.new_stems.get(_NO_CONTENT + form, self.vocabulary.forms.get(form))
            if row is None:
                row = self.vocabulary.stems.get(root, self.new_stems.get(root, -1))
            term = int(self.row.searchsorted(row))
            found[number].append(term if term < len(self.row) and self.row[term] == row else -1)
        return found

    def without(self, words: Sequence[str]) -> Self:
        """With these as further stop words."""
        stopped = [term for terms in self.find(words) for term in terms]
        return replace(self, content=self.content & ~np.isin(self.term, stopped))


def analyse(texts: Sequence[str], vocabulary: Vocabulary) -> Terms:
    language = vocabulary.language
    tokens = _tokenize(texts, language)
    size = len(tokens.folded)
    first_seen: dict[str, int] = {}
    first = np.fromiter(map(first_seen.setdefault, tokens.folded, count()), np.intp, size)
    forms = list(first_seen)
    at = np.fromiter(first_seen.values(), np.intp, len(forms))
    numbers = np.empty(size, np.intp)
    numbers[at] = np.arange(len(forms))
    form = numbers.take(first)

    stops = stop_words(language)
    is_stop = np.fromiter(map(stops.__contains__, forms), bool, len(forms))
    rows = np.fromiter(map(vocabulary.forms.get, forms, repeat(-1)), np.intp, len(forms))
    rows[is_stop] = -1
    new = (rows < 0).nonzero()[0]
    new_forms = [forms[n] for n in new.tolist()]
    no_content = is_stop | (tokens.script[at] == characters.HIRAGANA)
    is_number = np.zeros(len(forms), bool)
    is_number[new] = list(map(str.isdigit, new_forms))
    no_content |= is_number | (tokens.end[at] - tokens.start[at] > _LONGEST_WORD)
    stems = _stems(new_forms, at[new], tokens, language)
    new_stems: dict[str, int] = {}
    known = len(vocabulary.stems)
    rows[new] = [
        vocabulary.stems[key]
        if (key := _NO_CONTENT + word if empty else root) in vocabulary.stems
        else new_stems.setdefault(key, known + len(new_stems))
        for word, root, empty in zip(new_forms, stems, no_content[new].tolist(), strict=True)
    ]

    row, example, term = np.unique(rows, return_index=True, return_inverse=True)
    content = ~no_content.take(form)
    foreign = _foreign_hits(texts, tokens, is_stop.take(form), language)
    for other, hits in foreign.items():
        is_other_stop = np.fromiter(map(stop_words(other).__contains__, forms), bool, len(forms))
        content &= ~(is_other_stop.take(form) & hits.take(tokens.hit))
    return Terms(
        tokens=tokens,
        vocabulary=vocabulary,
        other_languages=frozenset(foreign),
        forms=forms,
        form=form,
        term=term.take(form),
        content=content,
        number=is_number.take(form),
        words=[forms[n] for n in example.tolist()],
        row=row,
        new_stems=new_stems,
    )


def _tokenize(texts: Sequence[str], language: str) -> Tokens:
    return tokenize(texts, japanese.word_starts if language == MORPHOLOGICAL_JAPANESE else None)


def _stems(forms: list[str], at: Ints, tokens: Tokens, language: str) -> list[str]:
    if language != "english":  # other stemmers need the accents
        spans = zip(tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)
        forms = [tokens.text[start:end] for start, end in spans]
    return stems_of(forms, language)


def stems_of(words: list[str], language: str) -> list[str]:
    if language == "english":
        return stem([w.lower() if w.isascii() else fold(w) for w in words], language)
    dotless = "ı" if language == "turkish" else "i"
    lower = [word.replace("İ", "i").replace("I", dotless).casefold() for word in words]
    return list(map(fold, stem(lower, language)))


def _foreign_hits(
    texts: Sequence[str], tokens: Tokens, is_stop: Flags, language: str
) -> dict[str, Flags]:
    """The hits in each other language. Only the likeliest are tried, unless one of those is."""
    lacking = np.bincount(tokens.hit, _USUAL_STOP_SHARE - is_stop, len(texts))
    suspects = (-lacking).argsort(kind="stable")[: np.count_nonzero(lacking > 0.5)].tolist()
    foreign: dict[str, Flags] = {}
    for tried, hit in enumerate(suspects):
        if tried == _PROBES and not foreign:
            break
        if (found := identify(texts[hit])) and not language.startswith(found):
            foreign.setdefault(found, np.zeros(len(texts), bool))[hit] = True
    return foreign
