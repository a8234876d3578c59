"""Reads a labelled set, and clusters its lists without showing unbury the labels."""

from pathlib import Path
from typing import Any

from indices import read
from measures import Json

import unbury


def unlabelled(hits: list[Json]) -> list[Json]:
    return [{"id": hit["id"], "title": hit["title"], "text": hit["text"]} for hit in hits]


def fitted(sets: Path, name: str) -> tuple[list[Json], unbury.Space]:
    """A set's result lists, and the space of its corpus."""
    tasks = read(sets, name, "tasks")
    return tasks, unbury.fit(unlabelled(read(sets, name)), language=tasks[0]["language"])


def clustered(task: Json, **options: Any) -> unbury.Result:
    return unbury.cluster(unlabelled(task["hits"]), query=task["query"], **options)


def plain(result: unbury.Result) -> list[Json]:
    return [{"label": cluster.label, "ids": cluster.ids} for cluster in result.clusters]
