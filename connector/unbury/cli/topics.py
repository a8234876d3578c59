"""The commands that review and correct a job's topics: `topics`, `pin`, `merge` and `hide`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unbury.cli.options import DEFAULT_PREFIX, AsJson, JobName, Prefix, Url
from unbury.cli.terminal import connected, say, say_json, warn
from unbury.errors import InputError
from unbury.files import file_errors, save_topics

_FOLLOW = "Tags follow at the next run."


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


def pin(
    job: JobName,
    cluster_id: Annotated[str, typer.Argument(help="The ID of a cluster, topic or subject.")],
    label: Annotated[str | None, typer.Argument(help="Its label from now on.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Let unbury name it again.")] = False,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Give a cluster a label that stays.

    Example: unbury pin solar 3f2a91c0d4 "Rooftop panels"
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import pin

        if remove == (label is not None):
            raise InputError("Give either a label or --remove.")
        pin(store, job, cluster_id, label)
        say(f"{'Unpinned' if remove else 'Pinned'} {cluster_id}. {_FOLLOW}")


def merge(
    job: JobName,
    ids: Annotated[list[str], typer.Argument(help="Two or more. The first one survives.")],
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Make one topic of several, in a job that runs with --all.

    Example: unbury merge tickets a3f2a91c0d b81c7e2245
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import merge

        survivor, *others = ids
        if not others:
            raise InputError("Give two IDs or more.")
        merge(store, job, survivor, others)
        say(f"Merged {', '.join(others)} into {survivor}. {_FOLLOW}")


def hide(
    job: JobName,
    topic_id: Annotated[str, typer.Argument(help="A topic or sub-topic.")],
    remove: Annotated[bool, typer.Option("--remove", help="Show it again.")] = False,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Leave a topic out of the lists and the tags, in a job that runs with --all.

    Example: unbury hide tickets a3f2a91c0d
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import hide

        hide(store, job, topic_id, hidden=not remove)
        say(f"{'Showing' if remove else 'Hid'} {topic_id}. {_FOLLOW}")
