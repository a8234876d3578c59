"""What clustering returns: plain data. A rank is a hit's position in the list, counted from 1.

IDs can repeat across indices and ranks cannot, so find a member's hit by its rank.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import msgspec

from unbury.deferred import Deferring
from unbury.strips import html_strips

BURIED_AFTER = 20  # hits ranked below this count as unread


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a cluster's hits belong together, beside its core."""

    phrases: dict[str, int]  # shared phrase -> members that hold it
    wordnet: list[str]  # links used, such as "architect = designer" or "trout → fish"


@dataclass(frozen=True, slots=True)
class BuriedReason:
    """The top hit that a buried hit resembles, and the words they share."""

    id: str
    rank: int
    like_id: str
    like_rank: int
    words: list[str]


@dataclass(frozen=True, slots=True)
class Cluster(Deferring):
    """A named group of hits."""

    id: str  # unique in its result, children included, and the same for the same input
    label: str
    score: float
    ids: list[str]  # in rank order
    ranks: list[int]  # parallel to ids
    core: list[str]  # the members that the cluster grew from
    core_ranks: list[int]
    phrases: dict[str, float] = field(default_factory=dict)  # the label at 1, and runners-up
    synonyms: list[str] = field(default_factory=list)
    broader: str | None = None
    children: list["Cluster"] = field(default_factory=list)  # none with subtopics=False
    explanation: Explanation | None = None  # with explain=True
    indices: list[str | None] = field(default_factory=list)  # each member's `_index`, if it has one
    filter: dict[str, Any] = field(default_factory=dict)  # query DSL for the members and their like
    count: int | None = None  # with count=True: the query's matches that the filter selects
    # The share of the members that hold the label, or one of its parts. None as for a `Topic`.
    coverage: float | None = 1.0

    @property
    def buried(self) -> list[str]:
        """The IDs of the members that are ranked too low to be read."""
        return [id_ for id_, rank in zip(self.ids, self.ranks, strict=True) if rank > BURIED_AFTER]

    @property
    def buried_ranks(self) -> list[int]:
        """Parallel to `buried`."""
        return [rank for rank in self.ranks if rank > BURIED_AFTER]

    def to_dict(self) -> dict[str, Any]:
        """A copy in JSON's types, as the commands print a cluster with `--json`."""
        names = ["ids", "indices", "ranks", "core", "core_ranks", "buried", "buried_ranks"]
        return {
            **_copied(self, ["id", "label", "coverage"], if_set=["count"]),
            "size": len(self.ids),
            "score": round(self.score, 4),
            **_copied(self, [*names, "synonyms", "broader"], if_set=["explanation"]),
            "filter": json.loads(json.dumps(self.filter)),
            "children": [child.to_dict() for child in self.children],
        }


@dataclass(frozen=True, slots=True)
class SearchEffort:
    """What the pseudo-clique search did."""

    finished: bool  # False if the node budget cut it short
    examined: int  # cores
    pruned: int


@dataclass(frozen=True, slots=True)
class CountedTopic:
    """A job's subject, topic or sub-topic, with its documents among some matches."""

    id: str
    label: str
    size: int
    filter: dict[str, Any]  # query DSL for exactly its documents
    children: list["CountedTopic"]  # the largest first
    by: dict[str, int]  # its documents with each value of the field, if one was named
    over: dict[str, float]  # the values that it has too often for chance, and how many times so


@dataclass(frozen=True, slots=True)
class TopicCounts:
    """A job's topics among some matches, the largest first."""

    job: str
    documents: int
    unplaced: int
    hidden: int  # with a query, these count as unplaced
    by: dict[str, int]  # of all the documents
    subjects: list[CountedTopic]  # with topics as their children
    topics: list[CountedTopic]

    def find(self, id: str) -> CountedTopic | None:
        """Returns the subject, topic or sub-topic with this ID, if it has documents here."""
        subtopics = (child for topic in self.topics for child in topic.children)
        return next((t for t in (*self.subjects, *self.topics, *subtopics) if t.id == id), None)


