"""Reads and changes a job's state. Each change is written at once, under the job's lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from unbury.errors import UnburyError, unknown
from unbury.opensearch.mappings import Json
from unbury.opensearch.store import records
from unbury.opensearch.store.blobs import drop_blobs
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.records import Assignment, JobState, Run, SetRecord, replace_clusters
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import as_text
from unbury.workflows.report import RunReport
from unbury.workflows.tagging import Tagging

HISTORY = 20  # runs kept for each job


def state_for(store: Store, job: Job) -> JobState:
    """The stored index and query are those of the topics, and change only with them."""
    state = records.read_state(store, job.name) or JobState(job.name, job.index)
    return state if state.topics else replace(state, **source_of(job))


def source_of(job: Job) -> Json:
    """Returns the fields of a job's state that say which documents its topics are of."""
    searched = {"index": job.index, "query": as_text(job.query), "fields": [*job.fields] or None}
    return searched | {"time_field": job.time_field}


def existing_state(store: Store, job: str) -> JobState:
    if state := records.read_state(store, job):
        return state
    if names := [state.job for state in records.list_states(store)]:
        raise UnburyError(str(unknown("job", job, names[:500])))
    raise UnburyError(f"{store.jobs} holds no job, so none called {job!r}.")


@contextmanager
def locked_journal(store: Store, job: str) -> Iterator["Journal"]:
    """Gives the journal of an existing job, and holds its lock meanwhile."""
    existing_state(store, job)
    store.prepare()
    with Lock(store, Lease(f"job:{job}", Job.lock_seconds)).held() as lock:
        yield Journal(lock, existing_state(store, job))


class Journal:
    def __init__(self, lock: Lock, state: JobState) -> None:
        self.lock, self.state = lock, state
        self.started: datetime = now()

    def save(self, **changes: Any) -> None:
        # Kept even if the write fails: its reply may be all that was lost.
        self.state = replace(self.state, **changes)
        records.write_state(self.lock, self.state)

    def save_set(self, learnt: SetRecord, assigned: Assignment, **topics: Any) -> None:
        """Stores a topic set together with its counts, so that no pass is left to finish."""
        self.save(learnt=learnt, assigned=assigned, unfinished_pass=None, **topics)

    def begin(self, tagging: Tagging | None, hits: list[Json], **topics: Any) -> None:
        """Names all that is about to be touched, so that it is found again after a kill."""
        tagged = dict(self.state.tagged)
        if tagging:
            field = tagging.job.tag_field
            # The job's alias or pattern too, since a reindex may put copies of the tags behind it.
            tagged[field] = sorted({*tagged.get(field, ()), *tagging.indices, tagging.job.index})
        self.save(
            runs=self._history(Run(self.started, "unfinished")),
            tagged=tagged,
            top_ids=[hit["_id"] for hit in hits],
            last_hits=self.state.last_hits or len(hits),
            forgotten=False,
            **topics,
        )

    def publish(self, clusters: list[Json]) -> None:
        """Replaces the job's clusters in the aggregation index, and drops its older topic sets."""
        replace_clusters(self.lock, self.state.job, clusters)
        if learnt := self.state.learnt:
            kept = learnt.blob.keys
            if (undo := self.state.undo) and self.state.can_undo:
                kept += undo.topic_set.keys + undo.records.keys
            drop_blobs(self.lock, learnt.blob.name, keep=set(kept))

    def note_forgotten(self, tagged: dict[str, list[str]]) -> None:
        kept = self.state
        self.state = JobState(kept.job, kept.index, kept.query, runs=kept.runs[:1])
        self.save(tagged=tagged, forgotten=True)

    def note_outcome(self, report: RunReport, tagged: dict[str, list[str]], ok: bool) -> None:
        result = report.found.result
        facts = (result.hits, len(result.clusters), report.changes, report.tags)
        seconds = self._seconds()
        run = Run(self.started, "ok" if ok else "failed", seconds, *facts, new_only=report.new_only)
        success = now() if ok else self.state.last_success
        gone = {*self.state.gone, *(c.id for c in report.changes if c.kind == "gone")}
        known = [topic.id for topic in self.state.topics if topic.id in gone]
        self.state = replace(self.state, unreported=[], gone=known)
        self.save(runs=self._history(run), last_success=success, last_hits=run.hits, tagged=tagged)

    def note_failure(self, error: str) -> None:
        begun = (run for run in self.state.runs if run.started == self.started)
        run = next(begun, Run(self.started, "failed"))
        run = replace(run, outcome="failed", seconds=self._seconds(), error=error)
        self.save(runs=self._history(run))

    def _history(self, run: Run) -> list[Run]:
        """Adds the run. Successive --new-only runs replace each other, or they would fill it."""
        earlier = [other for other in self.state.runs if other.started != run.started]
        if run.new_only and earlier and earlier[0].new_only and not earlier[0].left_out:
            del earlier[0]
        return [run, *earlier][:HISTORY]

    def _seconds(self) -> float:
        return round((now() - self.started).total_seconds(), 2)
