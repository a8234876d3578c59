"""Finds how well a document must fit its topic, from documents that were held out.

The documents that a space and its prototypes were made from fit them far better than later ones
do, so a threshold that suits them would leave many later documents without a topic.
"""

from dataclasses import replace

import numpy as np

from unbury.core.analysis import is_short_query
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.space.fit import space_of
from unbury.core.space.teaching import taught
from unbury.core.text.terms import analyse
from unbury.core.topic_set.communities import Communities, prototypes_of
from unbury.core.topic_set.encoding import Encoder
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING, TUNING

_HELD_OUT = 5  # one document in so many
_DIMENSIONS = 256
_PENALTY = 0.02  # low, as the stored space has smoothed the vectors that teach a second one


def fit_encoder(
    sample: Sample, query: str, own_space: bool = False, documents: Ints | slice = slice(None)
) -> Encoder:
    """With `own_space`, in a space that is fitted on these documents alone.

    All the documents match the query, so the words of a short one get no weight.
    """
    space = stored = sample.reader.space
    bags = sample.bags.take(documents)
    embeddings = None if sample.embeddings is None else sample.embeddings[documents]
    if own_space:
        space = space_of(
            bags, space.language, sample.reader.traits, _DIMENSIONS, TUNING, rough=True
        )
        if meanings := stored.meanings:
            rows = np.arange(len(stored.terms))
            targets = meanings.of(bags.counts_of(stored.terms), rows, rows >= 0)
            space = replace(space, is_multilingual=stored.is_multilingual)
            space = taught(space, "", bags.counts_of(space.terms), targets, _PENALTY)
    terms = analyse([query], space.vocabulary)
    stems = terms.stems_from(0)
    asked = [stems[term] for term in terms.term[terms.content]]
    is_short = is_short_query(len(asked), terms)
    return Encoder.fit(space, bags, embeddings, asked if is_short else [])


def held_out_threshold(sample: Sample, query: str, found: Communities) -> float:
    """Makes the space and the prototypes again without some documents, and scores those."""
    is_held_out = np.arange(len(sample.hits)) % _HELD_OUT == _HELD_OUT - 1
    tested = (is_held_out & (found.leaf_of >= 0)).nonzero()[0]
    if not len(tested):
        return SET_TUNING.fits[1]
    training = np.flatnonzero(~is_held_out)
    points = sample.points(fit_encoder(sample, query, own_space=True, documents=training))
    rest = replace(found, leaf_of=np.where(is_held_out, -1, found.leaf_of))
    held_out = points.take(tested)
    return _threshold(prototypes_of(points, rest).nearest(held_out.vectors, held_out.embedded)[1])


def recalibrated(model: Model, sample: Sample, is_seen: Flags) -> Model:
    """Calibrates a set of format version 1, from the documents of an update.

    Only the bottom layer changes, and its thresholds only fall. So no document leaves its topic.
    """
    *upper, bottom = model.layers
    points = sample.points(model.encoder)
    leaf_of, fits = bottom.leaves.nearest(points.vectors, points.embedded)
    leaves = model.leaves_in(sample)
    first = sum(len(layer.owners) for layer in upper)
    is_elsewhere = (leaves >= 0) & (leaves != first + leaf_of)
    leaf_of[is_elsewhere] = -1
    if (leaf_of < 0).all():
        return model
    if is_seen[leaf_of >= 0].mean() < 0.5:
        threshold = _threshold(fits[(leaf_of >= 0) & ~is_seen])
    else:
        weights = np.ones(len(leaf_of), np.float32)
        found = Communities(leaf_of, bottom.leaves.families.astype(np.intp), weights, [])
        threshold = held_out_threshold(sample, model.query, found)
    thresholds = bottom.leaves.thresholds.clip(max=threshold)
    bottom = replace(bottom, leaves=replace(bottom.leaves, thresholds=thresholds))
    return replace(model, layers=[*upper, bottom], threshold=threshold)


def _threshold(fits: Floats) -> float:
    return float(np.clip(np.quantile(fits, SET_TUNING.unplaced_share), *SET_TUNING.fits))
