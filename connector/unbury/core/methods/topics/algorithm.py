"""The default method: pseudo-cliques as cores, grown into topics."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats
from unbury.core.graph import pseudo_cliques
from unbury.core.groups import Grouping
from unbury.core.methods.topics.extension import extended, sample_of
from unbury.core.methods.topics.gathering import gather
from unbury.core.methods.topics.growth import broad_topics, grow, settle, subtopics, tree_of
from unbury.core.methods.topics.loops import binding_weights, connected_parts, mutual_neighbours
from unbury.core.methods.topics.thresholds import Spread, spread_of, thresholds_for
from unbury.core.similarity.loops import Postings, postings_of, products_among
from unbury.core.similarity.vectors import Vectors
from unbury.results import SearchEffort
from unbury.settings import Settings

_NEIGHBOURS = 6  # hits among each other's this many nearest are linked
_BUDGET = 200_000  # nodes of the search for cores
_BINDING_PRIOR = 1, 4  # each word starts with so many alike pairs of hits, of so many


def find_topics(analysed: AnalysedHits, vectors: Vectors, settings: Settings) -> Grouping:
    tuning, distinct = analysed.tuning, analysed.distinct
    sample = sample_of(distinct)
    postings = postings_of(vectors.words, sample)
    by_words = products_among(postings)
    plain = vectors.dense_products_among(sample)
    plain += by_words
    plain_spread = spread_of(plain)
    similarity = _with_binding_words(analysed, plain, plain_spread, postings)
    conditions = len(distinct), analysed.space is not None, settings.granularity, tuning
    needed = thresholds_for(spread_of(similarity), *conditions)

    edges, weights = mutual_neighbours(similarity, _NEIGHBOURS, needed.link)
    cores = pseudo_cliques(edges, weights, settings.tau, len(sample), _BUDGET)
    topics = narrow = grow(similarity, cores.groups, needed.merge, needed.join, tuning)
    joined = broad_topics(similarity, by_words, narrow, needed.broad, tuning)
    if np.count_nonzero(joined != narrow):
        topics = settle(similarity, joined, needed.join, tuning)
    if len(sample) < len(distinct) and analysed.embeddings is None:
        # Among very many topics, a projection lumps hits that have nothing in common.
        # A part of one hit stays, since the rest of the list may have more like it.
        topics = connected_parts(by_words, topics)
    parts = np.full(len(sample), -1)
    if settings.subtopics:
        parts = subtopics(similarity, topics, narrow, cores.groups, tuning)

    if len(sample) == len(distinct):
        tree = tree_of(similarity, topics, parts)
    else:  # binding words are known only within the sample
        to_join = thresholds_for(plain_spread, *conditions).join
        tree = extended(analysed, vectors, sample, tree_of(plain, topics, parts), to_join)
    groups = gather(analysed, tree, (sample.take(cores.members), cores.offsets), needed.merge)
    return Grouping(groups, SearchEffort(cores.finished, cores.examined, cores.pruned))


def _with_binding_words(
    analysed: AnalysedHits, plain: Floats, spread: Spread, postings: Postings
) -> Floats:
    """Adds weight to binding words: those whose hits are alike. They mark this list's topics."""
    alike = spread.mean + analysed.tuning.binding_z * spread.deviation
    weights = binding_weights(plain, alike, postings, analysed.idf, _BINDING_PRIOR)
    binding = products_among(postings._replace(weights=weights))
    scale = spread.deviation / (spread_of(binding).deviation + 1e-6)
    binding *= analysed.tuning.binding_weight * scale
    binding += plain
    return binding
