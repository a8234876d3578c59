"""The one place where a job's state changes. Each change is written at once."""

from datetime import datetime
from typing import Any, Literal

from msgspec.structs import replace

from unbury.opensearch.mappings import Json
from unbury.opensearch.store.blobs import drop_blobs
from unbury.opensearch.store.clusters import replace_clusters
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lock
from unbury.opensearch.store.records import (
    Assignment,
    AssignmentPass,
    Change,
    JobState,
    Run,
    SetRecord,
    TopicRecord,
    Undo,
    read_state,
    write_state,
)
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import as_text
from unbury.workflows.report import RunReport
from unbury.workflows.tagging import Tagging

HISTORY = 20  # runs kept for each job


def state_for(store: Store, job: Job) -> JobState:
    """The stored index and query are those of the topics, and change only with them."""
    state = read_state(store, job.name) or JobState(job.name, job.index)
    return state if state.topics else _as_of(job, state)


def _as_of(job: Job, state: JobState) -> JobState:
    return replace(state, index=job.index, query=as_text(job.query), time_field=job.time_field)


class Journal:
    def __init__(self, lock: Lock, state: JobState) -> None:
        self.lock, self.state = lock, state
        self.started: datetime = now()

    def begin(self, tagging: Tagging | None, top_ids: list[str], **topics: Any) -> None:
        """Names all that is about to be touched, so that it is found again after a kill."""
        tagged = dict(self.state.tagged)
        if tagging:
            field = tagging.job.tag_field
            # The job's alias or pattern too, since a reindex may put copies of the tags behind it.
            tagged[field] = sorted({*tagged.get(field, ()), *tagging.indices, tagging.job.index})
        self._write(
            runs=self._history(Run(self.started, "unfinished")),
            tagged=tagged,
            top_ids=top_ids,
            last_hits=self.state.last_hits or len(top_ids),
            forgotten=False,
            **topics,
        )

    def expect_topics(self, job: Job, changes: list[Change]) -> None:
        """Sets the query and the changes that the next write stores with the run's topics."""
        self.state = replace(_as_of(job, self.state), unreported=changes)

    def note_progress(self, progress: AssignmentPass) -> None:
        self._write(unfinished_pass=progress)

    def note_topic_set(
        self,
        learnt: SetRecord,
        assigned: Assignment,
        topics: list[TopicRecord],
        pins: dict[str, str],
    ) -> None:
        self._write(
            learnt=learnt, assigned=assigned, topics=topics, pins=pins, unfinished_pass=None
        )

    def publish(self, clusters: list[Json]) -> None:
        """Replaces the job's clusters in the aggregation index, and drops its older topic sets."""
        replace_clusters(self.lock, self.state.job, clusters)
        if learnt := self.state.learnt:
            kept = learnt.blob.keys
            if (undo := self.state.undo) and self.state.can_undo:
                kept += undo.topic_set.keys + undo.records.keys
            drop_blobs(self.lock, learnt.blob.name, keep=set(kept))

    def expect_undo(self, undo: Undo | None) -> None:
        """Sets what the next write stores with a corrected set."""
        self.state = replace(self.state, undo=undo)

    def note_pins(self, pins: dict[str, str]) -> None:
        self._write(pins=pins)

    def note_notices(self, notified: dict[str, str], unsent: list[Json]) -> None:
        if (notified, unsent) != (self.state.notified, self.state.unsent):
            self._write(notified=notified, unsent=unsent)

    def note_forgotten(self, tagged: dict[str, list[str]]) -> None:
        kept = self.state
        self.state = JobState(kept.job, kept.index, kept.query, runs=kept.runs[:1])
        self._write(tagged=tagged, forgotten=True)

    def note_outcome(self, report: RunReport, tagged: dict[str, list[str]], ok: bool) -> None:
        result = report.found.result
        facts = (result.hits, len(result.clusters), report.changes, report.tags)
        outcome: Literal["ok", "failed"] = "ok" if ok else "failed"
        run = Run(self.started, outcome, self._seconds(), *facts, new_only=report.new_only)
        success = now() if ok else self.state.last_success
        gone = {*self.state.gone, *(c.id for c in report.changes if c.kind == "gone")}
        known = [topic.id for topic in self.state.topics if topic.id in gone]
        self.state = replace(self.state, unreported=[], gone=known)
        self._write(
            runs=self._history(run), last_success=success, last_hits=run.hits, tagged=tagged
        )

    def note_failure(self, error: str) -> None:
        begun = (run for run in self.state.runs if run.started == self.started)
        run = next(begun, Run(self.started, "failed"))
        run = replace(run, outcome="failed", seconds=self._seconds(), error=error)
        self._write(runs=self._history(run))

    def _history(self, run: Run) -> list[Run]:
        """Adds the run. Successive --new-only runs replace each other, or they would fill it."""
        earlier = [other for other in self.state.runs if other.started != run.started]
        if run.new_only and earlier and earlier[0].new_only and not earlier[0].left_out:
            del earlier[0]
        return [run, *earlier][:HISTORY]

    def _seconds(self) -> float:
        return round((now() - self.started).total_seconds(), 2)

    def _write(self, **changes: Any) -> None:
        # Kept even if the write fails: its reply may be all that was lost.
        self.state = replace(self.state, **changes)
        write_state(self.lock, self.state)
