"""The commands that cluster and write nothing: `search` and `cluster`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from unbury.cli.options import (
    AS_JSON,
    DETAILS,
    HTML,
    INDEX_HELP,
    PREFIX,
    QUERY_HELP,
    READING,
    URL,
    connected,
    job_options,
)
from unbury.cli.tables import show_clusters
from unbury.cli.terminal import exit_on_known_errors, say_json, warn
from unbury.files import file_errors, load_space, read_hits
from unbury.process import import_numpy_lightly
from unbury.settings import Settings
from unbury.workflows.jobs.job import SETTINGS, Job, read_settings
from unbury.workflows.jobs.queries import Query
from unbury.workflows.report import Found, Subject


@click.command()
@click.argument("index", help=INDEX_HELP)
@click.argument("query", help=QUERY_HELP)
@URL
@PREFIX
@AS_JSON
@DETAILS
@click.option("--count", is_flag=True, help="Also count each topic among all the matches.")
@HTML
@job_options(*READING, *SETTINGS)
def search(
    index: str,
    query: str,
    url: str | None,
    prefix: str,
    as_json: bool,
    details: bool,
    count: bool,
    html: Path | None,
    **options: Any,
) -> None:
    """Print the clusters of a query's hits. Writes nothing to the server.

    Example: unbury search news "solar power" --explain
    """
    with connected(url, prefix) as store:
        import_numpy_lightly()
        from unbury.workflows.search import search

        job = Job.of(index=index, query=query, **options)
        found = search(store, replace(job, settings=_for_page(job.settings, html)), count=count)
        _save_page(html, found, job.query, index)
        _show(found, as_json, job.settings.explain, details)


@click.command()
@click.argument("file", help="The hits, in rank order. - is standard input.")
@click.option("--query", default="", metavar="WORDS", help="What was searched for.")
@click.option("--size", type=click.IntRange(1), metavar="N", help="Hits to cluster. [default: all]")
@AS_JSON
@DETAILS
@HTML
@job_options("fields", "vector_field", "space", *SETTINGS)
def cluster(
    file: str,
    query: str,
    size: int | None,
    as_json: bool,
    details: bool,
    html: Path | None,
    **options: Any,
) -> None:
    """Cluster JSON, JSON Lines, CSV, a bulk file or a saved response. Needs no server.

    Example: unbury cluster hits.jsonl --query jaguar
    """
    with exit_on_known_errors():
        import_numpy_lightly()
        from unbury.core.clustering import cluster

        fields, vectors, space = (options.pop(n, None) for n in ("fields", "vector_field", "space"))
        settings = read_settings(options)
        hits = read_hits(file)[:size]
        result = cluster(
            hits,
            query=query,
            space=space and load_space(space),
            fields=fields,
            vectors=vectors,
            **vars(_for_page(settings, html)),
        )
        if not hits:
            empty = f"{file} holds no hits. Check the search or the export that made it."
            result = replace(result, warnings=[empty])
        found = Found(Subject(None, None, query), result, hits, fields, space and str(space))
        _save_page(html, found, query)
        _show(found, as_json, settings.explain, details)


def _show(found: Found, as_json: bool, explain: bool, details: bool) -> None:
    for warning in found.result.warnings:
        warn(f"unbury: {warning}")
    if as_json:
        say_json(found.to_dict(explain))
    else:
        show_clusters(found, explain, details)


def _for_page(settings: Settings, page: Path | None) -> Settings:
    return replace(settings, explain=True) if page else settings


def _save_page(path: Path | None, found: Found, query: Query, index: str = "") -> None:
    if path:
        from unbury.web.page.render import render_file

        page = render_file(found.result, found.hits, query=query, index=index, fields=found.fields)
        with file_errors(path):
            path.write_text(page, encoding="utf-8")
