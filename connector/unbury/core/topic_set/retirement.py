"""Retires the topics that have no documents left, and wakes them when documents return.

A retired topic keeps its ID, corrections and prototypes, but is neither shown nor assigned.

Learning afresh leaves no prototypes, so a corrected topic that is absent then keeps a signature of
its words. It returns once a group with those words is found. The documents that an old prototype
draws would prove nothing, since it draws strangers that share a word or two.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.corrections import merge
from unbury.core.topic_set.encoding import Encoder
from unbury.core.topic_set.joining import WORDS
from unbury.core.topic_set.model import Layer, Model, Signature
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING

_MISSED = 10.0  # documents that were expected and did not come; by chance, once in 20,000 times
_LATEST = 100  # documents, at least


def with_dead_topics_retired(model: Model, used: Iterable[str | None], coverage: float) -> Model:
    """`used` are the nodes of the documents at hand, and `coverage` is from `coverage_of`.

    If it is infinite, no other node has any documents.
    """
    owners: set[str | None] = {id_ for id_ in used if id_ in model.nodes}
    # A hidden topic goes on keeping its documents from the others, and a category waits for its.
    owners.update(owner for owner in model.owners if owner and model.is_hidden(owner))
    owners.update(owner for layer in model.layers if layer.is_own for owner in layer.owners)
    alive = {id_ for owner in owners for id_ in model.lineage(owner)}

    nodes = []
    for node in model.nodes.values():
        expected = coverage * max(model.sizes[node.id], 1)
        missed = 0.0 if node.id in alive else node.missed + expected
        retired = node.retired or missed >= _MISSED
        nodes.append(replace(node, retired=retired, missed=min(missed, _MISSED)))
    model = model.with_nodes(nodes)

    returning = [node for node in nodes if node.retired and node.id in alive]
    without_room = [node.id for node in returning if not node.parent][model.room() :]
    woken = (node for node in returning if model.lineage(node.id)[0] not in without_room)
    return model.with_nodes([replace(node, retired=False) for node in woken])


def coverage_of(model: Model, sample: Sample, is_seen: Flags) -> float:
    """The share of the collection that the sample seems to be, judging by the latest documents.

    It is 0 if only arrivals are given, which say nothing about the old documents.
    """
    latest = model.seen[-max(int(np.count_nonzero(~is_seen)), _LATEST) :]
    if is_seen.all() or not len(latest):  # repeating an update is no new evidence
        return 0.0
    return float(np.isin(latest, sample.fingerprints).mean())


def signature_of(owner: str, leaves: csr_array, encoder: Encoder) -> Signature:
    """From the word parts of some leaves' prototypes."""
    words = _sums(leaves, np.zeros(leaves.shape[0], np.intp)).pruned(WORDS).words
    stems = list(encoder.columns)
    return Signature(owner, [stems[column] for column in words.indices], words.data)


def likeness(
    signatures: Sequence[Signature], encoder: Encoder, leaves: csr_array, topic_of: Ints
) -> Floats:
    """The cosine of each signature with each leaf, and after those with each topic."""
    groups = vstack([Vectors(leaves, []).unit().words, _sums(leaves, topic_of).words], format="csr")
    cosines = np.zeros((len(signatures), groups.shape[0]), np.float32)
    for row, signature in zip(cosines, signatures, strict=True):
        columns = np.array([encoder.columns.get(stem, -1) for stem in signature.stems], np.intp)
        row[:] = groups[:, columns[columns >= 0]] @ signature.weights[columns >= 0]
    return cosines


def with_returning_topics(model: Model, layer: Layer, new: Collection[str]) -> Model:
    """Merges each of the layer's `new` nodes into the absent topic whose words it has."""
    if not model.absent or not layer.owners:
        return model
    leaves, families = layer.leaves.vectors.words, layer.leaves.families.astype(np.intp)
    cosines = likeness(model.absent, model.encoder, leaves, families)
    # The node that stands for each leaf, and then for each family of leaves.
    nodes = [owner if owner in new else None for owner in layer.owners]
    for family in range(families.max() + 1):
        above = (model.lineage(layer.owners[leaf]) for leaf in (families == family).nonzero()[0])
        nodes.append(next((id_ for path in above for id_ in path if id_ in new), None))

    absent = dict(enumerate(model.absent))
    for number in (-cosines.max(axis=1)).argsort(kind="stable").tolist():
        group, owner = cosines[number].argmax(), absent[number].owner
        id_ = nodes[group]
        if cosines[number, group] < SET_TUNING.same_words or id_ not in model.nodes:
            continue
        del absent[number]
        model = replace(merge(model.waking(owner), owner, [id_]), merged=model.merged)
    return replace(model, absent=[*absent.values()])


def _sums(leaves: csr_array, groups: Ints) -> Vectors:
    """The direction of each group of leaves."""
    return Vectors(leaves, []).unit().mixed(indicator(groups, groups.max(initial=-1) + 1)).unit()
