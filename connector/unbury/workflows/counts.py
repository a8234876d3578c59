"""Adds to each topic how many of all the query's matches its filter selects."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.refining import counting, counts_in
from unbury.opensearch.reading.searches import Search
from unbury.results import Cluster, Result
from unbury.workflows.report import both_levels


def with_counts(result: Result, search: Search, send: Callable[[Search], Json]) -> Result:
    """Counts the topics and sub-topics in one request."""
    request = counting(search, [cluster.filter for cluster in both_levels(result.clusters)])
    counts = iter(counts_in(send(request)) if result.clusters else ())
    return replace(result, clusters=[_counted(cluster, counts) for cluster in result.clusters])


def _counted(cluster: Cluster, counts: Iterator[int]) -> Cluster:
    count = next(counts)
    return replace(cluster, count=count, children=[_counted(c, counts) for c in cluster.children])
