"""The documents that topics are learnt from."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Floats, Ints
from unbury.core.hits.documents import ids_of, indices_of
from unbury.core.hits.fields import Hit
from unbury.core.logs.lines import Line, read_lines
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.reading import Bags, Reader, pages


@dataclass(frozen=True)
class Sample:
    hits: Sequence[Hit]
    reader: Reader
    # Of each one's ID and text, if it is to be learnt from. They tell what was seen before.
    fingerprints: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))

    @cached_property
    def ids(self) -> list[str]:
        return ids_of(self.hits)

    @cached_property
    def bags(self) -> Bags:
        return self.reader.bags(self.texts(), to_learn=len(self.fingerprints) > 0)

    @cached_property
    def whole_texts(self) -> list[str]:
        """With their boilerplate, which in a log is the template."""
        return [text for page in pages(self.hits, self.reader.paths) for text in page.texts]

    @cached_property
    def lines(self) -> list[Line]:
        return read_lines(self.whole_texts)

    def texts(self) -> Iterator[str]:
        return (text for page in self.reader.pages(self.hits) for text in page.texts)

    @cached_property
    def embeddings(self) -> Floats | None:
        return self.reader.embeddings(self.hits)

    def points(self, encoder: Encoder, documents: Ints | slice = slice(None)) -> Points:
        bags = replace(self.bags, counts=self.bags.counts[documents])
        return encoder.encode(bags, None if self.embeddings is None else self.embeddings[documents])

    def shared_stems(self, documents: Ints | slice = slice(None)) -> list[str]:
        """Those that two of these documents hold, and that may be stored."""
        bags = self.bags
        df = np.bincount(bags.counts[documents].indices, minlength=len(bags.stems))
        return [bags.stems[n] for n in ((df >= 2) & bags.shared).nonzero()[0]]


def without_repeats(
    hits: Sequence[Hit], paths: Sequence[str]
) -> tuple[list[Hit], NDArray[np.uint32]]:
    """With their fingerprints. A document given twice is one, or its words would seem shared."""
    texts = (text for page in pages(hits, paths) for text in page.texts)
    kept: dict[tuple[str, str | None, int], Hit] = {}
    for hit, id_, index, text in zip(hits, ids_of(hits), indices_of(hits), texts, strict=True):
        marked = f"{hit.get('_id', hit.get('id'))} {text}".encode(errors="replace")
        kept.setdefault((id_, index, zlib.crc32(marked)), hit)
    return list(kept.values()), np.array([fingerprint for *_, fingerprint in kept], np.uint32)
