"""Runs jobs, each under its lock. Wherever a run is killed, the next one repairs the rest."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from unbury.errors import UnburyError
from unbury.opensearch.collection import listed
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock, LockBusyError, new_token
from unbury.opensearch.tags.outcomes import OUTCOMES, Outcome
from unbury.process import importing
from unbury.workflows.jobs.job import Job
from unbury.workflows.journal import Journal, state_for
from unbury.workflows.report import Failure, RunReport, warned
from unbury.workflows.source import Source
from unbury.workflows.tagging import Tagging, remove_tags
from unbury.workflows.workers import KILLED, Tasks

log = logging.getLogger(__name__)

_WHY_LEFT_OUT: dict[Outcome, str] = {
    "unsafe_numbers": "an update would alter their numbers",
    "busy": "they kept changing",
}


@dataclass(frozen=True)
class _Order:
    """One job to run, as it travels to a worker."""

    job: Job
    dry_run: bool = False
    scheduled: bool = False  # if so, even a job that has never worked shows in `status`
    started: datetime = field(default_factory=now)
    token: str = field(default_factory=new_token)


def run_job(store: Store, job: Job, dry_run: bool = False, tasks: Tasks | None = None) -> RunReport:
    """Clusters a job's hits and records the result. `tasks` does the slices of `all`."""
    with opensearch_errors():
        if not dry_run:
            store.prepare()
        return _run(store, _Order(job, dry_run), tasks or Tasks(store, workers=1))


def run_jobs(
    tasks: Tasks, jobs: Sequence[Job], dry_run: bool = False
) -> Iterator[RunReport | Failure]:
    """Each job's report as it ends, without its hits. A failure does not stop the rest."""
    if not dry_run:
        tasks.store.prepare()
    started = now()
    orders = [_Order(job, dry_run, True, started) for job in jobs]
    lists = [order for order in orders if not order.job.all]
    yield from tasks.map(_attempt, lists, lost=partial(_note_lost, tasks.store))
    for order in orders:
        if order.job.all:  # its slices are the tasks
            yield _attempt(tasks.store, order, tasks)


def _attempt(store: Store, order: _Order, tasks: Tasks | None = None) -> RunReport | Failure:
    try:
        with opensearch_errors():
            report = _run(store, order, tasks or Tasks(store, workers=1))
        return replace(report, found=replace(report.found, hits=()))
    except Exception as error:  # even a bug that one job meets must not cost the others their run
        if not isinstance(error, UnburyError):
            log.exception("Job %s met a bug", order.job.name)
        return Failure(order.job.name, _cause(error), isinstance(error, LockBusyError))


def _note_lost(store: Store, order: _Order) -> Failure:
    """With the order's token, the lock is taken over from the dead worker at once."""
    if not order.dry_run:
        with suppress(UnburyError), opensearch_errors(), _lock(store, order).held() as lock:
            Journal(lock, state_for(store, order.job)).note_failure(KILLED)
    return Failure(order.job.name, KILLED)


def _lock(store: Store, order: _Order) -> Lock:
    return Lock(store, Lease(f"job:{order.job.name}", order.job.lock_seconds, order.token))


def _run(store: Store, order: _Order, tasks: Tasks) -> RunReport:
    job = order.job
    if order.dry_run:
        return _preview(store, order)
    with _lock(store, order).held() as lock:
        journal = Journal(lock, state_for(store, job))
        try:
            with opensearch_errors():
                return _perform(journal, order, tasks)
        except Exception as error:
            if journal.state.runs or order.scheduled:
                with suppress(UnburyError), opensearch_errors():
                    journal.note_failure(_cause(error))
            raise


def _preview(store: Store, order: _Order) -> RunReport:
    job = order.job
    source = Source.open(store, job, state := state_for(store, job))
    if job.all:
        from unbury.workflows.run_all.run import preview_all

        report = preview_all(store, job, source, state, order.started)
    else:
        from unbury.workflows.run_list import preview_list

        report = preview_list(store, job, source, source.top_hits(job, state), state, order.started)
    return replace(_with_tag_notes(report, source.tagging), dry_run=True)


def _perform(journal: Journal, order: _Order, tasks: Tasks) -> RunReport:
    job, runs = order.job, journal.state.runs
    source = Source.open(journal.lock.store, job, journal.state)
    if source.tagging and runs and runs[0].outcome != "ok":
        source.tagging.tagger.refresh()  # the last run's final writes may not be searchable yet
    if job.all:
        from unbury.workflows.run_all.run import run_all

        report = run_all(journal, job, source, order.started, tasks)
    else:
        with importing("unbury.workflows.run_list"):  # which takes as long as a large search
            hits = source.top_hits(job, journal.state)
        from unbury.workflows.run_list import run_list

        report = run_list(journal, job, source, hits, order.started)
    if source.tagging:
        source.tagging.claim()
    report, tagged = _clear_former_places(journal, source.tagging, report)
    report = _with_tag_notes(report, source.tagging)
    rejected = (report.tags or {}).get("rejected")
    journal.note_outcome(report, tagged, ok=not rejected)
    if rejected:
        raise UnburyError(
            f"{rejected:,} documents no longer fit their index's mapping, so the server "
            "rejected their tags. All else was written."
        )
    return report


def _clear_former_places(
    journal: Journal, tagging: Tagging | None, report: RunReport
) -> tuple[RunReport, dict[str, list[str]]]:
    """Untags the indices and fields that the job has left. Also gives where its tags now are."""
    tagged = journal.state.tagged
    if not tagging:
        stale = ["This job's earlier tags stay as they were, and may be stale."] * bool(tagged)
        return replace(report, found=warned(report.found, *stale)), tagged
    job = tagging.job
    kept = {job.tag_field: tagged[job.tag_field]} if job.keep_tags else {}
    former = {field: names for field, names in tagged.items() if field not in kept}
    removal = remove_tags(journal.lock, job.name, former, job.writes_per_second, tagging)
    closed = [f"Tags may remain in what is closed: {listed(removal.closed)}."] * bool(
        removal.closed
    )
    found = warned(report.found, *removal.obstacles, *closed)
    tags = Counter(report.tags) + removal.counts
    return replace(report, found=found, tags=tags), removal.left | kept


def _with_tag_notes(report: RunReport, tagging: Tagging | None) -> RunReport:
    if not tagging:
        return report
    tags = {outcome: (report.tags or {}).get(outcome, 0) for outcome in OUTCOMES}
    left_out = [
        f"Left out {tags[outcome]:,} documents, because {why}."
        for outcome, why in _WHY_LEFT_OUT.items()
        if tags[outcome]
    ]
    found = warned(report.found, *tagging.warnings, *left_out)
    return replace(report, found=found, tags=None if report.tags is None else tags)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, UnburyError) else f"Unexpected {type(error).__name__}."
