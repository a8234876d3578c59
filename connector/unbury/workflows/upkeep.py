"""Looks after recorded jobs: their status, and removing them."""

from dataclasses import dataclass
from datetime import timedelta

from unbury.errors import UnburyError
from unbury.opensearch.collection import closed_warnings, listed
from unbury.opensearch.store import records
from unbury.opensearch.store.blobs import drop_blobs
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.records import (
    JobState,
    TopicRecord,
    replace_clusters,
    topics_blob_name,
)
from unbury.workflows.jobs.job import check_rate
from unbury.workflows.journal import existing_state, locked_journal
from unbury.workflows.report import unplaced_warnings
from unbury.workflows.tagging import remove_tags
from unbury.workflows.trends import Trend, flagged, trends_of


class ClusterStatus:
    def __init__(self, state: JobState, topic: TopicRecord, trend: Trend) -> None:
        self.id, self.label, self.size = topic.id, state.label_of(topic), topic.size
        self.pinned = topic.id in state.pins
        self.trend, self.lift = trend.kind, trend.lift


class JobStatus:
    """Its attributes are the keys of `status --json`."""

    def __init__(self, state: JobState, max_age: timedelta | None) -> None:
        ended = [run for run in state.runs if run.outcome == "ok" or run.tags]
        # The last full run, and the --new-only runs since, make up the job's present state.
        full = next((n for n, run in enumerate(ended) if not run.new_only), len(ended))
        last, stopped = state.last_success, state.unfinished_pass
        is_old = max_age is not None and (last is None or now() - last > max_age)
        unplaced = state.assigned.unplaced if state.assigned else None
        trends = trends_of(state.topics, state.learnt, state.assigned)
        shown = [topic for topic in state.topics if not (topic.absent or topic.parent)]

        self.job, self.index, self.query = state.job, state.index, state.query
        self.model = state.model
        self.last_success = last
        self.stale = is_old and not state.forgotten
        self.left_out = 0 if state.forgotten else sum(run.left_out for run in ended[: full + 1])
        self.forgotten = state.forgotten
        self.clusters = [ClusterStatus(state, topic, trends.of(topic.id)) for topic in shown]
        self.trends = flagged(state, trends)
        self.changes = ended[full].changes if full < len(ended) else []
        self.slices = {"done": len(stopped.done), "of": stopped.slices} if stopped else None
        self.runs = state.runs
        self.unplaced_arrivals = unplaced.arrivals if unplaced else None
        self.warnings = unplaced_warnings(unplaced)
        if state.unsent:
            self.warnings.append(f"{len(state.unsent):,} topics are yet to be posted.")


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
    return [JobStatus(state, max_age) for state in states]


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
