"""Spaces stored in the cluster, and copies of them in memory.

A copy is used only after the caller's own client has read the manifest that names its checksum.
"""

import hashlib
import json
import threading
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from unbury.core.space.model import Space
from unbury.core.text.language import named
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.blobs import Blob, drop_blobs, read_blob
from unbury.opensearch.store.indices import Store, decode, delete, put
from unbury.opensearch.store.locks import Lock

_IN_MEMORY = 8
_loaded: dict[str, Space] = {}
_loading = threading.Lock()


class Manifest(Struct, frozen=True, tag_field="kind", tag="space"):
    name: str
    index: str
    fields: list[str]
    language: str
    query: str | Json | None  # chose the documents; None for the whole index
    documents: int
    terms: int
    dimensions: int
    asked_dimensions: int
    fitted: datetime
    blob: Blob
    model: str | None = None  # what taught it
    asked_model: str = "auto"


def space_name(
    index: str, fields: Sequence[str], language: str | None = None, query: object = None
) -> str:
    """Returns a space's ID. `language` is the one asked for, not the one identified."""
    key = json.dumps([index, sorted(fields), language and named(language), query], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def find_manifest(store: Store, name: str) -> Manifest | None:
    """Takes one small request. The space has changed if `blob.sha256` has."""
    return decode(hit, Manifest) if (hit := store.document(store.spaces, name)) else None


def list_manifests(store: Store, index: str | None = None) -> list[Manifest]:
    hits = store.documents(store.spaces, kind="space", **({"index": index} if index else {}))
    return sorted((decode(hit, Manifest) for hit in hits), key=lambda m: (m.index, m.name))


def best_manifest(
    manifests: Iterable[Manifest], fields: Sequence[str], language: str | None, query: object = None
) -> Manifest | None:
    """Returns the space with the most similar fields, of those for this language and query."""
    language = language and named(language)
    roots = {field.split(".")[0] for field in fields}

    def nearness(manifest: Manifest) -> tuple[float, bool, bool, datetime]:
        theirs = {field.split(".")[0] for field in manifest.fields}
        return (
            len(roots & theirs) / len(roots | theirs),
            manifest.name == space_name(manifest.index, fields, language, query),
            manifest.name == space_name(manifest.index, manifest.fields, language, query),
            manifest.fitted,
        )

    usable = (m for m in manifests if m.query == query and language in (None, m.language))
    return max((m for m in usable if nearness(m)[0]), key=nearness, default=None)


def load_space(store: Store, manifest: Manifest) -> Space | None:
    """Returns None if its chunks are damaged, or were replaced since the manifest was read."""
    blob = manifest.blob
    with _loading:
        if blob.sha256 not in _loaded:
            if (data := read_blob(store, blob)) is None:
                return None
            if len(_loaded) >= _IN_MEMORY:
                del _loaded[next(iter(_loaded))]
            _loaded[blob.sha256] = Space.from_bytes(data)
        return _loaded[blob.sha256]


def find_space(store: Store, name: str) -> tuple[Manifest, Space] | None:
    for _ in range(2):  # a refit may replace the chunks between two requests
        if not (manifest := find_manifest(store, name)):
            return None
        if space := load_space(store, manifest):
            return manifest, space
    return None


def publish(lock: Lock, manifest: Manifest) -> None:
    """Makes readers use the chunks that were stored for this manifest."""
    lock.write(put(lock.store.spaces, manifest.name, manifest))
    drop_blobs(lock, manifest.name, keep={manifest.name, *manifest.blob.keys})


def remove(lock: Lock, manifest: Manifest) -> None:
    lock.write(delete(lock.store.spaces, manifest.name))
    drop_blobs(lock, manifest.name)
