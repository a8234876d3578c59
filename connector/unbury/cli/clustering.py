"""The commands that cluster and write nothing: `search` and `cluster`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli.options import INDEX, QUERY, AsJson, Details, Html, Store, command, option
from unbury.cli.tables import show_clusters
from unbury.cli.terminal import say_json, warn
from unbury.files import file_errors, load_space, read_hits
from unbury.workflows.jobs.job import SETTINGS, Job, read_settings
from unbury.workflows.jobs.queries import Query
from unbury.workflows.report import Found, Subject

_READING = ("name", "fields", "size", "vector_field", "search_pipeline", "space", "fit_query")


@command(*_READING, *SETTINGS)
def search(
    store: Store,
    index: Annotated[str, INDEX],
    query: Annotated[str, QUERY],
    as_json: AsJson = False,
    details: Details = False,
    count: bool = option("--count", "Count topics in all matches."),
    html: Html = None,
    **options: Any,
) -> None:
    """Print the clusters of a query's hits. Writes nothing to the server.

    Example: unbury search news "solar power" --explain
    """
    from unbury.workflows.search import search

    explain = options.pop("explain", False)
    job = Job.of(index=index, query=query, explain=explain or bool(html), **options)
    found = search(store, job, count=count)
    _show(found, job.query, html, as_json, explain, details)


@command("fields", "vector_field", "space", *SETTINGS)
def cluster(
    file: Annotated[str, typer.Argument(help="The hits, in rank order. - is standard input.")],
    query: str = option("--query WORDS", "What was searched for.", ""),
    size: int | None = option("--size N", "Hits to cluster. [default: all]", min=1),
    as_json: AsJson = False,
    details: Details = False,
    html: Html = None,
    **options: Any,
) -> None:
    """Cluster JSON, JSON Lines, CSV, a bulk file or a saved response. Needs no server.

    Example: unbury cluster hits.jsonl --query jaguar
    """
    from unbury.core.clustering import cluster

    fields, vectors, space = (options.pop(n, None) for n in ("fields", "vector_field", "space"))
    explain = options.pop("explain", False)
    settings = vars(read_settings(options | {"explain": explain or bool(html)}))
    hits = read_hits(file)[:size]
    fitted = space and load_space(space)
    result = cluster(hits, query=query, space=fitted, fields=fields, vectors=vectors, **settings)
    if not hits:
        empty = f"{file} holds no hits. Check the search or the export that made it."
        result = replace(result, warnings=[empty])
    found = Found(Subject(None, None, query), result, hits, fields, space and str(space))
    _show(found, query, html, as_json, explain, details)


def _show(
    found: Found, query: Query, html: Path | None, as_json: bool, explain: bool, details: bool
) -> None:
    if html:
        from unbury.web.page.view import render_file

        index = found.subject.index or ""
        page = render_file(found.result, found.hits, query=query, index=index, fields=found.fields)
        with file_errors(html):
            html.write_text(page, encoding="utf-8")
    for warning in found.result.warnings:
        warn(f"unbury: {warning}")
    if as_json:
        say_json(found.to_dict(explain))
    else:
        show_clusters(found, explain, details)
