"""Mends the labels of a set of format 1, whose namer did not judge each part on all members."""

from dataclasses import replace

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.groups import Group, Name
from unbury.core.labels.coverage import JOINT
from unbury.core.topic_set.labelling import describe
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample

_FALSE = 0.05  # of the members; a part that fewer hold is false
_LEAST = 40  # members that must be at hand, and be a quarter of the topic


def with_true_labels(
    model: Model, sample: Sample, owners: list[str | None], is_seen: Flags
) -> Model:
    """Renames the learnt topics with a false label. Only documents that the set knows count."""
    fixed = model.category_ids | {id_ for layer in model.templates for id_ in layer.owners}
    topic_of = np.array([model.lineage(owner)[0] if owner else "" for owner in owners])
    nodes, groups = [], []
    for node in model.nodes.values():
        members = ((topic_of == node.id) & is_seen).nonzero()[0]
        if node.id not in fixed and len(members) >= max(_LEAST, model.sizes[node.id] / 4):
            name = None if _is_false(node.label, sample, members) else Name(node.label, [], {})
            nodes.append(node)
            groups.append(Group(members, members[:2], 0, name))
    false = {node.id for node, group in zip(nodes, groups, strict=True) if not group.name}
    taken = [n.pinned or n.label for n in model.nodes.values() if n.pinned or n.id not in false]
    described = describe(model, sample, groups, taken) if false else {}
    mended = [replace(nodes[n], **vars(new)) for n, new in described.items()]
    return model.with_nodes([n for n in mended if n.id in false and (n.coverage or 0) > _FALSE])


def _is_false(label: str, sample: Sample, members: Ints) -> bool:
    parts = sample.reader.bags(label.split(JOINT))
    columns = {stem: column for column, stem in enumerate(parts.stems)}
    has, wanted = sample.bags.take(members).counts_in(columns).sign(), parts.counts.sign()
    holds = (has @ wanted.T).toarray() == wanted.sum(axis=1)
    return bool(holds.mean(axis=0).min() < _FALSE)
