"""Finds each group's distinctive words: those that are typical of it and rare outside it.

A word here is a synonym class. Candidate labels are built on the keywords, which are the best of
these words that two members share. WordNet is asked about all of them.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, spans
from unbury.core.labels.loops import bitsets, group_frequencies, usual_forms
from unbury.core.labels.meaning import Centres
from unbury.core.labels.rules import LabelRules
from unbury.core.loops import best_in_each

_FEW = 12  # among this many members or fewer, the word of a single one may be distinctive
_LAST_RESORT = 1e-3  # times its share, for a word that is no commoner in the group than outside
_WEAK = 0.15  # what is left of a weak word's score


class Groups:
    """Groups of hits, each with an even sample of its distinct members."""

    def __init__(self, analysed: AnalysedHits, members: Sequence[Ints]) -> None:
        hits = len(analysed.original)
        self.sizes = np.array([*map(len, members)])
        self.bits = bitsets(*_end_to_end(members), hits)
        if len(analysed.distinct) < hits:
            is_distinct = analysed.original == np.arange(hits)
            kept = [each[is_distinct.take(each)] for each in members]
            # A group of nothing but copies must still be able to share a word.
            members = [k if len(k) >= 2 else m[:2] for k, m in zip(kept, members, strict=True)]
        self.distinct_sizes = np.array([*map(len, members)])
        most = min(analysed.tuning.label_sample, 255)  # frequencies are counted in a byte
        samples = [each[:: (len(each) - 1) // most + 1 or 1] for each in members]
        self.sample, self.bounds = _end_to_end(samples)
        self.sample_sizes = np.maximum(self.bounds[1:] - self.bounds[:-1], 1)
        self.sample_bits = bitsets(self.sample, self.bounds, hits)


class Keywords:
    """`group`, `word`, `form`, `df`, `share` and `lead` list the groups' distinctive words."""

    def __init__(
        self, analysed: AnalysedHits, rules: LabelRules, groups: Groups, parents: Sequence[int]
    ) -> None:
        """Sets each group against its parent, or against all the hits where that is -1."""
        self.groups, self._analysed, self.centres = groups, analysed, None
        self.parents = np.array(parents)
        terms, tuning, counts = analysed.terms, analysed.tuning, analysed.classes.counts
        sample, words = (groups.sample, groups.bounds), counts.shape[1]
        self.df_table = group_frequencies(counts.indptr, counts.indices, words, *sample)
        if analysed.space and (meanings := analysed.space.meanings):
            self.centres = Centres(analysed, meanings, *sample, self.parents)

        group, word, df, share, lead = self._contrast(self.parents)
        score = lead + _LAST_RESORT * share
        best = best_in_each(group, score, tuning.context_words)
        self.group, self.word, self.df = group.take(best), word.take(best), df.take(best)
        self.share, self.lead = share.take(best), lead.take(best)
        self.bounds = self.group.searchsorted(np.arange(len(parents) + 1))
        tokens = analysed.classes.of_token, terms.forms.of_token, terms.tokens.bounds
        self.form = usual_forms(*tokens, *sample, self.word, self.bounds, words)

        shared = (self.df >= 2).nonzero()[0]
        roles = rules.usage.roles(self.form.take(shared))
        as_noun = 1 - tuning.not_noun_loss * (1 - roles.noun)
        scores = score.take(best.take(shared)) * np.where(
            roles.is_weak, _WEAK * roles.noun**2 + _LAST_RESORT, as_noun
        )
        ranked = best_in_each(self.group.take(shared), scores, tuning.keywords)
        self._rank_keywords(shared.take(ranked), scores.take(ranked))
        # Such a word names even a small group: one of few senses, that few other hits have.
        is_specific = ~roles.is_weak & (roles.senses <= tuning.specific_senses)
        is_specific &= 2 * self.df.take(shared) >= analysed.list_df.take(self.word.take(shared))
        self.is_specific = np.append(False, is_specific.take(ranked))

    def places(self, groups: Ints, words: Ints) -> Ints:
        """Where these groups' words are in `scores` and `is_specific`: at 0 unless keywords."""
        rank = self.rank_table[groups, words]
        places: Ints = (self._first_keyword.take(groups) + rank) * (rank > 0)
        return places

    def fits(self, group: int, hits: Ints) -> Floats:
        """For each hit, the total score of the group's keywords that it has."""
        counts = self._analysed.classes.counts
        cells, lengths = spans(counts.indptr, hits)
        places = self.places(np.array([group]), counts.indices.take(cells))
        rows = np.arange(len(hits)).repeat(lengths)
        return np.bincount(rows, self.scores.take(places), len(hits)).astype(float)

    def _contrast(self, parents: Ints) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        """Groups, words, their frequency and share there, and that share's lead over outside."""
        analysed, groups, table = self._analysed, self.groups, self.df_table
        sampled, sizes = groups.sample_sizes, groups.distinct_sizes
        least = np.where((sampled > 2) & (sampled <= _FEW), np.uint8(1), np.uint8(2))
        table[:, analysed.query_classes] = 0
        cells = (table >= least[:, None]).ravel().nonzero()[0]
        group = cells // table.shape[1]
        word, df = cells - group * table.shape[1], table.take(cells)
        share = df / sampled.take(group)

        around = analysed.list_df.take(word).astype(float)
        inner = (parents >= 0).take(group).nonzero()[0]
        parent = parents.take(group.take(inner))
        around[inner] = table[parent, word.take(inner)] * (sizes / sampled).take(parent)
        others = np.where(parents < 0, len(analysed.distinct), sizes.take(parents)) - sizes
        outside = np.maximum(around - share * sizes.take(group), 0)
        lead = np.maximum(share - outside / np.maximum(others, 1).take(group), 0)
        table[:, analysed.query_classes] = 2  # so that a phrase may run through them
        return group, word, df, share, lead

    def _rank_keywords(self, keywords: Ints, scores: Floats) -> None:
        """`rank_table` has groups by words, with 1 for the best keyword and 0 for other words."""
        group = self.group.take(keywords)
        self._first_keyword = group.searchsorted(np.arange(len(self.df_table)))
        self.rank_table = np.zeros(self.df_table.shape, np.uint8)
        ranks = np.arange(1, len(group) + 1) - self._first_keyword.take(group)
        self.rank_table[group, self.word.take(keywords)] = ranks
        self.scores = np.append(0, scores)


def _end_to_end(lists: Sequence[Ints]) -> tuple[Ints, Ints]:
    return np.concatenate(lists, dtype=np.intp), np.array([0, *accumulate(map(len, lists))])
