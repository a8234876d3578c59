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
from unbury.opensearch.store.indices import Store
from unbury.workflows.browsing import JobDocuments, topic_words
from unbury.workflows.recorded import Recorded
from unbury.workflows.trends import trends_of

_EXAMPLES, _LATEST = 3, 8  # of the latest, those with the most of the topic's words are shown
_UNREADABLE = AuthorizationException, NotFoundError, RequestError
_AS_RECORDED = {"id", "label", "size", "broader", "keywords", "pinned"}
_AS_RECORDED |= {"description", "precision", "recall"}


@dataclass(frozen=True)
class Example:
    id: str
    index: str
    title: str | None  # or a passage, if that says more. None if the index cannot be read


@dataclass(frozen=True, kw_only=True)
class ListedTopic:
    id: str
    label: str
    size: int
    broader: str | None
    keywords: list[str] = field(default_factory=list)
    pinned: bool = False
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


def overview(store: Store, job: str) -> Overview:
    documents = JobDocuments.read(store, job)
    return overview_of(documents, _examples(documents))


def overview_of(recorded: Recorded, examples: dict[str, list[Example]]) -> Overview:
    """Takes the examples by topic, and so reads nothing itself."""
    state, clusters, assigned = recorded.state, recorded.topics, recorded.state.assigned
    trends = trends_of(state.topics, state.learnt, assigned)
    documents = sum(assigned.counts.total.values()) if assigned else state.last_hits

    def precedence(topic: ListedTopic) -> tuple[bool, float, int]:
        """Sorts by how much happened, then by size. A topic moves up with its sub-topics."""
        own = not topic.trend, -trends.of(topic.id).excess, -topic.size
        return min([own, *map(precedence, topic.children)])

    def listed(cluster: Json) -> ListedTopic:
        return ListedTopic(
            **{name: cluster[name] for name in cluster.keys() & _AS_RECORDED},
            **trends.of(key := cluster["id"]).to_dict(),
            counts=[cluster.get("periods", {}).get(start, 0) for start in trends.periods],
            baseline=trends.baselines.get(key, []),
            examples=examples.get(key, []),
            children=sorted(map(listed, cluster["children"]), key=precedence),
            subject=cluster.get("subject", {}).get("id"),
        )

    if assigned:
        placed = sum(cluster["size"] for cluster in clusters)
    else:
        placed = len({rank for cluster in clusters for rank in cluster["ranks"]})
    subjects = [
        ListedSubject(**subject, size=sum(t["size"] for t in own), topics=[t["id"] for t in own])
        for subject, own in recorded.subjects
    ]
    return Overview(
        job=state.job,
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
        subjects=sorted(subjects, key=lambda subject: -subject.size),
    )


def _examples(documents: JobDocuments) -> dict[str, list[Example]]:
    """Reads them from the user's index: recent documents if tags tell which, else typical ones."""
    clusters, fields = {topic["id"]: topic for topic in documents.both_levels}, documents.fields
    typical = {key: _typical(cluster) for key, cluster in clusters.items()}
    latest: dict[str, list[Json]] = {}
    with suppress(UnburyError, *_UNREADABLE):
        latest = documents.latest(clusters, _LATEST)
    ids = [id_ for key in clusters if not latest.get(key) for _, id_ in typical[key]]
    body = {"query": with_ids(ids), "_source": fields or True}
    search, hits = Search(documents.state.index, body, NO_PIPELINE, skip_closed=True), {}
    with suppress(*_UNREADABLE):
        hits = {(h["_index"], h["_id"]): h for h in all_hits(documents.store.client, search)}

    def of(key: str) -> list[Example]:
        words = topic_words(clusters[key])
        if not latest.get(key):
            titles = {d: excerpt(hits[d], fields, words) for d in typical[key] if d in hits}
            return [Example(id_, index, titles.get((index, id_))) for index, id_ in typical[key]]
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
