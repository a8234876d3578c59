"""Runs jobs. Whenever a run is killed, the last result stands and the next run repairs the rest.

The order of writes is what makes that so: first the job's state, which names all that is about
to be touched; then the aggregation index; then the tags, which are only a copy of it.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from unbury.errors import UnburyError
from unbury.opensearch.connection import opensearch_errors
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import count, matching
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock, new_token
from unbury.opensearch.store.records import (
    HISTORY,
    JobState,
    Run,
    read_state,
    replace_clusters,
    write_state,
)
from unbury.opensearch.tags.tagger import OUTCOMES
from unbury.workflows import run_all as sweep
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import as_text
from unbury.workflows.planning import Plan, Source, label_rules, make_plan, open_source
from unbury.workflows.report import Found, cluster_documents, without_explanations
from unbury.workflows.tagging import note_targets, untag_elsewhere, write_tags
from unbury.workflows.tracking.ids import changes
from unbury.workflows.workers import Tasks

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """One job to run, as it travels to a worker."""

    job: Job
    dry_run: bool = False
    scheduled: bool = False  # if so, even a job that has never worked shows in `status`
    started: datetime = field(default_factory=now)
    token: str = field(default_factory=new_token)


@dataclass(frozen=True)
class Outcome:
    report: Json
    found: Found | None  # None for a run that resumed


def run_job(store: Store, job: Job, dry_run: bool = False, tasks: Tasks | None = None) -> Outcome:
    """Clusters a job's hits and records the result. `tasks` does the slices of `all`."""
    return _run(store, Order(job, dry_run), tasks or Tasks(store, workers=1))


def run_jobs(tasks: Tasks, jobs: Sequence[Job], dry_run: bool = False) -> Iterator[Json]:
    """Each job's report as it ends, or `{"job", "error"}`. A failure does not stop the rest."""
    if not dry_run:
        tasks.store.prepare()
    started = now()
    orders = [Order(job, dry_run, True, started) for job in jobs]
    yield from tasks.map(_report, [order for order in orders if not order.job.all])
    for order in orders:
        if order.job.all:  # its slices are the tasks
            yield _report(tasks.store, order, tasks)


def _report(store: Store, order: Order, tasks: Tasks | None = None) -> Json:
    try:
        return _run(store, order, tasks or Tasks(store, workers=1)).report
    except Exception as error:  # even a bug that one job meets must not cost the others their run
        if not isinstance(error, UnburyError):
            log.exception("Job %s met a bug", order.job.name)
        return {"job": order.job.name, "error": _cause(error)}


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, UnburyError) else f"Unexpected {type(error).__name__}."


def _run(store: Store, order: Order, tasks: Tasks) -> Outcome:
    job = order.job
    with opensearch_errors():
        if order.dry_run:
            return _rehearse(store, order)
        if not order.scheduled:
            store.prepare()
        with Lock(store, Lease(f"job:{job.name}", job.lock_seconds, order.token)).held() as lock:
            run = Run(now(), "unfinished")
            try:
                with opensearch_errors():
                    return _perform(lock, order, run, tasks)
            except Exception as error:
                with suppress(UnburyError), opensearch_errors():
                    _record_failure(lock, order, run, _cause(error))
                raise


def _rehearse(store: Store, order: Order) -> Outcome:
    job, state = order.job, _state(store, order.job)
    source = open_source(store, job)
    plan = make_plan(store, job, source, state, order.started, lease=None)
    run = Run(order.started, "ok", changes=changes(state.topics, plan.topics, state.pins))
    if job.all:  # the sizes are those of the sample
        run.changes = [change for change in run.changes if change.kind not in ("grown", "shrunk")]
        plan.report["hits"] = count(store.client, job.index, matching(source.body))
    if plan.tags:
        run.tags = _all_counts(plan.tags.counts)
    return Outcome(_final_report(store, order, plan.report, run), plan.found)


