"""Runs jobs, each under its lock. Wherever a run is killed, the next one repairs the rest."""

import logging
from collections import Counter, defaultdict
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
from unbury.opensearch.store.records import OUTCOMES, Outcome
from unbury.process import importing
from unbury.workflows.context import FitDue, Plan, RunContext
from unbury.workflows.jobs.job import Job
from unbury.workflows.journal import Journal, state_for
from unbury.workflows.report import Failure, RunReport, cluster_documents, warned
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
    may_teach: bool = True
    due_space: str = ""  # the one that a worker found in need of a fit


def run_job(store: Store, job: Job, dry_run: bool = False, tasks: Tasks | None = None) -> RunReport:
    """Clusters a job's hits and records the result. `tasks` does the slices of `all`."""
    with opensearch_errors():
        if not dry_run:
            store.prepare()
        return _run(store, _Order(job, dry_run), tasks or Tasks(store, workers=1))


def run_jobs(
    tasks: Tasks, jobs: Sequence[Job], dry_run: bool = False
) -> Iterator[RunReport | Failure]:
    """Yields each job's report as it ends, without its hits. A failure does not stop the rest."""
    store, started = tasks.store, now()
    if not dry_run:
        store.prepare()
    orders = [_Order(job, dry_run, True, started) for job in jobs]
    waiting, lost = [order for order in orders if not order.job.all], partial(_note_lost, store)
    for _ in range(2):  # one job for each space that is due fits it here, and the others try again
        due = defaultdict(list)
        for outcome in tasks.map(_attempt_on_worker, waiting, lost):
            if isinstance(outcome, _Order):
                due[outcome.due_space].append(outcome)
            else:
                yield outcome
        yield from (_attempt(store, first) for first, *_ in due.values())
        waiting = [order for _, *others in due.values() for order in others]
    for order in (*waiting, *(order for order in orders if order.job.all)):
        yield _attempt(store, order, tasks)  # with `all`, its slices are the tasks


def _attempt_on_worker(store: Store, order: _Order) -> RunReport | Failure | _Order:
    try:
        return _attempt(store, replace(order, may_teach=False))
    except FitDue as due:
        return replace(order, due_space=str(due))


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
    """Records that a worker died. The order's token lets us take over its lock at once."""
    if not order.dry_run:
        with suppress(UnburyError), opensearch_errors(), _lock(store, order).held() as lock:
            Journal(lock, state_for(store, order.job)).note_failure(KILLED)
    return Failure(order.job.name, KILLED)


def _lock(store: Store, order: _Order) -> Lock:
    return Lock(store, Lease(f"job:{order.job.name}", order.job.lock_seconds, order.token))


def _run(store: Store, order: _Order, tasks: Tasks) -> RunReport:
    job = order.job
    if order.dry_run:
        run = RunContext(store, job, order.started, order.may_teach, None)
        return replace(_completed(run, _plan(run, tasks).preview()), dry_run=True)
    with _lock(store, order).held() as lock:
        journal = Journal(lock, state_for(store, job))
        try:
            with opensearch_errors():
                run = RunContext(store, job, order.started, order.may_teach, journal)
                if run.tagging and run.state.runs and run.state.runs[0].outcome != "ok":
                    run.tagging.tagger.refresh()  # its last writes may not be searchable yet
                return _publish(run, _plan(run, tasks), journal)
        except Exception as error:
            if journal.state.runs or order.scheduled:
                with suppress(UnburyError), opensearch_errors():
                    journal.note_failure(_cause(error))
            raise


def _plan(run: RunContext, tasks: Tasks) -> Plan:
    """Finds the topics. It writes nothing but a space that had to be fitted."""
    if run.job.all:
        from unbury.workflows.run_all.plan import SetPlan

        return SetPlan(run, tasks)
    with importing("unbury.workflows.run_list"):  # which takes as long as a large search
        hits = run.hits
    from unbury.workflows.run_list import ListPlan

    return ListPlan(run, hits)


def _publish(run: RunContext, plan: Plan, journal: Journal) -> RunReport:
    """Writes the topics, the tags and the aggregation index, notifies, and notes the outcome."""
    plan.store_topics(journal)
    if tagging := run.tagging:
        tagging.begin()
    tags = plan.write_tags(journal)
    if tagging:
        tagging.index_copied_tags(journal.lock)
    report = plan.finish(journal)
    log.info("Writing the clusters to %s", report.aggregation_index)
    facts = report.result.clusters, report.tracked, report.result.buried_reasons or []
    journal.publish(cluster_documents(journal.state, *facts, journal.started))
    if run.job.notify:
        from unbury.workflows.notifying import notify  # with numpy, which a search need not await

        run.warnings += notify(journal, run.job.notify)

    tagged = journal.state.tagged
    if tagging:
        tagging.claim()
        untagged, tagged = _clear_former_places(run, tagging, journal)
        report = replace(report, tags=tags + untagged)
    elif tagged:
        run.warnings.append("This job's earlier tags stay as they were, and may be stale.")
    report = _completed(run, report)
    rejected = (report.tags or {}).get("rejected")
    journal.note_outcome(report, tagged, ok=not rejected)
    if rejected:
        raise UnburyError(
            f"{rejected:,} documents no longer fit their index's mapping, so the server "
            "rejected their tags. All else was written."
        )
    return report


def _clear_former_places(
    run: RunContext, tagging: Tagging, journal: Journal
) -> tuple[Counter[Outcome], dict[str, list[str]]]:
    """Untags the indices and fields that the job has left. Also gives where its tags now are."""
    job, tagged = run.job, journal.state.tagged
    kept = {job.tag_field: tagged[job.tag_field]} if job.keep_tags else {}
    former = {field: names for field, names in tagged.items() if field not in kept}
    removal = remove_tags(journal.lock, job.name, former, job.writes_per_second, tagging)
    run.warnings += removal.obstacles
    if removal.closed:
        run.warnings.append(f"Tags may remain in what is closed: {listed(removal.closed)}.")
    return removal.counts, removal.left | kept


def _completed(run: RunContext, report: RunReport) -> RunReport:
    """Adds the run's warnings, and a count for every outcome of tagging."""
    warnings = run.warnings + (run.tagging.warnings if run.tagging else [])
    if report.tags is not None:
        report = replace(report, tags=(tags := dict.fromkeys(OUTCOMES, 0) | report.tags))
        for outcome, why in _WHY_LEFT_OUT.items():
            if tags[outcome]:
                warnings.append(f"Left out {tags[outcome]:,} documents, because {why}.")
    return replace(report, found=warned(report.found, *warnings))


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, UnburyError) else f"Unexpected {type(error).__name__}."
