"""Looks after recorded jobs: their status, and removing them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from unbury.errors import UnburyError
from unbury.opensearch.collection import closed_warnings, listed
from unbury.opensearch.mappings import Json
from unbury.opensearch.store import records
from unbury.opensearch.store.blobs import drop_blobs
from unbury.opensearch.store.clusters import replace_clusters
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.records import Change, JobState, Run, TopicRecord, topics_blob_name
from unbury.workflows.jobs.job import check_rate
from unbury.workflows.journal import existing_state, locked_journal
from unbury.workflows.report import unplaced_warnings
from unbury.workflows.tagging import remove_tags
from unbury.workflows.trends import flagged, trends_of


@dataclass(frozen=True)
class ClusterStatus:
    id: str
    label: str
    size: int
    pinned: bool
    trend: str | None
    lift: float | None


@dataclass(frozen=True)
class JobStatus:
    job: str
    index: str
    query: str
    model: str | None  # what taught the space of its topics
    last_success: datetime | None
    stale: bool
    left_out: int  # documents that should have been tagged, and were not
    forgotten: bool
    clusters: list[ClusterStatus]
    trends: list[Json]  # the new and the rising topics and sub-topics
    changes: list[Change]
    slices: dict[str, int] | None  # of an unfinished --all: `done` and `of`
    runs: list[Run]
    unplaced_arrivals: float | None  # with --all, the share of new documents that fit no topic
    warnings: list[str]


@dataclass(frozen=True)
class Forgotten:
    """How many clusters `forget` removed, and from how many documents the tags."""

    job: str
    clusters: int
    untagged: int
    warnings: list[str]


def status(
    store: Store, job: str | None = None, max_age: timedelta | None = None
) -> list[JobStatus]:
    """A job is stale if it has not succeeded within `max_age`."""
    states = [existing_state(store, job)] if job else records.list_states(store)
    return [_status(state, max_age) for state in states]


def forget(store: Store, job: str, writes_per_second: float | None = None) -> Forgotten:
    """Removes all that a job wrote. Its state goes last, so a stopped call can be repeated."""
    check_rate(writes_per_second)
    with locked_journal(store, job) as journal:
        lock, state = journal.lock, journal.state
        removal = remove_tags(lock, job, state.tagged, writes_per_second, keep=None)
        if removal.obstacles:
            raise UnburyError(f"{' '.join(removal.obstacles)} Mend that and forget the job again.")
        clusters = len(store.ids(store.clusters, job=job))
        replace_clusters(lock, job, [])
        drop_blobs(lock, topics_blob_name(job))
        if removal.left:
            journal.note_forgotten(removal.left)
            closed = listed(sorted({name for names in removal.left.values() for name in names}))
            raise UnburyError(
                f"All of {job} is gone but for its tags in what is closed: {closed}. Open or "
                "delete that, and forget the job again."
            )
        records.delete_state(lock, job)
    return Forgotten(job, clusters, removal.counts["untagged"], closed_warnings(removal.closed))


def _status(state: JobState, max_age: timedelta | None) -> JobStatus:
    last, stopped, pins = state.last_success, state.unfinished_pass, state.pins
    ended = [run for run in state.runs if run.outcome == "ok" or run.tags]
    # The last full run, and the --new-only runs since, make up the job's present state.
    full = next((n for n, run in enumerate(ended) if not run.new_only), len(ended))
    unplaced = state.assigned.unplaced if state.assigned else None
    is_old = max_age is not None and (last is None or now() - last > max_age)
    trends = trends_of(state.topics, state.learnt, state.assigned)
    unsent = [f"{len(state.unsent):,} topics are yet to be posted."] if state.unsent else []

    def cluster(topic: TopicRecord) -> ClusterStatus:
        label, trend = state.label_of(topic), trends.of(topic.id)
        return ClusterStatus(topic.id, label, topic.size, topic.id in pins, trend.kind, trend.lift)

    return JobStatus(
        job=state.job,
        index=state.index,
        query=state.query,
        model=state.model,
        last_success=last,
        stale=is_old and not state.forgotten,
        left_out=0 if state.forgotten else sum(run.left_out for run in ended[: full + 1]),
        forgotten=state.forgotten,
        clusters=[cluster(topic) for topic in state.topics if not (topic.absent or topic.parent)],
        trends=flagged(state, trends),
        changes=ended[full].changes if full < len(ended) else [],
        slices={"done": len(stopped.done), "of": stopped.slices} if stopped else None,
        runs=state.runs,
        unplaced_arrivals=unplaced.arrivals if unplaced else None,
        warnings=unplaced_warnings(unplaced) + unsent,
    )
