"""The commands that review and correct a job's topics: `topics`, `pin`, `merge` and `hide`."""

import sys
from pathlib import Path

import click

from unbury.cli.options import AS_JSON, JOB, PREFIX, URL, connected
from unbury.cli.terminal import say, say_json
from unbury.errors import InputError
from unbury.files import file_errors
from unbury.process import import_numpy_lightly

_FOLLOW = "Tags follow at the next run."


@click.command()
@JOB
@AS_JSON
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option("--html", type=Path, metavar="FILE", help="Also save a report with charts.")
@URL
@PREFIX
def topics(
    job: str, as_json: bool, as_csv: bool, html: Path | None, url: str | None, prefix: str
) -> None:
    """List a job's topics with their full sizes, the new and the rising ones first.

    Example: unbury topics tickets --html tickets.html
    """
    with connected(url, prefix) as store:
        from unbury.cli.topic_tables import as_spreadsheet, show_overview
        from unbury.web.report.render import render_report
        from unbury.workflows.overview import overview

        if as_json and as_csv:
            raise InputError("Give --json or --csv, not both.")
        found = overview(store, job)
        if html:
            with file_errors(html):
                html.write_text(render_report(found), encoding="utf-8", errors="replace")
        if as_json:
            say_json(found)
        elif as_csv:
            sys.stdout.buffer.write(as_spreadsheet(found))
        else:
            show_overview(found)


@click.command()
@JOB
@click.argument("cluster_id", help="The cluster's ID.")
@click.argument("label", required=False, help="Its label from now on.")
@click.option("--remove", is_flag=True, help="Let unbury name it again.")
@URL
@PREFIX
def pin(
    job: str, cluster_id: str, label: str | None, remove: bool, url: str | None, prefix: str
) -> None:
    """Give a cluster a label that stays.

    Example: unbury pin solar 3f2a91c0d4 "Rooftop panels"
    """
    with connected(url, prefix) as store:
        import_numpy_lightly()
        from unbury.workflows.corrections import pin

        if remove == (label is not None):
            raise InputError("Give either a label or --remove.")
        pin(store, job, cluster_id, label)
        say(f"{'Unpinned' if remove else 'Pinned'} {cluster_id}. {_FOLLOW}")


@click.command()
@JOB
@click.argument("ids", nargs=-1, required=True, metavar="ID ID...", help="The first one survives.")
@URL
@PREFIX
def merge(job: str, ids: tuple[str, ...], url: str | None, prefix: str) -> None:
    """Make one topic of several, in a job that runs with --all.

    Example: unbury merge tickets a3f2a91c0d b81c7e2245
    """
    with connected(url, prefix) as store:
        import_numpy_lightly()
        from unbury.workflows.corrections import merge

        survivor, *others = ids
        if not others:
            raise InputError("Give two IDs or more.")
        merge(store, job, survivor, others)
        say(f"Merged {', '.join(others)} into {survivor}. {_FOLLOW}")


@click.command()
@JOB
@click.argument("topic_id", metavar="ID", help="A topic or sub-topic.")
@click.option("--remove", is_flag=True, help="Show it again.")
@URL
@PREFIX
def hide(job: str, topic_id: str, remove: bool, url: str | None, prefix: str) -> None:
    """Leave a topic out of the lists and the tags, in a job that runs with --all.

    Example: unbury hide tickets a3f2a91c0d
    """
    with connected(url, prefix) as store:
        import_numpy_lightly()
        from unbury.workflows.corrections import hide

        hide(store, job, topic_id, hidden=not remove)
        say(f"{'Showing' if remove else 'Hid'} {topic_id}. {_FOLLOW}")
