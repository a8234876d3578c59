"""The commands that correct a job's topics."""

from typing import TYPE_CHECKING, Annotated

import typer

from unbury.cli.options import JobName, Store, command, option
from unbury.cli.terminal import say, say_table
from unbury.errors import InputError

if TYPE_CHECKING:
    from unbury.workflows.corrections import Corrections

_FOLLOW = "Tags follow at the next run."
_Topic = Annotated[str, typer.Argument(help="A topic or sub-topic.")]


@command()
def pin(
    store: Store,
    job: JobName,
    cluster_id: Annotated[str, typer.Argument(help="The ID of a cluster, topic or subject.")],
    label: Annotated[str | None, typer.Argument(help="Its label from now on.")] = None,
    remove: bool = option("--remove", "Let unbury name it again."),
) -> None:
    """Give a cluster a label that stays.

    Example: unbury pin solar 3f2a91c0d4 "Rooftop panels"
    """
    if remove == (label is not None):
        raise InputError("Give either a label or --remove.")
    _corrections(store, job).pin(cluster_id, label)
    say(f"{'Unpinned' if remove else 'Pinned'} {cluster_id}. {_FOLLOW}")


@command()
def merge(
    store: Store,
    job: JobName,
    ids: Annotated[list[str], typer.Argument(help="Two or more. The first one survives.")],
) -> None:
    """Make one topic of several, in a job that runs with --all.

    Example: unbury merge tickets a3f2a91c0d b81c7e2245
    """
    survivor, *others = ids
    if not others:
        raise InputError("Give two IDs or more.")
    _corrections(store, job).merge(survivor, *others)
    say(f"Merged {', '.join(others)} into {survivor}. {_FOLLOW}")


@command()
def hide(
    store: Store,
    job: JobName,
    topic_id: _Topic,
    remove: bool = option("--remove", "Show it again."),
) -> None:
    """Leave a topic out of the lists and the tags, in a job that runs with --all.

    Example: unbury hide tickets a3f2a91c0d
    """
    _corrections(store, job).hide(topic_id, hidden=not remove)
    say(f"{'Showing' if remove else 'Hid'} {topic_id}. {_FOLLOW}")


@command()
def split(store: Store, job: JobName, topic_id: _Topic) -> None:
    """Make topics of a topic's parts, in a job that runs with --all.

    Example: unbury split tickets a3f2a91c0d
    """
    from unbury.workflows.journal import existing_state

    parts = [topic_id, *_corrections(store, job).split(topic_id)]
    rows = [(t.id, t.size, t.label) for t in existing_state(store, job).topics if t.id in parts]
    say_table(("ID", "DOCUMENTS", "LABEL"), rows)
    say("", f"Split {topic_id} into these topics. {_FOLLOW}")


@command()
def move(
    store: Store,
    job: JobName,
    topic_id: _Topic,
    document_ids: Annotated[list[str], typer.Argument(help="The documents that belong there.")],
    index: str | None = option("--index NAME", "Their index, if several have these IDs."),
) -> None:
    """Put documents into a topic for good, and let their like follow them.

    Example: unbury move tickets a3f2a91c0d 1041 1187
    """
    _corrections(store, job).move(document_ids, topic_id, index=index)
    say(f"Moved {', '.join(document_ids)} to {topic_id}. {_FOLLOW}")


@command()
def undo(store: Store, job: JobName) -> None:
    """Take back the last correction, in a job that runs with --all.

    Example: unbury undo tickets
    """
    _corrections(store, job).undo()
    say(f"Undid the last correction. {_FOLLOW}")


def _corrections(store: Store, job: str) -> "Corrections":
    from unbury.workflows.corrections import Corrections

    return Corrections(store, job)
