"""What a set that is learnt afresh takes over from the one before it: corrections and IDs."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.categories import layer_like
from unbury.core.topic_set.communities import Communities
from unbury.core.topic_set.corrections import with_ids
from unbury.core.topic_set.model import Model, TemplateLayer, category_id
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING

_STAND_IN_WORDS = 8  # of a leaf whose documents are gone


@dataclass(frozen=True)
class Heritage:
    """A topic that was corrected, or has a corrected sub-topic, is taken over whole.

    Its documents stay together in their leaves, whose prototypes are made anew from them.
    """

    model: Model
    leaf_of: Ints  # where it puts each document of the new sample

    @classmethod
    def of(cls, model: Model, sample: Sample) -> Self:
        if not model.layers:
            return cls(model, np.full(len(sample.hits), -1))
        return cls(model, model.leaves_in(Sample(sample.hits, model.reader)))

    def with_corrected_topics(self, new: Model, categories: Collection[str]) -> Model:
        old = self.model
        alive = {each for leaf in self._kept_leaves for each in old.lineage(old.owners[leaf])}
        templates = [kept for layer in old.templates if (kept := self._corrected_part(layer)).keys]
        alive.update(
            each for layer in templates for id_ in layer.owners for each in old.lineage(id_)
        )
        for id_ in map(category_id, categories):
            alive.update(old.lineage(id_ if id_ in old.nodes else old.merged.get(id_)))
        return replace(
            new,
            nodes={id_: replace(node, size=0) for id_, node in old.nodes.items() if id_ in alive},
            merged={id_: into for id_, into in old.merged.items() if into in alive},
            templates=templates,
        )

    def with_corrected_leaves(
        self, found: Communities, is_free: Flags
    ) -> tuple[Communities, list[str | None]]:
        """The corrected topics' leaves follow the new ones. Also gives their owners."""
        is_kept = np.isin(self.leaf_of, self._kept_leaves) & is_free
        old_leaves, number = np.unique(self.leaf_of[is_kept], return_inverse=True)
        # What is left of a new leaf that was mostly theirs would only be their twin.
        size = len(found.topic_of)
        taken = np.bincount(found.leaf_of + 1, is_kept, size + 1)
        is_twin = 2 * taken > np.bincount(found.leaf_of + 1, minlength=size + 1)
        leaf_of = np.where(is_twin[found.leaf_of + 1], -1, found.leaf_of)
        leaf_of[is_kept] = size + number
        owners = [self.model.owners[leaf] for leaf in old_leaves]
        _, topics = np.unique([self.model.lineage(each)[0] for each in owners], return_inverse=True)
        topic_of = np.append(found.topic_of, found.topic_of.max(initial=-1) + 1 + topics)
        weights = np.where(is_kept, 1, found.weights)
        return replace(found, leaf_of=leaf_of, topic_of=topic_of, weights=weights), owners

    def with_absent_topics(self, new: Model, sample: Sample) -> Model:
        """A corrected leaf with hardly any documents is known by its words, should they return."""
        old, sizes = self.model, Counter(self.leaf_of.tolist())
        stems, absent = list(old.encoder.columns), dict[str, list[list[str]]]()
        words = [row for layer in old.layers for row in _top_words(layer.leaves.vectors)]
        for leaf in self._kept_leaves:
            if (owner := old.owners[leaf]) and sizes[leaf] < SET_TUNING.least_new:
                absent.setdefault(owner, []).append([stems[column] for column in words[leaf]])
        if not absent:
            return new
        held = (stem for examples in absent.values() for each in examples for stem in each)
        encoder = new.encoder.knowing(held)
        points = sample.points(encoder, slice(0))
        layers = [layer_like(each, owner, encoder, points) for owner, each in absent.items()]
        return replace(new, encoder=encoder, layers=[*new.layers[:-1], *layers, new.layers[-1]])

    def with_matching_ids(self, new: Model, owners: Sequence[str | None]) -> Model:
        """A new topic gets the ID of an old one that has mostly the same documents."""
        old, shared = self.model, Counter[tuple[str, str]]()
        old_sizes, new_sizes = Counter[str](), Counter[str]()
        was = (old.owners[leaf] for leaf in self.leaf_of.tolist())
        for (before, now), documents in Counter(zip(was, owners, strict=True)).items():
            old_sizes.update(dict.fromkeys(old.lineage(before), documents))
            new_sizes.update(dict.fromkeys(new.lineage(now), documents))
            shared.update(
                {(a, b): documents for a in old.lineage(before) for b in new.lineage(now)}
            )
        f1 = {(a, b): 2 * both / (old_sizes[a] + new_sizes[b]) for (a, b), both in shared.items()}

        def rank(pair: tuple[str, str]) -> tuple[bool, float]:
            """Topics match topics first, so that a document's first tag stays."""
            return bool(old.nodes[pair[0]].parent or new.nodes[pair[1]].parent), -f1[pair]

        used = {*new.nodes, *(category_id(each.category) for each in old.layers if each.category)}
        is_fixed = old.nodes.keys() | {category_id(x.category) for x in new.layers if x.category}
        wanted: dict[str, str] = {}
        for before, now in sorted((pair for pair in f1 if f1[pair] >= 0.5), key=rank):
            if before not in used and now not in wanted and now not in is_fixed:
                wanted[now] = before
                used.add(before)
        return with_ids(new, wanted)

    @cached_property
    def _corrected_topics(self) -> set[tuple[str, ...]]:
        old = self.model
        corrected = [node.id for node in old.nodes.values() if node.pinned or node.hidden]
        return {old.lineage(id_)[:1] for id_ in [*corrected, *old.merged.values()]}

    def _corrected_part(self, layer: TemplateLayer) -> TemplateLayer:
        topics, lineage = self._corrected_topics, self.model.lineage
        kept = {key: id_ for key, id_ in layer.owner_of.items() if lineage(id_)[:1] in topics}
        return replace(layer, keys=[*kept], owners=[*kept.values()])

    @cached_property
    def _kept_leaves(self) -> list[int]:
        """Those of corrected topics. A category's own are made from its examples again."""
        old, topics = self.model, self._corrected_topics
        is_learnt = [not layer.category for layer in old.layers for _ in layer.owners]
        return [
            leaf
            for leaf, learnt in enumerate(is_learnt)
            if learnt and old.lineage(old.owners[leaf])[:1] in topics
        ]


def _top_words(vectors: Vectors) -> list[Ints]:
    words = vectors.pruned(_STAND_IN_WORDS).words
    return np.split(words.indices, words.indptr[1:])[:-1]
