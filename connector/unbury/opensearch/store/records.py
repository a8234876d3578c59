"""The aggregation index, and what each job remembers from run to run."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from unbury.opensearch.mappings import Json
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store, delete, put
from unbury.opensearch.store.locks import Lock

HISTORY = 20  # runs kept for each job


class Topic(Struct):
    """What it takes to know a cluster again."""

    id: str
    label: str
    size: int
    members: list[str]
    indices: list[str]  # parallel to members
    phrases: dict[str, float]
    first_seen: datetime
    absent: int = 0  # runs since it was last a cluster


class Change(Struct, omit_defaults=True):
    kind: Literal["new", "grown", "shrunk", "renamed", "merged", "gone"]
    id: str
    label: str
    size: int
    was: int | str | None = None  # the former size or label
    into: str | None = None  # the cluster that a merged one joined


class Run(Struct):
    started: datetime
    outcome: Literal["ok", "failed", "unfinished"]
    seconds: float = 0.0
    hits: int = 0
    clusters: int = 0
    changes: list[Change] = []
    tags: dict[str, int] | None = None
    error: str | None = None


class SliceCounts(Struct):
    number: int
    documents: int
    sizes: list[int]  # of each cluster
    tags: dict[str, int]


class Sweep(Struct):
    """A `run --all` that has not finished."""

    fingerprint: str  # of all that must be equal for it to resume
    blob: Blob
    slices: int
    done: list[SliceCounts] = []


class JobState(Struct, tag_field="kind", tag="job"):
    job: str
    index: str
    query: str = ""
    topics: list[Topic] = []
    label_rules: str = ""  # under which the topics were named
    pins: dict[str, str] = {}
    tagged: dict[str, list[str]] = {}  # field -> indices; noted before the first write to them
    known_words: float | None = None  # the share that a freshly fitted space knew
    last_success: datetime | None = None
    last_hits: int = 0
    top_ids: list[str] = []  # the last top hits, which keep their places in a vast tie
    runs: list[Run] = []  # the latest first
    sweep: Sweep | None = None


def read_state(store: Store, job: str) -> JobState | None:
    return store.get(store.jobs, f"job:{job}", JobState)


def list_states(store: Store) -> list[JobState]:
    return sorted(store.find(store.jobs, JobState, kind="job"), key=lambda state: state.job)


def write_state(lock: Lock, state: JobState) -> None:
    lock.write(put(lock.store.jobs, f"job:{state.job}", state))


def delete_state(lock: Lock, job: str) -> None:
    lock.write(delete(lock.store.jobs, f"job:{job}"))


def sweep_blob_name(job: str) -> str:
    return f"sweep:{job}"


def read_cluster(store: Store, job: str, cluster_id: str) -> Json | None:
    return store.get(store.clusters, _key(job, cluster_id), dict)


def write_clusters(lock: Lock, documents: list[Json]) -> None:
    index = lock.store.clusters
    lock.write(*(put(index, _key(d["job"], d["cluster_id"]), d) for d in documents))


def replace_clusters(lock: Lock, job: str, documents: list[Json]) -> None:
    """Writes the new clusters before it deletes the old, so that there always are some."""
    index = lock.store.clusters
    gone = lock.store.ids(index, job=job) - {_key(job, d["cluster_id"]) for d in documents}
    write_clusters(lock, documents)
    lock.write(*(delete(index, key) for key in gone))


def _key(job: str, cluster_id: str) -> str:
    return f"{job}:{cluster_id}"
