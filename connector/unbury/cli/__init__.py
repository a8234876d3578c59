"""The `unbury` command. Commands import their work when they run, so that help is instant."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from unbury import __version__
from unbury.cli.clustering import cluster, search
from unbury.cli.demo import demo
from unbury.cli.jobs import forget, run, status
from unbury.cli.lexicon import lexicon
from unbury.cli.serve import serve
from unbury.cli.spaces import fit, spaces
from unbury.cli.topics import hide, merge, pin, topics
from unbury.limits import GC_THRESHOLD

app = typer.Typer(
    help="Group the hits of an OpenSearch query into named topics, and surface the buried ones.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, search, run, fit, status, topics, pin, merge, hide, forget, cluster, serve):
    app.command()(command)
app.add_typer(spaces, name="spaces")
app.add_typer(lexicon, name="lexicon")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"unbury {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", help="Show the version and exit.", callback=_show_version)


@app.callback()
def _options(version: Annotated[bool, _VERSION] = False) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")  # all that the core uses
    gc.set_threshold(GC_THRESHOLD)
    try:
        app()
    finally:
        gc.freeze()  # spares the exit a last walk over them all
