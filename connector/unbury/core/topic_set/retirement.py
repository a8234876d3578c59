"""Retires the topics that have no documents left, and wakes them when documents return.

A retired topic keeps its ID, corrections and prototypes, but is neither shown nor assigned.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from unbury.core.arrays import Flags
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample

_MISSED = 10.0  # documents that were expected and did not come; by chance, once in 20,000 times
_LATEST = 100  # documents, at least


def with_dead_topics_retired(model: Model, used: Iterable[str | None], coverage: float) -> Model:
    """`used` are the nodes of the documents at hand, and `coverage` is from `coverage_of`.

    If it is infinite, no other node has any documents.
    """
    owners: set[str | None] = {id_ for id_ in used if id_ in model.nodes}
    # A hidden topic goes on keeping its documents from the others, and a category waits for its.
    owners.update(owner for owner in model.owners if owner and model.is_hidden(owner))
    owners.update(owner for layer in model.layers if layer.is_own for owner in layer.owners)
    alive = {id_ for owner in owners for id_ in model.lineage(owner)}

    nodes = []
    for node in model.nodes.values():
        expected = coverage * max(model.sizes[node.id], 1)
        missed = 0.0 if node.id in alive else node.missed + expected
        retired = node.retired or missed >= _MISSED
        nodes.append(replace(node, retired=retired, missed=min(missed, _MISSED)))
    model = model.with_nodes(nodes)

    returning = [node for node in nodes if node.retired and node.id in alive]
    without_room = [node.id for node in returning if not node.parent][model.room() :]
    woken = (node for node in returning if model.lineage(node.id)[0] not in without_room)
    return model.with_nodes([replace(node, retired=False) for node in woken])


def coverage_of(model: Model, sample: Sample, is_seen: Flags) -> float:
    """The share of the collection that the sample seems to be, judging by the latest documents.

    It is 0 if only arrivals are given, which say nothing about the old documents.
    """
    latest = model.seen[-max(int(np.count_nonzero(~is_seen)), _LATEST) :]
    if is_seen.all() or not len(latest):  # repeating an update is no new evidence
        return 0.0
    return float(np.isin(latest, sample.fingerprints).mean())
