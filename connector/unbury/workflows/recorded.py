"""A job as its last run or correction recorded it: what every listing of its topics starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import NO_TOPIC, JobState
from unbury.workflows.jobs.queries import Query, parse_query
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.journal import existing_state


@dataclass(frozen=True)
class Recorded:
    store: Store
    state: JobState
    clusters: list[Json]  # as the aggregation index holds them

    @classmethod
    def read(cls, store: Store, job: str) -> Self:
        return cls(store, existing_state(store, job), read_clusters(store, job))

    @cached_property
    def topics(self) -> list[Json]:
        """The clusters, with their ID under `id` as their sub-topics have it."""
        return [cluster | {"id": cluster["cluster_id"]} for cluster in self.clusters]

    @property
    def both_levels(self) -> list[Json]:
        return [each for topic in self.topics for each in (topic, *topic["children"])]

    @property
    def subjects(self) -> list[tuple[Json, list[Json]]]:
        """Each subject, with its topics."""
        found: dict[str, tuple[Json, list[Json]]] = {}
        for topic in self.topics:
            if subject := topic.get("subject"):
                found.setdefault(subject["id"], (subject, []))[1].append(topic)
        return [*found.values()]

    @property
    def hidden_documents(self) -> int:
        """They have no tags, so this is the count of the last run that read every document."""
        counts = self.state.assigned.counts.total if self.state.assigned else {}
        in_topics = sum(n for key, n in counts.items() if key != NO_TOPIC)
        return max(in_topics - sum(int(topic["size"]) for topic in self.topics), 0)

    @property
    def fields(self) -> list[str] | None:
        """Those that its topic set reads."""
        return self.state.learnt.fields if self.state.learnt and self.state.assigned else None

    @cached_property
    def collection(self) -> Collection:
        return open_collection(self.store.client, self.state.index, self.fields or ())

    def search(self, query: Query | None = None) -> Search:
        """Searches the job's index, by default with its own query."""
        own = parse_query(self.state.query) if query is None else query
        return query_search(self.collection, own)
