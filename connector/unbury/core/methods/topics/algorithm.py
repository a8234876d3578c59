"""The default method: pseudo-cliques as cores, grown into topics."""

import math

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Group, Grouping
from unbury.core.methods.topics.assign import Assigned, Extension
from unbury.core.methods.topics.assignments import means_to_groups, regrouped, totals_to_groups
from unbury.core.methods.topics.binding import with_binding_words
from unbury.core.methods.topics.broad import broad_topics
from unbury.core.methods.topics.cores import find_cores
from unbury.core.methods.topics.gathering import gather, lone_copies
from unbury.core.methods.topics.linkage import grow, settle
from unbury.core.methods.topics.subtopics import subtopics
from unbury.core.methods.topics.thresholds import broad_z, granularity_z, spread_of, topic_count_z
from unbury.core.similarity.loops import postings_of, products_among
from unbury.core.similarity.vectors import Vectors
from unbury.core.tuning import Tuning
from unbury.results import SearchEffort
from unbury.settings import Settings


def find_topics(analysed: AnalysedHits, vectors: Vectors, settings: Settings) -> Grouping:
    tuning, distinct = analysed.tuning, analysed.distinct
    sample = sample_of(distinct, tuning)
    postings = postings_of(vectors.words, sample)
    by_words = products_among(postings)
    plain = vectors.dense_products_among(sample)
    plain += by_words
    plain_spread = spread_of(plain, tuning.stranger_pairs)
    similarity = with_binding_words(plain, plain_spread, postings, analysed.idf, tuning)

    spread = spread_of(similarity, tuning.stranger_pairs)
    finer = granularity_z(settings.granularity, tuning)
    many = topic_count_z(len(distinct), spread.skew, tuning)
    broad = broad_z(analysed.space is not None, many, spread.skew, tuning) + finer
    z_scores = [tuning.link_z, tuning.merge_z + finer + many, broad, tuning.join_z + finer]
    to_link, to_merge, to_broaden, to_join = [spread.threshold(z, tuning) for z in z_scores]

    cores = find_cores(similarity, to_link, settings.tau, tuning)
    grown = narrow = grow(similarity, cores.groups, to_merge, to_join, tuning)
    topic_of = broad_topics(similarity, by_words, postings, narrow, to_broaden, tuning)
    if len({*topic_of.tolist()}) < len(topic_of):
        grown = settle(similarity, regrouped(narrow, topic_of), to_join, tuning)
    cliques, extension = sample.take(cores.members), None
    if len(sample) < len(distinct):
        to_join_late = plain_spread.threshold(tuning.late_join_z + finer, tuning)
        extension = Extension(analysed, vectors, to_join_late)

    def assign_all(found: Ints, parents: Ints | None = None) -> Assigned:
        if extension:
            return extension.assign(sample, found, parents)
        return Assigned(found, means_to_groups(totals_to_groups(similarity, found), found))

    assigned = assign_all(grown)
    topics = gather(analysed, assigned, cliques, cores.offsets, to_merge)

    def split() -> list[tuple[int, Group]]:
        parents, rows = assigned.assignments, distinct.searchsorted(sample)
        parts = assign_all(
            subtopics(similarity, parents.take(rows), narrow, cores.groups, tuning), parents
        )
        positions = {number: position for position, number in enumerate(topics)}
        return [
            (positions[parents.item(distinct.searchsorted(part.core[0]))], part)
            for part in gather(analysed, parts, cliques, cores.offsets, math.inf).values()
            if len(part.members) >= tuning.least_subtopic
        ]

    groups = [*topics.values(), *lone_copies(analysed, assigned.assignments)]
    return Grouping(groups, SearchEffort(cores.finished, cores.examined, cores.pruned), split)


def sample_of(hits: Ints, tuning: Tuning) -> Ints:
    """The top hits, and the rest at even steps."""
    if len(hits) <= tuning.sample:
        return hits
    head = tuning.sample_head
    rest = np.linspace(head, len(hits) - 1, tuning.sample - head).astype(np.intp)
    return np.concatenate([hits[:head], hits.take(rest)])
