"""`unbury serve`."""

from typing import Annotated, Any

import typer

from unbury.cli.job_options import job_options
from unbury.cli.options import DEFAULT_PREFIX, Prefix, Url
from unbury.cli.terminal import exit_on_known_errors
from unbury.errors import needs_extra
from unbury.process import cores
from unbury.web.options import Options
from unbury.workflows.jobs.job import SETTINGS, read_settings

_MOST_WORKERS = 4  # by default; each holds its own WordNet and spaces


@job_options("fields", "vector_field", *(name for name in SETTINGS if name != "explain"))
def serve(
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen on this address.")
    ] = Options.host,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="Listen on this port; 0 picks a free one."
        ),
    ] = 8200,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Also answer to this Host; repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Let this site's scripts call; repeatable."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes; by default one a core, at most 4."),
    ] = None,
    max_size: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most hits in one search.")
    ] = Options.max_size,
    queue: Annotated[
        int, typer.Option(min=0, metavar="N", help="Searches that may wait, per process.")
    ] = Options.queue,
    edit: Annotated[
        bool, typer.Option("--edit", help="Let the page for jobs correct topics.")
    ] = False,
    **options: Any,
) -> None:
    """Serve the Carrot2 plugin's protocol, a search page, and a page for jobs at /jobs.

    Without --edit it never writes. Each request runs with its caller's Authorization header,
    and never with the credentials in this command's URL or environment.

    Example: unbury serve --port 8200
    """
    with exit_on_known_errors():
        with needs_extra("serve"):
            from unbury.web import server

        chosen = Options(
            host=host,
            allowed_hosts=tuple(allow_host or ()),
            allowed_origins=tuple(allow_origin or ()),
            prefix=prefix,
            fields=tuple(options.pop("fields", ())),
            vector_field=options.pop("vector_field", None),
            max_size=max_size,
            queue=queue,
            edit=edit,
            settings=read_settings(options),
        )
        workers = workers or min(cores(), _MOST_WORKERS)
        server.serve(url, chosen, port=port, workers=workers, ready=_announce)


def _announce(address: str) -> None:
    typer.echo(f"Serving at {address}/ (Ctrl-C stops it)")
