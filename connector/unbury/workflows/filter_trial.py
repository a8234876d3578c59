"""Tries the clusters' filters on the clustered hits in the index, and repairs those that fail.

Only the index knows how it reads a word. Its mapping does not show a default analyzer, and a role
that may search often may not read settings or call `_analyze`. So the trial is itself a search.
"""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from opensearchpy import OpenSearch, TransportError

from unbury.core.filters.dsl import Json, any_of, by_id, matches_in, takes_too_many, word_clauses
from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection
from unbury.opensearch.reading.searches import NO_PIPELINE, Search, send
from unbury.results import Cluster
from unbury.workflows.counts import count_each
from unbury.workflows.report import Found, both_levels

log = logging.getLogger(__name__)

Send = Callable[[Json], Json]  # a search body to its whole answer


class _Outcome(NamedTuple):
    misses_members: bool = False
    takes_too_many: bool = False


def sender(client: OpenSearch, collection: Collection) -> Send:
    return lambda body: send(client, collection.search(body, NO_PIPELINE))


def with_tried_filters(found: Found, client: OpenSearch, collection: Collection) -> Found:
    topics = tried(found.result.clusters, found.hits, sender(client, collection))
    return replace(found, result=replace(found.result, clusters=topics))


def tried(topics: list[Cluster], hits: Sequence[Json], send: Send) -> list[Cluster]:
    """Returns the topics, with filters that select all their members and few other hits."""
    if not all("_id" in hit for hit in hits):  # a search may ask for hits without their IDs
        return topics
    trial = _Trial(hits, send)
    outcomes, splits_words = trial.run(topics)
    if splits_words:  # an n-gram analyzer also cuts up the query, unless that names another
        topics = with_filters(_by_whole_words, topics)
        outcomes, _ = trial.run(topics)
    return [trial.repaired(topic, outcomes) for topic in topics]


class _Trial:
    def __init__(self, hits: Sequence[Json], send: Send) -> None:
        self._documents = [(hit.get("_index"), hit["_id"]) for hit in hits]
        self._name_indices = len({index for index, _ in self._documents}) > 1
        self._send = send

    def run(self, topics: list[Cluster]) -> tuple[dict[str, _Outcome], bool]:
        """Returns each cluster's outcome by its ID, and whether the index matches parts of words.

        It takes one request. If that fails, any filter may miss members.
        """
        outcomes = {cluster.id: _Outcome() for cluster in both_levels(topics)}
        if not (clusters := [each for each in both_levels(topics) if word_clauses(each.filter)]):
            return outcomes, False
        filters = [_misspelt(clusters[0].filter)]
        for cluster in clusters:
            missed = {"bool": {"filter": self._members(cluster), "must_not": cluster.filter}}
            filters += [cluster.filter, missed]
        search = Search("", {"query": any_of(by_id(self._documents))})
        try:
            misspelt, *counts = count_each(filters, search, lambda each: self._send(each.body))
        except (TransportError, UnburyError) as error:
            log.info("The filters list all members, because their trial failed: %s", error)
            return dict.fromkeys(outcomes, _Outcome(misses_members=True)), False
        for cluster, selected, misses in zip(clusters, counts[::2], counts[1::2], strict=True):
            members = len(cluster.ranks)
            too_many = takes_too_many(selected + misses - members, members, len(self._documents))
            outcomes[cluster.id] = _Outcome(misses > 0, too_many)
        return outcomes, misspelt > 0

    def repaired(
        self, cluster: Cluster, outcomes: dict[str, _Outcome], by_ids: bool = False
    ) -> Cluster:
        """A sub-topic goes `by_ids` if its topic does, so that it selects a part of the topic."""
        by_ids = by_ids or outcomes[cluster.id].takes_too_many
        if by_ids or outcomes[cluster.id].misses_members:
            words = [] if by_ids else word_clauses(cluster.filter)
            members = [self._members(cluster)] if cluster.ranks else []
            cluster = replace(cluster, filter=any_of(words + members))
        children = [self.repaired(child, outcomes, by_ids) for child in cluster.children]
        return replace(cluster, children=children)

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
