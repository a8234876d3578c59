"""Bytes stored in chunks. The writer saves its reference to them last, so none is read in part."""

import hashlib
from base64 import b64decode

from msgspec import Struct

from unbury.opensearch.store.indices import Store, delete, put
from unbury.opensearch.store.locks import Lock

_CHUNK_BYTES = 3 << 20


class Blob(Struct, frozen=True):
    name: str
    sha256: str
    size: int

    @property
    def keys(self) -> list[str]:
        return [f"{self.name}:{self.sha256}:{at}" for at in range(0, self.size, _CHUNK_BYTES)]

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


def write_blob(lock: Lock, name: str, data: bytes) -> Blob:
    blob = Blob(name, hashlib.sha256(data).hexdigest(), len(data))
    for number, key in enumerate(blob.keys):
        chunk = data[number * _CHUNK_BYTES : (number + 1) * _CHUNK_BYTES]
        lock.write(put(lock.store.spaces, key, {"kind": "chunk", "name": name, "data": chunk}))
    return blob


def read_blob(store: Store, blob: Blob) -> bytes | None:
    """None if the bytes are gone or damaged."""
    chunks = (store.get(store.spaces, key, dict) or {} for key in blob.keys)
    data = b"".join(b64decode(chunk.get("data", "")) for chunk in chunks)
    return data if blob.matches(data) else None


def drop_blobs(lock: Lock, name: str, keep: set[str] | None = None) -> None:
    """Removes what is stored under a name, including all that a killed writer left."""
    index = lock.store.spaces
    lock.write(*(delete(index, key) for key in lock.store.ids(index, name=name) - (keep or set())))
