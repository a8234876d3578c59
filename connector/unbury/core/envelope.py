"""What stands before the bytes of anything stored: its kind, its version and its checksum."""

import hashlib
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from unbury.errors import InputError


@dataclass(frozen=True)
class Envelope:
    magic: bytes
    version: int  # that is written; every earlier one can be read
    kind: str  # as errors call it
    remedy: str  # for another version, beside upgrading

    @property
    def _head(self) -> struct.Struct:
        return struct.Struct(f"<{len(self.magic)}sI32s")

    def around(self, body: bytes) -> bytes:
        return self._head.pack(self.magic, self.version, hashlib.sha256(body).digest()) + body

    def checksum(self, data: bytes) -> str:
        """As stated, in hex."""
        return str(self._head.unpack_from(data)[2].hex())

    def version_of(self, data: bytes) -> int:
        """The version that the bytes were written in."""
        return int(self._head.unpack_from(data)[1])

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """A checksum shows only that the bytes are those of their writer, who may be another."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"The {self.kind} is damaged: {error}.") from error

    def body_start(self, data: bytes) -> int:
        """Refuses what is of another kind or a later version, or is damaged."""
        is_bytes, start = isinstance(data, bytes | bytearray), self._head.size
        if not is_bytes or len(data) < start or not data.startswith(self.magic):
            raise InputError(f"This is not a {self.kind} that unbury saved.")
        _, version, digest = self._head.unpack_from(data)
        if not 1 <= version <= self.version:
            raise InputError(
                f"The {self.kind} has format version {version}, and this unbury reads up to "
                f"version {self.version}. Upgrade unbury, or {self.remedy}."
            )
        if hashlib.sha256(memoryview(data)[start:]).digest() != digest:
            raise InputError(
                f"The {self.kind} is damaged or incomplete: its checksum does not match."
            )
        return start
