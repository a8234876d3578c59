"""Makes a layer of leaves, and its named topics and sub-topics, from communities."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.groups import Group, Name
from unbury.core.labels.meaning import Judge
from unbury.core.loops import heaviest_inside
from unbury.core.topic_set.labelling import describe
from unbury.core.topic_set.model import Model, Node, id_from
from unbury.core.topic_set.sample import Sample

_EXAMPLES = 3


@dataclass(frozen=True)
class Draft:
    """A topic or sub-topic that is yet to be named."""

    members: Ints  # documents, ascending
    leaves: list[int]
    parent: int = -1  # the number of its topic's draft
    node: Node | None = None  # if it is one already


def topic_drafts(leaf_of: Ints, topic_of: Ints, least: int) -> list[Draft]:
    """The largest first."""
    of_document = np.append(topic_of, -1)[leaf_of]
    drafts = [
        Draft((of_document == topic).nonzero()[0], (topic_of == topic).nonzero()[0].tolist())
        for topic in np.unique(topic_of)
    ]
    return sorted((d for d in drafts if len(d.members) >= least), key=lambda d: -len(d.members))


def subtopic_drafts(topic: Draft, number: int, leaf_of: Ints, least: int) -> list[Draft]:
    """Its leaves, the largest first. An only child would just repeat its topic."""
    within = leaf_of[topic.members]
    drafts = [Draft(topic.members[within == leaf], [leaf], number) for leaf in topic.leaves]
    drafts = sorted((d for d in drafts if len(d.members) >= least), key=lambda d: -len(d.members))
    return drafts if len(drafts) > 1 else []


def name_drafts(
    model: Model,
    sample: Sample,
    drafts: Sequence[Draft],
    fits: Floats,
    cores: Sequence[Ints],
    judge: Judge | None = None,
) -> dict[int, Node]:
    """By number, a node for each draft that has or can get a name. `fits` are the documents'."""
    taken = [node.name for node in model.nodes.values()]
    taken += [node.label for node in model.nodes.values() if node.label != node.name]
    tree = _tree(drafts, cores, fits)
    described = describe(model, sample, tree, taken, judge)
    children = Counter(tree[number].parent for number in described)
    nodes: dict[int, Node] = {}
    for number, draft in enumerate(drafts):
        parent = nodes.get(draft.parent)
        is_only_child = parent and children[draft.parent] == 1 and not drafts[draft.parent].node
        if number not in described or is_only_child:
            continue
        facts = vars(described[number])
        typical = draft.members[(-fits[draft.members]).argsort(kind="stable")]
        id_ = id_from(model.generation, parent and parent.label, facts["label"])
        nodes[number] = replace(
            draft.node or Node(id_, parent.id if parent else None, **facts),
            keywords=facts["keywords"],
            examples=[sample.ids[n] for n in _varied(typical, fits)],
            core=[sample.ids[n] for n in tree[number].core],
        )
    return nodes


def owners_of(drafts: Sequence[Draft], nodes: dict[int, Node], leaves: int) -> list[str | None]:
    owners: list[str | None] = [None] * leaves
    for number, node in nodes.items():  # sub-topics come last, and so prevail
        for leaf in drafts[number].leaves:
            owners[leaf] = node.id
    return owners


def recounted(
    model: Model, gained: Sequence[str | None], lost: Sequence[str | None] | None
) -> Model:
    """Takes the node of each document that came or went. With no `lost`, it counts from zero."""
    sizes = Counter(gained)
    if lost is not None:
        sizes.update({node.id: node.size for node in model.nodes.values()})
        sizes.subtract(lost)
    return model.with_nodes([replace(n, size=max(sizes[n.id], 0)) for n in model.nodes.values()])


def _varied(typical: Ints, fits: Floats) -> Ints:
    """The first few, with copies only if there is nothing else. Copies fit equally."""
    is_copy = np.diff(fits[typical], prepend=np.inf) > -1e-6
    return typical[is_copy.argsort(kind="stable")[:_EXAMPLES]]


def _tree(drafts: Sequence[Draft], cliques: Sequence[Ints], fits: Floats) -> list[Group]:
    """A group's core is the heaviest pseudo-clique inside it, or else its two best fits."""
    members = np.concatenate([np.zeros(0, np.intp), *cliques])
    offsets = np.cumsum([0, *map(len, cliques)])
    cores: dict[int, Ints] = {}
    for are_topics in (True, False):
        draft_of = np.full(len(fits), -1)
        for number, draft in enumerate(drafts):
            if (draft.parent < 0) == are_topics:
                draft_of[draft.members] = number
        cores |= heaviest_inside(draft_of, members, offsets)
    tree = []
    for number, draft in enumerate(drafts):
        best = np.sort(draft.members[(-fits[draft.members]).argsort(kind="stable")[:2]])
        name = Name(draft.node.label, [], {}) if draft.node else None
        tree.append(Group(draft.members, cores.get(number, best), 0, name, parent=draft.parent))
    return tree
