"""The documents that topics are learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.bags import Bags
from unbury.core.hits.documents import ids_of
from unbury.core.hits.fields import Hit
from unbury.core.logs.lines import Line, read_lines
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.fingerprints import Fingerprints
from unbury.core.topic_set.reading import Reader


@dataclass(frozen=True)
class Sample:
    hits: Sequence[Hit]
    reader: Reader
    # Empty when only assigning.
    fingerprints: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint32))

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
