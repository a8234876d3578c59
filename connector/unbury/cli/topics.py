"""The command that lists a job's topics."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unbury.cli.options import DEFAULT_PREFIX, AsJson, JobName, Prefix, Url
from unbury.cli.terminal import connected, say_json, warn
from unbury.errors import InputError
from unbury.files import file_errors, save_topics


def topics(
    job: JobName,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the page for this job.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the set, for `run --topics`.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Compare them by a keyword or a number.")
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", metavar="QUERY", help="Count them in its matches.")
    ] = None,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """List a job's topics with their full sizes, the new and the rising ones first.

    Example: unbury topics tickets --html tickets.html
    """
    with connected(url, prefix) as store:
        from unbury.cli.topic_tables import as_spreadsheet, show_overview
        from unbury.web.jobs.view import render_report
        from unbury.workflows import reuse
        from unbury.workflows.overview import overview

        if export:
            _, taxonomy = reuse.stored_taxonomy(store, job)
            save_topics(taxonomy.topic_set, export)
            warn(" ".join([f"Saved the topic set to {export}.", *reuse.left_out(taxonomy)]))
            if not (as_json or as_csv or html or by or query):
                return
        if as_json and as_csv:
            raise InputError("Give --json or --csv, not both.")
        if html:
            if query is not None:
                raise InputError("--html saves the whole job, so leave out --query.")
            report = render_report(store, job, by)
            with file_errors(html):
                html.write_text(report, encoding="utf-8", errors="replace")
        if by is not None or query is not None:
            from unbury.cli.comparing import compare

            return compare(store, job, query, by, as_json, as_csv)
        found = overview(store, job)
        if as_json:
            say_json(found)
        elif as_csv:
            sys.stdout.buffer.write(as_spreadsheet(found))
        else:
            show_overview(found)
