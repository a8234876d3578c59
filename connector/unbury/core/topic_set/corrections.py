"""What people change in a topic set, and the topics as it then shows them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from unbury.core.topic_set.model import Model, Node
from unbury.errors import InputError
from unbury.topics import Topic, checked_label


def merge(model: Model, id_: str, others: Sequence[str]) -> Model:
    """Topics that join a topic bring their sub-topics along; all else dissolves in the survivor."""
    survivor, gone = node_of(model, id_), [node_of(model, other).id for other in others]
    if not gone:
        raise InputError("Merging takes at least two IDs.")
    if id_ in gone:
        raise InputError(f"The topic {id_} cannot be merged with itself.")
    if survivor.parent in gone:
        raise InputError(
            f"{id_} is a sub-topic of {survivor.parent}. Name the topic first, as its ID survives."
        )
    orphans = [n for n in model.nodes.values() if n.parent in gone and n.id not in gone]
    if survivor.parent:
        gone, orphans = [*gone, *(node.id for node in orphans)], []
    into = dict.fromkeys(gone, id_)
    size = survivor.size + sum(model.nodes[n].size for n in into)
    survivor = replace(survivor, size=size, coverage=None, retired=False)
    model = model.with_nodes([survivor, *(replace(node, parent=id_) for node in orphans)])
    model = model.with_owners(into)
    return replace(model, merged=model.merged | into)


def hide(model: Model, id_: str, hidden: bool) -> Model:
    return model.with_nodes([replace(node_of(model, id_), hidden=bool(hidden))])


def pin(model: Model, id_: str, label: str | None) -> Model:
    is_subject = isinstance(id_, str) and id_ in model.subjects
    node = model.subjects[id_] if is_subject else node_of(model, id_)
    if label is not None:
        label = checked_label(label)
        nodes = model.subjects if is_subject else model.nodes
        for other, shown in labels_of(model, nodes).items():
            is_own = id_ in (other, nodes[other].parent)  # a topic's best name may be its part's
            if not is_own and shown.casefold() == label.casefold():
                raise InputError(f"The topic {other} already has the label {shown!r}.")
    if is_subject:
        return replace(model, subjects=model.subjects | {id_: replace(node, pinned=label)})
    return model.with_nodes([replace(node, pinned=label)])


def with_ids(model: Model, wanted: Mapping[str, str]) -> Model:
    """A category keeps its ID, which its label fixes."""
    fixed = model.category_ids
    wanted = {old: new for old, new in wanted.items() if node_of(model, old).id not in fixed}
    used = {*model.nodes, *model.merged, *model.subjects} - wanted.keys()
    for new in wanted.values():
        if not (isinstance(new, str) and re.fullmatch("[0-9a-f]{10}", new)):
            raise InputError(f"A topic's ID must be ten hex characters, not {new!r}.")
        if new in used:
            raise InputError(f"Two topics would have the ID {new}.")
        used.add(new)
    nodes = [
        replace(
            node,
            id=wanted.get(id_, id_),
            parent=node.parent and wanted.get(node.parent, node.parent),
        )
        for id_, node in model.nodes.items()
    ]
    return replace(model.with_owners(wanted), nodes={node.id: node for node in nodes})


def topics_of(model: Model, with_hidden: bool) -> list[Topic]:
    labels = labels_of(model, model.nodes)
    families: dict[str | None, list[Node]] = {}
    for node in model.nodes.values():
        families.setdefault(node.parent, []).append(node)

    def family(parent: str | None) -> list[Topic]:
        topics = [
            _shown(node, labels[node.id], model.sizes[node.id], family(node.id))
            for node in families.get(parent, [])
            if node.is_shown or (with_hidden and not node.retired)
        ]
        return sorted(topics, key=lambda topic: -topic.size)

    return family(None)


def subjects_of(model: Model) -> list[Topic]:
    """Returns the subjects that have a topic to show, the largest first."""
    labels, topics = labels_of(model, model.subjects), topics_of(model, with_hidden=False)
    subjects = []
    for id_, node in model.subjects.items():
        if children := [topic for topic in topics if model.subject_of(topic.id) == id_]:
            size = sum(child.size for child in children)
            subjects.append(_shown(node, labels[id_], size, children))
    return sorted(subjects, key=lambda subject: -subject.size)


def _shown(node: Node, label: str, size: int, children: list[Topic]) -> Topic:
    return Topic(
        id=node.id,
        label=label,
        size=size,
        children=children,
        keywords=list(node.keywords),
        synonyms=list(node.synonyms),
        broader=node.broader,
        examples=list(node.examples),
        core=list(node.core),
        pinned=node.pinned is not None,
        hidden=node.hidden,
        coverage=None if node.pinned or node.given else node.coverage,
        precision=node.precision,
        recall=node.recall,
        description=node.description,
    )


def labels_of(model: Model, nodes: Mapping[str, Node]) -> dict[str, str]:
    """Where a correction gave siblings one label, all but the user's own get a number."""
    own = model.category_ids
    labels, taken = {}, set()
    for node in sorted(nodes.values(), key=lambda n: (n.retired, not n.pinned, n.id not in own)):
        label, number = node.name, 1
        while (node.parent, label.casefold()) in taken:
            label = f"{node.name} ({(number := number + 1)})"
        taken.add((node.parent, label.casefold()))
        labels[node.id] = label
    return labels


def node_of(model: Model, id_: object) -> Node:
    if isinstance(id_, str) and id_ in model.merged:
        raise InputError(f"The topic {id_} was merged into {model.merged[id_]}.")
    if isinstance(id_, str) and id_ in model.subjects:
        raise InputError(f"{id_} is a subject, which can only be pinned. Name one of its topics.")
    if not isinstance(id_, str) or id_ not in model.nodes:
        raise InputError(f"There is no topic with the ID {id_!r}.")
    return model.nodes[id_]
