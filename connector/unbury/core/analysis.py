"""A result list, read and weighed: what every later stage starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints, df_of
from unbury.core.hits.documents import Texts
from unbury.core.lexicon.classes import SynonymClasses, find_classes
from unbury.core.logs.detection import find_log
from unbury.core.logs.templates import Log
from unbury.core.reading import TextReader
from unbury.core.space.lsi import idf
from unbury.core.space.model import Space
from unbury.core.text.collection import analyse_collection
from unbury.core.text.duplicates import content_keys, originals, sources, wording_keys
from unbury.core.text.identify import main_language
from unbury.core.text.language import named
from unbury.core.text.terms import Terms, analyse
from unbury.core.tuning import Tuning
from unbury.settings import Settings


@dataclass(frozen=True)
class AnalysedHits:
    """`terms` keeps synonyms apart. All else here is by synonym class."""

    terms: Terms
    classes: SynonymClasses
    space: Space | None
    embeddings: Floats | None  # the user's own
    title_ends: Ints  # in the tokens' text
    original: Ints  # for each hit, the first of its copies; -1 if it has no words or embedding
    distinct: Ints  # the hits that are their own original
    query: str
    query_classes: list[int]
    short_query: bool
    is_log: bool  # the collection that the hits come from
    log: Log | None  # the hits, if they had to be parsed to tell that
    tuning: Tuning

    def only(self, hits: Sequence[int]) -> Self:
        """Treats the other hits as empty."""
        numbers, original = np.array(hits, np.intp), np.full(len(self.original), -1)
        _, first, copy = np.unique(self.original[numbers], return_index=True, return_inverse=True)
        original[numbers] = np.where(self.original[numbers] < 0, -1, numbers[first][copy])
        return replace(self, original=original, distinct=np.unique(original[original >= 0]))

    @cached_property
    def source(self) -> Ints:
        """For each hit, the first of its near copies. A stored word needs two such sources."""
        return sources(content_keys(self.terms.counts, self.terms.df), wording_keys(self.terms))

    @cached_property
    def in_query(self) -> Flags:
        """Flags the classes of the query's words."""
        flags = np.zeros(len(self.classes.of_term), bool)
        flags[self.query_classes] = True
        return flags

    @cached_property
    def list_df(self) -> Ints:
        """The number of distinct hits in this list that contain each class."""
        counts = self.classes.counts
        if len(self.distinct) == len(self.original):
            return df_of(counts)
        is_distinct = self.original == np.arange(len(self.original))
        columns = counts.indices[is_distinct.repeat(np.diff(counts.indptr))]
        return np.bincount(columns, minlength=counts.shape[1])

    @cached_property
    def known(self) -> int:
        """How many terms the space knows. They are the first."""
        return int(self.terms.row.searchsorted(len(self.space.terms))) if self.space else 0

    @cached_property
    def collection_df(self) -> Ints:
        """Each class's document frequency in the space, or else its `list_df`."""
        df = self.list_df.copy()
        if self.space:
            df[: self.known] = self.space.df.take(self.terms.row[: self.known])
        return df

    @cached_property
    def idf(self) -> Floats:
        """The inverse document frequency of each class, from `collection_df`."""
        documents = self.space.documents if self.space else len(self.distinct)
        return idf(np.minimum(self.collection_df, documents), documents)

    @cached_property
    def known_words(self) -> float:
        """The share of word uses that the space knows, among words in two hits if there are any."""
        if (vocabulary := self.terms.vocabulary).is_bare:
            return 1.0
        uses = self.list_df * (self.list_df >= 2)
        totals = (uses if np.count_nonzero(uses) else self.list_df).cumsum()
        if not len(totals) or not totals[-1]:
            return 1.0
        known = self.terms.row.searchsorted(vocabulary.first_stop)
        return float(totals[known - 1] / totals[-1]) if known else 0.0


def is_short_query(content_terms: int, terms: Terms) -> bool:
    """Whether it has up to three words. A longer query does not span all the topics."""
    return content_terms <= (6 if terms.tokens.paired else 3)


def analyse_hits(
    read: Texts,
    query: str,
    space: Space | None,
    embeddings: Floats | None,
    settings: Settings,
    tuning: Tuning,
    reader: TextReader | None = None,
) -> AnalysedHits:
    """A topic set passes its own `reader`. Otherwise it is the space's, or is made for the hits."""
    if reader:
        terms, log = reader.read(read.texts), None
    else:
        reader, terms, log = _read(read.texts, space, settings)
    original = originals(terms, embeddings)
    classes = find_classes(terms, settings, tuning)
    asked = [term for term in terms.find([query])[0] if term < 0 or terms.df[term]]
    return AnalysedHits(
        terms=terms,
        classes=classes,
        space=space if space and space.dimensions > 1 else None,  # a smaller one is of no use
        embeddings=embeddings,
        title_ends=terms.tokens.offsets[:-1] + np.fromiter(read.title_lengths, np.intp),
        original=original,
        distinct=(original == np.arange(len(original))).nonzero()[0],
        query=query,
        query_classes=[int(classes.of_term[term]) for term in asked if term >= 0],
        short_query=is_short_query(len(asked), terms),
        is_log=reader.traits.is_log,
        log=log,
        tuning=tuning,
    )


def _read(
    texts: list[str], space: Space | None, settings: Settings
) -> tuple[TextReader, Terms, Log | None]:
    if space is None:
        language = named(settings.language) if settings.language else main_language(texts)
        terms = analyse_collection(texts, language)
    else:
        space.check_language(settings.language)
        terms = analyse(texts, space.vocabulary)
    if space and space.traits:
        reader, log = TextReader(space.vocabulary, space.traits, settings.stop_words), None
    else:
        log = find_log(texts, terms.tokens)
        reader = replace(TextReader.of_analysed(terms, log), stop_words=settings.stop_words)
    return reader, reader.read(texts, terms), log
