"""The one reader of texts, for result lists, topic sets and the fitting of a space.

A text is read alone. Whatever depends on the other texts is decided once, as a collection's traits.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from unbury.core.logs.detection import find_log, printed_lines
from unbury.core.logs.templates import Log
from unbury.core.text.boilerplate import Boilerplate
from unbury.core.text.foreign import find_languages
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import Conventions, Vocabulary

_SAMPLE_TEXTS, _SAMPLE_CHARS = 6000, 1_000_000  # that decide the traits of a large collection
_BATCH_CHARS = 2_000_000  # analysed at a time


@dataclass(frozen=True)
class Traits:
    """What only a whole collection can tell about how to read its texts. A space stores them."""

    conventions: Conventions
    boilerplate: Boilerplate
    is_log: bool

    def keeping(self, words: Iterable[str]) -> Self:
        """Drops the codes that name any other word, so that the rest may be stored."""
        allowed = {*map(str.lower, words)}
        codes = tuple(code for code in self.conventions.codes if allowed.issuperset(code.split()))
        return replace(self, conventions=replace(self.conventions, codes=codes))


@dataclass(frozen=True, eq=False)
class TextReader:
    vocabulary: Vocabulary
    traits: Traits
    stop_words: Sequence[str] = ()  # the user's own

    @classmethod
    def fit(cls, texts: Sequence[str], vocabulary: Vocabulary) -> Self:
        """Decides the traits of a collection, from a seeded sample if it is large."""
        size = min(_SAMPLE_TEXTS, len(texts) * _SAMPLE_CHARS // max(sum(map(len, texts)), 1))
        sample = random.Random(0).sample(texts, size) if size < len(texts) else texts
        terms = analyse(sample, vocabulary)
        return cls.of_analysed(terms, find_log(sample, terms.tokens))

    @classmethod
    def of_analysed(cls, terms: Terms, log: Log | None) -> Self:
        """Decides the traits of texts that have been analysed, and parsed if they are a log."""
        vocabulary = terms.vocabulary
        # A vocabulary that was learnt from the texts knows their languages already.
        if not vocabulary.is_bare and (languages := tuple(find_languages(terms.forms, vocabulary))):
            conventions = replace(vocabulary.conventions, other_languages=languages)
            vocabulary = vocabulary.adapted(conventions)
        is_prose = ~printed_lines(log) if log else np.ones(terms.shape[0], bool)
        boilerplate = Boilerplate.find(terms, is_prose)
        return cls(vocabulary, Traits(vocabulary.conventions, boilerplate, log is not None))

    def read(self, texts: Sequence[str], analysed: Terms | None = None) -> Terms:
        """Pass their terms as `analysed` if those are at hand, which may spare analysing again."""
        if analysed is None or analysed.vocabulary is not self.vocabulary:
            analysed = analyse(texts, self.vocabulary)
        terms = self.traits.boilerplate.removed_from(analysed)
        return terms.without(self.stop_words) if self.stop_words else terms

    def read_batches(self, texts: Iterable[str]) -> Iterator[Terms]:
        """Reads any number of texts in bounded memory."""
        batch, size = [], 0
        for text in texts:
            batch.append(text)
            if (size := size + len(text)) >= _BATCH_CHARS:
                yield self.read(batch)
                batch, size = [], 0
        if batch:
            yield self.read(batch)
