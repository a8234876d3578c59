"""Scores the words that are typical of each group and rare outside it. Synonyms count as one."""

from collections.abc import Sequence
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    DoubleBuffer,
    DoubleView,
    FloatView,
    IndexView,
    Int,
    IntView,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.counting import best_in_each
from unbury.core.labels.distinctive import Contrast, contrast
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules

_READ = 64  # members of each group whose words are counted: one for each bit of a number
_LAST_RESORT = 1e-3  # a score below any real one
_MOST_REPEATS = 3


class Keywords(NamedTuple):
    """The arrays have an element for each of the words in `shared`."""

    shared: Contrast  # what two members of a group hold
    scores: Floats  # 0 for a word that is no keyword
    is_anchor: Flags  # it is one of its group's best
    is_telling: Flags  # a noun that few other hits have, and that is not said in passing

    def scores_in(self, group: int, classes: int) -> Floats:
        """For each of this many synonym classes."""
        span, scores = slice(*self.shared.starts[group : group + 2]), np.zeros(classes)
        scores[self.shared.term[span]] = self.scores[span]
        return scores


def find_keywords(
    analysed: AnalysedHits, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules
) -> Keywords:
    shared = contrast(
        analysed.classes.counts,
        groups,
        parents,
        list_df=analysed.list_df,
        list_size=len(analysed.distinct),
        most_read=_READ,
        least_df=2,  # a label must give away no word of a single document
    )
    size, repeats = len(shared.term), _repeats(analysed)
    leads = _leads(analysed, shared, repeats)
    best = best_in_each(shared.group, leads, analysed.tuning.keywords)
    best = best[leads.take(best) >= 0]
    keywords = Keywords(shared, np.zeros(size), np.zeros(size, bool), np.zeros(size, bool))
    _judge(analysed, keywords, best, leads, repeats, rules)
    group, scores = shared.group.take(best), keywords.scores.take(best)
    keywords.is_anchor[best.take(best_in_each(group, scores, analysed.tuning.anchor_keywords))] = 1
    return keywords


@cython.cfunc
def _repeats(analysed: AnalysedHits) -> Floats:
    """For each class, its uses in a hit that has it."""
    counts = analysed.classes.counts
    terms: IndexView = counts.indices
    times: FloatView = counts.data
    uses, holders = np.zeros(counts.shape[1]), np.zeros(counts.shape[1])
    used: DoubleBuffer = uses
    held: DoubleBuffer = holders
    for cell in range(len(terms)):
        used[terms[cell]] += times[cell]
        held[terms[cell]] += 1
    for term in range(len(used)):
        used[term] = min(used[term] / max(held[term], 1), _MOST_REPEATS)
    return uses


@cython.cfunc
def _leads(analysed: AnalysedHits, shared: Contrast, repeats: DoubleView) -> Floats:
    """How well each word stands for its group, whatever kind of word it is. -1 for the query's."""
    terms: IntView = shared.term
    share: DoubleView = shared.share
    around: DoubleView = shared.share_around
    idf: FloatView = analysed.idf
    in_query: ByteView = analysed.in_query
    breadth: float = analysed.tuning.breadth_power if analysed.space else 0
    repeating: float = analysed.tuning.repeat_power
    result = np.full(len(terms), -1.0)
    leads: DoubleBuffer = result
    for at in range(len(terms)):
        term = terms[at]
        if not in_query[term]:
            lead = max(share[at] - max(around[at], 0), 0)
            leads[at] = lead * repeats[term] ** repeating / (idf[term] + 0.5) ** breadth
    return result


@cython.cfunc
def _judge(
    analysed: AnalysedHits,
    keywords: Keywords,
    best: Ints,
    leads: DoubleView,
    repeats: DoubleView,
    rules: LabelRules,
) -> None:
    """Scores the best words by their kind too, and says which are telling."""
    tuning, shared, counts = analysed.tuning, keywords.shared, analysed.classes.counts
    roles = word_roles(analysed, shared.term.take(best), rules)
    weak: ByteView = roles.weak
    noun: DoubleView = roles.noun
    senses: DoubleView = roles.senses
    most_senses: float = tuning.telling_senses
    places: IntView = best
    terms: IntView = shared.term
    df: IntView = shared.df
    share: DoubleView = shared.share
    list_df: IntView = analysed.list_df
    scores: DoubleBuffer = keywords.scores
    is_telling: ByteBuffer = keywords.is_telling
    if_weak: float = tuning.weak_keyword
    not_noun_loss: float = tuning.not_noun_loss
    length: float = len(counts.indices) / counts.shape[0]
    least_noun: float = 0.5 if length > tuning.terse_text else 0
    least_repeats: float = tuning.telling_repeats if length > tuning.long_text / 2 else 0
    for n in range(len(places)):
        at: Int = places[n]
        kind = if_weak * noun[n] ** 2 if weak[n] else 1 - not_noun_loss * (1 - noun[n])
        scores[at] = leads[at] * kind + _LAST_RESORT * share[at]
        is_own = not weak[n] and senses[n] <= most_senses and 2 * df[at] >= list_df[terms[at]]
        is_telling[at] = is_own and noun[n] >= least_noun and repeats[terms[at]] >= least_repeats
