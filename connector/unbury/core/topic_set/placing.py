"""Keeps documents from the labels that they contradict, and counts them where they then are."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.topic_set.checking import contradicting
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample

OWN, PARENTS = 1, 2  # as bits, the labels that a document of a node contradicts


class Place(NamedTuple):
    """Where a document's leaf puts it, before its labels are checked."""

    owner: str | None
    against: int  # OWN, PARENTS, both or 0


def checked_leaves(model: Model, sample: Sample, leaves: Ints | None = None) -> tuple[Ints, Ints]:
    """Each document's leaf and `Place.against`.

    An added topic leaves to the older ones what contradicts it, or it would take their tags.
    """
    leaves = model.leaves_in(sample) if leaves is None else leaves.copy()
    against, end = _against(model, sample, leaves), 0
    for number, layer in enumerate(model.layers):
        start, end = end, end + len(layer.owners)
        if not layer.gate:
            continue
        opposed = ((against > 0) & (leaves >= start) & (leaves < end)).nonzero()[0]
        if len({*layer.owners}) > 1:  # one of its own sub-topics only gives way to it
            owners = [model.owners[leaf] for leaf in leaves[opposed]]
            is_sub = np.array([len(model.lineage(each)) > 1 for each in owners], bool)
            opposed = opposed[~is_sub | (against[opposed] != OWN)]
        if len(opposed):
            older = np.full(len(leaves), -1)
            older[opposed] = model.leaves_of(sample.points(model.encoder, opposed), number + 1)
            leaves = np.where(older < 0, leaves, older)
            against = np.where(older < 0, against, _against(model, sample, older))
    return leaves, against


def places_in(model: Model, sample: Sample, leaves: Ints | None = None) -> list[Place]:
    leaves, against = checked_leaves(model, sample, leaves)
    return [*map(Place, map(model.owners.__getitem__, leaves.tolist()), against.tolist())]


def holder(model: Model, owner: str | None, against: int) -> str | None:
    """A contradicted sub-topic gives way to its topic, and a contradicted topic to none."""
    parent = owner and model.nodes[owner].parent
    if parent and against & PARENTS and parent not in model.unchecked:
        return None
    return parent if against & OWN and owner not in model.unchecked else owner


def paths_in(model: Model, sample: Sample) -> list[tuple[str, ...]]:
    leaves, against = checked_leaves(model, sample)
    paths = [*map(model.shown_paths.__getitem__, leaves.tolist())]
    for n in against.nonzero()[0].tolist():
        paths[n] = model.shown_path(holder(model, model.owners[leaves[n]], against[n]))
    return paths


def assigned_sizes(model: Model) -> Counter[str | None]:
    """Each node's documents as they are assigned, without its children's."""
    sizes = Counter[str | None]({node.id: node.size for node in model.nodes.values()})
    for node in model.nodes.values():
        for against, documents in node.opposed.items():
            sizes[node.id] -= documents
            sizes[holder(model, node.id, against)] += documents
    return sizes


def _against(model: Model, sample: Sample, leaves: Ints) -> Ints:
    """`Place.against` for each document, given its leaf."""
    labels = model.claimants[leaves]
    documents, levels = (labels >= 0).nonzero()
    opposed = np.zeros(labels.shape, bool)
    opposed[documents, levels] = contradicting(
        sample, documents, labels[documents, levels], [*model.claims.values()]
    )
    against: Ints = opposed @ np.array([OWN, PARENTS])
    return against
