"""Removes members from a group until its label is true of most of the rest."""

from collections.abc import Callable

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints

MANY_COPIES = 0.25  # of the members; copies of one text that are this many must hold the label


def trimmed(
    analysed: AnalysedHits, members: Ints, holds: Flags, fits: Callable[[Ints], Floats]
) -> Ints:
    """The members that stay. `holds` has a flag for each, and those that fit worst leave first."""
    tuning, stays = analysed.tuning, np.ones(len(members), bool)
    original = analysed.original.take(members)
    if len(analysed.distinct) < len(analysed.original):
        # One hit may be in a topic by chance, but forty copies of it are a topic of their own.
        copies = np.bincount(original + 1).take(original + 1)
        stays = holds | (copies < max(MANY_COPIES * len(members), 3))
    holding, lacking = np.count_nonzero(holds), (stays & ~holds).nonzero()[0]
    if (room := int(holding / tuning.least_coverage) - holding) < len(lacking):
        if holding + len(lacking) > tuning.small_group:
            worst = lacking[np.lexsort((original[lacking], -fits(members[lacking])))[room:]]
            leaving = {*original.take(worst).tolist()}  # copies go together
            lacking = lacking[[first in leaving for first in original.take(lacking).tolist()]]
        stays[lacking] = False
    if stays.all() or len(analysed.distinct) == len(analysed.original):
        return members[stays]
    # Among fewer members, other copies may now be many.
    return trimmed(analysed, members[stays], holds[stays], fits)
