"""What a job stores: its state and its clusters. A field's `name=` is its key in that format."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct, field

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Checkpoint
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import CLUSTERS_VERSION, Store, decode, delete, put
from unbury.opensearch.store.locks import Lock

FORMAT_VERSION = 2
NO_TOPIC = ""
# What can become of a document that a run means to tag. docs/stored-data.md explains each.
Outcome = Literal[
    "tagged", "untagged", "unchanged", "deleted", "edited", "unsafe_numbers", "busy", "rejected"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
LEFT_OUT: tuple[Outcome, ...] = ("unsafe_numbers", "busy", "rejected")


class TopicRecord(Struct, frozen=True):
    """A topic, with what the next run needs to recognise it."""

    id: str
    label: str
    size: int
    members: list[str]
    indices: list[str]  # parallel to members
    phrases: dict[str, float]
    first_seen: datetime
    absent: int = 0  # runs since it was last a cluster
    parent: str | None = None  # only `--all` remembers sub-topics
    merged_into: str | None = None
    hidden: bool = False


class Change(Struct, frozen=True, omit_defaults=True):
    """How a topic differs from the last run's."""

    kind: Literal["new", "grown", "shrunk", "renamed", "merged", "gone"]
    id: str
    label: str
    size: int
    was: int | str | None = None  # the former size or label
    into: str | None = None  # the cluster that a merged one joined


class Run(Struct, frozen=True):
    started: datetime
    outcome: Literal["ok", "failed", "unfinished"]
    seconds: float = 0.0
    hits: int = 0
    clusters: int = 0
    changes: list[Change] = []
    tags: dict[Outcome, int] | None = None
    error: str | None = None
    new_only: bool = False

    @property
    def left_out(self) -> int:
        """Documents whose tags are not what the clusters say."""
        return sum((self.tags or {}).get(outcome, 0) for outcome in LEFT_OUT)


class Counts(Struct, frozen=True):
    """Documents by their finest topic, or by NO_TOPIC."""

    total: dict[str, int] = {}
    periods: dict[str, dict[str, int]] = {}  # by the period's start


class AssignmentPass(Struct, frozen=True):
    """One pass of `run --all` over every matching document, in slices, so that it can resume."""

    fingerprint: str  # of all that must be equal for it to resume
    slices: int
    start: Checkpoint = {}
    period: str | None = None
    done: list[int] = []
    counts: Counts = Counts()
    tags: dict[Outcome, int] = {}
    tagged_until: Checkpoint = {}  # if tags were right up to there. Then each slice is a shard


class Progress(Struct, frozen=True):
    """The checkpoint that a step has reached, and a fingerprint of the job at that time."""

    fingerprint: str = ""
    checkpoint: Checkpoint = {}


class SetRecord(Struct, frozen=True):
    """A job's topic set, and what was found out while it was learnt or updated."""

    blob: Blob
    rules: str  # a digest of the settings that it was learnt under
    since: datetime  # when it was last learnt afresh
    documents: int  # that matched then
    fields: list[str] | None
    by_query: dict[str, str]  # the categories that a query defines: ID -> label
    examples: dict[str, list[tuple[str, str]]]  # by topic: each one's index and ID
    first_seen: dict[str, datetime]  # by topic
    reshuffled: dict[str, int]  # what each topic has won or lost by changes to the set alone
    progress: Progress = field(name="mark")


class Unplaced(Struct, frozen=True):
    """The share of documents that fit no topic."""

    usual: float  # of all documents, when the set was learnt
    checkpoint: Checkpoint  # the next sample is of the documents written after it
    arrivals: float | None = None  # of the latest sample
    has_jumped: bool = False


class Assignment(Struct, frozen=True):
    """The result of assigning every document."""

    counts: Counts
    period: str | None
    top: list[tuple[str, str, str]]  # each top hit's index, ID and finest topic
    categories: str  # a digest. Sizes under other categories say nothing of growth
    baseline: dict[str, int]  # each topic's size at the last run without --new-only
    arrived: dict[str, int]  # what each topic had gained in that run, or since a far larger gain
    progress: Progress = field(name="mark")
    since: datetime | None = None  # of the set that was counted
    unplaced: Unplaced | None = None
    stragglers: int = 0  # how many of `arrived` came after that larger gain
    moved: list[tuple[str, str, str]] = []  # like `top`: what people have moved since


