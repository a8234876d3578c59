"""What a topic set consists of, and which topic it gives a document."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from itertools import takewhile
from typing import Literal, Self

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.logs.lines import Line
from unbury.core.logs.templates import Log
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Encoder, Points, stacked
from unbury.core.topic_set.fingerprints import Fingerprints, upgraded
from unbury.core.topic_set.reading import Reader
from unbury.core.topic_set.sample import Sample
from unbury.settings import Settings


@dataclass(frozen=True)
class Node:
    """A subject, a topic or a sub-topic."""

    id: str
    parent: str | None  # a sub-topic's topic
    label: str  # as learnt
    size: int = 0  # the documents of its own leaves
    keywords: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    broader: str | None = None
    coverage: float | None = None  # of `label`
    examples: list[str] = field(default_factory=list)
    core: list[str] = field(default_factory=list)
    pinned: str | None = None  # the user's label
    hidden: bool = False
    retired: bool = False  # it has no documents left, and is neither shown nor assigned
    missed: float = 0.0  # how many of its documents updates should have met since its last one
    subject: str | None = None  # of a topic
    was_split: bool = False  # it is a part of a topic that the user split
    precision: float | None = None  # of a category, on held-out examples
    recall: float | None = None
    was_asked: bool = False  # a language model has replied about it, whether well or not
    given: str | None = None  # that model's name for it
    description: str | None = None

    @property
    def name(self) -> str:
        return self.pinned or self.given or self.label

    @property
    def is_shown(self) -> bool:
        return not (self.hidden or self.retired)


@dataclass(frozen=True, eq=False)
class Signature:
    """The words of a corrected topic whose documents were gone when the set was learnt afresh."""

    owner: str
    stems: list[str]
    weights: Floats  # of length 1 in all


@dataclass(frozen=True)
class Examples:
    """What a category is learnt from."""

    stems: list[list[str]]  # of each example
    from_field: bool = False


@dataclass(frozen=True)
class Moved:
    """A document that the user put into a topic."""

    owner: str
    keys: list[str]  # see `Sample.keys`
    stems: list[str]


@dataclass(frozen=True, eq=False)
class Layer:
    """Leaves that were learnt together. It is offered what the layers above it did not take."""

    leaves: Prototypes
    owners: list[str | None]  # each leaf's node; a leaf with none keeps its documents out of all
    gate: Prototypes | None = None  # what a document must pass as well
    kind: Literal["learnt", "categories", "moved"] = "learnt"
    category: str | None = None  # in format version 1 each had a layer, and this is its label
    # The leaves whose documents it shares out, if it splits a topic. They are counted back from
    # the last, since later layers go on top.
    divides: list[int] = field(default_factory=list)

    @property
    def is_own(self) -> bool:
        """Whether the user's examples made it."""
        return self.kind != "learnt"

    def assign(self, points: Points) -> Ints:
        if not self.gate:
            return self.leaves.assign(points.vectors, points.embedded)
        leaves = np.full(len(points.vectors), -1)
        passed = (self.gate.assign(points.vectors, points.embedded) >= 0).nonzero()[0]
        inside = points.take(passed)
        leaves[passed] = self.leaves.assign(inside.vectors, inside.embedded)
        return leaves


