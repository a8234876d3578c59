"""A result list, read and weighed: what every later stage starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.hits.documents import Texts
from unbury.core.lexicon.classes import SynonymClasses, find_classes
from unbury.core.space.lsi import idf
from unbury.core.space.model import Space
from unbury.core.text.duplicates import originals, without_boilerplate
from unbury.core.text.identify import main_language
from unbury.core.text.language import named
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import Vocabulary, bare
from unbury.core.tuning import Tuning
from unbury.errors import InputError
from unbury.settings import Settings


@dataclass(frozen=True)
class AnalysedHits:
    """`terms` keeps synonyms apart. All else here is by synonym class."""

    terms: Terms
    classes: SynonymClasses
    space: Space | None
    embeddings: Floats | None  # the user's own
    title_ends: Ints  # in the tokens' text
    original: Ints  # for each hit, the first of its copies; -1 if there is nothing to go by
    distinct: Ints  # the hits that are their own original
    query: str
    query_classes: list[int]
    short_query: bool
    tuning: Tuning

    def only(self, hits: Sequence[int]) -> Self:
        """As if the other hits had nothing to go by."""
        numbers, original = np.array(hits, np.intp), np.full(len(self.original), -1)
        _, first, copy = np.unique(self.original[numbers], return_index=True, return_inverse=True)
        original[numbers] = np.where(self.original[numbers] < 0, -1, numbers[first][copy])
        return replace(self, original=original, distinct=np.unique(original[original >= 0]))

    @cached_property
    def in_query(self) -> Flags:
        """For each class."""
        flags = np.zeros(len(self.classes.of_term), bool)
        flags[self.query_classes] = True
        return flags

    @cached_property
    def list_df(self) -> Ints:
        """How many distinct hits of this list hold each class."""
        counts = self.classes.counts
        held = counts.indices
        if len(self.distinct) < len(self.original):
            is_distinct = self.original == np.arange(len(self.original))
            held = held[is_distinct.repeat(np.diff(counts.indptr))]
        return np.bincount(held, minlength=counts.shape[1])

    @cached_property
    def known(self) -> int:
        """How many terms the space knows. They are the first."""
        return int(self.terms.row.searchsorted(len(self.space.terms))) if self.space else 0

    @cached_property
    def collection_df(self) -> Ints:
        """How many of the space's documents hold each class; `list_df` for one that it lacks."""
        df = self.list_df.copy()
        if self.space:
            df[: self.known] = self.space.df.take(self.terms.row[: self.known])
        return df

    @cached_property
    def idf(self) -> Floats:
        """From `collection_df`."""
        documents = self.space.documents if self.space else len(self.distinct)
        return idf(np.minimum(self.collection_df, documents), documents)

    @cached_property
    def known_words(self) -> float:
        """Of the uses of words that several hits hold, or else of all, the share in the space."""
        if (vocabulary := self.terms.vocabulary).is_bare:
            return 1.0
        uses = self.list_df * (self.list_df >= 2)
        totals = (uses if np.count_nonzero(uses) else self.list_df).cumsum()
        if not len(totals) or not totals[-1]:
            return 1.0
        known = self.terms.row.searchsorted(vocabulary.first_stop)
        return float(totals[known - 1] / totals[-1]) if known else 0.0


def analyse_hits(
    read: Texts,
    query: str,
    space: Space | None,
    embeddings: Floats | None,
    settings: Settings,
    tuning: Tuning,
    keep_boilerplate: bool = False,
) -> AnalysedHits:
    terms = analyse(read.texts, _vocabulary(read.texts, space, settings), tuning)
    if settings.stop_words:
        terms = terms.without(settings.stop_words)
    original = originals(terms, embeddings)
    own = terms if keep_boilerplate else without_boilerplate(terms, original, tuning)
    if own is not terms:
        terms, original = own, originals(own, embeddings)
    classes = find_classes(terms, settings, tuning)
    asked = [term for term in terms.find([query])[0] if term < 0 or terms.df[term]]
    return AnalysedHits(
        terms=terms,
        classes=classes,
        space=space if space and space.dimensions > 1 else None,  # too small to teach anything
        embeddings=embeddings,
        title_ends=terms.tokens.offsets[:-1] + np.fromiter(read.title_lengths, np.intp),
        original=original,
        distinct=(original == np.arange(len(original))).nonzero()[0],
        query=query,
        query_classes=[int(classes.of_term[term]) for term in asked if term >= 0],
        short_query=len(asked) <= tuning.short_query * (2 if terms.tokens.paired else 1),
        tuning=tuning,
    )


def _vocabulary(texts: Sequence[str], space: Space | None, settings: Settings) -> Vocabulary:
    language = settings.language and named(settings.language)
    if space is None:
        return bare(language or main_language(texts))
    if language and language != space.language:
        raise InputError(
            f"The space was fitted on {space.language} text, but the language given is "
            f"{language}. Leave the language out, or fit a space with it."
        )
    return space.vocabulary
