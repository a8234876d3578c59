"""Runs the clusters' filters on the index: to repair those that fail, and to count their matches.

Only the index knows how it reads a word. Its mapping does not show a default analyzer, and a role
that may search often may not read settings or call `_analyze`. So the trial is itself a search.
"""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace

from opensearchpy import OpenSearch, TransportError

from unbury.core.filters.dsl import Json, any_of, by_id, matches_in, takes_too_many, word_clauses
from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection
from unbury.opensearch.reading.bodies import countable
from unbury.opensearch.reading.breakdown import filter_buckets
from unbury.opensearch.reading.searches import NO_PIPELINE, Search
from unbury.results import Cluster, Result
from unbury.workflows.report import Found, both_levels

log = logging.getLogger(__name__)


def with_counts(result: Result, client: OpenSearch, search: Search) -> Result:
    """Adds to each topic and sub-topic how many of all the search's matches its filter selects."""
    filters = {cluster.id: cluster.filter for cluster in both_levels(result.clusters)}
    buckets = filter_buckets(client, countable(search), filters, {})

    def counted(cluster: Cluster) -> Cluster:
        count = buckets.get(cluster.id, {}).get("doc_count", 0)
        return replace(cluster, count=count, children=[*map(counted, cluster.children)])

    return replace(result, clusters=[*map(counted, result.clusters)])


def with_tried_filters(found: Found, client: OpenSearch, collection: Collection) -> Found:
    topics = tried(found.result.clusters, found.hits, client, collection.search({}, NO_PIPELINE))
    return replace(found, result=replace(found.result, clusters=topics))


def tried(
    topics: list[Cluster], hits: Sequence[Json], client: OpenSearch, index: Search
) -> list[Cluster]:
    """Returns the topics, with filters that select all their members and few other hits."""
    if not all("_id" in hit for hit in hits):  # a search may ask for hits without their IDs
        return topics
    trial = _Trial(hits, client, index)
    if trial.run(topics):  # an n-gram analyzer also cuts up the query, unless that names another
        trial.run(topics := with_filters(_by_whole_words, topics))
    return [*map(trial.repaired, topics)]


class _Trial:
    def __init__(self, hits: Sequence[Json], client: OpenSearch, index: Search) -> None:
        self._documents = [(hit.get("_index"), hit["_id"]) for hit in hits]
        self._name_indices = len({index for index, _ in self._documents}) > 1
        self._client, self._search = client, index.plus(query=any_of(by_id(self._documents)))
        self._misses_members: dict[str, bool] = {}  # both by cluster ID
        self._takes_too_many: dict[str, bool] = {}

    def run(self, topics: list[Cluster]) -> bool:
        """Notes how each filter fails, and returns whether the index matches parts of words.

        It takes one request. If that fails, any filter may miss members.
        """
        if not (clusters := [each for each in both_levels(topics) if word_clauses(each.filter)]):
            return False
        filters = {"misspelt": _misspelt(clusters[0].filter)}
        for cluster in clusters:
            missed = {"bool": {"filter": self._members(cluster), "must_not": cluster.filter}}
            filters |= {cluster.id: cluster.filter, f"{cluster.id} missed": missed}
        try:
            buckets = filter_buckets(self._client, self._search, filters, {})
        except (TransportError, UnburyError) as error:
            log.info("The filters list all members, because their trial failed: %s", error)
            self._misses_members = {cluster.id: True for cluster in both_levels(topics)}
            return False
        counts = {key: bucket["doc_count"] for key, bucket in buckets.items()}
        for cluster in clusters:
            members, misses = len(cluster.ranks), counts[f"{cluster.id} missed"]
            others = counts[cluster.id] + misses - members
            self._misses_members[cluster.id] = misses > 0
            self._takes_too_many[cluster.id] = takes_too_many(others, members, len(self._documents))
        return bool(counts["misspelt"])

    def repaired(self, cluster: Cluster, by_ids: bool = False) -> Cluster:
        """A sub-topic goes `by_ids` if its topic does, so that it selects a part of the topic."""
        by_ids = by_ids or self._takes_too_many.get(cluster.id, False)
        if by_ids or self._misses_members.get(cluster.id):
            words = [] if by_ids else word_clauses(cluster.filter)
            members = [self._members(cluster)] if cluster.ranks else []
            cluster = replace(cluster, filter=any_of(words + members))
        return replace(cluster, children=[self.repaired(each, by_ids) for each in cluster.children])

    def _members(self, cluster: Cluster) -> Json:
        members = (self._documents[rank - 1] for rank in cluster.ranks)
        return any_of(by_id(members, self._name_indices))


def _misspelt(query: Json) -> Json:
    """The filter's words with an ending that no word has, so that only n-grams can match them."""
    words = deepcopy(any_of(word_clauses(query)))
    for match in matches_in(words):
        match["query"] = " ".join(f"{word}qzxj" for word in match["query"].split())
    return words


def _by_whole_words(cluster: Cluster) -> Json:
    query = deepcopy(cluster.filter)
    for match in matches_in(query):
        match["analyzer"] = "standard"
    return query


def with_filters(filter_of: Callable[[Cluster], Json], clusters: list[Cluster]) -> list[Cluster]:
    """Returns copies of the clusters and their sub-clusters, with new filters."""
    return [
        replace(each, filter=filter_of(each), children=with_filters(filter_of, each.children))
        for each in clusters
    ]
