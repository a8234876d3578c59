"""`unbury serve`."""

from collections.abc import Callable
from typing import Any

import click

from unbury.cli.options import PREFIX, URL, Command, job_options
from unbury.cli.terminal import exit_on_known_errors
from unbury.errors import needs_extra
from unbury.web.options import Options
from unbury.workflows.jobs.job import SETTINGS, read_settings


def _number(
    flag: str, default: int, text: str, least: int, most: int | None = None
) -> Callable[[Command], Command]:
    kind = click.IntRange(least, most)
    return click.option(flag, type=kind, default=default, show_default=True, metavar="N", help=text)


@click.command()
@URL
@PREFIX
@click.option(
    "--host",
    default=Options.host,
    show_default=True,
    metavar="ADDRESS",
    help="Listen on this address.",
)
@_number("--port", 8200, "Listen on this port; 0 picks a free one.", 0, 65535)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Also answer to this Host; repeatable."
)
@click.option(
    "--allow-origin", multiple=True, metavar="URL", help="Let this site's scripts call; repeatable."
)
@_number("--workers", 1, "Processes; each can keep one core busy.", 1)
@_number("--max-size", Options.max_size, "The most hits in one search.", 1)
@_number("--queue", Options.queue, "Searches that may wait, per process.", 0)
@job_options("fields", "vector_field", *(name for name in SETTINGS if name != "explain"))
def serve(
    url: str | None,
    prefix: str,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    workers: int,
    max_size: int,
    queue: int,
    **options: Any,
) -> None:
    """Serve the Carrot2 plugin's protocol and a web page. Never writes.

    Each search runs with its caller's Authorization header, and never with the credentials in
    this command's URL or environment.

    Example: unbury serve --port 8200
    """
    with exit_on_known_errors():
        with needs_extra("serve"):
            from unbury.web import server

        chosen = Options(
            host=host,
            allowed_hosts=allow_host,
            allowed_origins=allow_origin,
            prefix=prefix,
            fields=tuple(options.pop("fields", ())),
            vector_field=options.pop("vector_field", None),
            max_size=max_size,
            queue=queue,
            settings=read_settings(options),
        )
        server.serve(url, chosen, port=port, workers=workers, ready=_announce)


def _announce(address: str) -> None:
    click.echo(f"Serving at {address}/ (Ctrl-C stops it)")
