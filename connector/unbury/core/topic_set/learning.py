"""Learns topics afresh, and carries over what an earlier set must keep."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from unbury.core.labels.meaning import Judge
from unbury.core.topic_set.calibration import fit_encoder, held_out_threshold
from unbury.core.topic_set.categories import wanted_examples, with_categories
from unbury.core.topic_set.communities import find_communities, prototypes_of
from unbury.core.topic_set.growing import (
    name_drafts,
    owners_of,
    recounted,
    subtopic_drafts,
    topic_drafts,
)
from unbury.core.topic_set.inheritance import PreviousSet
from unbury.core.topic_set.model import Examples, Layer, Model
from unbury.core.topic_set.moving import with_moved
from unbury.core.topic_set.neighbours import Graph
from unbury.core.topic_set.retirement import with_dead_topics_retired, with_returning_topics
from unbury.core.topic_set.sample import Sample
from unbury.core.topic_set.subjects import with_subjects
from unbury.core.topic_set.templates import with_templates
from unbury.settings import Settings
from unbury.topics import Category


def learn_model(
    sample: Sample,
    query: str,
    settings: Settings,
    categories: Sequence[Category] | None,
    category_field: str | None,
    previous: Model | None,
    judge: Judge | None,
) -> Model:
    """With `previous`, its IDs and corrections are kept, and its categories if none are given."""
    seen = np.unique(sample.fingerprints)
    encoder = fit_encoder(sample, query)
    generation = previous.generation + 1 if previous else 0
    model = Model(settings, query, sample.reader, encoder, [], {}, {}, seen, len(seen), generation)
    old = PreviousSet.of(previous or model, sample)
    model = replace(model, category_field=category_field)
    known = old.model.categories
    if any(sample.values(category_field)):  # they are read afresh, as people may have corrected it
        known = known | {label: Examples([], True) for label in known if known[label].from_field}
    examples = wanted_examples(replace(model, categories=known), sample, categories)
    model = with_categories(old.with_corrected_topics(model, examples.keys()), sample, examples)

    points = sample.points(model.encoder)
    model, is_free = with_templates(model, sample, model.leaves_of(points) < 0, learning=True)
    graph = Graph.of(points, is_free.nonzero()[0])
    found = find_communities(points, graph, settings, len(sample.hits))
    new_leaves = len(found.topic_of)
    found, kept_owners, absent = old.with_corrected_leaves(model, points, found, is_free)
    threshold = held_out_threshold(sample, query, found)
    leaves = prototypes_of(points, found, threshold)

    nearest, fits = leaves.nearest(points.vectors, points.embedded)
    leaf_of = np.where(is_free & (nearest < new_leaves), leaves.accepted(nearest, fits), -1)
    drafts = topic_drafts(leaf_of, found.topic_of, settings.min_size)[: settings.top]
    for number, topic in enumerate(drafts[:] if settings.subtopics else []):
        drafts += subtopic_drafts(topic, number, leaf_of, settings.min_size)
    nodes = name_drafts(model, sample, drafts, fits, found.cores, judge)
    layer = Layer(leaves, [*owners_of(drafts, nodes, new_leaves), *kept_owners])
    model = replace(model, layers=[*model.layers, layer], absent=absent, threshold=threshold)
    model = model.with_nodes([*nodes.values()])
    model = with_returning_topics(model, layer, [node.id for node in nodes.values()])

    model = with_moved(model, old.model.moved)
    owners = model.awake().owners_in(sample)
    model = with_dead_topics_retired(recounted(model, owners, None), owners, coverage=inf)
    model = old.with_matching_subjects(with_subjects(model), owners)
    return old.with_matching_ids(model, owners)
