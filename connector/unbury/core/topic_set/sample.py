"""The documents that topics are learnt from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Self

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.bags import Bags
from unbury.core.hits.documents import ids_of, indices_of, sources_of
from unbury.core.hits.fields import Hit, find
from unbury.core.logs.lines import Line, read_lines
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.fingerprints import Fingerprints, without_repeats
from unbury.core.topic_set.reading import Reader


@dataclass(frozen=True)
class Sample:
    hits: Sequence[Hit]
    reader: Reader
    # Empty when only assigning.
    fingerprints: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint32))

    @classmethod
    def to_learn(cls, hits: Sequence[Hit], reader: Reader) -> Self:
        """With fingerprints, and without the documents that were given twice."""
        hits, fingerprints = without_repeats(hits, reader.paths)
        return cls(hits, reader, fingerprints)

    @cached_property
    def ids(self) -> list[str]:
        return ids_of(self.hits)

    @cached_property
    def keys(self) -> list[list[str]]:
        """What each document is known by: a hash of its text, and its index and ID if it has them.

        So it is recognised after an edit, and in a copy of its index. An ID stands in for no text.
        """
        texts, keys = self.reader.texts(self.hits), []
        for text, index, id_ in zip(texts, indices_of(self.hits), self.ids, strict=True):
            content = text if text.strip() else f"\0{id_}"
            digest = blake2b(content.encode(errors="replace"), digest_size=8).hexdigest()
            keys.append([digest, f"{index}/{id_}"] if index else [digest])
        return keys

    def values(self, path: str | None) -> list[str]:
        """Each document's first value of a field as a label, or "" if it has none."""
        return [_label(find(source, path or "")) for source in sources_of(self.hits)]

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


def _label(found: Iterable[object]) -> str:
    value = next(iter(found), None)
    if isinstance(value, list | tuple):
        return _label(value)
    return " ".join(str(value).split()) if isinstance(value, str | int) else ""