def _perform(lock: Lock, order: Order, run: Run, tasks: Tasks) -> Outcome:
    store, job, state = lock.store, order.job, _state(lock.store, order.job)
    source = open_source(store, job)
    if source.tagger and state.runs and state.runs[0].outcome != "ok":
        source.tagger.refresh()  # the last run's final writes may not be searchable yet

    plan = None
    if (lesson := sweep.resume(store, job, source, state)) is None:
        plan = _plan_afresh(lock, order, source, state)
        lesson = sweep.begin(lock, job, source, state, plan, tasks) if job.all else None
    learnt = lesson or plan
    assert learnt
    report, before, tags = learnt.report, state.topics, Counter[str]()

    state.runs = [run, *state.runs][:HISTORY]
    if source.tagger:
        note_targets(state, source.tagger)
        source.tagger.add_mapping()
    if lesson:
        write_state(lock, state)
        tags = sweep.sweep(lock, job, source, state, lesson, tasks)
    state.topics, state.label_rules = learnt.topics, label_rules(job)
    write_state(lock, state)
    log.info("Writing %d clusters to %s", len(report["clusters"]), store.clusters)
    replace_clusters(lock, job.name, cluster_documents(report, updated=run.started))
    if source.tagger:
        if plan and plan.tags:
            log.info("Updating %s documents", f"{len(plan.tags.edits) + len(plan.tags.strays):,}")
            tags = write_tags(lock, job, source.tagger, plan.tags)
        elsewhere, reasons = untag_elsewhere(lock, state, job.writes_per_second, source.tagger)
        run.tags = _all_counts(tags + elsewhere)
        report["warnings"] += reasons
    elif state.tagged:
        report["warnings"].append("This job's earlier tags stay as they were, and may be stale.")
    if lesson:
        sweep.abandon(lock, state)

    run.changes = changes(before, state.topics, state.pins)
    run.hits, run.clusters = report["hits"], len(report["clusters"])
    _finish(lock, state, run, tags)
    return Outcome(_final_report(store, order, report, run), plan.found if plan else None)


def _plan_afresh(lock: Lock, order: Order, source: Source, state: JobState) -> Plan:
    plan = make_plan(lock.store, order.job, source, state, order.started, lock.lease)
    state.known_words = plan.known_words
    state.top_ids = [hit["_id"] for hit in plan.found.hits[: plan.found.ranked]]
    state.last_hits = state.last_hits or len(state.top_ids)
    if state.sweep:
        sweep.abandon(lock, state)
    return plan


def _state(store: Store, job: Job) -> JobState:
    state = read_state(store, job.name) or JobState(job.name, job.index)
    state.index, state.query = job.index, as_text(job.query)
    return state


def _finish(lock: Lock, state: JobState, run: Run, tags: Counter[str]) -> None:
    run.seconds, state.last_hits = _seconds(run), run.hits
    if not tags["rejected"]:
        run.outcome, state.last_success = "ok", now()
    write_state(lock, state)
    if tags["rejected"]:
        raise UnburyError(
            f"{tags['rejected']:,} documents no longer fit their index's mapping, so the server "
            "rejected their tags. All else was written."
        )


def _record_failure(lock: Lock, order: Order, run: Run, error: str) -> None:
    state = _state(lock.store, order.job)  # as it was last written, not as it was planned
    if state.runs or order.scheduled:
        run.outcome, run.error, run.seconds = "failed", error, _seconds(run)
        earlier = (other for other in state.runs if other.started != run.started)
        state.runs = [run, *earlier][:HISTORY]
        write_state(lock, state)


def _seconds(run: Run) -> float:
    return round((now() - run.started).total_seconds(), 2)


def _all_counts(tags: Counter[str]) -> dict[str, int]:
    return {outcome: tags[outcome] for outcome in OUTCOMES}


def _final_report(store: Store, order: Order, report: Json, run: Run) -> Json:
    return (report if order.job.settings.explain else without_explanations(report)) | {
        "dry_run": order.dry_run,
        "aggregation_index": store.clusters,
        "changes": msgspec.to_builtins(run.changes),
        "tags": run.tags,
    }
