"""The default method: pseudo-cliques as cores, grown into topics."""

import math

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, row_numbers, with_values
from unbury.core.graph import PseudoCliques, pseudo_cliques
from unbury.core.groups import Group, Grouping
from unbury.core.methods.topics.assign import (
    Assigned,
    extend,
    gather,
    lone_copies,
    without_strangers,
)
from unbury.core.methods.topics.broad import broad_topics
from unbury.core.methods.topics.linkage import membership, merge, renumbered, settle
from unbury.core.methods.topics.thresholds import (
    granularity_z,
    mean_and_deviation,
    thresholds,
    topic_count_z,
)
from unbury.core.similarity.vectors import Vectors
from unbury.core.tuning import Tuning
from unbury.results import SearchEffort
from unbury.settings import Settings

_BUDGET = 200_000  # nodes of the search for cores


def find_topics(analysed: AnalysedHits, vectors: Vectors, settings: Settings) -> Grouping:
    tuning, distinct = analysed.tuning, analysed.distinct
    sample = sample_of(distinct, tuning)
    block, terms = vectors.block(sample)
    plain = block.similarity()
    similarity = _with_binding_words(plain, block, analysed.idf.take(terms), tuning)
    finer = granularity_z(settings.granularity, tuning)
    many = topic_count_z(len(distinct), similarity, tuning)
    broad_z = (tuning.broad_z if analysed.space else tuning.own_broad_z) + finer + max(many, 0)
    z_scores = [tuning.link_z, tuning.merge_z + finer + many, broad_z, tuning.join_z + finer]
    to_link, to_merge, to_broaden, to_join = thresholds(similarity, z_scores, tuning)
    cores = _cores(similarity, to_link, settings.tau, tuning)
    grown = narrow = _grow(similarity, cores.groups, to_merge, to_join, tuning)
    topic_of = broad_topics(similarity, block.words, narrow, to_broaden, tuning)
    if len({*topic_of.tolist()}) < len(topic_of):
        grown = settle(similarity, np.append(topic_of, -1).take(narrow), to_join, tuning)
    cliques, rows = sample.take(cores.members), distinct.searchsorted(sample)

    def assign_all(found: Ints, parents: Ints | None = None) -> Assigned:
        if len(sample) == len(distinct):
            members = membership(found)
            return Assigned(found, similarity @ members / (members.sum(axis=0) - members))
        (threshold,) = thresholds(plain, [tuning.late_join_z + finer], tuning)
        everyone = np.full(len(distinct), -1)
        everyone[rows] = found
        first = extend(analysed, vectors, everyone, threshold, parents).assignments
        # Groups of all the hits are better guides than those of the sample.
        return extend(
            analysed, vectors, without_strangers(analysed, vectors, first), threshold, parents
        )

    assigned = assign_all(grown)
    topics = gather(analysed, assigned, cliques, cores.offsets, to_merge)

    def split() -> list[tuple[int, Group]]:
        parents = assigned.assignments
        parts = assign_all(
            _subtopics(similarity, parents.take(rows), narrow, cores.groups, tuning), parents
        )
        positions = {number: position for position, number in enumerate(topics)}
        return [
            (positions[parents[parts.assignments == number][0]], part)
            for number, part in gather(analysed, parts, cliques, cores.offsets, math.inf).items()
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


def _with_binding_words(similarity: Floats, block: Vectors, idf: Floats, tuning: Tuning) -> Floats:
    """Adds weight to the words whose hits are alike: in this list, those mark the topics."""
    words, hit = block.words, row_numbers(block.words)
    mean, deviation = mean_and_deviation(similarity, tuning.stranger_pairs)
    alike = (similarity > mean + tuning.binding_z * deviation).astype(np.float32)
    alike_with_word = (with_values(words, np.ones_like(words.data)).T @ alike)[words.indices, hit]
    df, prior = np.bincount(words.indices), tuning.binding_prior_pairs
    alike_pairs = np.bincount(words.indices, alike_with_word) + prior * tuning.binding_prior_share
    weights = (idf * alike_pairs / (df * (df - 1) + prior)).take(words.indices)
    weights /= np.sqrt(np.bincount(hit, weights * weights) + 1e-12).take(hit)
    binding = Vectors(with_values(words, weights.astype(np.float32)), []).similarity()
    _, own_deviation = mean_and_deviation(binding, tuning.stranger_pairs)
    binding *= tuning.binding_weight * deviation / (own_deviation + 1e-6)
    return similarity + binding


def _cores(similarity: Floats, least: float, tau: float, tuning: Tuning) -> PseudoCliques:
    """The pseudo-cliques among hits that are each other's near neighbours."""
    nth = max(len(similarity) - tuning.neighbours, 0)
    threshold = np.maximum(np.sort(similarity, axis=1)[:, nth], least)
    near = similarity >= np.maximum(threshold, threshold[:, None])
    one, other = np.divmod(near.ravel().nonzero()[0], len(near))
    weights = np.bincount(one, similarity[one, other], len(near))
    return pseudo_cliques(np.column_stack([one, other]), weights, tau, len(near), _BUDGET)


def _grow(similarity: Floats, cores: Ints, to_merge: float, to_join: float, tuning: Tuning) -> Ints:
    return settle(similarity, merge(similarity - to_merge, cores, tuning), to_join, tuning)


def _subtopics(
    similarity: Floats, parents: Ints, narrow: Ints, cores: Ints, tuning: Tuning
) -> Ints:
    """A topic that was joined from narrow groups keeps those. Any other is split."""
    joined = _joined_parts(narrow, parents, tuning)
    unjoined = np.where(np.isin(parents, parents[joined >= 0]), -1, parents)
    split = _split(similarity, unjoined, cores, tuning)
    return np.where(joined < 0, split, joined + split.max() + 1)


def _joined_parts(narrow: Ints, parents: Ints, tuning: Tuning) -> Ints:
    """The narrow groups that share their topic with another. Each counts where most of it lies."""
    inside = membership(narrow).T @ membership(parents)
    if not inside.size:
        return np.full(len(narrow), -1)
    home, is_part = inside.argmax(axis=1), inside.max(axis=1) >= tuning.least_subtopic
    is_part &= np.bincount(home, is_part).take(home) >= 2
    stays = is_part.take(narrow) & (home.take(narrow) == parents)
    return renumbered(np.where(stays, narrow, -1))


def _split(similarity: Floats, parents: Ints, cores: Ints, tuning: Tuning) -> Ints:
    """Sub-topics: the same growth within all large topics at once, each on its own scale."""
    assignments = np.full(len(parents), -1)
    sizes = np.bincount(parents + 1)[1:]
    large = [(parents == n).nonzero()[0] for n in (sizes >= tuning.split_size).nonzero()[0]]
    if not large:
        return assignments
    inside, start = np.concatenate(large), 0
    z_scores = np.full((len(inside), len(inside)), -len(inside), np.float32)
    for hits in large:
        within, span = similarity.take(hits, 0).take(hits, 1), slice(start, start + len(hits))
        mean, deviation = mean_and_deviation(within, stranger_pairs=0)
        z_scores[span, span], start = (within - mean) / max(deviation, tuning.noise), span.stop
    np.fill_diagonal(z_scores, 0)
    parent_of_core = np.empty(
        len(cores) + 1, np.intp
    )  # a core that two topics share seeds one of them
    parent_of_core[cores] = parents
    seeds = renumbered(np.where(parent_of_core[cores] == parents, cores, -1).take(inside))
    assignments[inside] = _grow(z_scores, seeds, tuning.merge_z, tuning.join_z, tuning)
    return assignments
