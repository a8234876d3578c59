"""Keeps only the members under which a group's label is true."""

from collections import Counter

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, DoubleView, IndexView, Int, IntView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.choice import Choice


def true_members(analysed: AnalysedHits, members: Ints, held: Flags, choice: Choice) -> Ints:
    """All, if most hold the label. Else those leave that have least of the group's keywords.

    `held` has a flag for each member.
    """
    tuning = analysed.tuning
    hits: IntView = members
    holds: ByteView = held
    lacking = [hits[at] for at in range(len(hits)) if not holds[at]]
    holding, leaving = len(hits) - len(lacking), set()
    if lacking and len(analysed.distinct) < len(analysed.original):
        leaving = _stray_copies(analysed, members, lacking)
        lacking = [hit for hit in lacking if hit not in leaving]
    size = holding + len(lacking)
    if holding < tuning.hopeless_coverage * size:
        return members[:0]
    if (room := int(holding / tuning.least_coverage) - holding) < len(lacking):
        is_small = size <= tuning.small_group
        leaving.update(lacking if is_small else _least_fitting(analysed, lacking, room, choice))
    if not leaving:
        return members
    stays = np.array([hit not in leaving for hit in hits])
    # Among fewer members, other copies may now be many.
    return true_members(analysed, members[stays], held[stays], choice)


@cython.cfunc
def _stray_copies(analysed: AnalysedHits, members: Ints, lacking: list[int]) -> set[int]:
    """One hit may be in a topic by chance, but then forty copies of it are a topic of their own."""
    many = max(analysed.tuning.stray_copies * len(members), 3)
    if len(lacking) < many:
        return set()
    copies = Counter(analysed.original.take(members).tolist())
    return {hit for hit in lacking if copies[analysed.original.item(hit)] >= many}


@cython.cfunc
def _least_fitting(analysed: AnalysedHits, hits: list[int], room: Int, choice: Choice) -> list[int]:
    """All but so many. Copies go together."""
    bounds: IndexView = analysed.classes.counts.indptr
    terms: IndexView = analysed.classes.counts.indices
    scores: DoubleView = choice.keyword_scores()
    original: IntView = analysed.original
    misfits = []
    hit: Int
    for hit in hits:
        fit = 0.0
        for cell in range(bounds[hit], bounds[hit + 1]):
            fit += scores[terms[cell]]
        misfits.append((-fit, original[hit]))
    leaving = {first for _, first in sorted(misfits)[room:]}
    return [hit for hit, (_, first) in zip(hits, misfits, strict=True) if first in leaving]
