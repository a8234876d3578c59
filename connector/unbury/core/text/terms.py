"""Numbers the words of many texts so that all forms of one word share a term."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.counting import count_pairs
from unbury.core.text import characters
from unbury.core.text.affixes import without_prefixes
from unbury.core.text.codes import find_codes
from unbury.core.text.compounds import Cuts
from unbury.core.text.identify import by_stop_words
from unbury.core.text.stop_words import GRAMMAR
from unbury.core.text.tokens import Tokens
from unbury.core.text.vocabulary import NO_CONTENT, Vocabulary, bare, stems_of
from unbury.core.text.words import as_in_hits, find_words, tokenize_in
from unbury.core.tuning import TUNING, Tuning

_LONGEST_WORD = 40
_PROBED_WORDS = 30  # of a hit
_PROBES = 3  # hits identified in vain before the search for other languages ends


@dataclass(frozen=True)
class Forms:
    """The distinct words, in the order of their keys."""

    keys: Keys
    words: np.ndarray  # folded
    term: Ints
    of_token: Ints


@dataclass(frozen=True)
class Terms:
    tokens: Tokens
    vocabulary: Vocabulary
    other_languages: frozenset[str]
    forms: Forms
    term: Ints  # for each token; stop words and numbers have terms too
    content: Flags  # for each token: it is no stop word, and no number other than a code
    may_end: Flags  # for each token: it may end a phrase, as the year in "Office 2007" does
    is_number: Flags  # for each token
    words: list[str]  # for each term: one of its forms, folded
    entry: Ints  # for each term: that form's entry in the vocabulary
    row: Ints  # for each term, ascending: its row in the vocabulary, or else in new_stems
    new_stems: dict[str, int]  # their rows follow the vocabulary's
    cuts: Cuts  # of the words that are read as several

    @property
    def language(self) -> str:
        return self.vocabulary.language

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tokens.offsets) - 1, len(self.words)

    @cached_property
    def counts(self) -> csr_array:
        """How often each hit holds each content term."""
        at = self.content.nonzero()[0]
        return count_pairs(self.tokens.hit.take(at), self.term.take(at), self.shape)

    @cached_property
    def df(self) -> Ints:
        """How many hits hold each term, copies included."""
        return np.bincount(self.counts.indices, minlength=len(self.words))

    def stems_from(self, first: int) -> list[str]:
        """The stem of each term from this one on. A stem names its term in any list."""
        known, new = self.vocabulary.stem_list, list(self.new_stems)
        rows = self.row[first:].tolist()
        return [known[n] if n < len(known) else new[n - len(known)] for n in rows]

    def with_stems(self, stems: Sequence[str]) -> Ints:
        """The term of each stem; -1 if no hit holds it."""
        rows = [self.vocabulary.stems.get(stem, self.new_stems.get(stem, -1)) for stem in stems]
        return (
            _positions(self.row, np.array(rows, np.intp)) if self.words else np.full(len(rows), -1)
        )

    def apply(self, function: Callable[[str], object], terms: Ints, kind: DTypeLike) -> np.ndarray:
        """A function of each of these terms' words. The vocabulary keeps it for those it knows."""
        table, filled = self.vocabulary.column(function, kind)
        entries = self.entry.take(terms)
        lacking = (~filled.take(entries)).nonzero()[0]
        values, entries = table.take(entries), entries.take(lacking)
        words = map(self.words.__getitem__, terms.take(lacking).tolist())
        table[entries] = values[lacking] = np.fromiter(map(function, words), kind, len(lacking))
        filled[entries] = entries > 0
        return values

    def find(self, phrases: Sequence[str]) -> list[list[int]]:
        """The terms of each phrase's words, with -1 for a word that no hit holds."""
        found: list[list[int]] = [[] for _ in phrases]
        if not any(phrases) or not self.words:
            return found
        tokens = tokenize_in([normalize("NFC", phrase) for phrase in phrases], self.language)
        tokens = as_in_hits(tokens, self.cuts, self.forms.keys)
        roots = stems_of(tokens.slices(tokens.text, np.arange(len(tokens.hit))), self.language)
        if self.language == "hebrew":
            roots = without_prefixes(roots, {*self.stems_from(0)}, alone=True)
        forms = _positions(self.forms.keys, tokens.key)
        terms = np.where(forms < 0, self.with_stems(roots), self.forms.term[forms])
        for phrase, term in zip(tokens.hit.tolist(), terms.tolist(), strict=True):
            found[phrase].append(term)
        return found

    def without(self, words: Sequence[str]) -> Self:
        """With these as further stop words."""
        stopped = [term for terms in self.find(words) for term in terms]
        return self.keeping(~np.isin(self.term, stopped))

    def keeping(self, tokens: Flags) -> Self:
        return replace(self, content=self.content & tokens, may_end=self.may_end & tokens)


