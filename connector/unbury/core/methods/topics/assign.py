"""From groups found among a sample to groups of all the hits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, indicator, row_numbers
from unbury.core.groups import Group, groups_of_copies
from unbury.core.methods.topics.linkage import group_thresholds, membership, renumbered
from unbury.core.similarity.prototypes import Prototypes, similarities
from unbury.core.similarity.vectors import Vectors

# Secondary members, as a share of a group's own. It keeps two groups' overlap under a half.
_MOST_SECONDARY = 1 / 3


@dataclass(frozen=True)
class Assigned:
    """A row for each distinct hit."""

    assignments: Ints
    means: Floats  # the mean similarity to each group's other hits


def extend(
    analysed: AnalysedHits,
    vectors: Vectors,
    assignments: Ints,
    threshold: float,
    parents: Ints | None,
) -> Assigned:
    """Assigns every distinct hit, given the assignments of some, in linear time and memory.

    With `parents`, the groups lie within topics, and a hit stays within its own.
    """
    hits, size = analysed.distinct, assignments.max(initial=-1) + 1
    if not size:
        return Assigned(assignments, np.zeros((len(hits), 0), np.float32))
    points = vectors if len(hits) == len(vectors) else vectors.take(hits)
    embedded = (
        None
        if analysed.embeddings is None
        else np.count_nonzero(analysed.embeddings, axis=1)[hits] > 0
    )
    members = membership(assignments)
    sums, sizes = points.mixed(indicator(assignments, size)), members.sum(axis=0)
    totals = similarities(points, embedded, sums) - points.squares[:, None] * members  # but its own
    if parents is not None:
        totals *= parents[:, None] == parents.take(members.argmax(axis=0))
    means = totals / np.maximum(sizes - members, 1)
    asked = group_thresholds(means, members, sizes, threshold, analysed.tuning)
    scale = sizes / np.sqrt(sums.squares + 1e-12)  # from a mean to the similarity to a prototype
    prototypes = Prototypes(sums.unit(), asked * scale, np.arange(size, dtype=np.int32), 0.0)
    return Assigned(prototypes.accepted(*prototypes.best(means * scale)), means)


def without_strangers(analysed: AnalysedHits, vectors: Vectors, assignments: Ints) -> Ints:
    """Splits each group into the parts that words connect. A projection can lump strangers."""
    if analysed.embeddings is not None:
        return renumbered(assignments)
    words = vectors.words[analysed.distinct]
    hit = row_numbers(words)
    held = (assignments.take(hit) >= 0) & (words.data > 0)
    hit, term = hit[held], words.indices[held]
    _, word = np.unique(assignments.take(hit) * words.shape[1] + term, return_inverse=True)
    size = len(assignments) + len(word)
    graph = csr_array((np.ones(len(hit), bool), (hit, len(assignments) + word)), (size, size))
    _, parts = connected_components(graph, directed=False)
    return renumbered(parts[: len(assignments)])


def gather(
    analysed: AnalysedHits,
    assigned: Assigned,
    cliques: Ints,
    offsets: Ints,
    secondary_threshold: float,
) -> dict[int, Group]:
    """The groups by their number, best first, with copies beside their originals.

    `cliques` holds the members of the pseudo-cliques, heaviest first, between these offsets.
    """
    hits, means = analysed.distinct, assigned.means
    own = assigned.assignments[:, None] == np.arange(means.shape[1])
    sizes, own_means = own.sum(axis=0), means * own
    scores = np.sqrt(sizes * np.maximum(own_means.sum(axis=0), 0))
    fit = own_means.sum(axis=1)
    needed = np.maximum(analysed.tuning.secondary_closeness * fit, secondary_threshold)
    secondary = (means > needed[:, None]) & ~own
    if (secondary.sum(axis=0) > _MOST_SECONDARY * sizes).any():
        secondary &= secondary.cumsum(axis=0) <= _MOST_SECONDARY * sizes

    assignments = _with_copies(analysed, assigned.assignments)
    members = assignments == np.arange(len(sizes))[:, None]
    members[:, hits] |= secondary.T
    cores = _cores(assignments, cliques, offsets)
    groups = {}
    for number in (-scores).argsort(kind="stable").tolist():
        if (core := cores.get(number)) is None:  # it grew from its two most central hits
            rows = own[:, number].nonzero()[0]
            core = hits[np.sort(rows[fit[rows].argsort(kind="stable")[-2:]])]
        if len(core):
            groups[number] = Group(members[number].nonzero()[0], core, scores.item(number))
    return groups


def lone_copies(analysed: AnalysedHits, assignments: Ints) -> list[Group]:
    """The groups of copies whose original fits no topic."""
    return groups_of_copies(analysed.original, _with_copies(analysed, assignments) < 0)


def _with_copies(analysed: AnalysedHits, assignments: Ints) -> Ints:
    """From the distinct hits' assignments to all hits'."""
    everyone = np.full(len(analysed.original) + 1, -1)  # the last is for a hit with no original
    everyone[analysed.distinct] = assignments
    return everyone.take(analysed.original)


def _cores(assignments: Ints, cliques: Ints, offsets: Ints) -> dict[int, Ints]:
    """For each group, the heaviest pseudo-clique that lies wholly inside it."""
    held = assignments.take(cliques)
    lowest = np.minimum.reduceat(held, offsets[:-1])
    whole = (lowest == np.maximum.reduceat(held, offsets[:-1])).nonzero()[0][::-1]
    heaviest = dict(zip(lowest.take(whole).tolist(), whole.tolist(), strict=True))
    return {number: cliques[offsets[n] : offsets[n + 1]] for number, n in heaviest.items()}
