"""Reads a TOML file of jobs, and checks all of it before anything runs."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from unbury.core.text.language import named
from unbury.errors import InputError, unknown
from unbury.files import read_lines, read_text
from unbury.workflows.jobs.job import KEYS, Job, typed
from unbury.workflows.jobs.queries import Query, parse_query, without_size

FORMAT_VERSION = 1
FILE_KEYS = (*KEYS, "queries")


def read_jobs(path: Path, overrides: dict[str, Any] | None = None) -> list[Job]:
    """Files that it names are looked for beside it. `overrides` apply to every job."""
    text = read_text(path)
    with _naming(str(path)):
        content = tomllib.loads(text)
        if type(version := content.get("version", FORMAT_VERSION)) is not int:
            raise InputError(f"Write version = {FORMAT_VERSION}, a number without quotes.")
        if version != FORMAT_VERSION:
            raise InputError(f"Its version is {version}, and this unbury reads {FORMAT_VERSION}.")
        for key in content.keys() - {"version", "defaults", "job"}:
            if key in FILE_KEYS:
                raise InputError(f"{key} must stand under [defaults] or [[job]].")
            raise unknown("key", key, ("version", "defaults", "job"))
        if not isinstance(tables := content.get("job"), list) or not tables:
            raise InputError("It holds no job. Start each with the line [[job]].")
    with _naming(f"{path}, [defaults]"):
        defaults = _checked(content.get("defaults", {}))
    jobs: list[Job] = []
    for number, table in enumerate(tables, 1):
        with _naming(f"{path}, job {number}"):
            jobs += _jobs(defaults | _checked(table) | (overrides or {}), path.parent)
    for name, times in Counter(job.name for job in jobs).items():
        if times > 1:
            raise InputError(f"{path}: {times} jobs are called {name!r}. Give each its own name.")
    return jobs


def _checked(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError("It must be a table of keys and values.")
    for key in table.keys() - FILE_KEYS:
        raise unknown("key", key, FILE_KEYS)
    return table


def _jobs(options: dict[str, Any], folder: Path) -> list[Job]:
    """One job, or one for each of its `queries`."""
    if "index" not in options:
        raise InputError("It has no index.")
    if ("query" in options) == ("queries" in options):
        raise InputError("It needs either query or queries.")
    if isinstance(options.get("language"), str):
        named(options["language"])
    if "query" in options:
        return [Job.of(folder, **options)]
    queries = typed("queries", options.pop("queries"), str | list[Query])
    with _naming(queries if isinstance(queries, str) else "queries"):
        lines = read_lines(folder / queries) if isinstance(queries, str) else queries
        if not lines:
            raise InputError("It holds no query.")
        parsed = [_parse_line(line) for line in lines]
    first = Job.of(folder, **options, query="*")
    jobs = []
    for query in parsed:
        query, size = without_size(query)
        size = first.size if size is None or "size" in options else size
        jobs.append(replace(first, query=query, size=size, name=""))
    if "name" in options:
        jobs = [replace(job, name=f"{first.name}-{job.query_hash}") for job in jobs]
    return list({job.name: job for job in jobs}.values())


def _parse_line(line: Query) -> Query:
    with _naming(repr(str(line)[:60])):
        return parse_query(line)


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # ours, or TOML's
        raise InputError(f"{place}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{place}: it is nested too deeply.") from error
