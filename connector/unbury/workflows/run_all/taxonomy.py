"""A job's topics: its topic set, and the categories that a query defines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from importlib.metadata import version

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.blobs import Blob, read_blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import NO_TOPIC, JobState
from unbury.opensearch.tags.values import Tags
from unbury.topics import Topic
from unbury.workflows.jobs.job import digest
from unbury.workflows.journal import existing_state
from unbury.workflows.run_all.scope import category_of
from unbury.workflows.tagging import tags_of

_latest: dict[Blob, TopicSet] = {}  # a worker meets the same set in slice after slice


@dataclass(frozen=True)
class Taxonomy:
    topic_set: TopicSet
    by_query: dict[str, str]  # ID -> label

    @cached_property
    def topics(self) -> dict[str, Topic]:
        """Both levels by ID, with the hidden and the retired ones, and the queries' categories."""
        tops = (*self._with_retired, *self.topic_set.all_topics)  # where both have one, the latter
        every = (topic for top in tops for topic in (top, *top.children))
        topics = {topic.id: replace(topic, label=self._label_of(topic)) for topic in every}
        for key, label in self.by_query.items():
            topics[key] = Topic(key, label, 0, [], [], [], None, [], [], pinned=False, hidden=False)
        return topics

    @cached_property
    def paths(self) -> dict[str, tuple[str, ...]]:
        """Maps a document's finest topic to those that it is shown in and tagged with."""
        paths: dict[str, tuple[str, ...]] = {NO_TOPIC: ()} | {key: (key,) for key in self.by_query}
        for top in self._with_retired:
            paths[top.id] = shown = () if top.hidden else (top.id,)
            for child in top.children:
                paths[child.id] = (*shown, child.id) if shown and not child.hidden else shown
        return paths

    @cached_property
    def subjects(self) -> dict[str, Json]:
        """The subject of each topic that is not hidden. A query's category is its own subject."""
        subjects: dict[str, Json] = {}
        for subject in self.topic_set.awake().subjects:
            facts = {"id": subject.id, "label": self._label_of(subject), "pinned": subject.pinned}
            facts |= {"description": subject.description} if subject.description else {}
            subjects |= {topic.id: facts for topic in subject.children}
        for key, label in self.by_query.items():
            subjects[key] = {"id": digest("subject", key)[:10], "label": label, "pinned": False}
        return subjects

    @cached_property
    def tags(self) -> dict[str, Tags]:
        """Maps a document's finest topic to its tags."""
        tags = {}
        for finest, path in self.paths.items():
            flat = tags_of([self.topics[key] for key in path])
            subjects = tuple(self.subjects[key]["label"] for key in path if key in self.subjects)
            tags[finest] = Tags(flat.ids, flat.labels, subjects, flat.topics[:1], flat.topics[1:])
        return tags

    @cached_property
    def checksum(self) -> str:
        """Covers all that decides a document's tags. A new release may read text otherwise."""
        tags = sorted(self.tags.items())
        return digest(self.topic_set.assignment_checksum, tags, version("unbury"))

    @property
    def is_empty(self) -> bool:
        return self.topics.keys() == self.by_query.keys()

    @property
    def hidden(self) -> set[str]:
        return {key for key, topic in self.topics.items() if topic.hidden}

    @cached_property
    def _with_retired(self) -> list[Topic]:
        return self.topic_set.awake().all_topics

    @cached_property
    def _unhidden(self) -> TopicSet:
        return reduce(lambda topics, key: topics.hide(key, False), self.hidden, self.topic_set)

    def _label_of(self, topic: Topic) -> str:
        is_taken = topic.label.casefold() in map(str.casefold, self.by_query.values())
        return f"{topic.label} (other)" if is_taken else topic.label

    def assign(self, hits: Sequence[Json]) -> list[str]:
        """Returns each hit's finest topic: its sub-topic, else its topic, else NO_TOPIC.

        That may be a hidden one, so that its documents are counted. `paths` leaves it out.
        """
        return [
            category_of(hit, self.by_query) or (path[-1] if path else NO_TOPIC)
            for hit, path in zip(hits, self._unhidden.assign(hits), strict=True)
        ]

    def with_hidden(self, by_tags: dict[str, int], earlier: Mapping[str, int]) -> dict[str, int]:
        """Tags show a hidden topic's documents as unplaced, so it keeps its earlier count."""
        hidden = {key: n for key, n in earlier.items() if key and self.paths.get(key) == ()}
        unplaced = by_tags[NO_TOPIC] - sum(hidden.values())
        return by_tags | hidden | {NO_TOPIC: unplaced} if unplaced >= 0 else by_tags

    @property
    def left_out(self) -> list[str]:
        """Warns, where the set is used alone, of the categories that only a search can tell."""
        labels = ", ".join(self.by_query.values())
        return [f"Categories that a query defines are left out: {labels}."] if labels else []

    def sizes(self, by_finest: Mapping[str, int]) -> Counter[str]:
        """A topic's size includes its sub-topics'."""
        sizes = Counter[str]()
        for finest, documents in by_finest.items():
            sizes.update(dict.fromkeys(self.paths.get(finest, ()), documents))
        return sizes


def load_taxonomy(store: Store, blob: Blob, by_query: dict[str, str]) -> Taxonomy | None:
    """Returns None if the set is gone or damaged."""
    if (topic_set := _latest.get(blob)) is None:
        if (data := read_blob(store, blob)) is None:
            return None
        _latest.clear()
        _latest[blob] = topic_set = TopicSet.from_bytes(data)
    return Taxonomy(topic_set, by_query)


def stored_taxonomy(store: Store, job: str) -> tuple[JobState, Taxonomy]:
    for _ in range(2):  # a run or a correction may replace the set between the two reads
        if not (learnt := (state := existing_state(store, job)).learnt):
            raise InputError(f"{job} has no topic set, as it has never run with --all.")
        if taxonomy := load_taxonomy(store, learnt.blob, learnt.by_query):
            return state, taxonomy
    raise UnburyError(f"This job's topic set is gone from {store.spaces}.")
