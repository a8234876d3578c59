"""The commands that record jobs and look after them: `run`, `status` and `forget`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli import tables
from unbury.cli.job_options import job_options
from unbury.cli.options import DEFAULT_PREFIX, INDEX, QUERY, AsJson, Details, JobName, Prefix, Url
from unbury.cli.terminal import connected, say, say_json, warn
from unbury.errors import InputError, UnburyError, unknown
from unbury.workflows.jobs.job import KEYS, Job, duration, read_model
from unbury.workflows.jobs.queries import read_query
from unbury.workflows.report import Failure, RunReport


@job_options(*(key for key in KEYS if key not in ("index", "query", "categories")))
def run(
    index: Annotated[str | None, INDEX] = None,
    query: Annotated[str | None, QUERY] = None,
    jobs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Run the jobs of a TOML file; --job picks one."),
    ] = None,
    category: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=QUERY", help="With --all: learn a category from the matches."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan only.")] = False,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
    as_json: AsJson = False,
    details: Details = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what went wrong.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each step and job.")] = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes. [default: one a core, at most 8]"),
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
                lines = not quiet and (verbose or dry_run or sys.stdout.isatty())
                _follow(run_jobs(tasks, chosen, dry_run), chosen, lines, as_json)
                return
            try:
                report = run_job(store, job := chosen[0], dry_run, tasks)
            except LockBusyError as error:
                if not job.new_only:
                    raise
                if as_json:
                    say_json({"job": job.name, "skipped": str(error)})
                elif not quiet:
                    say(f"Skipped job {job.name}. {error}")
                return
        _warn_of(report)
        if as_json:
            say_json(report.to_dict(job.settings.explain))
        elif not quiet:
            if job.all:
                tables.show_sizes(report)
            else:
                tables.show_clusters(report.found, job.settings.explain, details, with_ids=True)
            say(tables.run_summary(report))
            _show_prompt(report)
            if not job.tag_documents:
                say("The documents were not changed; --tag-documents writes the clusters to them.")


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
    reports: Iterable[RunReport | Failure], jobs: list[Job], lines: bool, as_json: bool
) -> None:
    """Prints each job's outcome. With --new-only, a job that is already running is no failure."""
    by_name, described, failed = {job.name: job for job in jobs}, {}, 0
    for report in reports:
        job = by_name[report.job]
        if isinstance(report, RunReport):
            _warn_of(report)
            line, entry = (
                tables.run_summary(report),
                as_json and report.to_dict(job.settings.explain),
            )
        elif report.busy and job.new_only:
            line = f"Skipped job {job.name}. {report.error}"
            entry = {"job": job.name, "skipped": report.error}
        else:
            failed += 1
            warn(f"unbury: job {job.name} failed: {report.error}")
            line, entry = "", {"job": job.name, "error": report.error}
        described[job.name] = entry
        if line and lines and not as_json:
            say(line)
            if isinstance(report, RunReport):
                _show_prompt(report)
    if as_json:
        say_json({"jobs": [described[name] for name in by_name], "failed": failed})
    if failed:
        sys.exit(1)


def _show_prompt(report: RunReport) -> None:
    if (prompts := report.prompts) is not None:
        say(f"Would make {tables.counted(len(prompts), 'call')} to the namer.")
    if prompts:
        say("The first prompt:", *(f"    {line}" for line in prompts[0].splitlines()))


def _warn_of(report: RunReport) -> None:
    for warning in report.found.result.warnings:
        warn(f"unbury: job {report.job}: {warning}")


def status(
    job: Annotated[str | None, typer.Argument(help="Show this job, with its clusters.")] = None,
    max_age: Annotated[
        str | None,
        typer.Option(
            metavar="AGE", help="Exit with 1 if a job last succeeded longer ago, or left any out."
        ),
    ] = None,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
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
            tables.show_jobs(jobs)
            if len(jobs) == 1:
                tables.show_topics(jobs[0])
        elif not max_age:
            say(f"{store.jobs} holds no job yet.")
        if max_age and not jobs:
            raise UnburyError(f"No job has ever run under the prefix {prefix!r}.")
        alarms = []
        if stale := [each.job for each in jobs if each.stale]:
            alarms.append(f"No success within {max_age}: {', '.join(stale)}.")
        if max_age and (partial := [each for each in jobs if each.left_out]):
            counts = (f"{each.left_out:,} by {each.job}" for each in partial)
            alarms.append(f"Documents were left out of tagging: {', '.join(counts)}.")
        if alarms:
            raise UnburyError(" ".join(alarms))


@job_options("writes_per_second")
def forget(
    job: JobName,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Remove all that a job wrote: its tags, its clusters and its history.

    Example: unbury forget solar
    """
    with connected(url, prefix) as store:
        from unbury.workflows.upkeep import forget

        removed = forget(store, job, options.get("writes_per_second"))
        for warning in removed.warnings:
            warn(f"unbury: job {job}: {warning}")
        if as_json:
            say_json(removed)
        else:
            clusters = tables.counted(removed.clusters, "cluster")
            documents = tables.counted(removed.untagged, "document")
            say(f"Forgot {job}: removed {clusters}, and its tags from {documents}.")
