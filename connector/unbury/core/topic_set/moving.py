"""Documents that people moved to another topic, and the layer that makes their like follow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from unbury.core.hits.fields import Hit
from unbury.core.topic_set.categories import document_stems, encoded
from unbury.core.topic_set.classifier import fit_classifier
from unbury.core.topic_set.corrections import node_of
from unbury.core.topic_set.growing import recounted
from unbury.core.topic_set.model import Layer, Model, Moved
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING
from unbury.errors import InputError


def move(model: Model, hits: Sequence[Hit], id_: str) -> Model:
    node_of(model, id_)
    if not hits:
        raise InputError("Moving takes at least one document.")
    sample = Sample.to_learn(hits, model.reader)
    stems = document_stems(model, sample)
    new = [Moved(id_, *each) for each in zip(sample.keys, stems, strict=True)]
    # Copies that have IDs may go to different topics, so only the most exact key replaces a move.
    replaced = {each.keys[-1] for each in new}
    kept = [each for each in model.moved if each.keys[-1] not in replaced]
    after = with_moved(model.waking(id_), [*kept, *new])
    # The next update counts the documents that the set has not seen.
    is_seen = np.isin(sample.fingerprints, model.recognising(sample).seen)
    gained, lost = ([*compress(each.owners_in(sample), is_seen)] for each in (after, model))
    return recounted(after, gained, lost)


def with_moved(model: Model, moved: list[Moved]) -> Model:
    """The learnt leaves stand for the other documents, so those need not be at hand."""
    if not moved:
        return model
    layers = [layer for layer in model.layers if layer.kind != "moved"]
    ids, classes = np.unique([each.owner for each in moved], return_inverse=True)
    examples = encoded([each.stems for each in moved], model.encoder).vectors
    learnt = slice(model.own_leaves, model.prototypes)
    landmarks, paths = model.leaf_vectors.take(learnt), [*map(model.lineage, model.owners[learnt])]
    inside = np.array([[id_ in path for path in paths] for id_ in ids], np.float32).T
    # At full weight, all that is like the topic would follow, and not only what is like the moved.
    guesses = SET_TUNING.follow_topic * inside
    leaves = fit_classifier(examples, classes, landmarks, guesses, SET_TUNING.follow_doubt)

    # A document follows if it scores nearly as high as the moved ones do.
    scores = examples.dot(leaves.vectors)[np.arange(len(moved)), classes]
    usual = np.bincount(classes, scores) / np.bincount(classes)
    least = (SET_TUNING.follow_share * usual).clip(min=SET_TUNING.category_likeness)
    layer = Layer(replace(leaves, thresholds=least.astype(np.float32)), ids.tolist(), kind="moved")
    return replace(model, layers=[layer, *layers], moved=moved)
