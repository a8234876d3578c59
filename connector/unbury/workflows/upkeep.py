"""Looks after recorded jobs: their status, pinned labels, and removing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import msgspec

from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.mappings import Json
from unbury.opensearch.store import records
from unbury.opensearch.store.blobs import drop_blobs
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.records import JobState, sweep_blob_name
from unbury.workflows.jobs.job import Job
from unbury.workflows.tagging import untag_elsewhere


def status(store: Store, job: str | None = None, max_age: timedelta | None = None) -> list[Json]:
    """A job is stale if it has not succeeded within `max_age`."""
    states = [_existing(store, job)] if job else records.list_states(store)
    return [msgspec.to_builtins(_status(state, max_age)) for state in states]


def pin(store: Store, job: str, cluster_id: str, label: str | None) -> None:
    """Fixes a cluster's label, or with None frees it. Tags follow at the job's next run."""
    if label is not None and not (0 < len(label := " ".join(label.split())) <= 200):
        raise InputError("A label must have from 1 to 200 characters.")
    with _holding(store, job) as (lock, state):
        topics = {topic.id: topic for topic in state.topics}
        if cluster_id not in topics:
            raise unknown("cluster", cluster_id, topics)
        state.pins.pop(cluster_id, None)
        if label:
            if label.casefold() in map(str.casefold, state.pins.values()):
                raise InputError(f"{label!r} is already pinned on another cluster of this job.")
            state.pins[cluster_id] = label
        records.write_state(lock, state)
        if document := records.read_cluster(store, job, cluster_id):
            shown = {"label": label or topics[cluster_id].label, "pinned": bool(label)}
            records.write_clusters(lock, [document | shown])


def forget(store: Store, job: str, writes_per_second: float | None = None) -> Json:
    """Removes all that a job wrote. Its state goes last, so a stopped call can be repeated."""
    with _holding(store, job) as (lock, state):
        # A reindex copies tags to indices that the job has never written to.
        behind = store.client.indices.get_settings(
            index=state.index, name="index.uuid", ignore_unavailable=True
        )
        state.tagged = {field: sorted({*names, *behind}) for field, names in state.tagged.items()}
        counts, reasons = untag_elsewhere(lock, state, writes_per_second)
        if reasons:
            raise UnburyError(f"{' '.join(reasons)} Mend that and forget the job again.")
        clusters = len(store.ids(store.clusters, job=job))
        records.replace_clusters(lock, job, [])
        drop_blobs(lock, sweep_blob_name(job))
        records.delete_state(lock, job)
    return {"job": job, "clusters": clusters, "untagged": counts["untagged"]}


def _status(state: JobState, max_age: timedelta | None) -> Json:
    last = state.last_success
    sweep = state.sweep
    return {
        "job": state.job,
        "index": state.index,
        "query": state.query,
        "last_success": last,
        "stale": max_age is not None and (last is None or now() - last > max_age),
        "clusters": [
            {
                "id": topic.id,
                "label": state.pins.get(topic.id, topic.label),
                "size": topic.size,
                "pinned": topic.id in state.pins,
            }
            for topic in state.topics
            if not topic.absent
        ],
        "changes": next((run.changes for run in state.runs if run.outcome == "ok"), []),
        "slices": sweep and {"done": len(sweep.done), "of": sweep.slices},
        "runs": state.runs,
    }


def _existing(store: Store, job: str) -> JobState:
    if state := records.read_state(store, job):
        return state
    if names := [state.job for state in records.list_states(store)]:
        raise UnburyError(str(unknown("job", job, names[:500])))
    raise UnburyError(f"{store.jobs} holds no job, so none called {job!r}.")


@contextmanager
def _holding(store: Store, job: str) -> Iterator[tuple[Lock, JobState]]:
    _existing(store, job)
    store.prepare()
    with Lock(store, Lease(f"job:{job}", Job.lock_seconds)).held() as lock:
        yield lock, _existing(store, job)
