"""The documents that topics are learnt from."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Floats, Ints
from unbury.core.hits.documents import ids_of, indices_of
from unbury.core.hits.fields import Hit
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.reading import Bags, Reader, pages


@dataclass(frozen=True)
class Sample:
    hits: Sequence[Hit]
    reader: Reader

    @cached_property
    def ids(self) -> list[str]:
        return ids_of(self.hits)

    @cached_property
    def bags(self) -> Bags:
        return self.reader.bags(self.texts())

    def texts(self) -> Iterator[str]:
        return (text for page in self.reader.pages(self.hits) for text in page.texts)

    @cached_property
    def embeddings(self) -> Floats | None:
        return self.reader.embeddings(self.hits)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint32]:
        return fingerprints(self.hits, self.reader.paths)

    def points(self, encoder: Encoder, documents: Ints | slice = slice(None)) -> Points:
        bags = replace(self.bags, counts=self.bags.counts[documents])
        return encoder.encode(bags, None if self.embeddings is None else self.embeddings[documents])

    def shared_stems(self, documents: Ints | slice = slice(None)) -> list[str]:
        """Those that two of these documents hold, and that may be stored."""
        bags = self.bags
        df = np.bincount(bags.counts[documents].indices, minlength=len(bags.stems))
        return [bags.stems[n] for n in ((df >= 2) & bags.shared).nonzero()[0]]


def fingerprints(hits: Sequence[Hit], paths: Sequence[str]) -> NDArray[np.uint32]:
    """Of each document's ID and text. They tell what an update has seen before."""
    texts = (text for page in pages(hits, paths) for text in page.texts)
    both = (
        f"{hit.get('_id', hit.get('id'))} {text}" for hit, text in zip(hits, texts, strict=True)
    )
    return np.array([zlib.crc32(each.encode(errors="replace")) for each in both], np.uint32)


def without_repeats(hits: Sequence[Hit], paths: Sequence[str]) -> list[Hit]:
    """A document that is given twice is one, or its words would pass for shared."""
    kept: dict[object, Hit] = {}
    marks = zip(hits, ids_of(hits), indices_of(hits), fingerprints(hits, paths), strict=True)
    for hit, *key in marks:
        kept.setdefault(tuple(key), hit)
    return list(kept.values())
