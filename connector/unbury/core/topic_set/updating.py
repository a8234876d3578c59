"""Adds new topics to a set, in layers above the old ones, which stay as they are."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from math import inf

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.hits.fields import Hit
from unbury.core.topic_set.calibration import recalibrated
from unbury.core.topic_set.categories import wanted_examples, with_categories
from unbury.core.topic_set.communities import Communities, prototypes_of
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.false_labels import with_true_labels
from unbury.core.topic_set.gates import fit_gate
from unbury.core.topic_set.growing import (
    Draft,
    name_drafts,
    owners_of,
    recounted,
    subtopic_drafts,
)
from unbury.core.topic_set.model import Layer, Model
from unbury.core.topic_set.novelty import find_new_topics
from unbury.core.topic_set.retirement import (
    coverage_of,
    with_dead_topics_retired,
    with_returning_topics,
)
from unbury.core.topic_set.sample import Sample
from unbury.core.topic_set.subjects import with_subjects
from unbury.core.topic_set.templates import with_templates
from unbury.core.tuning import SET_TUNING
from unbury.topics import Category

_MOST_SEEN = 100_000  # fingerprints that are kept
_MOST_RECENT = 0.25  # of them, so that a topic which trickles in is still noticed


def update_model(
    old: Model,
    hits: Sequence[Hit],
    categories: Sequence[Category] | None,
    in_use: Collection[str] | None,
) -> Model:
    sample = Sample.to_learn(hits, old.reader)
    old = with_subjects(old.recognising(sample))
    is_seen = np.isin(sample.fingerprints, old.seen)
    wanted = wanted_examples(old, sample, categories)
    has_other_categories = [*wanted.items()] != [*old.categories.items()]
    before = old.awake().owners_in(sample)
    model = old if old.threshold else recalibrated(old, sample, is_seen)
    if old.has_old_fingerprints:
        model = with_true_labels(model, sample, before, is_seen)
    model = with_categories(model, sample, wanted) if has_other_categories else model
    used = before if model is old else model.awake().owners_in(sample)
    coverage = coverage_of(old, sample, is_seen) if in_use is None else inf
    model = with_dead_topics_retired(model, [*used, *(in_use or ())], coverage)

    is_recent = ~np.isin(sample.fingerprints, old.seen[: old.settled])
    # What a dropped category held has no learnt topic yet.
    is_recent |= np.array([id_ is not None and id_ not in model.nodes for id_ in before], bool)
    has_news = has_other_categories or not is_seen.all()
    grown = _with_new_topics(model, sample, is_recent) if has_news and is_recent.any() else model
    after = used if grown is model else grown.owners_in(sample)
    # Only the whole collection shows which documents have followed a move or a split.
    is_whole = has_news and np.isin(old.seen, sample.fingerprints).all()
    counted = recounted(grown, after, None if is_whole else [*compress(before, is_seen)])
    return _remembering(with_subjects(counted), sample, settle=grown is not model)


def _remembering(model: Model, sample: Sample, settle: bool) -> Model:
    seen = np.append(model.seen, np.setdiff1d(sample.fingerprints, model.seen))
    settled = len(seen) if settle else max(model.settled, int(len(seen) * (1 - _MOST_RECENT)))
    is_absent = ~np.isin(seen, sample.fingerprints)
    is_kept = ~is_absent | (is_absent.cumsum() > len(seen) - _MOST_SEEN)
    return replace(model, seen=seen[is_kept], settled=int(is_kept[:settled].sum()))


def _with_new_topics(old: Model, sample: Sample, is_recent: Flags) -> Model:
    leaf_of = old.leaves_of(sample.points(old.encoder))
    own = [layer for layer in old.layers if layer.is_own]
    is_free = (leaf_of < 0) | (leaf_of >= old.own_leaves)
    old, is_free = with_templates(old, sample, is_free, learning=False)
    if not is_free.any():
        return old
    found = find_new_topics(old, sample, is_recent, is_free)
    if not len(found.topic_of):
        return old

    stems = sample.shared_stems((found.leaf_of >= 0).nonzero()[0])
    model = replace(old, encoder=old.encoder.knowing(stems), generation=old.generation + 1)
    points = sample.points(model.encoder)
    paths = [old.lineage(old.owners[leaf]) for leaf in leaf_of]
    is_hidden = np.array([old.is_hidden(owner) for owner in old.owners])[leaf_of]
    # Where few old documents are given, the recent ones that are in no new topic stand for them.
    stand_ins = is_recent & ~is_hidden & (found.leaf_of < 0)
    costs = (1 + SET_TUNING.stand_in_cost * is_recent.mean() ** 2 * stand_ins) * is_free
    topic_of = np.append(found.topic_of, -1)[found.leaf_of]
    for topic, _ in Counter(topic_of[topic_of >= 0].tolist()).most_common():
        members = (topic_of == topic).nonzero()[0]
        if is_hidden[members].mean() > 0.5:
            continue
        layer = _layer(points, found.only(found.topic_of == topic), costs, old)
        leaves = np.where(is_free, layer.assign(points), -1)
        if np.count_nonzero(leaves[members] >= 0) < max(len(members) / 3, old.settings.min_size):
            continue
        drafts = _drafts(model, leaves, len(layer.owners), paths)
        _, fits = layer.leaves.nearest(points.vectors, points.embedded)
        nodes = name_drafts(model, sample, drafts, fits, found.cores)
        nodes = {number: node for number, node in nodes.items() if node.id not in model.nodes}
        if nodes:
            layer = replace(layer, owners=owners_of(drafts, nodes, len(layer.owners)))
            learnt = model.layers[len(own) :]
            # It goes below tonight's other layers, so that those keep their documents.
            at = len(model.layers) - len(old.layers)
            layers = [*own, *learnt[:at], layer, *learnt[at:]]
            model = replace(model.with_nodes([*nodes.values()]), layers=layers)
            model = with_returning_topics(model, layer, [node.id for node in nodes.values()])
            is_free &= leaves < 0
    return model if len(model.layers) > len(old.layers) else old


def _layer(points: Points, found: Communities, costs: Floats, old: Model) -> Layer:
    members = (found.leaf_of >= 0).nonzero()[0]
    own = replace(found, leaf_of=found.leaf_of[members], weights=found.weights[members])
    leaves = prototypes_of(points.take(members), own, old.threshold or max(SET_TUNING.fits))
    gate = fit_gate(points, members, costs, old.leaf_vectors)
    return Layer(leaves, [None] * len(own.topic_of), gate)


def _drafts(model: Model, leaf_of: Ints, leaves: int, paths: list[tuple[str, ...]]) -> list[Draft]:
    """A sub-topic of the old topic that held many of its documents, or else a topic.

    So a flood of an old problem makes that topic rise, and gives it no twin.
    """
    settings = model.settings
    draft = Draft((leaf_of >= 0).nonzero()[0], list(range(leaves)))
    homes = Counter(paths[n][0] for n in draft.members if paths[n])
    [(home, held)] = homes.most_common(1) or [("", 0)]
    if held >= SET_TUNING.inside_share * len(draft.members) and 2 * held > homes.total():
        around = np.array([home in path for path in paths]) | (leaf_of >= 0)
        family = [
            Draft(around.nonzero()[0], [], node=model.nodes[home]),
            replace(draft, parent=0),
        ]
        return family if settings.subtopics else []
    if not model.room():
        return []
    parts = subtopic_drafts(draft, 0, leaf_of, settings.min_size) if settings.subtopics else []
    return [draft, *parts]
