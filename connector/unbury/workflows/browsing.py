"""Reads a job's documents topic by topic, the latest first. unbury stores none of their text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from unbury.core.filters.dsl import any_of, by_id, with_ids
from unbury.core.hits.display import title_and_text
from unbury.core.hits.passages import content_words, passage
from unbury.errors import InputError, unknown
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json, mapped_fields
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.breakdown import comparable_fields, filter_buckets
from unbury.opensearch.reading.scrolls import WINDOW
from unbury.opensearch.reading.searches import Search, hits_of, send
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.workflows.jobs.queries import parse_query
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.upkeep import existing_state

ALL = ""  # stands for the whole job where a topic's ID is wanted
_MOST_FIELDS = 100  # the engine's limit on the doc values of one search


@dataclass(frozen=True)
class _Group:
    """A subject, topic or sub-topic, or the whole job."""

    filter: Json
    parts: list[Json]  # the filters of the level below
    words: Counter[str]


@dataclass(frozen=True)
class JobDocuments:
    store: Store
    state: JobState
    collection: Collection
    matches: Search
    groups: dict[str, _Group]

    @classmethod
    def open(cls, store: Store, job: str) -> Self:
        state = existing_state(store, job)
        fields = state.learnt.fields if state.learnt and state.assigned else None
        collection = open_collection(store.client, state.index, fields or ())
        query = parse_query(state.query) if state.assigned else {"query": with_ids(state.top_ids)}
        matches = all_matches(query_search(collection, query))
        return cls(store, state, collection, matches, _groups(state, read_clusters(store, job)))

    def page(self, topic: str, start: int, size: int, *, rest: bool, chars: int) -> Json:
        """With `rest`, lists only what is in none of its parts. Texts are cut at `chars`."""
        if (group := self.groups.get(topic)) is None:
            raise unknown("topic", topic, self.groups)
        if not 0 <= start <= WINDOW - size:
            raise InputError(f"Only the latest {WINDOW:,} documents of a topic can be listed.")
        wanted = {"bool": {"filter": group.filter, "must_not": group.parts if rest else []}}
        paging: Json = {"from": start, "size": size, "track_total_hits": True, **self._by_date()}
        found = send(self.store.client, self.matches.where(wanted).plus(**paging))["hits"]

        def shown(hit: Json) -> Json:
            title, text = title_and_text(hit, self.collection.paths)
            best = passage(text or title, group.words)
            is_cut = len(best) < len(" ".join(text.split()))
            return {
                "id": hit["_id"],
                "index": hit["_index"],
                "date": max(hit.get("fields", {}).get(self._time_field, ()), default=None),
                "title": title if text else "",
                "passage": best,
                "text": text[:chars] + "…" * (len(text) > chars) if is_cut else "",
            }

        return {
            "total": found["total"]["value"],
            "reachable": WINDOW,
            "words": [*group.words],
            "documents": [*map(shown, found["hits"])],
        }

    def latest(self, topics: Iterable[str], size: int) -> dict[str, list[Json]]:
        """Reads the latest documents of many topics at once, if they are tagged and dated."""
        if not (self.state.tagged and self._time_field):
            return {}
        filters = {key: self.groups[key].filter for key in topics}
        wanted = {"size": size, "_source": self.collection.paths or True, **self._by_date()}
        within = {"latest": {"top_hits": wanted}}
        buckets = filter_buckets(self.store.client, self.matches, filters, within)
        return {key: bucket["latest"]["hits"]["hits"] for key, bucket in buckets.items()}

    def fields(self) -> dict[str, int]:
        """Returns the fields to compare by, with how many values the topics' known members have.

        Those with the fewest come first, and those that never differ last.
        """
        own = tuple(f"{name}." for name in (*self.state.tagged, *self.collection.fields))
        comparable = comparable_fields(self.store.client, self.state.index)
        names = [name for name in comparable if not name.startswith(("_", *own))][:_MOST_FIELDS]
        members = [*{key for topic in self.state.topics for key in topic.members}][:WINDOW]
        sample = self.matches.among(members).plus(_source=False, docvalue_fields=names)
        values = defaultdict[str, set[object]](set)
        for hit in hits_of(self.store.client, sample, 500):
            for name, found in hit.get("fields", {}).items():
                values[name].update(found)
        names.sort(key=lambda name: (len(values[name]) < 2, len(values[name])))
        return {name: len(values[name]) for name in names}

    def _by_date(self) -> Json:
        if not (field := self._time_field):
            return {}
        return {
            "sort": [{field: {"order": "desc", "unmapped_type": "date"}}, "_doc"],
            "docvalue_fields": [{"field": field, "format": "strict_date_optional_time"}],
        }

    @cached_property
    def _time_field(self) -> str | None:
        """A job that names none is dated by its index's date field, if there is just one."""
        specs = [*mapped_fields(*self.collection.mappings.values())]
        nests = tuple(f"{path}." for path, spec in specs if spec.get("type") == "nested")
        dates = {path for path, spec in specs if spec.get("type") in ("date", "date_nanos")}
        own = [path for path in dates if not path.startswith(nests)]
        return self.state.time_field or (own[0] if len(own) == 1 else None)


def id_of(cluster: Json) -> str:
    return str(cluster.get("cluster_id") or cluster["id"])


def topic_words(cluster: Json) -> Counter[str]:
    """Returns a recorded cluster's words, by how much each counts in choosing a passage."""
    keywords = content_words(" ".join(cluster.get("keywords", ())), "english")
    return Counter(2 * content_words(cluster["label"], "english") + keywords)


def _groups(state: JobState, clusters: list[Json]) -> dict[str, _Group]:
    """The clusters of a result list name all their members, so their filters are not needed."""
    groups: dict[str, _Group] = {}
    moved = state.assigned.moved if state.assigned else []  # they keep their tags until a run

    def add(cluster: Json) -> _Group:
        ids = cluster["members" if "members" in cluster else "ids"]
        members = zip(cluster["indices"], ids, strict=True)
        own = (state.assigned and cluster.get("filter")) or any_of(by_id(members))
        if moved:
            family = {id_of(each) for each in (cluster, *cluster["children"])}
            came = by_id((index, key) for index, key, topic in moved if topic in family)
            stayed = {"filter": own, "must_not": by_id(each[:2] for each in moved)}
            own = any_of([{"bool": stayed}, *came])
        parts = [add(child).filter for child in cluster["children"]]
        return groups.setdefault(id_of(cluster), _Group(own, parts, topic_words(cluster)))

    topics, subjects = [*map(add, clusters)], defaultdict(list)
    for cluster, topic in zip(clusters, topics, strict=True):
        if "subject" in cluster:
            subjects[cluster["subject"]["id"]].append(topic)
    for key, below in subjects.items():
        filters = [topic.filter for topic in below]
        groups[key] = _Group(any_of(filters), filters, sum((t.words for t in below), Counter()))
    return groups | {ALL: _Group({"match_all": {}}, [t.filter for t in topics], Counter())}
