"""The documents that topics are learnt from."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Floats, Ints
from unbury.core.bags import Bags
from unbury.core.hits.documents import ids_of, indices_of, read_pages
from unbury.core.hits.fields import Hit
from unbury.core.logs.lines import Line, read_lines
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.reading import Reader


@dataclass(frozen=True)
class Sample:
    hits: Sequence[Hit]
    reader: Reader
    # A hash of each one's ID and text, to tell what was seen before. Empty when only assigning.
    fingerprints: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))

    @cached_property
    def ids(self) -> list[str]:
        return ids_of(self.hits)

    @cached_property
    def bags(self) -> Bags:
        return self.reader.bags(self.reader.texts(self.hits), to_learn=len(self.fingerprints) > 0)

    @cached_property
    def lines(self) -> list[Line]:
        return read_lines(self.reader.texts(self.hits))

    @cached_property
    def embeddings(self) -> Floats | None:
        return self.reader.embeddings(self.hits)

    def points(self, encoder: Encoder, documents: Ints | slice = slice(None)) -> Points:
        bags = self.bags.take(documents)
        return encoder.encode(bags, None if self.embeddings is None else self.embeddings[documents])

    def shared_stems(self, documents: Ints | slice = slice(None)) -> list[str]:
        """The stems that two of these documents contain, and that may be stored."""
        bags = self.bags.take(documents).without_copies()
        return [bags.stems[n] for n in np.flatnonzero((bags.df >= 2) & bags.shared)]


def without_repeats(
    hits: Sequence[Hit], paths: Sequence[str]
) -> tuple[list[Hit], NDArray[np.uint32]]:
    """Drops the documents that were given twice, and adds the fingerprints of the rest."""
    texts = (text for page in read_pages(hits, paths) for text in page.texts)
    kept: dict[tuple[str, str | None, int], Hit] = {}
    for hit, id_, index, text in zip(hits, ids_of(hits), indices_of(hits), texts, strict=True):
        marked = f"{hit.get('_id', hit.get('id'))} {text}".encode(errors="replace")
        kept.setdefault((id_, index, zlib.crc32(marked)), hit)
    return list(kept.values()), np.array([fingerprint for *_, fingerprint in kept], np.uint32)
