"""Adds to each topic how many of all the query's matches its filter selects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches, ranking_part
from unbury.opensearch.reading.searches import Search
from unbury.results import Cluster, Result
from unbury.workflows.report import both_levels

_PAGING = ("size", "from", "search_after", "collapse")  # they leave the matches as they are


def with_counts(result: Result, search: Search, send: Callable[[Search], Json]) -> Result:
    """Counts the topics and sub-topics in one request."""
    counts = iter(count_each([each.filter for each in both_levels(result.clusters)], search, send))
    return replace(result, clusters=[_counted(cluster, counts) for cluster in result.clusters])


def count_each(filters: Sequence[Json], among: Search, send: Callable[[Search], Json]) -> list[int]:
    """Counts, for each filter, the search's matches that it selects."""
    matches = countable(among)
    if not filters:
        return []
    topics = {"topics": {"filters": {"filters": [*filters]}}}
    answer = send(matches.plus(size=0, aggs=topics))
    return [bucket["doc_count"] for bucket in answer["aggregations"]["topics"]["buckets"]]


def countable(search: Search) -> Search:
    unpaged = search.without(*_PAGING)
    if part := ranking_part(unpaged.body):
        raise InputError(f"A search with `{part}` gives one page of hits, so it has no counts.")
    return all_matches(unpaged)


def _counted(cluster: Cluster, counts: Iterator[int]) -> Cluster:
    count = next(counts)
    return replace(cluster, count=count, children=[_counted(c, counts) for c in cluster.children])
