"""Clusters for many threads. Those with short lists take turns, which is faster for all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import Any

from unbury.core.clustering import cluster
from unbury.core.space.model import Space
from unbury.opensearch.mappings import Json
from unbury.results import Result
from unbury.web.queue import stop_if_abandoned

_SHORT = 1000  # hits; a longer list would keep the others waiting
# Threads that all run short numpy calls lose time handing the interpreter around.
_turn = Lock()


@contextmanager
def in_turn(hits: int) -> Iterator[None]:
    with _turn if hits <= _SHORT else nullcontext():
        stop_if_abandoned()
        yield


def cluster_in_turn(
    documents: list[Json], query: str, space: Space | None, settings: Mapping[str, Any]
) -> Result:
    with in_turn(len(documents)):
        return cluster(documents, query=query, space=space, **settings)
