"""`unbury serve`."""

from typing import Any

import typer

from unbury.cli.options import PREFIX, Prefix, Url, command, option
from unbury.errors import needs_extra
from unbury.process import cores
from unbury.web.options import Options
from unbury.workflows.jobs.job import SETTINGS, read_settings

_MOST_WORKERS = 4  # by default; each holds its own WordNet and spaces


@command("fields", "vector_field", *(name for name in SETTINGS if name != "explain"))
def serve(
    url: Url = None,
    prefix: Prefix = PREFIX,
    host: str = option("--host ADDRESS", "Listen on this address.", Options.host),
    port: int = option("--port N", "Listen here; 0 picks a free port.", 8200, min=0, max=65535),
    hosts: list[str] = option("--allow-host NAME", "Also answer to this Host; repeatable.", []),
    origins: list[str] = option("--allow-origin URL", "Let its scripts call; repeatable.", []),
    workers: int | None = option("--workers N", "Processes. [default: one a core, up to 4]", min=1),
    max_size: int = option("--max-size N", "The most hits in a search.", Options.max_size, min=1),
    queue: int = option("--queue N", "Searches that may wait, per process.", Options.queue, min=0),
    edit: bool = option("--edit", "Let the page for jobs correct topics."),
    **options: Any,
) -> None:
    """Serve the Carrot2 plugin's protocol, a search page, and a page for jobs at /jobs.

    Without --edit it never writes. Each request runs with its caller's Authorization header,
    and never with the credentials in this command's URL or environment.

    Example: unbury serve --port 8200
    """
    with needs_extra("serve"):
        from unbury.web import server

    chosen = Options(
        host=host,
        allowed_hosts=tuple(hosts),
        allowed_origins=tuple(origins),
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
