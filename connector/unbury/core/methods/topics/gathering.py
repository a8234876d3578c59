"""Makes groups of the assignments: with copies, secondary members, a core and a score."""

import math

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Group, groups_of_copies
from unbury.core.loops import heaviest_inside
from unbury.core.methods.topics.growth import Level, Tree
from unbury.core.methods.topics.loops import group_sizes, memberships

# A group has this many hits of its own for each secondary one, so two overlap by under a half.
_OWN_FOR_SECONDARY = 3


def gather(
    analysed: AnalysedHits, tree: Tree, cliques: tuple[Ints, Ints], secondary_threshold: float
) -> list[Group]:
    """The topics, best first, and then their sub-topics. The tree has a row for each distinct hit.

    `cliques` are the pseudo-cliques' members, heaviest first, and their offsets.
    """
    topics = _groups(analysed, tree.topics, cliques, secondary_threshold)
    groups = [*topics.values()]
    if len(analysed.distinct) < len(analysed.original):  # copies belong together even if alone
        is_alone = _with_copies(analysed, tree.topics.groups) < 0
        groups += groups_of_copies(analysed.original, is_alone)
    if len(tree.parents):
        position = {number: position for position, number in enumerate(topics)}
        groups += [
            part._replace(parent=position[tree.parents.item(number)])
            for number, part in _groups(analysed, tree.parts, cliques, math.inf).items()
            if len(part.members) >= analysed.tuning.least_subtopic
        ]
    return groups


def _groups(
    analysed: AnalysedHits, level: Level, cliques: tuple[Ints, Ints], secondary_threshold: float
) -> dict[int, Group]:
    """By their number, best first, with copies beside their originals."""
    assignments, means = level
    distinct, sizes = analysed.distinct, group_sizes(assignments)
    room, closeness = sizes // _OWN_FOR_SECONDARY, analysed.tuning.secondary_closeness
    is_member = memberships(means, assignments, room, closeness, secondary_threshold)
    of_hit = _with_copies(analysed, assignments)
    if len(distinct) < len(of_hit):
        of_distinct, is_member = is_member, of_hit == np.arange(len(sizes))[:, None]
        is_member[:, distinct] = of_distinct

    placed = (assignments >= 0).nonzero()[0]
    own = assignments.take(placed)
    fits = means[placed, own]
    scores = np.sqrt(sizes * np.maximum(np.bincount(own, fits), 0)).tolist()
    cores = heaviest_inside(of_hit, *cliques)
    groups = {}
    for number in sorted(sizes.nonzero()[0].tolist(), key=lambda number: -scores[number]):
        if (core := cores.get(number)) is None:  # its two most central hits stand in
            inside = (own == number).nonzero()[0]
            central = inside.take(fits.take(inside).argsort(kind="stable")[-2:])
            core = distinct.take(placed.take(np.sort(central)))
        groups[number] = Group(is_member[number].nonzero()[0], core, scores[number])
    return groups


def _with_copies(analysed: AnalysedHits, assignments: Ints) -> Ints:
    """From the distinct hits' assignments to all hits'."""
    if len(analysed.distinct) == len(analysed.original):
        return assignments
    of_original = np.full(len(analysed.original) + 1, -1)  # the last is for hits without text
    of_original[analysed.distinct] = assignments
    return of_original.take(analysed.original)
