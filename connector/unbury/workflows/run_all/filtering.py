"""Gives a topic set's topics their filters."""

from collections.abc import Collection
from dataclasses import replace

from unbury.core.filters.dsl import any_of, by_id
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import NO_PIPELINE
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import Cluster
from unbury.workflows.context import RunContext
from unbury.workflows.filters import tried, with_filters
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy

_KEYWORDS = 6


def with_run_filters(
    run: RunContext, scope: Scope, taxonomy: Taxonomy, topics: list[Cluster]
) -> list[Cluster]:
    """A topic's filter is its tag, which is exact, or without tags a pair of its keywords."""
    fields = run.collection.search_fields().shortened()
    targets = run.tagging.tagger.targets if run.tagging else []
    names = {f"{run.job.tag_field}.ids" + ".keyword" * (t.layout == "text") for t in targets}
    queries = {key: query for key, (_, query) in scope.categories.items()}

    def by_tag(cluster: Cluster) -> Json:
        tag = tag_prefix(run.job.name) + cluster.id
        return any_of([{"term": {name: tag}} for name in sorted(names)])

    def by_words(cluster: Cluster) -> Json:
        keywords = [*taxonomy.topics[cluster.id].keywords[:_KEYWORDS]]
        halves = [half for half in (keywords[::2], keywords[1::2]) if half]
        return fields.filter([[halves] if halves else []], _members(cluster))

    if targets:
        return with_filters(by_tag, topics)
    learnt = with_filters(by_words, [topic for topic in topics if topic.id not in queries])
    index = run.collection.search({}, NO_PIPELINE)
    done = {topic.id: topic for topic in tried(learnt, run.hits, run.store.client, index)}
    return [done.get(topic.id) or replace(topic, filter=queries[topic.id]) for topic in topics]


def with_recorded_filters(
    topics: list[Cluster], known: dict[str, Json], survivor: str, merged: Collection[str]
) -> list[Cluster]:
    """Until the next run, documents keep the tags of the topics that were merged away."""

    def filter_of(cluster: Cluster) -> Json:
        keys = [cluster.id, *(sorted(merged) if cluster.id == survivor else ())]
        return any_of([known[key] for key in keys if known.get(key)] or _members(cluster))

    return with_filters(filter_of, topics)


def _members(cluster: Cluster) -> list[Json]:
    return by_id(zip(cluster.indices, cluster.ids, strict=True), len(set(cluster.indices)) > 1)
