"""What a set that is learnt afresh takes over from the previous one: corrections and IDs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.matching import match, member_f1
from unbury.core.topic_set.communities import Communities, centroids
from unbury.core.topic_set.corrections import with_ids
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.model import Model, Signature, TemplateLayer, category_id
from unbury.core.topic_set.retirement import likeness, signature_of
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING

_SAME_MEMBERS = 0.5  # the F1 from which a new topic is an old one


@dataclass(frozen=True)
class PreviousSet:
    """A topic that was corrected, or has a corrected sub-topic, is taken over whole.

    Its documents stay together in their leaves, whose prototypes are made anew from them.
    """

    model: Model
    leaf_of: Ints  # where it puts each document of the new sample
    is_seen: Flags  # whether it knows the document

    @classmethod
    def of(cls, model: Model, sample: Sample) -> Self:
        is_seen = np.isin(sample.fingerprints, model.recognising(sample).seen)
        if not model.layers:
            return cls(model, np.full(len(sample.hits), -1), is_seen)
        reader = model.reader
        if _width(sample) != len(model.encoder.mean_embedding):  # another model's embeddings
            reader = replace(reader, vector_field=None)
        return cls(model, model.awake().leaves_in(Sample(sample.hits, reader)), is_seen)

    def with_corrected_topics(self, new: Model, categories: Collection[str]) -> Model:
        """Adds their nodes and their log templates to a model that has none yet."""
        old = self.model
        templates = [kept for layer in old.templates if (kept := self._corrected_part(layer)).keys]
        owners = [old.owners[leaf] for leaves in self._parts for leaf in leaves]
        owners += [each.owner for each in old.absent] + [each.owner for each in old.moved]
        owners += [owner for layer in templates for owner in layer.owners]
        for id_ in map(category_id, categories):
            owners.append(id_ if id_ in old.nodes else old.merged.get(id_))
        kept_ids = {id_ for owner in owners for id_ in old.lineage(owner)}
        return replace(
            new,
            nodes={
                id_: replace(node, subject=None)
                for id_, node in old.nodes.items()
                if id_ in kept_ids
            },
            merged={id_: into for id_, into in old.merged.items() if into in kept_ids},
            templates=templates,
        )

    def with_corrected_leaves(
        self, new: Model, points: Points, found: Communities, is_free: Flags
    ) -> tuple[Communities, list[str | None], list[Signature]]:
        """Puts the corrected topics' leaves after the new ones.

        Also returns those leaves' owners, and the signatures of the topics that are absent.
        """
        present, absent = self._present_leaves(new, points, found)
        is_kept = np.isin(self.leaf_of, present) & is_free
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
        return replace(found, leaf_of=leaf_of, topic_of=topic_of, weights=weights), owners, absent

    def with_matching_ids(self, new: Model, owners: Sequence[str | None]) -> Model:
        """A new topic gets the ID of an old one that has mostly the same documents."""
        old = self.model
        was = (old.lineage(old.owners[leaf]) for leaf in self.leaf_of.tolist())
        f1 = member_f1(zip(was, map(new.lineage, owners), strict=True))
        used, fixed = {*new.nodes, *old.category_ids}, old.nodes.keys() | new.category_ids
        free = {(a, b): score for (a, b), score in f1.items() if a not in used and b not in fixed}

        def is_below(before: str, now: str) -> bool:
            """Topics match topics first, so that a document's first tag stays."""
            return bool(old.nodes[before].parent or new.nodes[now].parent)

        return with_ids(new, match(free, _SAME_MEMBERS, is_below))

    def with_matching_subjects(self, new: Model, owners: Sequence[str | None]) -> Model:
        """A new subject gets the ID and the pin of an old one with mostly the same documents."""
        old = self.model
        was = (old.subject_of(old.owners[leaf]) for leaf in self.leaf_of.tolist())
        pairs = zip(was, map(new.subject_of, owners), strict=True)
        f1 = member_f1(((a,) if a else (), (b,) if b else ()) for a, b in pairs)
        ids = {id_: id_ for id_ in new.subjects} | match(f1, _SAME_MEMBERS)
        pins = {id_: subject.pinned for id_, subject in old.subjects.items()}
        subjects = [
            replace(s, id=ids[s.id], pinned=pins.get(ids[s.id])) for s in new.subjects.values()
        ]
        topics = [replace(n, subject=ids[n.subject]) for n in new.nodes.values() if n.subject]
        return replace(new.with_nodes(topics), subjects={each.id: each for each in subjects})

    def _present_leaves(
        self, new: Model, points: Points, found: Communities
    ) -> tuple[list[int], list[Signature]]:
        """A part is present if most of its own documents are, or if its words were found again."""
        old, present, absent = self.model, [], list(self.model.absent)
        if not self._parts:
            return [], absent
        signatures = [
            signature_of(
                self._corrected_owner(leaves[0]), old.leaf_vectors.words[leaves], old.encoder
            )
            for leaves in self._parts
        ]
        cosines = likeness(signatures, new.encoder, centroids(points, found).words, found.topic_of)
        for leaves, signature, row in zip(self._parts, signatures, cosines, strict=True):
            is_member = np.isin(self.leaf_of, leaves)
            size = sum(old.nodes[id_].size for id_ in {old.owners[n] for n in leaves} if id_)
            has_own = 2 * np.count_nonzero(is_member & self.is_seen) > size
            is_found = row.max(initial=0) >= SET_TUNING.same_words
            if is_member.any() and (has_own or is_found):
                present += leaves
            else:
                absent.append(signature)
        return present, absent

    @cached_property
    def _corrected(self) -> set[str]:
        old = self.model
        marked = (n.id for n in old.nodes.values() if n.pinned or n.hidden or n.was_split)
        return {*marked, *old.merged.values(), *(each.owner for each in old.moved)}

    @cached_property
    def _corrected_topics(self) -> set[tuple[str, ...]]:
        return {self.model.lineage(id_)[:1] for id_ in self._corrected}

    def _corrected_owner(self, leaf: int) -> str:
        """The leaf's sub-topic if that was corrected itself, and else its topic."""
        path = self.model.lineage(self.model.owners[leaf])
        return path[-1] if path[-1] in self._corrected else path[0]

    def _corrected_part(self, layer: TemplateLayer) -> TemplateLayer:
        topics, lineage = self._corrected_topics, self.model.lineage
        kept = {key: id_ for key, id_ in layer.owner_of.items() if lineage(id_)[:1] in topics}
        return replace(layer, keys=[*kept], owners=[*kept.values()])

    @cached_property
    def _parts(self) -> list[list[int]]:
        """The corrected topics' leaves, grouped as they were learnt: each part may go on its own.

        The leaves that examples made are left out, since they are made again, and so are those
        whose documents a split shares out.
        """
        old, parts = self.model, defaultdict(list)
        families = [(layer, n) for layer in old.layers for n in layer.leaves.families.tolist()]
        divided = {old.prototypes + leaf for layer in old.layers for leaf in layer.divides}
        for leaf, (layer, family) in enumerate(families):
            is_corrected = old.lineage(old.owners[leaf])[:1] in self._corrected_topics
            if is_corrected and not layer.is_own and leaf not in divided:
                parts[layer, family, self._corrected_owner(leaf)].append(leaf)
        return [*parts.values()]


def _width(sample: Sample) -> int:
    return 0 if sample.embeddings is None else int(sample.embeddings.shape[1])
