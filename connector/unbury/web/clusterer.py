"""Clusters for many threads: short lists take turns, and a repeated list is remembered."""

import pickle
from collections import OrderedDict
from collections.abc import Mapping
from hashlib import sha256
from threading import Lock
from typing import Any

from unbury.core.clustering import cluster
from unbury.core.space import Space
from unbury.opensearch.collection import Json
from unbury.results import Result

_SHORT = 1000  # hits
_REMEMBERED = 128

_results: OrderedDict[bytes, Result] = OrderedDict()
_remembering = Lock()
# Threads that all run short numpy calls lose time handing the interpreter around.
_turn = Lock()


def cluster_for(
    who: bytes, documents: list[Json], query: str, space: Space | None, settings: Mapping[str, Any]
) -> Result:
    if len(documents) > _SHORT:  # would keep the others waiting for too long
        return cluster(documents, query=query, space=space, **settings)
    # All the input, so that no result is stale; and the caller, so that a quick reply does not
    # tell one caller what another searched for.
    key = sha256(pickle.dumps((who, documents, query, space and space.checksum, settings))).digest()
    if (result := _results.get(key)) is None:
        with _turn:
            result = cluster(documents, query=query, space=space, **settings)
            _ = [found.children for found in result.clusters]  # computed when first read
    with _remembering:
        _results[key] = result
        _results.move_to_end(key)
        if len(_results) > _REMEMBERED:
            _results.popitem(last=False)
    return result
