"""Makes a layer of leaves, and its named topics and sub-topics, from communities."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.arrays import Floats, Ints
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
    model: Model, sample: Sample, drafts: Sequence[Draft], fits: Floats, cores: Sequence[Ints]
) -> dict[int, Node]:
    """By number, a node for each draft that has or can get a name. `fits` are the documents'."""
    taken = [node.pinned or node.label for node in model.nodes.values()]
    taken += [node.label for node in model.nodes.values() if node.pinned]
    standing = {n: draft.node.label for n, draft in enumerate(drafts) if draft.node}
    groups, parents = [draft.members for draft in drafts], [draft.parent for draft in drafts]
    described = describe(model, sample, groups, parents, taken, standing)
    children = Counter(parents[number] for number in described)
    nodes: dict[int, Node] = {}
    for number, core in _cores(drafts, cores, len(sample.hits)).items():
        draft, parent = drafts[number], nodes.get(parents[number])
        is_only_child = parent and children[draft.parent] == 1 and draft.parent not in standing
        if number not in described or is_only_child:
            continue
        facts = vars(described[number])
        typical = draft.members[(-fits[draft.members]).argsort(kind="stable")]
        id_ = id_from(model.generation, parent and parent.label, facts["label"])
        nodes[number] = replace(
            draft.node or Node(id_, parent.id if parent else None, **facts),
            keywords=facts["keywords"],
            examples=[sample.ids[n] for n in _varied(typical, fits)],
            core=[sample.ids[n] for n in (np.sort(typical[:2]) if core is None else core)],
        )
    return nodes


def owners_of(drafts: Sequence[Draft], nodes: dict[int, Node], leaves: int) -> list[str | None]:
    owners: list[str | None] = [None] * leaves
    for number, node in nodes.items():  # sub-topics come last, and so prevail
        for leaf in drafts[number].leaves:
            owners[leaf] = node.id
    return owners


def recounted(model: Model, gained: Sequence[str | None], lost: Sequence[str | None] = ()) -> Model:
    """Updates the nodes' sizes, given the node of each document that came or went."""
    change = Counter(gained)
    change.subtract(lost)
    nodes = model.nodes.values()
    return model.with_nodes([replace(n, size=max(n.size + change[n.id], 0)) for n in nodes])


def _varied(typical: Ints, fits: Floats) -> Ints:
    """The first few, with copies only if there is nothing else. Copies fit equally."""
    is_copy = np.diff(fits[typical], prepend=np.inf) > -1e-6
    return typical[is_copy.argsort(kind="stable")[:_EXAMPLES]]


def _cores(
    drafts: Sequence[Draft], cores: Sequence[Ints], documents: int
) -> dict[int, Ints | None]:
    """For each draft, the heaviest pseudo-clique that lies wholly inside it."""
    found: dict[int, Ints | None] = dict.fromkeys(range(len(drafts)))
    if not cores:
        return found
    members, starts = np.concatenate(cores), np.cumsum([0, *map(len, cores[:-1])])
    for are_topics in (True, False):
        draft_of = np.full(documents, -1)
        for number, draft in enumerate(drafts):
            if (draft.parent < 0) == are_topics:
                draft_of[draft.members] = number
        lowest = np.minimum.reduceat(draft_of[members], starts)
        is_whole = (lowest >= 0) & (lowest == np.maximum.reduceat(draft_of[members], starts))
        found |= {int(lowest[n]): cores[n] for n in is_whole.nonzero()[0][::-1]}
    return found
