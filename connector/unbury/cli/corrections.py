"""The commands that correct a job's topics."""

from typing import Annotated

import typer

from unbury.cli.options import DEFAULT_PREFIX, JobName, Prefix, Url
from unbury.cli.terminal import connected, say

_FOLLOW = "Tags follow at the next run."
_Topic = Annotated[str, typer.Argument(help="A topic or sub-topic.")]


def split(job: JobName, topic_id: _Topic, url: Url = None, prefix: Prefix = DEFAULT_PREFIX) -> None:
    """Make topics of a topic's parts, in a job that runs with --all.

    Example: unbury split tickets a3f2a91c0d
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import split

        say(f"Split {topic_id}. New topics: {', '.join(split(store, job, topic_id))}. {_FOLLOW}")


def move(
    job: JobName,
    topic_id: _Topic,
    document_ids: Annotated[list[str], typer.Argument(help="The documents that belong there.")],
    index: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their index, if several have these IDs.")
    ] = None,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Put documents into a topic for good, and let their like follow them.

    Example: unbury move tickets a3f2a91c0d 1041 1187
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import move

        move(store, job, topic_id, document_ids, index)
        say(f"Moved {', '.join(document_ids)} to {topic_id}. {_FOLLOW}")


def undo(job: JobName, url: Url = None, prefix: Prefix = DEFAULT_PREFIX) -> None:
    """Take back the last correction, in a job that runs with --all.

    Example: unbury undo tickets
    """
    with connected(url, prefix) as store:
        from unbury.workflows.corrections import undo

        undo(store, job)
        say(f"Undid the last correction. {_FOLLOW}")
