"""Counts a job's topics among a query's matches, and by the values of a field.

Counts come from the tags, so they hold only the documents that the client may read. A topic with
no such document is left out.
"""

from collections import Counter

from unbury.core.filters.dsl import any_of
from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import countable
from unbury.opensearch.reading.breakdown import counts_by_value, filter_buckets, value_aggregation
from unbury.opensearch.reading.searches import MATCH_ALL, Search
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import CountedTopic, TopicCounts
from unbury.workflows.jobs.queries import Query
from unbury.workflows.recorded import Recorded

_LEAST_LIFT = 1.2
_CHANCE = 0.01  # that a topic which is like all the others gets an over-represented value


def count_topics(
    recorded: Recorded, query: Query | Search | None = None, by: str | None = None
) -> TopicCounts:
    """Counts among the job's own documents, the query's matches in its index, or a search's."""
    store, state, job = recorded.store, recorded.state, recorded.state.job
    if not state.tagged or next((r.tags is None for r in state.runs if r.outcome == "ok"), True):
        raise InputError(f"Topics are counted by their tags. Run {job} with --tag-documents first.")
    search = countable(query if isinstance(query, Search) else recorded.search(query))
    # After a merge, a set's recorded filter has the tags of both topics.
    of_set = recorded.both_levels if state.assigned else []
    filters = {topic["id"]: topic["filter"] for topic in of_set if topic.get("filter")}
    for topic in recorded.topics:
        tags = [{"term": {f"{name}.ids": tag_prefix(job) + topic["id"]}} for name in state.tagged]
        filters.setdefault(topic["id"], any_of(tags))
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

    topics = counted(recorded.topics)
    placed = buckets["placed"]["doc_count"] if "placed" in buckets else sum(t.size for t in topics)
    sees_all = state.assigned and documents >= sum(state.assigned.counts.total.values())
    hidden = recorded.hidden_documents if sees_all and query is None else 0
    subjects, unplaced = _subjects(recorded, topics, shares), max(documents - placed - hidden, 0)
    return TopicCounts(job, documents, unplaced, hidden, overall, subjects, topics)


def _subjects(
    recorded: Recorded, topics: list[CountedTopic], shares: dict[str, float]
) -> list[CountedTopic]:
    subjects = []
    for subject, own in recorded.subjects:
        ids = {topic["id"] for topic in own}
        if children := [topic for topic in topics if topic.id in ids]:
            values = dict(sum((Counter(child.by) for child in children), Counter[str]()))
            size = sum(child.size for child in children)
            query = any_of([child.filter for child in children])
            facts = subject["id"], subject["label"], size, query, children
            subjects.append(CountedTopic(*facts, values, _lifts(values, size, shares)))
    return sorted(subjects, key=lambda subject: -subject.size)


def _lifts(own: dict[str, int], size: int, shares: dict[str, float]) -> dict[str, float]:
    """Returns the values that a topic has too often for chance, by a binomial test."""
    if not own:
        return {}
    from scipy.special import bdtrc  # slow to import, and needed only with a field

    lifts = {
        value: round(own[value] / size / share, 2)
        for value, share in shares.items()
        if own.get(value, 0) >= _LEAST_LIFT * size * share
        and bdtrc(own[value] - 1, size, share) < _CHANCE / len(shares)
    }
    return dict(sorted(lifts.items(), key=lambda each: -each[1]))
