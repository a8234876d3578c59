"""Chooses the words that tell each cluster's members from the hits around them."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.math import pow
from cython.cimports.unbury.core.buffers import IndexView, Int, IntBuffer, IntView
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.arrays import Ints
from unbury.core.text.terms import Terms
from unbury.core.tuning import Tuning

Rule = list[list[int]]  # a hit meets it if it has a term of each list


def choose_rules(
    terms: Terms, ranks: Sequence[Ints], parents: Sequence[int], tuning: Tuning
) -> list[list[Rule]]:
    """For each group, the rules of which a hit must meet one.

    A sub-topic is compared with its parent, and a topic, whose parent is -1, with the whole list.
    """
    inside = _Counts(terms)
    in_parent = _Counts(terms) if max(parents) >= 0 else inside
    # Long texts offer many words that fit by chance.
    length = sum([inside.words_in(members) for members in ranks]) / sum(map(len, ranks))
    chooser = _Chooser(tuning, max(length / tuning.filter_short_text, 1))
    in_list: IntView = terms.df
    rules, counted = [], -1
    parent: Int
    for members, parent in zip(ranks, parents, strict=True):
        inside.count(members)
        if parent >= 0 and parent != counted:
            in_parent.count(ranks[parent])
            counted = parent
        if parent < 0:
            rules.append(chooser.rules(inside, len(members), in_list))
        else:
            rules.append(chooser.rules(inside, len(members), in_parent.df))
    return rules


@cython.final
@cython.cclass
class _Counts:
    """How many of some hits hold each term."""

    bounds: IndexView
    terms: IndexView
    df: IntBuffer
    held: IntBuffer  # the first `size` are the terms that have a count
    size: Int

    def __init__(self, terms: Terms) -> None:
        self.bounds, self.terms = terms.tallies.bounds, terms.tallies.term
        self.df = np.zeros(terms.shape[1], np.intp)
        self.held = np.empty(terms.shape[1] + 1, np.intp)

    @cython.cfunc
    def words_in(self, ranks: IntView) -> Int:
        words: Int = 0
        for rank in ranks:
            words += self.bounds[rank] - self.bounds[rank - 1]
        return words

    @cython.cfunc
    def count(self, ranks: IntView) -> None:
        for at in range(self.size):
            self.df[self.held[at]] = 0
        size: Int = 0
        for rank in ranks:
            for cell in range(self.bounds[rank - 1], self.bounds[rank]):
                term = self.terms[cell]
                self.held[size] = term  # stays only if it is new; a branch would be slower
                size += self.df[term] == 0
                self.df[term] += 1
        self.size = size


@cython.final
@cython.cclass
class _Chooser:
    best: Leaders
    doubt: float
    power: float
    alone: float
    paired: float
    usual_share: float
    usual_hits: float

    def __init__(self, tuning: Tuning, length: float) -> None:
        self.best, self.power = Leaders(tuning.filter_words), tuning.filter_precision_power
        self.doubt = tuning.filter_doubt * length**tuning.filter_length_power
        self.alone, self.paired = tuning.filter_alone, tuning.filter_paired
        self.usual_share, self.usual_hits = tuning.filter_usual, tuning.filter_usual_hits

    @cython.cfunc
    def rules(self, inside: _Counts, members: Int, around: IntView) -> list[Rule]:
        """A precise word counts alone, and the others in pairs: one from each half of them."""
        least_usual = max(self.usual_share * members, self.usual_hits)
        self._choose(inside, least_usual, around)
        alone, paired, usual = [], [], []
        for place in range(self.best.size):
            term = self.best.numbers[place]
            precision = inside.df[term] / (around[term] + self.doubt)
            if precision >= self.alone:
                alone.append(term)
            elif precision >= self.paired:
                paired.append(term)
            if inside.df[term] >= least_usual:
                usual.append([term])
        if not alone and len(usual) > 1:  # none is its own, but together they are
            return [usual]
        rules = [[alone]] if alone else []
        return [*rules, [paired[::2], paired[1::2]]] if len(paired) > 1 else rules

    @cython.cfunc
    def _choose(self, inside: _Counts, least_usual: float, around: IntView) -> None:
        self.best.size = 0
        for at in range(inside.size):
            term = inside.held[at]
            if (held := inside.df[term]) > 1:  # a single member is better named by its ID
                precision = held / (around[term] + self.doubt)
                if precision >= self.paired or least_usual <= held < around[term]:
                    self.best.offer(term, held * pow(precision, self.power))
