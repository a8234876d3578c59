"""Seeded samples of a search's matches."""

import hashlib
import heapq
from array import array
from collections.abc import Iterator
from contextlib import suppress

from opensearchpy import OpenSearch, RequestError

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import identities, scan
from unbury.opensearch.reading.searches import Identity, Search, count, identity

MOST_SLICES = 1024  # the default of index.max_slices_per_scroll


def sample(client: OpenSearch, matches: Search, size: int) -> list[Json]:
    """Returns about `size` of the matches, in order of ID."""
    total = count(client, matches)

    def draw(random_score: Json) -> list[Json]:
        drawn = {"query": matches.body["query"], "random_score": random_score}
        drawn |= {"boost_mode": "replace", "min_score": 1 - size / total}
        return sorted(_read(client, matches.plus(query={"function_score": drawn})), key=identity)

    if total <= size:
        return sorted(_read(client, matches), key=identity)
    try:
        return draw({"seed": 0, "field": "_seq_no"})
    except RequestError:  # without sequence numbers, the draw cannot be repeatable
        return draw({})


def stable_sample(client: OpenSearch, matches: Search, size: int, shards: int) -> list[Json]:
    """Returns a sample by hashes of the IDs, so that writes do not reshuffle it.

    `shards` is the most that any of the indices has.
    """
    if (total := count(client, matches)) <= size:
        return sorted(_read(client, matches), key=lambda hit: _hash_order(identity(hit)))
    # Of many matches, the first slice of each shard is enough. The server slices by _id too.
    parts = [matches]
    if (spare := min(total // (2 * size), MOST_SLICES // shards)) >= 2:
        slices = shards << spare.bit_length() - 1  # by powers of two, so that growth changes little
        parts = [matches.plus(slice={"id": number, "max": slices}) for number in range(shards)]
    keys = {key for part in parts for key in identities(client, part)}
    drawn = heapq.nsmallest(size, keys, key=_hash_order)
    found = {identity(hit): hit for hit in _read(client, matches.among(key[1] for key in drawn))}
    return [found[key] for key in drawn if key in found]


def _read(client: OpenSearch, search: Search) -> Iterator[Json]:
    for hit in scan(client, search):
        _pack_vectors(hit.get("_source", {}))
        yield hit


def _pack_vectors(node: Json) -> None:
    """As lists, a sample's embeddings would take eight times the memory."""
    for key, value in node.items():
        if isinstance(value, dict):
            _pack_vectors(value)
        elif isinstance(value, list) and value and set(map(type, value)) <= {float, int}:
            with suppress(OverflowError):
                node[key] = array("f", value)


def _hash_order(key: Identity) -> tuple[bytes, Identity]:
    return hashlib.blake2s(key[1].encode(errors="replace"), digest_size=8).digest(), key
