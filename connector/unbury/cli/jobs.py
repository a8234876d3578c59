"""The commands that record jobs and look after them: `run`, `status` and `forget`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli import tables
from unbury.cli.options import INDEX, QUERY, AsJson, Details, JobName, Store, Url, command, option
from unbury.cli.terminal import say, say_json, warn
from unbury.errors import InputError, UnburyError, unknown
from unbury.workflows.jobs.job import KEYS, Job, duration, read_model
from unbury.workflows.jobs.queries import read_query
from unbury.workflows.report import Failure, Json, RunReport

_NOT_TAGGED = "The documents were not changed; --tag-documents writes the clusters to them."


@command(*(key for key in KEYS if key not in ("index", "query", "categories")))
def run(
    store: Store,
    index: Annotated[str | None, INDEX] = None,
    query: Annotated[str | None, QUERY] = None,
    jobs: Path | None = option("--jobs FILE", "Run the jobs of a TOML file; --job picks one."),
    category: list[str] = option("--category LABEL=QUERY", "With --all: learn a category."),
    dry_run: bool = option("--dry-run", "Print the plan only."),
    url: Url = None,
    as_json: AsJson = False,
    details: Details = False,
    quiet: bool = option("--quiet", "Print only what went wrong."),
    verbose: bool = option("--verbose", "Log each step and job."),
    workers: int | None = option("--workers N", "Processes. [default: one a core, up to 8]", min=1),
    scheduler: str | None = option("--scheduler ADDRESS", "Run jobs and slices on a Dask cluster."),
    **options: Any,
) -> None:
    """Cluster a query's hits and record the result in the aggregation index.

    Example: unbury run news "solar power" --tag-documents

    From cron: unbury run --jobs jobs.toml
    """
    if (index is not None) if jobs else (query is None):
        raise InputError("Give either an index and a query, or --jobs FILE.")
    for name in ("relearn", "new_only"):
        if name in options and not (jobs or options.get("all")):
            raise InputError(f"--{name.replace('_', '-')} takes effect only with --all.")
    if category:
        options["categories"] = [*map(_category, category)]
    chosen = _jobs_in(jobs, options) if jobs else [Job.of(index=index, query=query, **options)]

    from unbury.opensearch.store.locks import LockBusyError
    from unbury.workflows.run import run_job, run_jobs
    from unbury.workflows.workers import Tasks

    with Tasks(store, url, workers, scheduler) as tasks:
        if jobs:
            is_shown = not quiet and (verbose or dry_run or sys.stdout.isatty())
            return _follow(run_jobs(tasks, chosen, dry_run), chosen, is_shown, as_json)
        try:
            report: RunReport | Failure = run_job(store, job := chosen[0], dry_run, tasks)
        except LockBusyError as error:
            if not job.new_only:
                raise
            report = Failure(job.name, str(error), busy=True)
    lines, entry = _outcome(report, job)
    if as_json:
        say_json(entry)
    elif not quiet:
        if isinstance(report, RunReport):
            tables.show_run(report, job, details)
            if not job.tag_documents:
                lines.append(_NOT_TAGGED)
        say(*lines)


def _category(given: str) -> dict[str, str]:
    label, _, query = given.partition("=")
    if not query.strip():
        raise InputError(f"--category takes LABEL=QUERY, such as Refunds=refund, not {given!r}.")
    return {"label": label, "examples_query": query}


def _jobs_in(path: Path, options: dict[str, Any]) -> list[Job]:
    from unbury.workflows.jobs.job_files import read_jobs

    name = options.pop("name", None)
    if "fit_query" in options:  # its @file is in the current folder, and not beside the job file
        options["fit_query"] = read_query(options["fit_query"])
    if "model" in options:
        options["model"] = read_model(options["model"])
    jobs = {job.name: job for job in read_jobs(path, options)}
    if name is None:
        return list(jobs.values())
    if name not in jobs:
        raise unknown("job", name, jobs)
    return [jobs[name]]


def _follow(
    reports: Iterable[RunReport | Failure], jobs: list[Job], is_shown: bool, as_json: bool
) -> None:
    """Prints each job's outcome as it arrives, and exits with 1 if any failed."""
    by_name, entries, failed = {job.name: job for job in jobs}, {}, 0
    for report in reports:
        lines, entry = _outcome(report, by_name[report.job])
        failed += "error" in entry
        entries[report.job] = as_json and entry
        if lines and is_shown and not as_json:
            say(*lines)
    if as_json:
        say_json({"jobs": [entries[name] for name in by_name], "failed": failed})
    if failed:
        sys.exit(1)


def _outcome(report: RunReport | Failure, job: Job) -> tuple[list[str], Json]:
    """Prints what went wrong, and returns the rest as lines and as JSON."""
    if isinstance(report, RunReport):
        for warning in report.result.warnings:
            warn(f"unbury: job {job.name}: {warning}")
        lines = [tables.run_summary(report), *tables.prompt_lines(report)]
        return lines, report.to_dict(job.settings.explain)
    if report.busy and job.new_only:  # the other run does its work
        line = f"Skipped job {job.name}. {report.error}"
        return [line], {"job": job.name, "skipped": report.error}
    warn(f"unbury: job {job.name} failed: {report.error}")
    return [], {"job": job.name, "error": report.error}


@command()
def status(
    store: Store,
    job: Annotated[str | None, typer.Argument(help="Show this job, with its clusters.")] = None,
    max_age: str | None = option("--max-age AGE", "Exit with 1 if older, or any were left out."),
    as_json: AsJson = False,
) -> None:
    """Show each job's last run, and which topics are new, grown, merged or gone.

    Example: unbury status --max-age 26h
    """
    from unbury.workflows.upkeep import status

    jobs = status(store, job, None if max_age is None else duration(max_age))
    if as_json:
        say_json({"jobs": jobs})
    elif jobs:
        tables.show_jobs(jobs)
        if len(jobs) == 1:
            tables.show_topics(jobs[0])
    elif not max_age:
        say(f"{store.jobs} holds no job yet.")
    if max_age and not jobs:
        raise UnburyError(f"No job has ever run under the prefix {store.prefix!r}.")
    alarms = []
    if stale := [each.job for each in jobs if each.stale]:
        alarms.append(f"No success within {max_age}: {', '.join(stale)}.")
    if max_age and (partial := [each for each in jobs if each.left_out]):
        counts = (f"{each.left_out:,} by {each.job}" for each in partial)
        alarms.append(f"Documents were left out of tagging: {', '.join(counts)}.")
    if alarms:
        raise UnburyError(" ".join(alarms))


@command()
def forget(
    store: Store,
    job: JobName,
    as_json: AsJson = False,
    writes_per_second: float | None = option("--writes-per-second N", "Throttle the updates."),
) -> None:
    """Remove all that a job wrote: its tags, its clusters and its history.

    Example: unbury forget solar
    """
    from unbury.workflows.upkeep import forget

    removed = forget(store, job, writes_per_second)
    for warning in removed.warnings:
        warn(f"unbury: job {job}: {warning}")
    if as_json:
        say_json(removed)
    else:
        clusters = tables.counted(removed.clusters, "cluster")
        documents = tables.counted(removed.untagged, "document")
        say(f"Forgot {job}: removed {clusters}, and its tags from {documents}.")
