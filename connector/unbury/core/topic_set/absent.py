"""Recognises a corrected topic by its words, in a set that was learnt afresh.

The documents that an old prototype draws prove nothing: once its subject is gone, it draws
strangers that share a word or two. So a group must be found without its help, and have its words.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import Floats, Ints, indicator
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.corrections import merge
from unbury.core.topic_set.encoding import Encoder
from unbury.core.topic_set.joining import WORDS
from unbury.core.topic_set.model import Layer, Model, Signature
from unbury.core.tuning import SET_TUNING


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