@dataclass(frozen=True, slots=True)
class Result:
    """The clusters of one result list, and its buried hits."""

    clusters: list[Cluster]  # best first
    buried: list[str]  # IDs of low-ranked hits that belong with the top hits, best first
    buried_ranks: list[int]
    method: str
    language: str
    hits: int
    without_text: int  # hits with nothing to read
    truncated: int  # hits whose text was longer than the limit
    known_words: float  # share of the hits' shared words that the space knows
    search: SearchEffort | None = None  # None for a method that runs no such search
    buried_reasons: list[BuriedReason] | None = None  # with explain=True; parallel to buried
    buried_indices: list[str | None] = field(default_factory=list)  # parallel to buried
    warnings: list[str] = field(default_factory=list)  # such as why there are no clusters
    rare: list[str] = field(default_factory=list)  # IDs of log lines too few for a cluster
    rare_ranks: list[int] = field(default_factory=list)
    diverse: list[str] = field(default_factory=list)  # IDs of up to ten hits that span the topics
    diverse_ranks: list[int] = field(default_factory=list)
    hit_ids: list[str] = field(default_factory=list, repr=False)  # of all hits, in rank order
    hit_indices: list[str | None] = field(default_factory=list, repr=False)
    stored: TopicCounts | None = None  # with `unbury.search(job=...)`

    @property
    def unplaced_ranks(self) -> list[int]:
        """Of the hits that are in no cluster."""
        placed = {rank for cluster in self.clusters for rank in cluster.ranks}
        return [rank for rank in range(1, len(self.hit_ids) + 1) if rank not in placed]

    def rows(self) -> list[dict[str, Any]]:
        """For a DataFrame: a row for each hit and topic of it. One in no topic has None there."""
        places: dict[int, list[dict[str, Any]]] = {}
        for topic in self.clusters:
            below = {rank: child for child in reversed(topic.children) for rank in child.ranks}
            for rank in topic.ranks:
                places.setdefault(rank, []).append(_place(rank, topic, below.get(rank)))
        buried = set(self.buried_ranks)
        return [
            {"rank": rank, "id": id_, "index": index, **place, "buried": rank in buried}
            for rank, (id_, index) in enumerate(zip(self.hit_ids, self.hit_indices, strict=True), 1)
            for place in places.get(rank) or [_place(rank, None, None)]
        ]

    def _repr_html_(self) -> str:
        """Notebooks show this."""
        rows = [(cluster.label, cluster.ranks) for cluster in self.clusters]
        rows += [("In no topic", self.unplaced_ranks)]
        return html_strips([row for row in rows if row[1]], len(self.hit_ids))

    def to_dict(self) -> dict[str, Any]:
        """A copy in JSON's types, as the commands print it with `--json`.

        They add what was run: `job`, `index`, `query` and `space`.
        """
        names = ["buried", "buried_indices", "buried_ranks", "rare", "rare_ranks"]
        names += ["diverse", "diverse_ranks", "method", "language"]
        names += ["hits", "without_text", "truncated", "known_words", "search", "warnings"]
        clusters = [cluster.to_dict() for cluster in self.clusters]
        return {"clusters": clusters} | _copied(self, names, if_set=["buried_reasons"])


def _copied(source: object, names: list[str], if_set: list[str]) -> dict[str, Any]:
    """Returns these attributes in JSON's types, and those of `if_set` that are not None."""
    present = [name for name in if_set if getattr(source, name) is not None]
    return dict(msgspec.to_builtins({name: getattr(source, name) for name in names + present}))


def _place(rank: int, topic: Cluster | None, child: Cluster | None) -> dict[str, Any]:
    return {
        "topic_id": topic and topic.id,
        "topic": topic and topic.label,
        "subtopic_id": child and child.id,
        "subtopic": child and child.label,
        "core": topic is not None and rank in topic.core_ranks,
    }
