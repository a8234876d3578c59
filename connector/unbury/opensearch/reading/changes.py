"""Finds the documents written since a checkpoint. Each write takes its shard's next number."""

from dataclasses import dataclass, replace

from opensearchpy import OpenSearch

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search, hits_of, index_lists

Checkpoint = dict[str, list[int]]  # an index's UUID -> each shard's highest sequence number


@dataclass(frozen=True)
class Shards:
    """One open index."""

    index: str
    uuid: str
    count: int


@dataclass(frozen=True)
class Changed:
    """The newer documents in the shards of one number."""

    shard: int
    condition: Json

    def narrow(self, search: Search) -> Search:
        return replace(search.where(self.condition), shard=self.shard)


def shards_of(client: OpenSearch, indices: list[str]) -> list[Shards]:
    names = "index.uuid,index.number_of_shards"
    found: Json = {}
    for listing in index_lists(indices):
        found |= client.indices.get_settings(index=listing, name=names, flat_settings=True)
    settings = {name: found[name]["settings"] for name in sorted(found)}
    return [
        Shards(n, s["index.uuid"], int(s["index.number_of_shards"])) for n, s in settings.items()
    ]


def checkpoint(client: OpenSearch, indices: list[Shards]) -> Checkpoint:
    def highest(index: str, shard: int) -> int:
        last = Search.plain(index, {"match_all": {}}, sort=[{"_seq_no": "desc"}], _source=False)
        hits = hits_of(client, replace(last.plus(track_total_hits=False), shard=shard), 1)
        return int(hits[0]["sort"][0]) if hits else -1

    return {each.uuid: [highest(each.index, n) for n in range(each.count)] for each in indices}


def changed_between(indices: list[Shards], before: Checkpoint, after: Checkpoint) -> list[Changed]:
    """All of an index that `before` does not know has changed."""
    by_shard: dict[int, list[Json]] = {}
    for each in indices:
        seen = before.get(each.uuid, [-1] * each.count)
        for shard, (old, new) in enumerate(zip(seen, after[each.uuid], strict=True)):
            if new > old:
                newer = [{"term": {"_index": each.index}}, {"range": {"_seq_no": {"gt": old}}}]
                by_shard.setdefault(shard, []).append({"bool": {"filter": newer}})
    return [Changed(shard, {"bool": {"should": any_of}}) for shard, any_of in by_shard.items()]
