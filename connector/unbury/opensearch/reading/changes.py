"""Finds the documents written since a checkpoint. Each write takes its shard's next number."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from uuid import uuid4
from zlib import crc32

from opensearchpy import OpenSearch, RequestError

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import Search, hits_of, index_lists

Checkpoint = dict[str, list[int]]  # an index's history -> each shard's highest sequence number
_BLOCK = 500  # sequence numbers that share a checksum, which keeps the record small


@dataclass(frozen=True)
class Shards:
    """The shards of one open index."""

    index: str
    history: str  # changes whenever its sequence numbers start again or are rewound
    count: int


@dataclass(frozen=True)
class Changed:
    """The documents written since a checkpoint, in the shards that have one number."""

    shard: int
    condition: Json

    def narrow(self, search: Search) -> Search:
        return replace(search.where(self.condition), shard=self.shard)


def shards_of(client: OpenSearch, indices: list[str]) -> list[Shards]:
    ids = "index.uuid", "index.history.uuid"  # restoring a snapshot in place renews only the second
    found = index_settings(client, indices, *ids, "index.number_of_shards")
    return [
        Shards(name, ":".join(s[key] for key in ids if key in s), int(s["index.number_of_shards"]))
        for name, s in sorted(found.items())
    ]


def index_settings(client: OpenSearch, indices: Iterable[str], *names: str) -> dict[str, Json]:
    """Returns these settings of each index that still exists."""
    found: Json = {}
    for listing in index_lists(indices):
        found |= client.indices.get_settings(
            index=listing, name=",".join(names), flat_settings=True, ignore_unavailable=True
        )
    return {index: reply["settings"] for index, reply in found.items()}


def by_sequence_number(order: str) -> list[Json]:
    """Returns a sort that also works on an index that has no mapping yet."""
    return [{"_seq_no": {"order": order, "unmapped_type": "long"}}]


def checkpoint(client: OpenSearch, indices: list[Shards]) -> Checkpoint:
    def highest(index: str, shard: int) -> int:
        last = Search.plain(index, sort=by_sequence_number("desc"), track_total_hits=False)
        hits = hits_of(client, replace(last.plus(_source=False), shard=shard), 1)
        return int(hits[0]["sort"][0]) if hits else -1

    reached: Checkpoint = {}
    for each in indices:
        try:
            reached[each.history] = [highest(each.index, shard) for shard in range(each.count)]
        except RequestError:  # Elasticsearch can do without sequence numbers
            reached[uuid4().hex] = []  # so this checkpoint equals no other
    return reached


def changed_between(indices: list[Shards], before: Checkpoint, after: Checkpoint) -> list[Changed]:
    """An index that either checkpoint lacks counts as wholly changed."""
    by_shard: dict[int, list[Json]] = {}
    for each in indices:
        old, new = before.get(each.history, [-1] * each.count), after.get(each.history)
        for shard in range(each.count):
            conditions: list[Json] = [{"term": {"_index": each.index}}]
            if new is not None:
                if new[shard] <= old[shard]:
                    continue
                conditions.append({"range": {"_seq_no": {"gt": old[shard]}}})
            by_shard.setdefault(shard, []).append({"bool": {"filter": conditions}})
    return [Changed(shard, {"bool": {"should": any_of}}) for shard, any_of in by_shard.items()]


@dataclass
class Writes:
    count: int = 0
    checksums: Counter[tuple[str, int]] = field(default_factory=Counter)  # by index and block

    def note(self, written: Json) -> None:
        """Records an item of a bulk's reply, or a hit."""
        number = written["_seq_no"]
        self.count += 1
        checksum = crc32(written["_id"].encode(errors="replace"), number)
        self.checksums[written["_index"], number // _BLOCK] += checksum

    def add(self, other: "Writes") -> None:
        self.count += other.count
        self.checksums.update(other.checksums)


def are_all_writes(
    client: OpenSearch, own: Writes, indices: list[Shards], start: Checkpoint, end: Checkpoint
) -> bool:
    """Whether this run made every write between two checkpoints.

    Equal counts do not prove it. A checkpoint misses deleted documents, so it may miss one of our
    writes while another writer's makes up the count. Bulk replies name no shard, so the newest
    documents are read back and their checksums compared with those of the replies.
    """
    if own.count != sum(map(sum, end.values())) - sum(map(sum, start.values())):
        return False
    # Writes below the lowest of an index's checkpoints are covered, whichever shard they went to.
    first_block = {each.index: max(min(end[each.history]), 0) // _BLOCK for each in indices}
    before = {
        each.history: [max(n, first_block[each.index] * _BLOCK - 1) for n in start[each.history]]
        for each in indices
    }
    found = Writes()
    for names in index_lists(first_block):
        every = Search.plain(names, _source=False, seq_no_primary_term=True)
        for part in changed_between(indices, before, end):
            for hit in all_hits(client, part.narrow(every)):
                found.note(hit)
    return all(
        found.checksums[index, block] == checksum
        for (index, block), checksum in own.checksums.items()
        if block >= first_block.get(index, 0)
    )
