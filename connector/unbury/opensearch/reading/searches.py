"""One search, and the whole answer to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote
from weakref import WeakSet

from opensearchpy import OpenSearch, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.transport import request

Identity = tuple[str, str, str]  # index, _id and routing: an alias can return one _id many times

NO_PIPELINE = "_none"
_LIST_CHARS = 3000  # a request's first line may hold 4 kB
_lacking_pipelines: WeakSet[OpenSearch] = WeakSet()


@dataclass(frozen=True)
class Search:
    """A search body, and where it is sent."""

    index: str
    body: Json
    pipeline: str | None = None  # None: the body's own, or else the index's default
    skip_closed: bool = False
    shard: int | None = None  # only this one of each index

    @classmethod
    def plain(cls, index: str, query: Json, **parts: object) -> Self:
        """For unbury's own reads, which no default pipeline may filter or cut short."""
        return cls(index, {"query": query, **parts}, NO_PIPELINE)

    def plus(self, **parts: object) -> Self:
        return replace(self, body=self.body | parts)

    def where(self, condition: Json) -> Self:
        query = self.body.get("query", {"match_all": {}})
        return self.plus(query={"bool": {"must": query, "filter": condition}})

    def among(self, ids: Iterable[str]) -> Self:
        return self.where({"ids": {"values": list(ids)}})


def identity(hit: Json) -> Identity:
    return hit["_index"], hit["_id"], hit.get("_routing", "")


def send(client: OpenSearch, search: Search, **params: str) -> Json:
    # Copies of a shard score differently, so always ask the same ones.
    preference = "unbury" if search.shard is None else f"_shards:{search.shard}"
    params |= {"allow_partial_search_results": "false", "preference": preference}
    if search.skip_closed:
        params["ignore_unavailable"] = "true"
    unknown_here = search.pipeline == NO_PIPELINE and client in _lacking_pipelines
    if search.pipeline and not unknown_here:
        params["search_pipeline"] = search.pipeline
    path = f"/{quote(search.index, safe=',*')}/_search"
    try:
        return whole(request(client, "POST", path, params=dict(params), body=search.body))
    except RequestError as error:
        refused = "unrecognized parameter: [search_pipeline]" in str(error.info)
        if not refused or params.pop("search_pipeline", None) != NO_PIPELINE:
            raise
    _lacking_pipelines.add(client)  # Elasticsearch has none to turn off
    return send(client, search, **params)


def whole(answer: Json) -> Json:
    shards = answer["_shards"]
    if shards["failed"] or shards["successful"] < shards["total"]:
        raise UnburyError(
            f"Only {shards['successful']} of {shards['total']} shards answered the search."
        )
    if answer["timed_out"]:
        raise UnburyError("The search timed out, so its hits are incomplete.")
    return answer


def hits_of(client: OpenSearch, search: Search, size: int) -> list[Json]:
    return list(send(client, search.plus(size=size))["hits"]["hits"])


def count(client: OpenSearch, search: Search) -> int:
    return int(send(client, search.plus(size=0, track_total_hits=True))["hits"]["total"]["value"])


def aggregate(client: OpenSearch, search: Search, aggregation: Json) -> Json:
    return dict(send(client, search.plus(size=0, aggs={"it": aggregation}))["aggregations"]["it"])


def index_lists(names: Iterable[str]) -> Iterator[str]:
    """Comma-separated, each short enough for a URL: a pattern can stand for years of indices."""
    listed = ""
    for name in names:
        if listed and len(listed) + len(quote(name)) > _LIST_CHARS:
            yield listed
            listed = ""
        listed = f"{listed},{name}" if listed else name
    if listed:
        yield listed
