"""Keeps only the members under which a group's label is true."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.keywords import Keywords


def true_members(
    analysed: AnalysedHits, members: Ints, holds: Flags, keywords: Keywords, group: int
) -> Ints:
    """All, if most hold the label. Else those leave that have least of the group's keywords.

    `holds` has a flag for each hit.
    """
    tuning = analysed.tuning
    if len(analysed.distinct) < len(analysed.original):
        members = _without_stray_copies(analysed, members, holds)
    held = holds.take(members)
    holding = np.count_nonzero(held)
    if holding < tuning.hopeless_coverage * len(members):
        return members[:0]
    if (room := int(holding / tuning.least_coverage)) >= len(members):
        return members
    if len(members) <= tuning.small_group:
        return members[held]
    fit = np.where(
        held, np.inf, analysed.classes.counts[members].sign() @ keywords.scores_in(group)
    )
    original = analysed.original.take(members)
    leaving = np.lexsort((original, -fit))[room:]
    return members[held | ~np.isin(original, original.take(leaving))]  # copies go together


def _without_stray_copies(analysed: AnalysedHits, members: Ints, holds: Flags) -> Ints:
    """One hit may be in a topic by chance, but then forty copies of it are a topic of their own."""
    original = analysed.original.take(members)
    copies = np.bincount(original).take(original)
    are_many = copies >= max(analysed.tuning.stray_copies * len(members), 3)
    return members[holds.take(members) | ~are_many]
