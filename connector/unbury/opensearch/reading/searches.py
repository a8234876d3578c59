"""Sends a search, and refuses a partial answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import quote
from weakref import WeakKeyDictionary

from opensearchpy import OpenSearch, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.transport import request

Identity = tuple[str, str, str]  # index, _id and routing: an alias can return one _id many times

NO_PIPELINE = "_none"
MATCH_ALL: Json = {"match_all": {}}
_LIST_CHARS = 3000  # a request's first line may hold 4 kB
# How Elasticsearch rejects these. It has no default pipeline and no lagging replica to avoid.
_REFUSALS = {"pipeline": "parameter: [search_pipeline]", "primary": "no Preference for [_primary"}
_unsupported: WeakKeyDictionary[OpenSearch, set[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Search:
    """A search body, and where it is sent."""

    index: str
    body: Json
    pipeline: str | None = None  # None: the body's own, or else the index's default
    skip_closed: bool = False
    shard: int | None = None  # only this one of each index
    # Under segment replication a refresh reaches only primaries, so replicas lag behind.
    primary: Literal["_primary", "_primary_first"] | None = None
    params: tuple[tuple[str, str], ...] = ()  # of the URL, from a caller of the server

    @classmethod
    def plain(cls, index: str, query: Json = MATCH_ALL, **parts: object) -> Self:
        """Makes a search that sees the latest refresh, and that no default pipeline filters."""
        return cls(index, {"query": query, **parts}, NO_PIPELINE, primary="_primary_first")

    def plus(self, **parts: object) -> Self:
        return replace(self, body=self.body | parts)

    def without(self, *parts: str) -> Self:
        return replace(self, body={k: v for k, v in self.body.items() if k not in parts})

    def where(self, condition: Json) -> Self:
        query = self.body.get("query", MATCH_ALL)
        return self.plus(query={"bool": {"must": query, "filter": condition}})

    def among(self, ids: Iterable[str]) -> Self:
        return self.where({"ids": {"values": list(ids)}})


def identity(hit: Json) -> Identity:
    return hit["_index"], hit["_id"], hit.get("_routing", "")


def send(client: OpenSearch, search: Search, **params: str) -> Json:
    unsupported = _unsupported.setdefault(client, set())
    path = f"/{quote(search.index, safe=',*')}/_search"
    while True:
        known = set(unsupported)
        sent = params | _parameters(search, known) | dict(search.params)
        try:
            return whole(request(client, "POST", path, params=sent, body=search.body))
        except RequestError as error:
            refused = {name for name, words in _REFUSALS.items() if words in str(error.info)}
            if refused <= known:
                raise
            unsupported |= refused


def _parameters(search: Search, unsupported: set[str]) -> dict[str, str]:
    preferences = [] if search.shard is None else [f"_shards:{search.shard}"]
    if search.primary and "primary" not in unsupported:
        preferences.append(search.primary)
    # Copies of a shard score differently. A fixed string makes the server ask the same ones.
    preference = "|".join(preferences) or "unbury"
    params = {"allow_partial_search_results": "false", "preference": preference}
    if search.skip_closed:
        params["ignore_unavailable"] = "true"
    if search.pipeline and not (search.pipeline == NO_PIPELINE and "pipeline" in unsupported):
        params["search_pipeline"] = search.pipeline
    return params


def whole(answer: Json) -> Json:
    """Returns the answer, or raises if it is partial."""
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
    """Yields comma-separated lists that each fit in a URL. A pattern may match thousands."""
    listed = ""
    for name in names:
        if listed and len(quote(f"{listed},{name}", safe=",*")) > _LIST_CHARS:
            yield listed
            listed = ""
        listed = f"{listed},{name}" if listed else name
    if listed:
        yield listed
