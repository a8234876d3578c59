"""The commands that correct a job's topics."""

from typing import Annotated

import typer

from unbury.cli.options import DEFAULT_PREFIX, JobName, Prefix, Url
from unbury.cli.terminal import connected, say
from unbury.errors import InputError

_FOLLOW = "Tags follow at the next run."
_Topic = Annotated[str, typer.Argument(help="A topic or sub-topic.")]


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
    topic_id: _Topic,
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
