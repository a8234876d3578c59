"""The LSI space, and the bytes that it is stored as."""

import hashlib
import json
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unbury.core.text.terms import Vocabulary
from unbury.errors import InputError

FORMAT_VERSION = 1
_MAGIC = b"unbury space\n"
_HEAD = struct.Struct(f"<{len(_MAGIC)}sI32s")  # then JSON on one line, then the arrays


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """What a collection teaches about its words. Make one with `unbury.fit`."""

    language: str
    documents: int  # that it was learnt from
    terms: list[str]  # stems found in two or more documents, the commonest first
    forms: dict[str, int]  # words found in two or more documents -> their term's row
    frequency: NDArray[np.int32]  # documents that hold each term
    singular_values: NDArray[np.float32]
    # U, a row for each term, is directions * scales. A byte a value loses nothing measurable.
    scales: NDArray[np.float32]
    directions: NDArray[np.int8]
    themes: NDArray[np.float32]

    def __repr__(self) -> str:
        return (
            f"<Space: {self.language}, {self.documents:,} documents, {len(self.terms):,} terms, "
            f"{self.dimensions} dimensions>"
        )

    @property
    def dimensions(self) -> int:
        return len(self.singular_values)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        rows = dict(zip(self.terms, range(len(self.terms)), strict=True))
        return Vocabulary(self.language, rows, self.forms)

    @cached_property
    def checksum(self) -> str:
        digest: bytes = _HEAD.unpack_from(self.to_bytes())[2]
        return digest.hex()

    def to_bytes(self) -> bytes:
        names = ("language", "documents", "dimensions", "terms", "forms")
        facts = {name: getattr(self, name) for name in names} | {"themes": self.themes.shape}
        header = json.dumps(facts, separators=(",", ":"))
        arrays = (self.frequency, self.singular_values, self.scales, self.themes, self.directions)
        little_endian = (array.astype(array.dtype.newbyteorder("<")).tobytes() for array in arrays)
        body = b"".join((header.encode(), b"\n", *little_endian))
        return _HEAD.pack(_MAGIC, FORMAT_VERSION, hashlib.sha256(body).digest()) + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) < _HEAD.size or not data.startswith(_MAGIC):
            raise InputError("This is not a space that unbury saved.")
        _, version, digest = _HEAD.unpack_from(data)
        if version != FORMAT_VERSION:
            raise InputError(
                f"The space has format version {version}, and this unbury reads version "
                f"{FORMAT_VERSION}. Upgrade unbury, or fit the space again."
            )
        if hashlib.sha256(memoryview(data)[_HEAD.size :]).digest() != digest:
            raise InputError("The space is damaged or incomplete: its checksum does not match.")
        end = data.index(b"\n", _HEAD.size) + 1
        header = json.loads(data[_HEAD.size : end])
        rows, columns = len(header["terms"]), header.pop("dimensions")
        layout = np.dtype(
            [
                ("frequency", "<i4", (rows,)),
                ("singular_values", "<f4", (columns,)),
                ("scales", "<f4", (rows,)),
                ("themes", "<f4", tuple(header.pop("themes"))),
                ("directions", "i1", (rows, columns)),
            ]
        )
        record = np.ndarray((), layout, data, end)
        space = cls(**header, **{name: record[name].copy() for name in layout.names or ()})
        vars(space)["checksum"] = digest.hex()
        return space
