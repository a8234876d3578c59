"""A job's topics as people review them: the new and the rising ones first, with examples."""

from contextlib import suppress
from dataclasses import dataclass

from opensearchpy import AuthorizationException, NotFoundError, RequestError

from unbury.core.filters.dsl import with_ids
from unbury.core.hits.display import excerpt
from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import NO_PIPELINE, Search
from unbury.opensearch.store.indices import Store
from unbury.workflows.recorded import Recorded
from unbury.workflows.trends import Trends, trends_of

_EXAMPLES, _LATEST = 3, 8  # of the latest, those with the most of the topic's words are shown
_UNREADABLE = AuthorizationException, NotFoundError, RequestError


@dataclass(frozen=True)
class Example:
    id: str
    index: str
    title: str | None  # or a passage, if that says more. None if the index cannot be read


Examples = dict[str, list[Example]]  # by topic


class ListedTopic:
    """A recorded topic or sub-topic with its trend."""

    def __init__(self, cluster: Json, trends: Trends, examples: Examples) -> None:
        self.id: str = cluster["id"]
        self.label: str = cluster["label"]
        self.size: int = cluster["size"]
        self.broader: str | None = cluster["broader"]
        self.keywords: list[str] = cluster.get("keywords", [])
        self.pinned: bool = cluster.get("pinned", False)
        trend = trends.of(self.id)
        self.trend, self.lift, self.since = trend.kind, trend.lift, trend.since
        self.recent, self.expected = trend.recent, trend.expected
        self.counts: list[int] = [cluster.get("periods", {}).get(at, 0) for at in trends.periods]
        self.baseline = trends.baselines.get(self.id, [])  # the expected count of each period
        self.examples = examples.get(self.id, [])
        self.children = _listed(cluster["children"], trends, examples)
        self.subject: str | None = cluster.get("subject", {}).get("id")
        self.description: str | None = cluster.get("description")
        self.precision: float | None = cluster.get("precision")
        self.recall: float | None = cluster.get("recall")


@dataclass(frozen=True)
class ListedSubject:
    id: str
    label: str
    pinned: bool
    size: int
    topics: list[str]  # their IDs, the largest first
    description: str | None = None


class Overview:
    """Its attributes are the keys of `topics --json`. It reads nothing itself."""

    def __init__(self, recorded: Recorded, examples: Examples) -> None:
        state, clusters, assigned = recorded.state, recorded.topics, recorded.state.assigned
        trends = trends_of(state.topics, state.learnt, assigned)
        if assigned:
            placed = sum(cluster["size"] for cluster in clusters)
        else:
            placed = len({rank for cluster in clusters for rank in cluster["ranks"]})
        subjects = (
            ListedSubject(**each, size=sum(t["size"] for t in own), topics=[t["id"] for t in own])
            for each, own in recorded.subjects
        )
        self.job, self.index, self.query = state.job, state.index, state.query
        self.updated = state.last_success
        self.documents = sum(assigned.counts.total.values()) if assigned else state.last_hits
        self.unplaced: int = max(self.documents - placed, 0)  # in no topic that is shown
        self.period = assigned.period if assigned else None
        self.periods, self.totals = trends.periods, trends.totals
        self.recent_periods = trends.recent_periods
        self.topics = _listed(clusters, trends, examples)
        self.hidden = {topic.id: topic.label for topic in state.topics if topic.hidden}
        self.subjects = sorted(subjects, key=lambda subject: -subject.size)


def overview(store: Store, job: str) -> Overview:
    documents = Recorded(store, job)
    return Overview(documents, _examples(documents))


def _listed(clusters: list[Json], trends: Trends, examples: Examples) -> list[ListedTopic]:
    def precedence(topic: ListedTopic) -> tuple[bool, float, int]:
        """Sorts by how much happened, then by size. A topic moves up with its sub-topics."""
        own = not topic.trend, -trends.of(topic.id).excess, -topic.size
        return min([own, *map(precedence, topic.children)])

    return sorted((ListedTopic(each, trends, examples) for each in clusters), key=precedence)


def _examples(documents: Recorded) -> Examples:
    """Reads them from the user's index: recent documents if tags tell which, else typical ones."""
    clusters, fields = {topic["id"]: topic for topic in documents.both_levels}, None
    typical = {key: _typical(cluster) for key, cluster in clusters.items()}
    latest: dict[str, list[Json]] = {}
    with suppress(UnburyError, *_UNREADABLE):
        fields = documents.paths
        latest = documents.latest(clusters, _LATEST)
    ids = [id_ for key in clusters if not latest.get(key) for _, id_ in typical[key]]
    body = {"query": with_ids(ids), "_source": fields or True}
    search, hits = Search(documents.state.index, body, NO_PIPELINE, skip_closed=True), {}
    with suppress(*_UNREADABLE):
        hits = {(h["_index"], h["_id"]): h for h in all_hits(documents.store.client, search)}

    def of(key: str) -> list[Example]:
        words = documents.groups[key].words
        if not latest.get(key):
            titles = {d: excerpt(hits[d], fields, words) for d in typical[key] if d in hits}
            return [Example(id_, index, titles.get((index, id_))) for index, id_ in typical[key]]
        lines = {excerpt(hit, fields, words): hit for hit in latest[key]}
        best = sorted(lines, key=lambda line: -sum(words[w] for w in words if w in line.lower()))
        return [Example(lines[t]["_id"], lines[t]["_index"], t) for t in best[:_EXAMPLES]]

    return {key: of(key) for key in clusters}


def _typical(cluster: Json) -> list[tuple[str, str]]:
    """Returns each example's index and ID. In a result list, the cluster's core serves."""
    if "examples" in cluster:
        return list(zip(cluster["example_indices"], cluster["examples"], strict=True))
    index_at = dict(zip(cluster["ranks"], cluster["indices"], strict=True))
    core = zip(cluster["core_ranks"], cluster["core"], strict=True)
    return [(index_at[rank], key) for rank, key in core][:_EXAMPLES]
