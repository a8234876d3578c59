"""Makes topics of a topic's parts. No other topic gains or loses a document."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbury.core.hits.fields import Hit
from unbury.core.topic_set.communities import find_communities, prototypes_of
from unbury.core.topic_set.corrections import node_of
from unbury.core.topic_set.growing import name_drafts, owners_of, topic_drafts
from unbury.core.topic_set.model import Layer, Model, Node
from unbury.core.topic_set.neighbours import Graph
from unbury.core.topic_set.sample import Sample
from unbury.errors import InputError


def split(model: Model, id_: str, hits: Sequence[Hit]) -> Model:
    """The parts are its sub-topics if it has any, and else are found among its documents.

    It stays as a topic if it has documents beside its sub-topics.
    """
    node = node_of(model, id_)
    if id_ in model.category_ids:
        raise InputError(f"{id_} is a category. Give each of its parts a category of its own.")
    parts = [each for each in model.nodes.values() if each.parent == id_ and not each.retired]
    stays = bool(parts) and node.size >= model.settings.min_size
    if len(parts) + stays < 2:
        model, parts = _divided(model, node, hits)

    subject, hidden = model.subject_of(id_), model.is_hidden(id_)
    parts = [
        replace(part, parent=None, subject=subject, hidden=hidden or part.hidden, was_split=True)
        for part in parts
    ]
    model = model.with_nodes([replace(node, was_split=True), *parts])
    if stays:
        return model
    gone = [each for each in model.nodes if id_ in model.lineage(each)]
    return model.with_owners(dict.fromkeys(gone, max(parts, key=lambda part: part.size).id))


def _divided(model: Model, node: Node, hits: Sequence[Hit]) -> tuple[Model, list[Node]]:
    """Adds a layer that shares out what the topic's leaves take."""
    sample, settings = Sample.to_learn(hits, model.reader), model.settings
    learnt = range(model.own_leaves, model.prototypes)
    divided = [leaf for leaf in learnt if node.id in model.lineage(model.owners[leaf])]
    is_member = np.isin(model.leaves_in(sample), divided)
    refusal = InputError(
        f"The topic {node.id} does not divide: its {is_member.sum():,} documents among these are "
        "too few or too alike. Move some of them to another topic instead."
    )
    if is_member.sum() < 2 * settings.min_size:
        raise refusal
    points = sample.points(model.encoder)
    graph = Graph.of(points, is_member.nonzero()[0])
    found = find_communities(points, graph, settings, int(is_member.sum()))
    if len(np.unique(found.topic_of)) < 2:
        found = replace(found, topic_of=np.arange(len(found.topic_of)))
    leaves = prototypes_of(points, found)
    nearest, fits = leaves.nearest(points.vectors, points.embedded)
    drafts = topic_drafts(np.where(is_member, nearest, -1), found.topic_of, settings.min_size)
    model = replace(model, generation=model.generation + 1)
    parts = name_drafts(model, sample, drafts, fits, found.cores)
    if len(parts) < 2:
        raise refusal

    owners = [owner or node.id for owner in owners_of(drafts, parts, len(found.topic_of))]
    layer = Layer(leaves, [*owners], divides=[leaf - model.prototypes for leaf in divided])
    own = sum(each.is_own for each in model.layers)
    scale = model.sizes[node.id] / is_member.sum()
    sized = [replace(part, size=round(scale * len(drafts[n].members))) for n, part in parts.items()]
    return replace(model, layers=[*model.layers[:own], layer, *model.layers[own:]]), sized
