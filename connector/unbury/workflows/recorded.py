"""A job as its last run or correction recorded it, and its documents topic by topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from unbury.core.filters.dsl import any_of, by_id, with_ids
from unbury.core.hits.display import content_words, passage, title_and_text
from unbury.errors import InputError, unknown
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json, mapped_fields
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.breakdown import comparable_fields, filter_buckets
from unbury.opensearch.reading.scrolls import WINDOW
from unbury.opensearch.reading.searches import MATCH_ALL, Search, hits_of, send
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import NO_TOPIC, read_clusters
from unbury.workflows.jobs.queries import Query, parse_query
from unbury.workflows.journal import existing_state

ALL = ""  # stands for the whole job where a topic's ID is wanted
_MOST_FIELDS = 100  # the engine's limit on the doc values of one search


@dataclass(frozen=True)
class _Group:
    """A subject, topic or sub-topic, or the whole job."""

    filter: Json
    parts: list[Json]  # the filters of the level below
    words: Counter[str]  # by how much each counts in choosing a passage


class Recorded:
    def __init__(self, store: Store, job: str) -> None:
        self.store, self.state = store, existing_state(store, job)
        self.clusters = read_clusters(store, job)  # as the aggregation index holds them
        # The same, with their ID under `id` as their sub-topics have it.
        self.topics = [cluster | {"id": cluster["cluster_id"]} for cluster in self.clusters]
        self.both_levels = [each for top in self.topics for each in (top, *top["children"])]
        found: dict[str, tuple[Json, list[Json]]] = {}
        for topic in self.topics:
            if subject := topic.get("subject"):
                found.setdefault(subject["id"], (subject, []))[1].append(topic)
        self.subjects = [*found.values()]  # each with its topics

    @property
    def hidden_documents(self) -> int:
        """They have no tags, so this is the count of the last run that read every document."""
        counts = self.state.assigned.counts.total if self.state.assigned else {}
        in_topics = sum(n for key, n in counts.items() if key != NO_TOPIC)
        return max(in_topics - sum(int(topic["size"]) for topic in self.topics), 0)

    @property
    def paths(self) -> list[str] | None:
        """Where in `_source` its topics were read from."""
        learnt = self.state.learnt
        return learnt.fields if learnt and self.state.assigned else self.collection.paths

    @cached_property
    def collection(self) -> Collection:
        return open_collection(self.store.client, self.state.index, self.state.fields or ())

    def search(self, query: Query | None = None) -> Search:
        """Searches the job's index, by default with its own query."""
        own = parse_query(self.state.query) if query is None else query
        return self.collection.search_for(own)

    @cached_property
    def matches(self) -> Search:
        top_hits = {"query": with_ids(self.state.top_ids)}
        return all_matches(self.search(None if self.state.assigned else top_hits))

    @cached_property
    def groups(self) -> dict[str, _Group]:
        filters = {topic["id"]: self._filter(topic) for topic in self.both_levels}
        groups = {ALL: _Group(MATCH_ALL, [filters[t["id"]] for t in self.topics], Counter())}
        for topic in self.both_levels:
            parts = [filters[child["id"]] for child in topic["children"]]
            label = content_words(topic["label"], self.state.language)
            keywords = content_words(" ".join(topic.get("keywords", ())), self.state.language)
            groups[topic["id"]] = _Group(filters[topic["id"]], parts, Counter(2 * label + keywords))
        for subject, topics in self.subjects:
            parts = [filters[topic["id"]] for topic in topics]
            words = sum((groups[topic["id"]].words for topic in topics), Counter[str]())
            groups[subject["id"]] = _Group(any_of(parts), parts, words)
        return groups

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

    def fields_to_compare(self) -> dict[str, int]:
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

    def _filter(self, topic: Json) -> Json:
        """The clusters of a result list name all their members, so their filters are not needed."""
        ids, assigned = topic["members" if "members" in topic else "ids"], self.state.assigned
        members = zip(topic["indices"], ids, strict=True)
        own: Json = (assigned and topic.get("filter")) or any_of(by_id(members))
        if not (assigned and assigned.moved):  # moved documents keep their old tags until a run
            return own
        family = {each["id"] for each in (topic, *topic["children"])}
        came = by_id((index, key) for index, key, finest in assigned.moved if finest in family)
        stayed = {"filter": own, "must_not": by_id(each[:2] for each in assigned.moved)}
        return any_of([{"bool": stayed}, *came])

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
