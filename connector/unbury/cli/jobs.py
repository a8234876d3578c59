"""The commands that record jobs and look after them: `run`, `status`, `pin` and `forget`."""

import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli.options import (
    INDEX_HELP,
    QUERY_HELP,
    AsJson,
    Prefix,
    Url,
    connected,
    job_options,
)
from unbury.cli.tables import counted, run_summary, show_clusters, show_jobs, show_topics
from unbury.cli.terminal import say, say_json, warn
from unbury.errors import InputError, UnburyError, unknown
from unbury.workflows.jobs.job import KEYS, Job, duration
from unbury.workflows.report import Json

JobName = Annotated[str, typer.Argument(help="The job's name, as `unbury status` lists it.")]


@job_options(*(key for key in KEYS if key not in ("index", "query")))
def run(
    index: Annotated[str | None, typer.Argument(help=INDEX_HELP)] = None,
    query: Annotated[str | None, typer.Argument(help=QUERY_HELP)] = None,
    jobs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Run the jobs of a TOML file; --job picks one."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan only.")] = False,
    url: Url = None,
    prefix: Prefix = "unbury",
    as_json: AsJson = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what went wrong.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each step and job.")] = False,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Processes. [default: one a core, at most 8]"),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run jobs and slices on a Dask cluster.")
    ] = None,
    **options: Any,
) -> None:
    """Cluster a query's hits and record the result in the aggregation index.

    Example: unbury run news "solar power" --tag-documents

    From cron: unbury run --jobs jobs.toml
    """
    with connected(url, prefix, verbose) as store:
        if (index is not None) if jobs else (query is None):
            raise InputError("Give either an index and a query, or --jobs FILE.")
        chosen = _jobs_in(jobs, options) if jobs else [Job.of(index=index, query=query, **options)]

        from unbury.workflows.run import run_job, run_jobs
        from unbury.workflows.workers import Tasks

        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # frees the lock
        with Tasks(store, url, workers, scheduler) as tasks:
            if jobs:
                lines = not (quiet or as_json) and (verbose or dry_run or sys.stdout.isatty())
                _follow(run_jobs(tasks, chosen, dry_run), chosen, lines, as_json)
                return
            outcome = run_job(store, chosen[0], dry_run, tasks)
        _warn_of(outcome.report)
        if as_json:
            say_json(outcome.report)
        elif not quiet:
            show_clusters(outcome.report, outcome.found)
            say(run_summary(outcome.report))
            if not chosen[0].tag_documents:
                say("The documents were not changed; --tag-documents writes the clusters to them.")


def _jobs_in(path: Path, options: dict[str, Any]) -> list[Job]:
    from unbury.workflows.jobs.job_files import read_jobs

    name = options.pop("name", None)
    jobs = {job.name: job for job in read_jobs(path, options)}
    if name is None:
        return list(jobs.values())
    if name not in jobs:
        raise unknown("job", name, jobs)
    return [jobs[name]]


def _follow(reports: Iterable[Json], jobs: list[Job], lines: bool, as_json: bool) -> None:
    kept, failed = {}, 0
    for report in reports:
        if "error" in report:
            failed += 1
            warn(f"unbury: job {report['job']} failed: {report['error']}")
        else:
            _warn_of(report)
            if lines:
                say(run_summary(report))
        if as_json:
            kept[report["job"]] = report
    if as_json:
        say_json({"jobs": [kept[job.name] for job in jobs], "failed": failed})
    if failed:
        raise typer.Exit(1)


def _warn_of(report: Json) -> None:
    for warning in report["warnings"]:
        warn(f"unbury: job {report['job']}: {warning}")


def status(
    job: Annotated[str | None, typer.Argument(help="Show this job, with its clusters.")] = None,
    max_age: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="Exit with 1 if a job last succeeded longer ago."),
    ] = None,
    url: Url = None,
    prefix: Prefix = "unbury",
    as_json: AsJson = False,
) -> None:
    """Show each job's last run, and which topics are new, grown, merged or gone.

    Example: unbury status --max-age 26h
    """
    with connected(url, prefix) as store:
        from unbury.workflows.upkeep import status

        jobs = status(store, job, None if max_age is None else duration(max_age))
        if as_json:
            say_json({"jobs": jobs})
        elif jobs:
            show_jobs(jobs)
            if len(jobs) == 1:
                show_topics(jobs[0])
        elif not max_age:
            say(f"{store.jobs} holds no job yet.")
        if max_age and not jobs:
            raise UnburyError(f"No job has ever run under the prefix {prefix!r}.")
        if stale := [each["job"] for each in jobs if each["stale"]]:
            raise UnburyError(f"No success within {max_age}: {', '.join(stale)}.")


def pin(
    job: JobName,
    cluster_id: Annotated[str, typer.Argument(help="The cluster's ID.")],
    label: Annotated[str | None, typer.Argument(help="Its label from now on.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Let unbury name it again.")] = False,
    url: Url = None,
    prefix: Prefix = "unbury",
) -> None:
    """Give a cluster a label that stays.

    Example: unbury pin solar 3f2a91c0 "Rooftop panels"
    """
    with connected(url, prefix) as store:
        from unbury.workflows.upkeep import pin

        if remove == (label is not None):
            raise InputError("Give either a label or --remove.")
        pin(store, job, cluster_id, label)
        say(f"{'Unpinned' if remove else 'Pinned'} {cluster_id}. Tags follow at the next run.")


@job_options("writes_per_second")
def forget(
    job: JobName,
    url: Url = None,
    prefix: Prefix = "unbury",
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Remove all that a job wrote: its tags, its clusters and its history.

    Example: unbury forget solar
    """
    with connected(url, prefix) as store:
        from unbury.workflows.upkeep import forget

        if not options.get("writes_per_second", 1) >= 1:
            raise InputError("writes_per_second must be 1 or more.")
        removed = forget(store, job, **options)
        if as_json:
            say_json(removed)
        else:
            clusters = counted(removed["clusters"], "cluster")
            documents = counted(removed["untagged"], "document")
            say(f"Forgot {job}: removed {clusters}, and its tags from {documents}.")
