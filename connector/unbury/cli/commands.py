"""The commands. They import their work when they run, so that help is instant."""

from typing import Annotated

import typer

from unbury import __version__
from unbury.cli.clustering import cluster, search
from unbury.cli.corrections import hide, merge, move, pin, split, undo
from unbury.cli.demo import demo
from unbury.cli.jobs import forget, run, status
from unbury.cli.lexicon import lexicon
from unbury.cli.serve import serve
from unbury.cli.spaces import fit, spaces
from unbury.cli.topics import topics

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # help and usage errors are plain text, whatever the user typed
    pretty_exceptions_enable=False,  # local variables can hold passwords and documents
    context_settings={"help_option_names": ["-h", "--help"]},
)
_CORRECTIONS = pin, merge, split, move, hide, undo
for command in (demo, search, run, fit, status, topics, *_CORRECTIONS, forget, cluster, serve):
    app.command()(command)
app.add_typer(spaces, name="spaces")
app.add_typer(lexicon, name="lexicon")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"unbury {__version__}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", help="Show the version and exit.", callback=_show_version, is_eager=True
)


@app.callback()
def unbury(version: Annotated[bool, _VERSION] = False) -> None:
    """Group the hits of an OpenSearch query into named topics, and surface the buried ones."""
