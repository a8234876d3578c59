"""Gathers a set's topics into a few broad subjects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbury.core.arrays import Floats, Ints, indicator, unit_rows
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.model import Model, Node, id_from
from unbury.core.tuning import SET_TUNING

MOST_SUBJECTS = 15


def with_subjects(model: Model) -> Model:
    """Puts each topic that has no subject into the nearest. A set without subjects gets some."""
    topics = [node for node in model.nodes.values() if not node.parent]
    is_new = np.array([topic.subject is None for topic in topics], bool)
    if not is_new.any():
        return model
    centres = topic_centres(model, topics)
    if is_new.all():
        return _with_first_subjects(model, topics, _groups(centres))

    ids = sorted({topic.subject for topic in topics if topic.subject})
    members = np.array([[topic.subject == id_ for topic in topics] for id_ in ids])
    nearest = (centres @ (members @ centres / members.sum(axis=1)[:, None]).T).argmax(axis=1)
    return model.with_nodes(
        [replace(topics[n], subject=ids[nearest[n]]) for n in np.flatnonzero(is_new)]
    )


def topic_centres(model: Model, topics: Sequence[Node]) -> Floats:
    """Returns each topic's direction from the middle of them all.

    It comes from the topic's prototypes. A log template has none, so its label stands in.
    """
    number_of = {topic.id: number for number, topic in enumerate(topics)}
    labels = model.reader.bags([topic.label for topic in topics])
    by_label = _direction(model, model.encoder.encode(labels).vectors)
    sums = np.zeros_like(by_label)
    for layer in model.layers:
        of_leaf = [number_of[model.lineage(owner)[0]] if owner else -1 for owner in layer.owners]
        leaves = _direction(model, layer.leaves.vectors)
        sums += indicator(np.array(of_leaf, np.intp), len(topics)) @ leaves
    centres = unit_rows(np.where(sums.any(axis=1, keepdims=True), sums, by_label))
    sizes = np.array([model.sizes[topic.id] + 1 for topic in topics], np.float32)
    return unit_rows(centres - sizes @ centres / sizes.sum())


def _direction(model: Model, vectors: Vectors) -> Floats:
    """The dense views, or only the last if that holds a model's vectors."""
    has_meaning = model.reader.space.meanings or len(model.encoder.mean_embedding)
    views = vectors.dense[-1:] if has_meaning else vectors.dense
    return np.hstack([np.zeros((len(vectors), 1), np.float32), *views])


def _groups(centres: Floats) -> Ints:
    """Average linkage, until no two groups are alike and there are few enough."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    if len(centres) < 2:
        return np.zeros(len(centres), np.intp)
    distances = (1 - centres @ centres.T).clip(min=0)[np.triu_indices(len(centres), 1)]
    tree = linkage(distances, "average")
    unrelated = 1 + 1 / (len(centres) - 1)  # the usual distance, as they surround their middle
    apart = 1 + np.count_nonzero(tree[:, 2] > unrelated - SET_TUNING.same_subject)
    return np.asarray(cut_tree(tree, min(apart, MOST_SUBJECTS))[:, 0])


def _with_first_subjects(model: Model, topics: Sequence[Node], group_of: Ints) -> Model:
    subjects, nodes = {}, []
    for group in np.unique(group_of):
        members = [topics[n] for n in np.flatnonzero(group_of == group).tolist()]
        largest = max(members, key=lambda topic: (not topic.hidden, model.sizes[topic.id]))
        id_ = id_from(model.generation, "subject", largest.id)
        subjects[id_] = Node(id_, None, largest.label, keywords=largest.keywords)
        nodes += [replace(topic, subject=id_) for topic in members]
    return replace(model.with_nodes(nodes), subjects=subjects)
