"""A job's topics with their counts and filters, as they are reported and remembered."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from unbury.core.filters.dsl import any_of, by_id
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import NO_PIPELINE
from unbury.opensearch.store.records import Assignment, SetRecord, TopicRecord
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import Cluster
from unbury.topics import Topic
from unbury.workflows.context import RunContext
from unbury.workflows.filters import tried, with_filters
from unbury.workflows.report import Tracked
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy
from unbury.workflows.trends import trends_of

_KEYWORDS = 6


class Description(NamedTuple):
    clusters: list[Cluster]  # largest first, with the top hits as members
    tracked: dict[str, Tracked]
    records: list[TopicRecord]
    pins: dict[str, str]


def describe(taxonomy: Taxonomy, learnt: SetRecord, assigned: Assignment) -> Description:
    """A topic that is hidden, retired or empty gets a record, but no cluster."""
    sizes = taxonomy.sizes(assigned.counts.total)
    periods = {start: taxonomy.sizes(counts) for start, counts in assigned.counts.periods.items()}
    topics = sorted(taxonomy.topics.values(), key=lambda topic: (-sizes[topic.id], topic.id))
    parents = {child.id: topic.id for topic in topics for child in topic.children}
    top_hits = defaultdict[str, dict[int, tuple[str, str]]](dict)  # by rank: its index and ID
    for rank, (index, document, finest) in enumerate(assigned.top, 1):
        for key in taxonomy.paths.get(finest, ()):
            top_hits[key][rank] = index, document
    below = defaultdict[tuple[str, ...], list[Topic]](list)
    for topic in topics:
        if sizes[topic.id]:
            below[taxonomy.paths[topic.id][:-1]].append(topic)

    def cluster(topic: Topic) -> Cluster:
        hits = top_hits[topic.id]
        core = {rank: document for rank, (_, document) in hits.items() if document in topic.core}
        return Cluster(
            id=topic.id,
            label=topic.label,
            score=sizes[topic.id] / sum(assigned.counts.total.values()),
            ids=[document for _, document in hits.values()],
            indices=[index for index, _ in hits.values()],
            ranks=[*hits],
            core=[*core.values()],
            core_ranks=[*core],
            synonyms=topic.synonyms,
            broader=topic.broader,
            coverage=topic.coverage,
            children=[*map(cluster, below[(topic.id,)])],
        )

    def record(topic: Topic) -> TopicRecord:
        members = dict.fromkeys([*top_hits[topic.id].values(), *learnt.examples.get(topic.id, [])])
        return TopicRecord(
            id=topic.id,
            label=topic.label,
            size=sizes[topic.id],
            members=[document for _, document in members],
            indices=[index for index, _ in members],
            phrases=dict.fromkeys(map(str.casefold, topic.keywords), 1.0),
            first_seen=learnt.first_seen[topic.id],
            absent=int(not sizes[topic.id]),
            parent=parents.get(topic.id),
            hidden=topic.hidden,
        )

    trends, tracked = trends_of(records := [*map(record, topics)], learnt, assigned), {}
    for topic in topics:
        examples, trend = learnt.examples.get(key := topic.id, []), trends.of(topic.id)
        by_period = {start: counts[key] for start, counts in periods.items() if counts[key]}
        tracked[key] = Tracked(
            first_seen=learnt.first_seen[key],
            pinned=topic.pinned,
            size=sizes[key],
            keywords=list(topic.keywords),
            examples=[document for _, document in examples],
            example_indices=[index for index, _ in examples],
            periods=by_period if assigned.period else None,
            trend=trend.kind,
            lift=trend.lift,
            recent=trend.recent,
            expected=trend.expected,
            precision=topic.precision,
            recall=topic.recall,
            subject=taxonomy.subjects.get(key),
            description=topic.description,
        )
    pins = {topic.id: topic.label for topic in topics if topic.pinned}
    return Description([*map(cluster, below[()])], tracked, records, pins)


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