@dataclass(frozen=True, eq=False)
class TemplateLayer:
    """Leaves that take log lines by their template, or by that and a code."""

    places: list[str]  # at which words are variables
    keys: list[str]  # of each leaf
    owners: list[str]

    @cached_property
    def owner_of(self) -> dict[str, str]:
        return dict(zip(self.keys, self.owners, strict=True))

    def assign(self, lines: list[Line]) -> list[int]:
        """Of a line's codes the oldest prevails, so that a new one moves no line."""
        log = Log(lines, set(self.places))
        leaf_of = {key: leaf for leaf, key in enumerate(self.keys)}
        return [
            min(
                (leaf_of[key] for key in codes if key in leaf_of), default=leaf_of.get(template, -1)
            )
            for *codes, template in map(log.keys, range(len(lines)))
        ]


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    query: str
    reader: Reader
    encoder: Encoder
    layers: list[Layer]  # the topmost first: the moved documents, the categories, then the latest
    nodes: dict[str, Node]
    merged: dict[str, str]  # an ID that is gone -> the one that took its place
    seen: Fingerprints  # documents' fingerprints, the oldest first
    settled: int  # how many of those are no longer recent
    generation: int  # how often topics were learnt or added, which keeps new IDs new
    templates: list[TemplateLayer] = field(default_factory=list)  # the oldest first
    absent: list[Signature] = field(default_factory=list)
    threshold: float | None = None  # the highest fit that a leaf may ask; None until calibrated
    subjects: dict[str, Node] = field(default_factory=dict)
    categories: dict[str, Examples] = field(default_factory=dict)  # by label
    category_field: str | None = None  # it holds the label of some documents' category
    moved: list[Moved] = field(default_factory=list)
    namer_language: str | None = None  # of the given names; None for that of the texts
    has_old_fingerprints: bool = False  # of format version 1

    @property
    def category_ids(self) -> set[str]:
        return set(map(category_id, self.categories))

    def owner_of(self, category: str) -> str:
        return self.merged.get(category_id(category), category_id(category))

    @property
    def own_leaves(self) -> int:
        """How many leaves the user's examples made. They are the first."""
        return sum(len(layer.owners) for layer in self.layers if layer.is_own)

    @property
    def prototypes(self) -> int:
        """How many leaves come before those of log templates."""
        return sum(len(layer.owners) for layer in self.layers)

    @cached_property
    def leaf_vectors(self) -> Vectors:
        """The prototypes of all layers, parallel to `owners`."""
        nothing = Sample([], self.reader).points(self.encoder).vectors
        return stacked([nothing, *(layer.leaves.vectors for layer in self.layers)])

    @cached_property
    def sizes(self) -> Counter[str]:
        """Each node's documents, with those of its sub-topics."""
        sizes = Counter[str]()
        for node in self.nodes.values():
            sizes.update(dict.fromkeys(self.lineage(node.id), node.size))
        return sizes

    def room(self, most: int = sys.maxsize) -> int:
        """How many more topics the set may gain. `most` is the limit if `top` is not set."""
        topics = sum(not node.parent and not node.retired for node in self.nodes.values())
        return max((self.settings.top or most) - topics, 0)

    def recognising(self, sample: Sample) -> Self:
        """Returns the model with any old fingerprints of these documents brought up to date."""
        if not self.has_old_fingerprints:
            return self
        return replace(self, seen=upgraded(self.seen, sample.hits, self.reader.paths))

    def awake(self) -> Self:
        """Returns the model as it would be with no topic retired."""
        return self.with_nodes(
            [replace(n, retired=False) for n in self.nodes.values() if n.retired]
        )

    def waking(self, id_: str) -> Self:
        """Returns the model with this node and its topic no longer retired."""
        return self.with_nodes([replace(self.nodes[n], retired=False) for n in self.lineage(id_)])

    def leaves_in(self, sample: Sample) -> Ints:
        """Each document's leaf. Log templates come after the categories, and before the rest."""
        leaves = self.leaves_of(sample.points(self.encoder))
        for number, owner in self._decided(sample).items():
            leaves[number] = self.owners.index(owner)
        left = ((leaves < 0) | (leaves >= self.own_leaves)).nonzero()[0]
        first = self.prototypes
        for layer in self.templates:
            if not self._is_retired(layer):
                found = np.array(layer.assign([sample.lines[n] for n in left]), np.intp)
                leaves[left[found >= 0]] = first + found[found >= 0]
                left = left[found < 0]
            first += len(layer.owners)
        return leaves

    def _decided(self, sample: Sample) -> dict[int, str]:
        """The owners of the documents that were moved, or whose field names their category."""
        decided = {}
        if self.category_field:
            owners = {label.casefold(): self.owner_of(label) for label in self.categories}
            labels = map(str.casefold, sample.values(self.category_field))
            decided = {n: owners[label] for n, label in enumerate(labels) if label in owners}
        if moved := {key: each.owner for each in self.moved for key in each.keys}:
            decided |= {
                n: moved[k] for n, keys in enumerate(sample.keys) for k in keys if k in moved
            }
        return decided

    def owners_in(self, sample: Sample) -> list[str | None]:
        """Each document's topic or sub-topic, even if that is hidden."""
        return [self.owners[leaf] for leaf in self.leaves_in(sample).tolist()]

    def leaves_of(self, points: Points) -> Ints:
        """Each point's leaf, counted through all layers, or -1 if it fits none."""
        leaves, first = np.full(len(points.vectors), -1), self.prototypes
        for layer in reversed(self.layers):
            first -= len(layer.owners)
            if layer.divides:
                rows = np.flatnonzero(np.isin(leaves - self.prototypes, layer.divides))
                inside = points.take(rows)
                nearest, _ = layer.leaves.nearest(inside.vectors, inside.embedded)
                leaves[rows] = np.where(nearest < 0, leaves[rows], first + nearest)
            elif not self._is_retired(layer):
                found = layer.assign(points)
                rows = np.flatnonzero(found >= 0)
                if layer.kind == "moved":  # what is in the topic already keeps its sub-topic
                    paths = [self.lineage(self.owners[leaf]) for leaf in leaves[rows]]
                    owners = [layer.owners[leaf] for leaf in found[rows]]
                    rows = rows[[a not in b for a, b in zip(owners, paths, strict=True)]]
                leaves[rows] = first + found[rows]
        return leaves

    def _is_retired(self, layer: Layer | TemplateLayer) -> bool:
        return all(self.nodes[owner].retired for owner in layer.owners if owner)

    @cached_property
    def owners(self) -> list[str | None]:
        """Of each leaf, and last of no leaf, so that -1 is an index too."""
        learnt = [owner for layer in self.layers for owner in layer.owners]
        return [*learnt, *(owner for layer in self.templates for owner in layer.owners), None]

    @cached_property
    def shown_paths(self) -> list[tuple[str, ...]]:
        """Parallel to `owners`."""
        return [self.shown_path(owner) for owner in self.owners]

    def lineage(self, id_: str | None) -> tuple[str, ...]:
        """Its topic's ID, and then its own if it is a sub-topic."""
        return (*self.lineage(self.nodes[id_].parent), id_) if id_ else ()

    def subject_of(self, id_: str | None) -> str | None:
        return self.nodes[self.lineage(id_)[0]].subject if id_ else None

    def shown_path(self, id_: str | None) -> tuple[str, ...]:
        path = self.lineage(id_)
        return tuple(takewhile(lambda each: self.nodes[each].is_shown, path))

    def is_hidden(self, id_: str | None) -> bool:
        """Whether the user hid it or its topic."""
        return any(self.nodes[each].hidden for each in self.lineage(id_))

    def with_nodes(self, nodes: Sequence[Node]) -> Self:
        """With these added, or in place of those that have their IDs."""
        return replace(self, nodes=self.nodes | {node.id: node for node in nodes})

    def with_owners(self, changes: dict[str, str]) -> Self:
        """Hands all that belongs to these nodes to others, and drops the nodes."""
        layers = [
            replace(layer, owners=[owner and changes.get(owner, owner) for owner in layer.owners])
            for layer in self.layers
        ]
        templates = [
            replace(layer, owners=[changes.get(owner, owner) for owner in layer.owners])
            for layer in self.templates
        ]
        absent = [replace(each, owner=changes.get(each.owner, each.owner)) for each in self.absent]
        moved = [replace(each, owner=changes.get(each.owner, each.owner)) for each in self.moved]
        return replace(
            self,
            layers=layers,
            templates=templates,
            absent=absent,
            moved=moved,
            nodes={id_: node for id_, node in self.nodes.items() if id_ not in changes},
            merged={old: changes.get(new, new) for old, new in self.merged.items()},
        )


def id_from(*parts: object) -> str:
    """Ten hex characters. The first is a letter, so that no spreadsheet reads it as a number."""
    digest = sha256(ascii(parts).encode())
    return "abcdef"[digest.digest()[-1] % 6] + digest.hexdigest()[:9]


def category_id(label: str) -> str:
    return id_from("category", label)
