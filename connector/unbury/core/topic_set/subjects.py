"""Gathers a set's topics into a few broad subjects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbury.core.arrays import Floats, Ints, indicator, unit_rows
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.model import Model, Node, id_from
from unbury.core.topic_set.subject_names import AND, subject_names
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
    """Returns each topic's direction from the middle of them all."""
    has_meaning = model.reader.space.meanings or len(model.encoder.mean_embedding)
    centres = _directions(model, topics, slice(-1 if has_meaning else 0, None))
    sizes = np.array([model.sizes[topic.id] + 1 for topic in topics], np.float32)
    return unit_rows(centres - sizes @ centres / sizes.sum())


def _directions(model: Model, topics: Sequence[Node], views: slice) -> Floats:
    """They come from the topics' prototypes. A log template has none, so its label stands in."""
    number_of = {topic.id: number for number, topic in enumerate(topics)}
    labels = model.reader.bags([topic.label for topic in topics])
    by_label = _joined(model.encoder.encode(labels).vectors, views)
    sums = np.zeros_like(by_label)
    for layer in model.layers:
        of_leaf = [number_of[model.lineage(owner)[0]] if owner else -1 for owner in layer.owners]
        leaves = _joined(layer.leaves.vectors, views)
        sums += indicator(np.array(of_leaf, np.intp), len(topics)) @ leaves
    return unit_rows(np.where(sums.any(axis=1, keepdims=True), sums, by_label))


def _joined(vectors: Vectors, views: slice) -> Floats:
    """These dense views, after a column of zeros in case there are none."""
    return np.hstack([np.zeros((len(vectors), 1), np.float32), *vectors.dense[views]])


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
    sizes = np.array([model.sizes[topic.id] * (not topic.hidden) for topic in topics])
    # The taught view is the last, but for the user's own embeddings.
    view = -2 if len(model.encoder.mean_embedding) else -1
    directions = _directions(model, topics, slice(view, view + 1 or None))[:, 1:]
    subjects, nodes, taken = {}, [], set[str]()
    for group in np.argsort(-np.bincount(group_of, sizes), kind="stable"):
        numbers = sorted(np.flatnonzero(group_of == group).tolist(), key=lambda n: -sizes[n])
        shown = [n for n in numbers if not topics[n].hidden] or numbers
        names = subject_names(model, [topics[n] for n in shown], directions[shown])
        largest = topics[shown[0]]
        free = (name for name in names if taken.isdisjoint(name.casefold().split(AND)))
        label = next(free, largest.label)
        taken.add(label.casefold())
        id_ = id_from(model.generation, "subject", largest.id)
        subjects[id_] = Node(id_, None, label, keywords=largest.keywords)
        nodes += [replace(topics[n], subject=id_) for n in numbers]
    return replace(model.with_nodes(nodes), subjects=subjects)
