"""Checks that this run made every write between two checkpoints.

Equal counts do not prove it. A checkpoint misses deleted documents, so it may miss one of our
writes while another writer's makes up the count. Bulk replies name no shard, so the newest
documents are read back and their checksums compared with those of the replies.
"""

from collections import Counter
from dataclasses import dataclass, field
from zlib import crc32

from opensearchpy import OpenSearch

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Checkpoint, Shards, changed_between
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import Search, index_lists

_BLOCK = 500  # sequence numbers that share a checksum, which keeps the record small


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
