"""Scores the words that are typical of each group and rare outside it. Synonyms count as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.counting import best_in_each
from unbury.core.labels.distinctive import contrast
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules

_LAST_RESORT = 1e-3  # a score below any real one
_MOST_REPEATS = 3


@dataclass(frozen=True)
class Keywords:
    """Keywords go by number. Number 0 stands for every word that is none."""

    read: list[Ints]  # the members of each group that were read
    columns: Ints  # each synonym class's column in `numbers`
    numbers: Ints  # a row for each group
    scores: Floats
    df: Ints  # among the members read
    is_anchor: Flags  # it is one of its group's best
    is_telling: Flags  # a noun that few other hits have, and that is not said in passing

    def number(self, groups: Ints, classes: Ints) -> Ints:
        cells: Ints = groups * self.numbers.shape[1] + self.columns.take(classes)
        return self.numbers.take(cells)

    def scores_in(self, group: int) -> Floats:
        """For each synonym class."""
        scores: Floats = self.scores.take(self.numbers[group].take(self.columns))
        return scores


def find_keywords(
    analysed: AnalysedHits,
    groups: Sequence[Ints],
    parents: Sequence[int],
    rules: LabelRules,
    most_read: int,
) -> Keywords:
    tuning = analysed.tuning
    found = contrast(
        analysed.classes.counts,
        groups,
        parents,
        list_df=analysed.list_df,
        list_size=len(analysed.distinct),
        most_read=most_read,
        least_df=2,  # a label must give away no word of a single document
    )
    scores = np.maximum(found.share - np.maximum(found.share_around, 0), 0)
    if analysed.space:
        scores *= (analysed.idf.take(found.term) + 0.5) ** -tuning.breadth_power
    counts = analysed.classes.counts
    uses, held = np.bincount(counts.indices, counts.data), np.bincount(counts.indices)
    repeats = np.minimum(uses.take(found.term) / held.take(found.term), _MOST_REPEATS)
    scores *= repeats**tuning.repeat_power
    kept = (~analysed.in_query.take(found.term)).nonzero()[0]
    kept = kept.take(best_in_each(found.group.take(kept), scores.take(kept), tuning.keywords))
    group, term, df = found.group.take(kept), found.term.take(kept), found.df.take(kept)

    roles = word_roles(analysed, term, rules)
    if_weak = tuning.weak_keyword * roles.noun**2
    otherwise = 1 - tuning.not_noun_loss * (1 - roles.noun)
    scores = scores.take(kept) * np.where(roles.weak, if_weak, otherwise)
    is_telling = ~roles.weak & (2 * df >= analysed.list_df.take(term))
    length = counts.nnz / counts.shape[0]
    if length > tuning.terse_text:
        is_telling &= roles.noun >= 0.5
    if length > tuning.long_text / 2:
        is_telling &= repeats.take(kept) >= tuning.telling_repeats
    scores += _LAST_RESORT * df / np.take([*map(len, found.read)], group)

    is_keyword = np.bincount(term, minlength=len(analysed.list_df)) > 0
    columns = is_keyword.cumsum() * is_keyword  # column 0 takes all other classes
    numbers = np.zeros((len(groups), columns.max(initial=0) + 1), np.int32)
    numbers[group, columns.take(term)] = np.arange(1, len(kept) + 1)
    is_anchor = np.zeros(len(kept) + 1, bool)
    is_anchor[best_in_each(group, scores, tuning.anchor_keywords) + 1] = True
    return Keywords(
        found.read,
        columns,
        numbers,
        np.append(0, scores),
        np.append(1, df),
        is_anchor,
        np.append(False, is_telling),
    )
