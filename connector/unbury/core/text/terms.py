"""Numbers the words of many texts so that all forms of one word share a term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Ints, count_pairs
from unbury.core.text import characters, japanese
from unbury.core.text.characters import fold
from unbury.core.text.language import MORPHOLOGICAL_JAPANESE, identify, stem, stop_words
from unbury.core.text.tokens import Tokens, tokenize

_LONGEST_WORD = 40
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
    language: str
    other_languages: frozenset[str]
    forms: list[str]  # the distinct words, folded
    form: Ints  # for each token
    term: Ints  # for each token; stop words and numbers have terms too
    content: Flags  # for each token: it is no stop word and no number
    words: list[str]  # for each term: one of its forms, folded
    row: Ints  # for each term: its row in the vocabulary; from len(stems) up if it has none
    new_stems: list[str]  # of those further rows

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tokens.offsets) - 1, len(self.words)

    @cached_property
    def counts(self) -> csr_array:
        """How often each hit holds each content term."""
        return count_pairs(self.tokens.hit[self.content], self.term[self.content], self.shape)


def analyse(texts: Sequence[str], vocabulary: Vocabulary, more_stops: Sequence[str] = ()) -> Terms:
    language = vocabulary.language
    tokens = tokenize(texts, japanese.word_starts if language == MORPHOLOGICAL_JAPANESE else None)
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
    no_content[new] |= np.array([f.isdigit() or len(f) > _LONGEST_WORD for f in new_forms], bool)
    stems = _stems(new_forms, at[new], tokens, language)
    new_stems: dict[str, int] = {}
    known = len(vocabulary.stems)
    rows[new] = [
        vocabulary.stems[key]
        if (key := " " + word if empty else root) in vocabulary.stems
        else new_stems.setdefault(key, known + len(new_stems))
        for word, root, empty in zip(new_forms, stems, no_content[new].tolist(), strict=True)
    ]

    row, example, term = np.unique(rows, return_index=True, return_inverse=True)
    if more_stops:
        no_content |= np.isin(rows, _rows_of(more_stops, vocabulary, new_stems))
    content = ~no_content.take(form)
    foreign = _foreign_hits(texts, tokens, is_stop.take(form), language)
    for other, hits in foreign.items():
        is_other_stop = np.fromiter(map(stop_words(other).__contains__, forms), bool, len(forms))
        content &= ~(is_other_stop.take(form) & hits.take(tokens.hit))
    return Terms(
        tokens=tokens,
        language=language,
        other_languages=frozenset(foreign),
        forms=forms,
        form=form,
        term=term.take(form),
        content=content,
        words=[forms[n] for n in example.tolist()],
        row=row,
        new_stems=list(new_stems),
    )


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


def _rows_of(words: Sequence[str], vocabulary: Vocabulary, new: dict[str, int]) -> list[int]:
    tokens = tokenize(words)
    stems = _stems(tokens.folded, np.arange(len(tokens.folded)), tokens, vocabulary.language)
    rows = [vocabulary.stems.get(root, new.get(root, -1)) for root in stems]
    return rows + [vocabulary.forms.get(form, -1) for form in tokens.folded]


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
