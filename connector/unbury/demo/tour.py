"""Sets up the demo's documents and jobs, and reads the tags back as a user's program would."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from unbury.demo.documents import docstrings, load
from unbury.demo.node import throwaway_node
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import read_state
from unbury.opensearch.store.spaces import list_manifests
from unbury.workflows.jobs.job import Job
from unbury.workflows.spaces import delete_space
from unbury.workflows.upkeep import forget

QUERY = "transform"
LABELS = f"{Job.tag_field}.labels"
_MOST_CLUSTERS = 100
_WHOLE = "-all"


@dataclass(frozen=True)
class Tour:
    url: str  # may contain the user's password
    store: Store
    job: Job  # of one search
    whole: Job  # of the whole index
    documents: int

    def label_counts(self) -> list[tuple[int, str]]:
        self.store.client.indices.refresh(index=self.job.index)
        body = {"size": 0, "aggs": {"labels": {"terms": {"field": LABELS, "size": _MOST_CLUSTERS}}}}
        reply = self.store.client.search(index=self.job.index, body=body)
        buckets = reply["aggregations"]["labels"]["buckets"]
        return [(each["doc_count"], each["key"]) for each in buckets]


@contextmanager
def prepared_tour(url: str | None) -> Iterator[Tour]:
    """Loads the documents into a throw-away node, or a new index at `url`, for this block."""
    with ExitStack() as stack:
        if url is None:
            url = stack.enter_context(throwaway_node(meanwhile=docstrings))
            store, index, name = Store(connect(url, credentials=False)), "docstrings", "demo"
        else:
            store = Store(connect(url))
            store.client.info()  # fails before the clean-up is set, if the server is down
            index = name = f"unbury-demo-{secrets.token_hex(4)}"
            stack.callback(_remove, store, index, [name, name + _WHOLE])
        load(store.client, index, documents := docstrings())
        job = Job.of(index=index, query=QUERY, name=name, top=8, tag_documents=True)
        whole = Job.of(index=index, query="*", name=name + _WHOLE, all=True, tag_documents=True)
        yield Tour(url, store, job, whole, len(documents))


def _remove(store: Store, index: str, jobs: list[str]) -> None:
    try:
        for job in jobs:
            if read_state(store, job):
                forget(store, job)
        for manifest in list_manifests(store, index):
            delete_space(store, manifest.name)
    finally:
        store.client.indices.delete(index=index, ignore_unavailable=True)