class Undo(Struct, frozen=True):
    """What the last correction replaced."""

    after: str  # the SHA-256 of the set that it made
    topic_set: Blob
    records: Blob  # the job's state and its clusters, as JSON


class JobState(Struct, frozen=True, tag_field="kind", tag="job"):
    job: str
    index: str
    query: str = ""
    time_field: str | None = None
    fields: list[str] | None = None  # those that the job names
    language: str = "english"  # of the topics. Older states have none until their next run
    topics: list[TopicRecord] = []
    label_rules: str = ""  # under which the topics were named
    pins: dict[str, str] = {}
    tagged: dict[str, list[str]] = {}  # field -> indices and patterns, noted before tagging them
    known_words: float | None = None  # the share that a freshly fitted space knew
    model: str | None = None  # what taught the space of the topics
    last_success: datetime | None = None
    last_hits: int = 0
    top_ids: list[str] = []  # the last top hits, which are preferred among equal scores
    runs: list[Run] = []  # the latest first
    learnt: SetRecord | None = None  # it outlasts a run without --all
    unfinished_pass: AssignmentPass | None = field(default=None, name="sweep")
    assigned: Assignment | None = None  # if the recorded clusters are those of `learnt`
    unreported: list[Change] = []  # how `topics` changed, until a run ends and says so
    gone: list[str] = []  # the topics that a run has reported gone
    notified: dict[str, str] = {}  # by topic: the last period of a trend that was posted
    unsent: list[Json] = []  # the topics that are yet to be posted
    forgotten: bool = False  # all is gone but for tags in closed indices
    undo: Undo | None = None

    def label_of(self, topic: TopicRecord) -> str:
        """The label that is shown. A result list's topic keeps its own beneath a pinned one."""
        return self.pins.get(topic.id, topic.label)

    @property
    def can_undo(self) -> bool:
        """Whether the set is still as the last correction left it."""
        return bool(self.undo and self.learnt and self.learnt.blob.sha256 == self.undo.after)


def read_state(store: Store, job: str) -> JobState | None:
    found = store.document(store.jobs, f"job:{job}")
    return _state(found) if found else None


def list_states(store: Store) -> list[JobState]:
    return sorted(map(_state, store.documents(store.jobs, kind="job")), key=lambda state: state.job)


def write_state(lock: Lock, state: JobState) -> None:
    lock.write(put(lock.store.jobs, f"job:{state.job}", state, FORMAT_VERSION))


def delete_state(lock: Lock, job: str) -> None:
    lock.write(delete(lock.store.jobs, f"job:{job}"))


def topics_blob_name(job: str) -> str:
    return f"sweep:{job}"


def _state(hit: Json) -> JobState:
    if (source := hit["_source"]).get("format") == 1:
        source["format"] = FORMAT_VERSION
        if source["runs"] and source["runs"][0]["outcome"] != "failed":  # else it may be a typo
            source["tagged"] = {f: [*ids, source["index"]] for f, ids in source["tagged"].items()}
        if stopped := source.get("sweep"):  # its topics were of another kind, so it starts again
            done = [counts["number"] for counts in stopped["done"]]
            source["sweep"] = {"fingerprint": "", "slices": stopped["slices"], "done": done}
    # Older states do not say which fields were named, but a topic set has those that it read.
    source.setdefault("fields", (source.get("learnt") or {}).get("fields"))
    return decode(hit, JobState, FORMAT_VERSION)


def read_clusters(store: Store, job: str) -> list[Json]:
    found = (
        decode(hit, dict, CLUSTERS_VERSION) for hit in store.documents(store.clusters, job=job)
    )
    return sorted(found, key=lambda cluster: cluster["rank"])


def write_clusters(lock: Lock, documents: list[Json]) -> None:
    index = lock.store.clusters
    lock.write(
        *(put(index, _key(d["job"], d["cluster_id"]), d, CLUSTERS_VERSION) for d in documents)
    )


def replace_clusters(lock: Lock, job: str, documents: list[Json]) -> None:
    """Writes the new clusters before it deletes the old, so that there always are some."""
    index = lock.store.clusters
    gone = lock.store.ids(index, job=job) - {_key(job, d["cluster_id"]) for d in documents}
    write_clusters(lock, documents)
    lock.write(*(delete(index, key) for key in gone))


def _key(job: str, cluster_id: str) -> str:
    return f"{job}:{cluster_id}"
