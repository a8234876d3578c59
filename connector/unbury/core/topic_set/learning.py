"""Learns topics afresh, and carries over what an earlier set must keep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbury.core.hits.documents import sources_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, choose_fields
from unbury.core.space.fit import fit
from unbury.core.space.model import Space
from unbury.core.text.language import named
from unbury.core.text.terms import analyse
from unbury.core.topic_set.categories import example_stems, stored_examples, with_categories
from unbury.core.topic_set.communities import find_communities
from unbury.core.topic_set.encoding import Encoder
from unbury.core.topic_set.growing import (
    name_drafts,
    owners_of,
    prototypes_of,
    recounted,
    subtopic_drafts,
    topic_drafts,
)
from unbury.core.topic_set.inheritance import Heritage
from unbury.core.topic_set.model import Layer, Model
from unbury.core.topic_set.neighbours import Graph
from unbury.core.topic_set.reading import Reader
from unbury.core.topic_set.sample import Sample, without_repeats
from unbury.core.topic_set.templates import with_templates
from unbury.core.tuning import TUNING
from unbury.errors import InputError
from unbury.settings import Settings
from unbury.topics import Category


def read_sample(
    hits: Sequence[Hit],
    space: Space | None,
    fields: Sequence[str] | None,
    vectors: str | None,
    settings: Settings,
) -> Sample:
    paths = choose_fields(sources_of(hits), fields)
    hits, fingerprints = without_repeats(hits, paths)
    language = settings.language and named(settings.language)
    space = space or fit(hits, language=language, fields=fields)
    if language and language != space.language:
        raise InputError(
            f"The space was fitted on {space.language} text, but the language given is "
            f"{language}. Leave the language out, or fit a space with it."
        )
    sample = Sample(hits, Reader.fit(hits, space, paths, vectors, settings), fingerprints)
    if sample.embeddings is None:
        read_embeddings(hits, vectors)  # refuses a field that no document has
    return sample


def fit_encoder(space: Space, sample: Sample, query: str) -> Encoder:
    """What all documents were chosen by tells none apart, so a short query's words are muted."""
    terms = analyse([query], space.vocabulary)
    stems = terms.stems_from(0)
    asked = [stems[term] for term in terms.term[terms.content]]
    is_short = len(asked) <= TUNING.short_query * (2 if terms.tokens.paired else 1)
    return Encoder.fit(space, sample.bags, sample.embeddings, asked if is_short else [])


def learn_model(
    sample: Sample,
    query: str,
    settings: Settings,
    categories: Sequence[Category] | None,
    previous: Model | None = None,
) -> Model:
    """With `previous`, its IDs and corrections are kept, and its categories if none are given."""
    seen = np.unique(sample.fingerprints)
    encoder = fit_encoder(sample.reader.space, sample, query)
    generation = previous.generation + 1 if previous else 0
    model = Model(settings, query, sample.reader, encoder, [], {}, {}, seen, len(seen), generation)
    heritage = Heritage.of(previous or model, sample)
    if categories is None:
        examples = stored_examples(heritage.model)
    else:
        examples = example_stems(model, sample, categories)
    model = heritage.with_corrected_topics(model, examples.keys())
    model = with_categories(model, sample, examples)

    points = sample.points(model.encoder)
    model, is_free = with_templates(model, sample, model.leaves_of(points) < 0, learning=True)
    graph = Graph.of(points, is_free.nonzero()[0])
    found = find_communities(points, graph, settings, len(sample.hits))
    found, kept = heritage.with_corrected_leaves(found, is_free)
    leaves, leaf_of, fits = prototypes_of(points, found)
    leaf_of[~is_free] = -1

    is_new = np.arange(len(found.topic_of)) < len(found.topic_of) - len(kept)
    new_leaf_of = np.where(np.append(is_new, False)[leaf_of], leaf_of, -1)
    drafts = topic_drafts(new_leaf_of, found.topic_of, settings.min_size)[: settings.top]
    for number, topic in enumerate(drafts[:] if settings.subtopics else []):
        drafts += subtopic_drafts(topic, number, leaf_of, settings.min_size)
    nodes = name_drafts(model, sample, drafts, fits, found.cores)
    owners = [*owners_of(drafts, nodes, int(is_new.sum())), *kept]
    model = replace(model, layers=[*model.layers, Layer(leaves, owners)])
    model = heritage.with_absent_topics(model.with_nodes([*nodes.values()]), sample)
    assigned = model.owners_in(sample)
    return heritage.with_matching_ids(recounted(model, assigned), assigned)
