"""Reads documents into bags of stems, each document as it would be read alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import Flags, Floats, Ints, tally
from unbury.core.counting import count_pairs
from unbury.core.hits.documents import Texts, read_paths, sources_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, find
from unbury.core.lexicon.own import own_classes
from unbury.core.lexicon.synonyms import parse_synonyms
from unbury.core.space.model import Space
from unbury.core.text.matching import Concordance
from unbury.core.text.terms import Terms, analyse
from unbury.core.topic_set.boilerplate import Boilerplate
from unbury.limits import MAX_DOCUMENT_CHARS, MAX_LIST_CHARS
from unbury.settings import Settings

_PAGE = MAX_LIST_CHARS // MAX_DOCUMENT_CHARS - 50  # documents; so few are never cut to a share
_PROBE, _PROBE_CHARS = 1000, 3_000_000  # searched for boilerplate and other languages
_BATCH_CHARS = 2_000_000  # analysed at a time


@dataclass(frozen=True)
class Bags:
    counts: csr_array  # documents by stems
    stems: list[str]
    shared: Flags  # for each stem: two documents spell it alike, so it may be stored


@dataclass(frozen=True)
class Synonym:
    source: list[str]  # the stems of a word or phrase
    target: list[str]  # those that it is read as


@dataclass(frozen=True, eq=False)
class Reader:
    space: Space
    paths: list[str]
    vector_field: str | None
    stop_words: list[str]
    other_languages: list[str]  # whose stop words count too, in texts that are written in them
    boilerplate: Boilerplate
    synonyms: list[Synonym]  # the shortest first, so that a longer match wins

    @classmethod
    def fit(
        cls,
        hits: Sequence[Hit],
        space: Space,
        paths: list[str],
        vectors: str | None,
        settings: Settings,
    ) -> Self:
        texts = [
            text for page in pages(hits[:: len(hits) // _PROBE + 1], paths) for text in page.texts
        ]
        texts = texts[:: sum(map(len, texts)) // _PROBE_CHARS + 1]
        probe = analyse(texts, space.vocabulary)
        return cls(
            space=space,
            paths=paths,
            vector_field=vectors,
            stop_words=list(settings.stop_words),
            other_languages=sorted(probe.other_languages),
            boilerplate=Boilerplate.of(texts, probe),
            synonyms=sorted(_synonyms(settings.synonyms, space), key=lambda each: len(each.source)),
        )

    def pages(self, hits: Sequence[Hit]) -> Iterator[Texts]:
        """Without the boilerplate."""
        for page in pages(hits, self.paths):
            cut = (
                self.boilerplate.cut_from(batch, self.space.language)
                for batch in _batches(page.texts)
            )
            yield replace(page, texts=[text for batch in cut for text in batch])

    def embeddings(self, hits: Sequence[Hit]) -> Floats | None:
        """None if no hit has one."""
        if not (field := self.vector_field):
            return None
        found = (value for source in sources_of(hits) for value in find(source, field))
        return read_embeddings(hits, field) if any(v is not None for v in found) else None

    def bags(self, texts: Iterable[str], to_learn: bool = False) -> Bags:
        """No stem counts as shared unless they are read `to_learn` from."""
        columns: dict[str, int] = {}
        spellings: Counter[tuple[int, int]] = Counter()  # documents, by form and column
        parts = [csr_array((0, 0), dtype=np.float32)]
        for batch in _batches(texts):
            terms = self._analyse(batch)
            of_term = [columns.setdefault(stem, len(columns)) for stem in terms.stems_from(0)]
            of_token = np.where(terms.content, np.array(of_term, np.intp).take(terms.term), -1)
            self._replace_synonyms(terms, of_token, columns)
            at = (of_token >= 0).nonzero()[0]
            parts.append(
                count_pairs(terms.tokens.hit[at], of_token[at], (len(batch), len(columns)))
            )
            if to_learn:
                spellings.update(_spellings(terms, at, of_token[at]))
        for part in parts:
            part.resize(part.shape[0], len(columns))
        shared = np.zeros(len(columns), bool)
        shared[[column for (_, column), df in spellings.items() if df >= 2]] = True
        return Bags(vstack(parts, format="csr"), list(columns), shared)

    def _analyse(self, texts: list[str]) -> Terms:
        terms = analyse(
            texts, self.space.vocabulary, alone=True, other_languages=self.other_languages
        )
        return terms.without(self.stop_words) if self.stop_words else terms

    def _replace_synonyms(self, terms: Terms, of_token: Ints, columns: dict[str, int]) -> None:
        if not self.synonyms:
            return
        term_of = {stem: term for term, stem in enumerate(terms.stems_from(0))}
        concordance = Concordance(terms)
        for number in sorted(n for stem in term_of for n in self._by_first_stem.get(stem, ())):
            synonym = self.synonyms[number]
            starts = concordance.occurrences([term_of.get(stem, -1) for stem in synonym.source])
            if len(starts):
                target = [columns.setdefault(stem, len(columns)) for stem in synonym.target]
                at = starts[:, None] + np.arange(len(synonym.source))
                of_token[at] = [*target, *[-1] * at.shape[1]][: at.shape[1]]

    @cached_property
    def _by_first_stem(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, synonym in enumerate(self.synonyms):
            numbers.setdefault(synonym.source[0], []).append(number)
        return numbers


def pages(hits: Sequence[Hit], paths: Sequence[str]) -> Iterator[Texts]:
    for start in range(0, len(hits), _PAGE):
        yield read_paths(sources_of(hits[start : start + _PAGE]), paths)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _spellings(terms: Terms, tokens: Ints, columns: Ints) -> dict[tuple[int, int], int]:
    """How many texts hold the form of each of these tokens, by its key and its column."""
    forms, hits = terms.forms.of_token[tokens], terms.tokens.hit[tokens]
    column_of = np.zeros(len(terms.forms.keys), np.intp)
    column_of[forms] = columns
    held, df = tally(count_pairs(hits, forms, (terms.shape[0], len(column_of))).indices)
    keys = zip(terms.forms.keys.take(held).tolist(), column_of.take(held).tolist(), strict=True)
    return dict(zip(keys, df.tolist(), strict=True))


def _synonyms(lines: Sequence[str], space: Space) -> Iterator[Synonym]:
    """Each entry is read as the one of its class that the space knows best."""
    entries = [text for rule in parse_synonyms(lines) for text in rule.sources + rule.targets]
    if not entries:
        return
    terms = analyse(list(dict.fromkeys(entries)), space.vocabulary, alone=True)
    stems = terms.stems_from(0)
    df = np.append(space.df, 0).take(terms.row, mode="clip")
    for alike in own_classes(terms, lines):
        best = max(alike, key=lambda entry: df.take(entry.content).min())
        for entry in alike:
            if entry is not best:
                yield Synonym([stems[n] for n in entry.terms], [stems[n] for n in best.content])
