"""A job's topics with their counts and filters, as they are reported and remembered."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from unbury.core.filters.dsl import any_of, by_id
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import NO_PIPELINE
from unbury.opensearch.store.records import Assignment, SetRecord, TopicRecord
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import Cluster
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
    ranks = defaultdict(list)
    for rank, (_, _, finest) in enumerate(assigned.top, 1):
        for key in taxonomy.shown_in(finest):
            ranks[key].append(rank)
    below: defaultdict[str | None, list[Cluster]] = defaultdict(list)
    parents = {child.id: key for key, top in taxonomy.topics.items() for child in top.children}
    for key in sorted(+sizes, key=lambda key: (-sizes[key], key)):
        *above, cluster = taxonomy.paths[key]
        below[above[0].id if above else None].append(cluster)

    def filled(cluster: Cluster) -> Cluster:
        hits = [assigned.top[rank - 1] for rank in ranks[cluster.id]]
        topic = taxonomy.topics.get(cluster.id)
        core = [n for n, hit in enumerate(hits) if topic and hit[1] in topic.core]
        return replace(
            cluster,
            score=sizes[cluster.id] / sum(assigned.counts.total.values()),
            ids=[hit[1] for hit in hits],
            indices=[hit[0] for hit in hits],
            ranks=ranks[cluster.id],
            core=[hits[n][1] for n in core],
            core_ranks=[ranks[cluster.id][n] for n in core],
            children=list(map(filled, below[cluster.id])),
        )

    labels = {key: topic.label for key, topic in taxonomy.topics.items()} | taxonomy.by_query
    pins = {key: topic.label for key, topic in taxonomy.topics.items() if topic.pinned}
    tracked, records = {}, []
    for key in sorted(labels, key=lambda key: (-sizes[key], key)):
        topic, first_seen = taxonomy.topics.get(key), learnt.first_seen[key]
        examples = learnt.examples.get(key, [])
        by_period = {start: counts[key] for start, counts in periods.items() if counts[key]}
        tracked[key] = Tracked(
            first_seen=first_seen,
            pinned=key in pins,
            size=sizes[key],
            keywords=list(topic.keywords) if topic else [],
            examples=[document for _, document in examples],
            example_indices=[index for index, _ in examples],
            periods=by_period if assigned.period else None,
            precision=topic.precision if topic else None,
            recall=topic.recall if topic else None,
            subject=taxonomy.subjects.get(key),
            description=topic.description if topic else None,
        )
        members = dict.fromkeys([*(assigned.top[rank - 1][:2] for rank in ranks[key]), *examples])
        record = TopicRecord(
            id=key,
            label=labels[key],
            size=sizes[key],
            members=[document for _, document in members],
            indices=[index for index, _ in members],
            phrases=dict.fromkeys(map(str.casefold, topic.keywords if topic else ()), 1.0),
            first_seen=first_seen,
            absent=int(not sizes[key]),
            parent=parents.get(key),
            hidden=bool(topic and topic.hidden),
        )
        records.append(record)
    for key, trend in trends_of(records, learnt, assigned).topics.items():
        figures = {"lift": trend.lift, "recent": trend.recent, "expected": trend.expected}
        tracked[key] = structs.replace(tracked[key], trend=trend.kind, **figures)
    return Description([*map(filled, below[None])], tracked, records, pins)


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
