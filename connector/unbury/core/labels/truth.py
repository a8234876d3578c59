"""Keeps only the members under which a group's label is true."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints, spans
from unbury.core.labels.choice import Choice


def true_members(
    analysed: AnalysedHits, members: Ints, held: Flags, choice: Choice
) -> tuple[Ints, Flags]:
    """All, if most hold the label. Else those leave that have least of the group's keywords.

    `held` has a flag for each member. Gives the members that stay, and their flags.
    """
    tuning = analysed.tuning
    if len(analysed.distinct) < len(analysed.original):
        stays = held | ~_are_many_copies(analysed, members)
        members, held = members[stays], held[stays]
    holding = np.count_nonzero(held)
    if (room := int(holding / tuning.least_coverage)) >= len(members):
        return members, held
    if holding < tuning.hopeless_coverage * len(members):
        return members[:0], held[:0]
    stays = held
    if len(members) > tuning.small_group:
        counts, original = analysed.classes.counts, analysed.original.take(members)
        cells, lengths = spans(counts.indptr, members)
        scores = choice.keyword_scores().take(counts.indices.take(cells))
        fit = np.bincount(np.arange(len(members)).repeat(lengths), scores, len(members))
        leaving = np.lexsort((original, -np.where(held, np.inf, fit)))[room:]
        is_leaving = np.bincount(original.take(leaving), minlength=len(analysed.original)) > 0
        stays = held | ~is_leaving.take(original)  # copies go together
    return members[stays], held[stays]


def _are_many_copies(analysed: AnalysedHits, members: Ints) -> Flags:
    """One hit may be in a topic by chance, but then forty copies of it are a topic of their own."""
    original = analysed.original.take(members)
    copies = np.bincount(original).take(original)
    return copies >= max(analysed.tuning.stray_copies * len(members), 3)