def analyse(
    texts: Sequence[str],
    vocabulary: Vocabulary,
    tuning: Tuning = TUNING,
    alone: bool = False,
    other_languages: Sequence[str] = (),
) -> Terms:
    """With `alone`, only the vocabulary decides how a text is read, and never the other texts.

    No language is then looked for, but a text may be in one of `other_languages`.
    """
    found = find_words(texts, vocabulary, alone)
    tokens, keys, form, words = found.tokens, found.keys, found.form, found.words
    entries = found.entries
    rows = vocabulary.rows.take(entries)
    is_stop = rows >= vocabulary.first_stop
    no_content = is_stop | found.is_number | found.is_variable
    no_content |= tokens.end.take(found.first) - tokens.start.take(found.first) > _LONGEST_WORD

    new = (rows < 0).nonzero()[0]
    at, new_words = found.first.take(new), words.take(new).tolist()
    for place in (tokens.script.take(at) >= characters.HIRAGANA).nonzero()[0].tolist():
        no_content[new[place]] |= bool(GRAMMAR.fullmatch(new_words[place]))
    if vocabulary.language != "english":
        new_words = tokens.slices(tokens.text, at)
    stems = stems_of(new_words, vocabulary.language)
    if vocabulary.language == "hebrew":
        stems = without_prefixes(stems, vocabulary.stems, alone)
    if "" in stems:  # invisible characters alone
        no_content[new] |= np.array(stems) == ""
    for place in no_content.take(new).nonzero()[0].tolist():
        stems[place] = NO_CONTENT + new_words[place].lower()
    known, unknown = vocabulary.stems, [stem for stem in stems if stem not in vocabulary.stems]
    new_stems = dict(zip(dict.fromkeys(unknown), count(len(known))))
    rows[new] = [new_stems[stem] if stem in new_stems else known[stem] for stem in stems]

    _, example, term = np.unique(rows, return_index=True, return_inverse=True)
    content = ~no_content.take(form)
    others = set()
    own = np.bincount(tokens.hit, is_stop.take(form), len(texts))
    given = ((name, _written_in(name, tokens, keys, form, own)[1]) for name in other_languages)
    foreign = _foreign_stops(tokens, keys, form, own, vocabulary.language, tuning)
    for language, stops in given if alone else foreign:
        others.add(language)
        content &= ~stops
    is_number = found.is_number.take(form)
    numbers = is_number.nonzero()[0]
    codes, named = find_codes(tokens, numbers, content, entries.take(form[numbers]) > 0, alone)
    content[codes] = True
    may_end = content.copy()
    may_end[named] = True
    return Terms(
        tokens=tokens,
        vocabulary=vocabulary,
        other_languages=frozenset(others),
        forms=Forms(keys, words, term, form),
        term=term.take(form),
        content=content,
        may_end=may_end,
        is_number=is_number,
        words=words.take(example).tolist(),
        entry=entries.take(example),
        row=rows.take(example),
        new_stems=new_stems,
        cuts=found.cuts,
    )


def _positions(ordered: Ints, values: Ints) -> Ints:
    at = ordered.searchsorted(values)
    return np.where(ordered.take(at, mode="clip") == values, at, -1)


def _foreign_stops(
    tokens: Tokens,
    keys: Keys,
    form: Ints,
    own: Ints,
    language: str,
    tuning: Tuning,
) -> Iterator[tuple[str, Flags]]:
    """Each other language found, and its stop words' tokens in the hits that are written in it.

    Only the hits that lack the most stop words are identified. Stop words then tell the rest.
    """
    lacking = tuning.usual_stop_share * (tokens.bounds[1:] - tokens.bounds[:-1]) - own
    misses = 0
    while misses < _PROBES and lacking.max(initial=0) > 0.5:
        lacking[hit := int(lacking.argmax())] = 0
        misses += 1
        probed = np.arange(*tokens.bounds[hit : hit + 2])[:_PROBED_WORDS]
        words = [word.lower() for word in tokens.slices(tokens.text, probed)]
        if other := by_stop_words(words, language, tuning.foreign_stop_share):
            written, stops = _written_in(other, tokens, keys, form, own)
            misses -= bool(written[hit])
            lacking[written] = 0
            yield other, stops


def _written_in(
    language: str, tokens: Tokens, keys: Keys, form: Ints, own: Ints
) -> tuple[Flags, Flags]:
    """The hits with more of its stop words than their `own`, and those words' tokens in them."""
    theirs = (bare(language).look_up(keys) > 0).take(form)
    written = np.bincount(tokens.hit, theirs, len(own)) > own
    return written, theirs & written.take(tokens.hit)
