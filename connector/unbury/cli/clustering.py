"""The commands that cluster and write nothing: `search` and `cluster`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli.job_options import job_options
from unbury.cli.options import DEFAULT_PREFIX, INDEX, QUERY, AsJson, Details, Html, Prefix, Url
from unbury.cli.tables import show_clusters
from unbury.cli.terminal import connected, exit_on_known_errors, say_json, warn
from unbury.files import file_errors, load_space, read_hits
from unbury.workflows.jobs.job import SETTINGS, Job, read_settings
from unbury.workflows.jobs.queries import Query
from unbury.workflows.report import Found, Subject

_READING = ("name", "fields", "size", "vector_field", "search_pipeline", "space", "fit_query")


@job_options(*_READING, *SETTINGS)
def search(
    index: Annotated[str, INDEX],
    query: Annotated[str, QUERY],
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
    as_json: AsJson = False,
    details: Details = False,
    count: Annotated[bool, typer.Option("--count", help="Count topics in all matches.")] = False,
    html: Html = None,
    **options: Any,
) -> None:
    """Print the clusters of a query's hits. Writes nothing to the server.

    Example: unbury search news "solar power" --explain
    """
    with connected(url, prefix) as store:
        from unbury.workflows.search import search

        explain = options.pop("explain", False)
        job = Job.of(index=index, query=query, explain=explain or bool(html), **options)
        found = search(store, job, count=count)
        _save_page(html, found, job.query, index)
        _show(found, as_json, explain, details)


@job_options("fields", "vector_field", "space", *SETTINGS)
def cluster(
    file: Annotated[str, typer.Argument(help="The hits, in rank order. - is standard input.")],
    query: Annotated[str, typer.Option(metavar="WORDS", help="What was searched for.")] = "",
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Hits to cluster. [default: all]")
    ] = None,
    as_json: AsJson = False,
    details: Details = False,
    html: Html = None,
    **options: Any,
) -> None:
    """Cluster JSON, JSON Lines, CSV, a bulk file or a saved response. Needs no server.

    Example: unbury cluster hits.jsonl --query jaguar
    """
    with exit_on_known_errors():
        from unbury.core.clustering import cluster

        fields, vectors, space = (options.pop(n, None) for n in ("fields", "vector_field", "space"))
        explain = options.pop("explain", False)
        settings = vars(read_settings(options | {"explain": explain or bool(html)}))
        hits = read_hits(file)[:size]
        fitted = space and load_space(space)
        result = cluster(
            hits, query=query, space=fitted, fields=fields, vectors=vectors, **settings
        )
        if not hits:
            empty = f"{file} holds no hits. Check the search or the export that made it."
            result = replace(result, warnings=[empty])
        found = Found(Subject(None, None, query), result, hits, fields, space and str(space))
        _save_page(html, found, query)
        _show(found, as_json, explain, details)


def _show(found: Found, as_json: bool, explain: bool, details: bool) -> None:
    for warning in found.result.warnings:
        warn(f"unbury: {warning}")
    if as_json:
        say_json(found.to_dict(explain))
    else:
        show_clusters(found, explain, details)


def _save_page(path: Path | None, found: Found, query: Query, index: str = "") -> None:
    if path:
        from unbury.web.page.render import render_file

        page = render_file(found.result, found.hits, query=query, index=index, fields=found.fields)
        with file_errors(path):
            path.write_text(page, encoding="utf-8")
