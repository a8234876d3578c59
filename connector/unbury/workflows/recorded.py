"""A job as its last run or correction recorded it: what every listing of its topics starts from."""

from functools import cached_property

from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search
from unbury.opensearch.store.clusters import read_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import NO_TOPIC
from unbury.workflows.jobs.queries import Query, parse_query
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.journal import existing_state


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
