"""Reads a labelled set, and clusters its lists without showing unbury the labels."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

from indices import read
from measures import Json

import unbury
from unbury.core.clustering import cluster
from unbury.core.tuning import TUNING, Tuning


def unlabelled(hits: list[Json]) -> list[Json]:
    return [{"id": hit["id"], "title": hit["title"], "text": hit["text"]} for hit in hits]


def fitted(sets: Path, name: str) -> tuple[list[Json], unbury.Space]:
    """A set's result lists, and the space of its corpus."""
    tasks = read(sets, name, "tasks")
    return tasks, unbury.fit(unlabelled(read(sets, name)), language=tasks[0]["language"])


def clustered(
    task: Json,
    tuning: Tuning = TUNING,
    space: unbury.Space | None = None,
    vectors: Any = None,
    **options: Any,
) -> unbury.Result:
    hits, settings = unlabelled(task["hits"]), unbury.Settings(**options)
    with patch("unbury.core.clustering.TUNING", tuning):
        return cluster(hits, query=task["query"], space=space, vectors=vectors, **vars(settings))


def plain(result: unbury.Result) -> list[Json]:
    return [{"label": cluster.label, "ids": cluster.ids} for cluster in result.clusters]
