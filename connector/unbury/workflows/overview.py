"""A job's topics as people review them: the new and the rising ones first, with examples."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from opensearchpy import AuthorizationException, NotFoundError, RequestError

from unbury.core.hits.display import title_of
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import NO_PIPELINE, Search
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.records import JobState
from unbury.workflows.trends import Split, is_rising, lift, recent_periods
from unbury.workflows.upkeep import existing_state

_STAYS_NEW = timedelta(days=7)
_EXAMPLES = 3


@dataclass(frozen=True)
class Example:
    id: str
    index: str
    title: str | None  # read from the index just now; None if that is not possible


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
    recent: int | None  # documents in the recent periods, or else those that the last run added
    counts: list[int]  # parallel to the overview's periods
    examples: list[Example]
    children: list["ListedTopic"]
    subject: str | None = None  # a topic's, by its ID


@dataclass(frozen=True)
class ListedSubject:
    id: str
    label: str
    pinned: bool
    size: int
    topics: list[str]  # their IDs, the largest first


@dataclass(frozen=True)
class Overview:
    job: str
    index: str
    query: str
    updated: datetime | None
    documents: int
    unplaced: int  # documents in no topic that is shown
    period: str | None
    periods: list[str]  # the start of each that has documents
    totals: list[int]  # documents in each
    recent_periods: int  # how many of the last count as recent
    topics: list[ListedTopic]
    hidden: dict[str, str]  # ID -> label
    subjects: list[ListedSubject] = field(default_factory=list)  # the largest first


def overview(store: Store, job: str) -> Overview:
    state = existing_state(store, job)
    clusters, assigned = read_clusters(store, job), state.assigned
    by_period = assigned.counts.periods if assigned else {}
    periods = sorted(by_period)
    totals = [sum(by_period[start].values()) for start in periods]
    recent = recent_periods(totals)
    documents = sum(assigned.counts.total.values()) if assigned else state.last_hits
    titles = _titles(store, state, clusters)

    def split(cluster: Json, counts: list[int]) -> Split:
        if periods:
            return Split(sum(counts[-recent:]), sum(counts[:-recent]))
        arrived = max(assigned.arrived.get(_id_of(cluster), 0), 0) if assigned else 0
        return Split(min(arrived, cluster["size"]), max(cluster["size"] - arrived, 0))

    if periods:
        every = Split(sum(totals[-recent:]), sum(totals[:-recent]))
    else:
        parts = [split(cluster, []) for cluster in clusters]
        every = Split(sum(part.recent for part in parts), sum(part.earlier for part in parts))

    def listed(cluster: Json) -> ListedTopic:
        counts = [cluster.get("periods", {}).get(start, 0) for start in periods]
        own = split(cluster, counts)
        rises = is_rising(own, every)
        is_new = _appeared_lately(state, _id_of(cluster)) or (rises and not own.earlier)
        return ListedTopic(
            id=_id_of(cluster),
            label=cluster["label"],
            size=cluster["size"],
            broader=cluster["broader"],
            keywords=cluster.get("keywords", []),
            pinned=cluster.get("pinned", False),
            trend="new" if is_new else "rising" if rises else None,
            lift=lift(own, every),
            recent=own.recent if every.recent and every.earlier else None,
            counts=counts,
            examples=[Example(key, at, titles.get((at, key))) for at, key in _examples_of(cluster)],
            children=sorted(map(listed, cluster["children"]), key=_precedence),
            subject=cluster.get("subject", {}).get("id"),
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
        periods=periods,
        totals=totals,
        recent_periods=recent,
        topics=sorted(map(listed, clusters), key=_precedence),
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
        subjects.append(ListedSubject(**subject, size=size, topics=[*map(_id_of, topics)]))
    return sorted(subjects, key=lambda subject: -subject.size)


def _precedence(topic: ListedTopic) -> tuple[int, float, int]:
    """Sorts new before rising before large. A topic moves up with a new or rising sub-topic."""
    standing = {"new": 0, "rising": 1, None: 2}[topic.trend]
    own = standing, -(topic.lift or 0) if topic.trend else 0, -topic.size
    return min([own, *(_precedence(child) for child in topic.children if child.trend)])


def _appeared_lately(state: JobState, key: str) -> bool:
    """Whether an update added the topic lately. Those learnt at the start do not count."""
    if not (state.learnt and state.assigned) or key in state.learnt.by_query:
        return False
    first_seen = state.learnt.first_seen.get(key, state.learnt.since)
    return first_seen > max(state.learnt.since, now() - _STAYS_NEW)


def _titles(store: Store, state: JobState, clusters: list[Json]) -> dict[tuple[str, str], str]:
    """Reads the examples' titles from the user's index, since unbury stores no document's text."""
    ids = [
        key for top in clusters for each in (top, *top["children"]) for _, key in _examples_of(each)
    ]
    fields = state.learnt.fields if state.learnt and state.assigned else None
    body = {"query": {"ids": {"values": ids}}, "_source": fields or True}
    titles: dict[tuple[str, str], str] = {}
    with suppress(AuthorizationException, NotFoundError, RequestError):
        for hit in all_hits(store.client, Search(state.index, body, NO_PIPELINE, skip_closed=True)):
            titles[hit["_index"], hit["_id"]] = title_of(hit, fields)
    return titles


def _id_of(cluster: Json) -> str:
    return str(cluster.get("cluster_id") or cluster["id"])


def _examples_of(cluster: Json) -> list[tuple[str, str]]:
    """Returns each example's index and ID. In a result list, the cluster's core serves."""
    if "examples" in cluster:
        return list(zip(cluster["example_indices"], cluster["examples"], strict=True))
    index_at = dict(zip(cluster["ranks"], cluster["indices"], strict=True))
    core = zip(cluster["core_ranks"], cluster["core"], strict=True)
    return [(index_at[rank], key) for rank, key in core][:_EXAMPLES]
