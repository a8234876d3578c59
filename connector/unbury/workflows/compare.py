"""Counts a job's topics among a query's matches, and by the values of a field.

Counts come from the tags, so they hold only the documents that the client may read. A topic with
no such document is left out.
"""

from collections import Counter

from scipy.special import bdtrc

from unbury.core.filters.dsl import any_of
from unbury.errors import InputError
from unbury.opensearch.collection import open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.breakdown import counts_by_value, filter_buckets, value_aggregation
from unbury.opensearch.reading.searches import MATCH_ALL, Search
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import NO_TOPIC, JobState
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import CountedTopic, TopicCounts
from unbury.workflows.counts import countable
from unbury.workflows.jobs.queries import Query, parse_query
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.upkeep import existing_state

_LEAST_LIFT = 1.2
_CHANCE = 0.01  # that a topic which is like all the others gets an over-represented value


def count_topics(
    store: Store, job: str, query: Query | Search | None = None, by: str | None = None
) -> TopicCounts:
    """Counts among the job's own documents, the query's matches in its index, or a search's."""
    state = existing_state(store, job)
    if not state.tagged or next((r.tags is None for r in state.runs if r.outcome == "ok"), True):
        raise InputError(f"Topics are counted by their tags. Run {job} with --tag-documents first.")
    search = countable(query if isinstance(query, Search) else _search(store, state, query))
    clusters = [c | {"id": c["cluster_id"]} for c in read_clusters(store, job)]
    filters: dict[str, Json] = {}
    for topic in clusters:
        if state.assigned:  # after a merge, the recorded filter has the tags of both topics
            filters |= {each["id"]: each.get("filter") for each in (topic, *topic["children"])}
        tags = [{"term": {f"{name}.ids": tag_prefix(job) + topic["id"]}} for name in state.tagged]
        filters[topic["id"]] = filters.get(topic["id"]) or any_of(tags)
    filters = {key: each for key, each in filters.items() if each}
    wanted = filters | {"all": MATCH_ALL}
    if not state.assigned:  # the clusters of a result list overlap
        wanted["placed"] = any_of([*filters.values()])
    within = value_aggregation(store.client, search, by) if by is not None else {}
    buckets = filter_buckets(store.client, search, wanted, within)
    overall, documents = counts_by_value(buckets["all"]), buckets["all"]["doc_count"]
    shares = {value: n / documents for value, n in overall.items()}

    def counted(topics: list[Json]) -> list[CountedTopic]:
        found = []
        for topic in topics:
            if size := buckets.get(key := topic["id"], {}).get("doc_count"):
                values, children = counts_by_value(buckets[key]), counted(topic["children"])
                facts = key, topic["label"], size, filters[key], children
                found.append(CountedTopic(*facts, values, _lifts(values, size, shares)))
        return sorted(found, key=lambda each: -each.size)

    topics = counted(clusters)
    placed = buckets["placed"]["doc_count"] if "placed" in buckets else sum(t.size for t in topics)
    sees_all = state.assigned and documents >= sum(state.assigned.counts.total.values())
    hidden = hidden_documents(state, clusters) if sees_all and query is None else 0
    subjects, unplaced = _subjects(clusters, topics, shares), max(documents - placed - hidden, 0)
    return TopicCounts(job, documents, unplaced, hidden, overall, subjects, topics)


def _search(store: Store, state: JobState, query: Query | None) -> Search:
    fields = state.learnt.fields if state.learnt and state.assigned else None
    collection = open_collection(store.client, state.index, fields or ())
    return query_search(collection, parse_query(state.query) if query is None else query)


def hidden_documents(state: JobState, clusters: list[Json]) -> int:
    """They have no tags, so this is the count of the last run that read every document."""
    counts = state.assigned.counts.total if state.assigned else {}
    in_topics = sum(n for key, n in counts.items() if key != NO_TOPIC)
    return max(in_topics - sum(int(cluster["size"]) for cluster in clusters), 0)


def _subjects(
    clusters: list[Json], topics: list[CountedTopic], shares: dict[str, float]
) -> list[CountedTopic]:
    subject_of = {c["id"]: c["subject"] for c in clusters if "subject" in c}
    subjects = []
    for key, label in {each["id"]: each["label"] for each in subject_of.values()}.items():
        if children := [t for t in topics if subject_of.get(t.id, {}).get("id") == key]:
            values = dict(sum((Counter(child.by) for child in children), Counter[str]()))
            size = sum(child.size for child in children)
            facts = key, label, size, any_of([child.filter for child in children]), children
            subjects.append(CountedTopic(*facts, values, _lifts(values, size, shares)))
    return sorted(subjects, key=lambda subject: -subject.size)


def _lifts(own: dict[str, int], size: int, shares: dict[str, float]) -> dict[str, float]:
    """Returns the values that a topic has too often for chance, by a binomial test."""
    lifts = {
        value: round(own[value] / size / share, 2)
        for value, share in shares.items()
        if own.get(value, 0) >= _LEAST_LIFT * size * share
        and bdtrc(own[value] - 1, size, share) < _CHANCE / len(shares)
    }
    return dict(sorted(lifts.items(), key=lambda each: -each[1]))
