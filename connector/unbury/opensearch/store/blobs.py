"""Stores bytes in chunks. Writers save the reference last, so nobody reads a partial blob."""

import hashlib
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

from msgspec import Struct
from platformdirs import user_cache_path

from unbury.opensearch.store.indices import Store, decode, delete, put
from unbury.opensearch.store.locks import Lock

_CHUNK_BYTES = 3 << 20
_ON_DISK = 32


class Blob(Struct, frozen=True):
    name: str
    sha256: str
    size: int

    @classmethod
    def of(cls, name: str, data: bytes) -> Self:
        return cls(name, hashlib.sha256(data).hexdigest(), len(data))

    @property
    def keys(self) -> list[str]:
        return [f"{self.name}:{self.sha256}:{at}" for at in range(0, self.size, _CHUNK_BYTES)]

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


def write_blob(lock: Lock, name: str, data: bytes) -> Blob:
    blob = Blob.of(name, data)
    for number, key in enumerate(blob.keys):
        chunk = data[number * _CHUNK_BYTES : (number + 1) * _CHUNK_BYTES]
        lock.write(put(lock.store.spaces, key, {"kind": "chunk", "name": name, "data": chunk}))
    _cache(blob, data)
    return blob


def read_blob(store: Store, blob: Blob) -> bytes | None:
    """Returns None if the bytes are gone or damaged. A copy on disk spares the download."""
    with suppress(OSError):
        if blob.matches(data := _cache_file(blob.sha256).read_bytes()):
            return data
    hits = (store.document(store.spaces, key) for key in blob.keys)
    chunks = (decode(hit, dict) for hit in hits if hit)
    if not blob.matches(data := b"".join(b64decode(chunk.get("data", "")) for chunk in chunks)):
        return None
    _cache(blob, data)
    return data


def drop_blobs(lock: Lock, name: str, keep: set[str] | None = None) -> None:
    """Removes all chunks under a name, a killed writer's included, and their local copies."""
    index = lock.store.spaces
    gone = lock.store.ids(index, name=name) - (keep or set())
    lock.write(*(delete(index, key) for key in gone))
    for key in gone:
        if key.endswith(":0"):  # a blob's first chunk
            with suppress(OSError):
                _cache_file(key.split(":")[-2]).unlink()


def _cache_file(sha256: str) -> Path:
    return user_cache_path("unbury") / "spaces" / Path(sha256).name


def _cache(blob: Blob, data: bytes) -> None:
    """A blob holds the documents' words, so only this user may read its copy."""
    file = _cache_file(blob.sha256)
    with suppress(OSError):  # a cron container may have no disk
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(data)
        Path(draft.name).replace(file)
        for old in sorted(file.parent.iterdir(), key=lambda f: f.stat().st_mtime)[:-_ON_DISK]:
            old.unlink()
