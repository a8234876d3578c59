"""Finds the documents that carry a job's tags, however a reindex has left the field mapped."""

from collections.abc import Iterator, Sequence

from opensearchpy import OpenSearch, RequestError

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import identities, scan
from unbury.opensearch.reading.searches import (
    Identity,
    Search,
    aggregate,
    count,
    identity,
    index_lists,
)
from unbury.opensearch.tags.targets import Target
from unbury.opensearch.tags.values import carries, tag_prefix

_TAGS_A_REQUEST = 250  # a reply may hold 65,535 buckets, sub-aggregations included


def find_tagged(client: OpenSearch, targets: Sequence[Target], job: str) -> Iterator[Identity]:
    for search in tag_searches(client, targets, job):
        yield from identities(client, search)
    for target in targets:
        found = unsearchable_values(client, target)
        yield from (identity(hit) for hit in found if carries(hit, target.field, job))


def tag_searches(client: OpenSearch, targets: Sequence[Target], job: str) -> Iterator[Search]:
    """Yields searches for the tagged documents in indices that map the tags as keywords."""
    for names in index_lists(t.name for t in targets if t.layout in ("absent", "keyword")):
        path = f"{targets[0].field}.ids"
        search = Search.plain(names, {"prefix": {path: tag_prefix(job)}})
        try:
            found = count(client, search)
        except RequestError:  # search.allow_expensive_queries is off
            buckets = tag_buckets(client, Search.plain(names), path, job, {})
            found = len(tags := [tag_prefix(job) + key for key, _ in buckets])
            search = Search.plain(names, {"terms": {path: tags}})
        if found:
            yield search


def tag_buckets(
    client: OpenSearch, search: Search, path: str, job: str, within: Json
) -> Iterator[tuple[str, Json]]:
    """Yields each cluster ID of the job among the matches, and its bucket with `within`."""
    prefix = tag_prefix(job)
    listing = {"size": _TAGS_A_REQUEST, "sources": [{"tag": {"terms": {"field": path}}}]}
    after = {"tag": prefix}
    while True:
        buckets = aggregate(
            client, search, {"composite": listing | {"after": after}, "aggs": within}
        )
        ours = [bucket for bucket in buckets["buckets"] if bucket["key"]["tag"].startswith(prefix)]
        yield from ((bucket["key"]["tag"].removeprefix(prefix), bucket) for bucket in ours)
        if len(ours) < _TAGS_A_REQUEST:
            return
        after = ours[-1]["key"]


def unsearchable_levels(client: OpenSearch, target: Target) -> Iterator[Json]:
    """Yields the documents whose levels were copied in under a mapping of format version 1."""
    ids, topics = ({"exists": {"field": f"{target.field}.{name}"}} for name in ("ids", "topics"))
    query = {"bool": {"filter": ids, "must_not": topics}}
    search = Search.plain(target.name, query, _source=[f"{target.field}.topics"])
    return (hit for hit in scan(client, search) if hit["_source"].get(target.field))


def unsearchable_values(client: OpenSearch, target: Target) -> Iterator[Json]:
    """Yields the documents that have the field where no term query can see it."""
    if target.searchable:
        return
    exists = {"exists": {"field": f"{target.field}.ids"}}
    search = Search.plain(target.name, _source=[target.field])
    if target.layout in ("absent", "keyword"):
        search = search.plus(query={"bool": {"must_not": exists}})
    elif target.layout == "text" and not target.unverified:
        search = search.plus(query={"exists": {"field": target.field}})
    yield from (hit for hit in scan(client, search) if hit.get("_source"))
