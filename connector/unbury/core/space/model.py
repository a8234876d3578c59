"""The LSI space, and the bytes that it is stored as."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.envelope import Envelope
from unbury.core.reading import Traits
from unbury.core.space.loops import project, weigh
from unbury.core.space.themes import WIDTHS
from unbury.core.text.language import named
from unbury.core.text.vocabulary import Vocabulary
from unbury.errors import InputError

FORMAT_VERSION = 2
_ENVELOPE = Envelope(b"unbury space\n", FORMAT_VERSION, "space", "fit the space again")


@dataclass(frozen=True, eq=False)
class QuantisedMatrix:
    """A row of numbers for each term. Keeping each in one byte loses nothing measurable."""

    scales: NDArray[np.float32]
    steps: NDArray[np.int8]

    @classmethod
    def of(cls, rows: Floats) -> Self:
        scales = np.maximum(np.abs(rows).max(axis=1, initial=0) / 127, 1e-30).astype(np.float32)
        return cls(scales, np.rint(rows / scales[:, None]).astype(np.int8))

    def project(self, hits: csr_array, rows: Ints, columns: int | None = None) -> Floats:
        """Each hit's weighted sum of its terms' `rows`. One past the matrix's end adds nothing."""
        return project(hits, rows, self.scales, self.steps, columns or self.steps.shape[1])


@dataclass(frozen=True, eq=False)
class Meanings:
    """What a sentence encoder taught: a text's vector is the sum of its terms' rows."""

    table: QuantisedMatrix
    mean: NDArray[np.float32]  # of the model's vectors
    axes: NDArray[np.float32]  # from the model's vectors, less that mean, to the table's columns

    def of(self, counts: csr_array, rows: Ints, is_counted: Flags) -> Floats:
        """Returns each text's vector. `rows` and `is_counted` have an entry for each column."""
        return self.table.project(weigh(counts, is_counted.astype(np.float32)), rows)


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """What a collection teaches about its words. Make one with `unbury.fit`."""

    language: str
    documents: int  # that it was learnt from
    terms: list[str]  # the stems of `forms`, the commonest first
    forms: dict[str, int]  # words found in two or more documents -> their term's row
    df: NDArray[np.int32]  # documents that hold each term
    singular_values: NDArray[np.float32]
    basis: QuantisedMatrix  # U, with the direction of the documents' mean moved to a last column
    themes: QuantisedMatrix
    traits: Traits | None = None  # format 1 has none, so they are decided on the texts at hand
    is_multilingual: bool = False  # whether much of the collection is in other languages
    model: str | None = None  # what taught it
    meanings: Meanings | None = None

    def __repr__(self) -> str:
        return (
            f"<Space: {self.language}, {self.documents:,} documents, {len(self.terms):,} terms, "
            f"{self.dimensions} dimensions{f', taught by {self.model}' if self.model else ''}>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Space.from_bytes, (self.to_bytes(),)  # without what has been cached

    @property
    def dimensions(self) -> int:
        return len(self.singular_values)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        conventions = self.traits.conventions if self.traits else None
        return Vocabulary(self.language, self.terms, self.forms, conventions)

    def check_language(self, language: str | None) -> None:
        """Refuses a language other than its own."""
        if language and named(language) != self.language:
            raise InputError(
                f"The space was fitted on {self.language} text, but the language given is "
                f"{named(language)}. Leave the language out, or fit a space with it."
            )

    @cached_property
    def checksum(self) -> str:
        return _ENVELOPE.checksum(self.to_bytes())

    def to_bytes(self) -> bytes:
        """A line of JSON, and then the arrays that it lists. A new one goes at their end."""
        facts = {name: getattr(self, name) for name in ("language", "documents", "terms", "forms")}
        if self.traits:  # so a space of format 1 keeps its checksum
            facts |= {name: getattr(self, name) for name in ("traits", "is_multilingual", "model")}
        arrays: list[NDArray[np.generic]] = [self.df, self.singular_values]
        arrays += [self.basis.scales, self.themes.scales, self.basis.steps, self.themes.steps]
        if meanings := self.meanings:
            arrays += [meanings.table.scales, meanings.table.steps, meanings.mean, meanings.axes]
        facts["arrays"] = [(array.dtype.str, array.shape) for array in arrays]
        header = msgspec.json.encode(facts)
        body = b"".join((header, b"\n", *(array.tobytes() for array in arrays)))
        return _ENVELOPE.around(body)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        start = _ENVELOPE.body_start(data)
        with _ENVELOPE.decoding():
            end = data.index(b"\n", start) + 1
            facts, arrays = msgspec.json.decode(data[start:end]), []
            for kind, shape in facts.pop("arrays"):
                array = np.frombuffer(data, kind, math.prod(shape), end).reshape(shape)
                arrays.append(np.require(array, requirements="A"))
                end += array.nbytes
            df, values, basis_scales, theme_scales, basis, themes, *taught = arrays
            if taught:
                scales, steps, mean, axes = taught
                facts["meanings"] = Meanings(QuantisedMatrix(scales, steps), mean, axes)
            facts["traits"] = msgspec.convert(facts.get("traits"), Traits | None)
            space = cls(
                **facts,
                df=df,
                singular_values=values,
                basis=QuantisedMatrix(basis_scales, basis),
                themes=QuantisedMatrix(theme_scales, themes),
            )
            space._check()
        vars(space)["checksum"] = _ENVELOPE.checksum(data)
        return space

    def _check(self) -> None:
        basis, themes, rows = self.basis, self.themes, self.forms.values()
        tables = [basis, themes, self.meanings.table] if self.meanings else [basis, themes]
        by_term = [self.df, *(array for table in tables for array in (table.scales, table.steps))]
        if any(len(array) != len(self.terms) for array in by_term):
            raise ValueError("its arrays do not have a row for each term")
        if rows and not 0 <= min(rows) <= max(rows) < len(self.terms):
            raise ValueError("a word belongs to no term")
        if basis.steps.shape[1] < self.dimensions or themes.steps.shape[1] not in WIDTHS:
            raise ValueError("its arrays have the wrong widths")
        if self.terms and self.documents < 1:
            raise ValueError("it has terms but no document")
