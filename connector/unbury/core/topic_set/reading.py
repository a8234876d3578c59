"""How a topic set reads documents: which fields, by which traits and with which synonyms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core.arrays import Floats
from unbury.core.bags import Bags
from unbury.core.hits.documents import Texts, read_pages, sources_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, find
from unbury.core.lexicon.own import own_classes
from unbury.core.lexicon.synonyms import parse_synonyms
from unbury.core.reading import TextReader, Traits
from unbury.core.space.model import Space
from unbury.core.text.synonyms import Synonym
from unbury.core.text.terms import analyse
from unbury.settings import Settings


@dataclass(frozen=True, eq=False)
class Reader:
    space: Space
    paths: list[str]
    vector_field: str | None
    stop_words: list[str]
    traits: Traits  # the space's, if it has any
    synonyms: list[Synonym]

    @classmethod
    def fit(
        cls,
        hits: Sequence[Hit],
        space: Space,
        paths: list[str],
        vectors: str | None,
        settings: Settings,
    ) -> Self:
        texts = (text for page in read_pages(hits, paths) for text in page.texts)
        traits = space.traits or TextReader.fit([*texts], space.vocabulary).traits
        synonyms = [*_synonyms(settings.synonyms, space)]
        return cls(space, paths, vectors, [*settings.stop_words], traits, synonyms)

    @cached_property
    def text_reader(self) -> TextReader:
        vocabulary = self.space.vocabulary.adapted(self.traits.conventions)
        return TextReader(vocabulary, self.traits, self.stop_words)

    def pages(self, hits: Sequence[Hit]) -> Iterator[Texts]:
        return read_pages(hits, self.paths)

    def texts(self, hits: Sequence[Hit]) -> Iterator[str]:
        return (text for page in self.pages(hits) for text in page.texts)

    def bags(self, texts: Iterable[str], to_learn: bool = False) -> Bags:
        """No stem counts as shared unless the texts are read `to_learn` from."""
        return Bags.of(self.text_reader.read_batches(texts), to_learn, self.synonyms)

    def embeddings(self, hits: Sequence[Hit]) -> Floats | None:
        """None if no hit has one."""
        if not (field := self.vector_field):
            return None
        found = (value for source in sources_of(hits) for value in find(source, field))
        return read_embeddings(hits, field) if any(v is not None for v in found) else None


def _synonyms(lines: Sequence[str], space: Space) -> Iterator[Synonym]:
    """Each entry is read as the one of its class that the space knows best."""
    entries = [text for rule in parse_synonyms(lines) for text in rule.sources + rule.targets]
    if not entries:
        return
    terms = analyse(list(dict.fromkeys(entries)), space.vocabulary)
    stems = terms.stems_from(0)
    df = np.append(space.df, 0).take(terms.row, mode="clip")
    for alike in own_classes(terms, lines):
        best = max(alike, key=lambda entry: df.take(entry.content).min())
        for entry in alike:
            if entry is not best:
                yield Synonym([stems[n] for n in entry.terms], [stems[n] for n in best.content])
