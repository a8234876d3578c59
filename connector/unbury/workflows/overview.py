"""A job's topics as people review them: the new and the rising ones first, with examples."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from opensearchpy import AuthorizationException, NotFoundError, RequestError

from unbury.core.filters.dsl import with_ids
from unbury.core.hits.display import excerpt
from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import NO_PIPELINE, Search
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.workflows.browsing import JobDocuments, id_of, topic_words
from unbury.workflows.trends import Trend, trends_of
from unbury.workflows.upkeep import existing_state

_EXAMPLES, _LATEST = 3, 8  # of the latest, those with the most of the topic's words are shown
_UNREADABLE = AuthorizationException, NotFoundError, RequestError


@dataclass(frozen=True)
class Example:
    id: str
    index: str
    title: str | None  # or a passage, if that says more. None if the index cannot be read


@dataclass(frozen=True)
class ListedTopic:
    id: str
    label: str
    size: int
    broader: str | None
    keywords: list[str]
    pinned: bool
    trend: Literal["new", "rising"] | None
    lift: float | None
    since: str | None  # the first period that `recent` counts
    recent: int | None  # documents since then, or else those that the last run added
    expected: float | None  # how many its past rate would have brought
    counts: list[int]  # parallel to the overview's periods
    baseline: list[float]  # the expected count of each
    examples: list[Example]
    children: list["ListedTopic"]
    subject: str | None = None  # a topic's, by its ID
    description: str | None = None  # from a namer
    precision: float | None = None  # of a category, on held-out examples
    recall: float | None = None


@dataclass(frozen=True)
class ListedSubject:
    id: str
    label: str
    pinned: bool
    size: int
    topics: list[str]  # their IDs, the largest first
    description: str | None = None


@dataclass(frozen=True)
class Overview:
    job: str
    index: str
    query: str
    updated: datetime | None
    documents: int
    unplaced: int  # documents in no topic that is shown
    period: str | None
    periods: list[str]  # the start of each, the empty ones too
    totals: list[int]  # documents in each
    recent_periods: int  # how many of the last count as recent
    topics: list[ListedTopic]
    hidden: dict[str, str]  # ID -> label
    subjects: list[ListedSubject] = field(default_factory=list)  # the largest first


def overview(store: Store, job: str, *, examples: bool = True) -> Overview:
    """Without `examples` it does not read the job's index."""
    state = existing_state(store, job)
    clusters, assigned = read_clusters(store, job), state.assigned
    trends = trends_of(state.topics, state.learnt, assigned)
    documents = sum(assigned.counts.total.values()) if assigned else state.last_hits
    every = {id_of(each): each for top in clusters for each in (top, *top["children"])}
    shown = _examples(store, state, every) if examples else {}

    def precedence(topic: ListedTopic) -> tuple[bool, float, int]:
        """Sorts by how much happened, then by size. A topic moves up with its sub-topics."""
        own = not topic.trend, -trends.topics.get(topic.id, Trend()).excess, -topic.size
        return min([own, *map(precedence, topic.children)])

    def listed(cluster: Json) -> ListedTopic:
        trend = trends.topics.get(key := id_of(cluster), Trend())
        return ListedTopic(
            id=key,
            label=cluster["label"],
            size=cluster["size"],
            broader=cluster["broader"],
            keywords=cluster.get("keywords", []),
            pinned=cluster.get("pinned", False),
            trend=trend.kind,
            lift=trend.lift,
            since=trend.since,
            recent=trend.recent,
            expected=trend.expected,
            counts=[cluster.get("periods", {}).get(start, 0) for start in trends.periods],
            baseline=trends.baselines.get(key, []),
            examples=shown.get(key, []),
            children=sorted(map(listed, cluster["children"]), key=precedence),
            subject=cluster.get("subject", {}).get("id"),
            description=cluster.get("description"),
            precision=cluster.get("precision"),
            recall=cluster.get("recall"),
        )

    if assigned:
        placed = sum(cluster["size"] for cluster in clusters)
    else:
        placed = len({rank for cluster in clusters for rank in cluster["ranks"]})
    return Overview(
        job=job,
        index=state.index,
        query=state.query,
        updated=state.last_success,
        documents=documents,
        unplaced=max(documents - placed, 0),
        period=assigned.period if assigned else None,
        periods=trends.periods,
        totals=trends.totals,
        recent_periods=trends.recent_periods,
        topics=sorted(map(listed, clusters), key=precedence),
        hidden={topic.id: topic.label for topic in state.topics if topic.hidden},
        subjects=_subjects(clusters),
    )


def _subjects(clusters: list[Json]) -> list[ListedSubject]:
    subjects = []
    for key, subject in {
        c["subject"]["id"]: c["subject"] for c in clusters if "subject" in c
    }.items():
        topics = [c for c in clusters if c.get("subject", {}).get("id") == key]
        size = sum(topic["size"] for topic in topics)
        subjects.append(ListedSubject(**subject, size=size, topics=[*map(id_of, topics)]))
    return sorted(subjects, key=lambda subject: -subject.size)


def _examples(store: Store, state: JobState, clusters: dict[str, Json]) -> dict[str, list[Example]]:
    """Reads them from the user's index: recent documents if tags tell which, else typical ones."""
    fields = state.learnt.fields if state.learnt and state.assigned else None
    typical = {key: _typical(cluster) for key, cluster in clusters.items()}
    latest: dict[str, list[Json]] = {}
    with suppress(UnburyError, *_UNREADABLE):
        latest = JobDocuments.open(store, state.job).latest(clusters, _LATEST)
    ids = [id_ for key in clusters if not latest.get(key) for _, id_ in typical[key]]
    body = {"query": with_ids(ids), "_source": fields or True}
    hits = {}
    with suppress(*_UNREADABLE):
        for hit in all_hits(store.client, Search(state.index, body, NO_PIPELINE, skip_closed=True)):
            hits[hit["_index"], hit["_id"]] = hit

    def of(key: str) -> list[Example]:
        words = topic_words(clusters[key])
        if not latest.get(key):
            found = ((index, id_, hits.get((index, id_))) for index, id_ in typical[key])
            return [Example(id_, at, hit and excerpt(hit, fields, words)) for at, id_, hit in found]
        lines = {excerpt(hit, fields, words): hit for hit in latest[key]}
        best = sorted(lines, key=lambda line: -sum(words[w] for w in words if w in line.lower()))
        return [
            Example(lines[line]["_id"], lines[line]["_index"], line) for line in best[:_EXAMPLES]
        ]

    return {key: of(key) for key in clusters}


def _typical(cluster: Json) -> list[tuple[str, str]]:
    """Returns each example's index and ID. In a result list, the cluster's core serves."""
    if "examples" in cluster:
        return list(zip(cluster["example_indices"], cluster["examples"], strict=True))
    index_at = dict(zip(cluster["ranks"], cluster["indices"], strict=True))
    core = zip(cluster["core_ranks"], cluster["core"], strict=True)
    return [(index_at[rank], key) for rank, key in core][:_EXAMPLES]
