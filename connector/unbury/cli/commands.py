"""The commands. They import their work when they run, so that help is instant."""

from typing import Any

import click

from unbury import __version__
from unbury.cli.clustering import cluster, search
from unbury.cli.demo import demo
from unbury.cli.jobs import forget, run, status
from unbury.cli.lexicon import lexicon
from unbury.cli.serve import serve
from unbury.cli.spaces import fit, spaces
from unbury.cli.topics import hide, merge, pin, topics


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # as they were added

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="unbury %(version)s")
def app() -> None:
    """Group the hits of an OpenSearch query into named topics, and surface the buried ones."""


for command in (
    demo,
    search,
    run,
    fit,
    status,
    topics,
    pin,
    merge,
    hide,
    forget,
    cluster,
    serve,
    spaces,
    lexicon,
):
    app.add_command(command)
