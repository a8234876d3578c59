"""Scores the words that are typical of each group and rare outside it. Synonyms count as one."""

from collections.abc import Sequence
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import pow
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    DoubleBuffer,
    FloatView,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
    bit_count,
)
from cython.cimports.unbury.core.labels.roles import Roles
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, Keys

_READ = 64  # members of each group whose words are counted: one for each bit of a number
_LAST_RESORT = cython.declare(float, 1e-3)  # a score below any real one
_MOST_REPEATS = cython.declare(float, 3)


class Keywords(NamedTuple):
    """The arrays from `term` on have an element for each word that two members of a group hold."""

    read: list[Ints]  # the members of each group that were read
    starts: Ints  # of each group's words, and the end of the last
    term: Ints
    holders: Keys  # a bit for each member read
    scores: Floats  # 0 for a word that is no keyword
    is_anchor: Flags  # it is one of its group's best
    is_telling: Flags  # a noun that few other hits have, and that is not said in passing


def find_keywords(
    analysed: AnalysedHits, groups: Sequence[Ints], parents: Sequence[int], roles: Roles
) -> Keywords:
    """Sets each group against its parent, or against the whole list where that is -1."""
    read = [m if len(m) <= _READ else m[:: (len(m) - 1) // _READ + 1].copy() for m in groups]
    counter = _Counter(analysed, read, roles)
    for group, parent in enumerate(parents):
        counter.add(group, read[group], len(groups[group]))
        if parent < 0:
            counter.contrast(group, counter.list_df, 1, len(analysed.distinct))
        else:
            size = len(groups[parent])
            counter.contrast(group, counter.df_among(read[parent]), size / len(read[parent]), size)
        counter.judge()
    return counter.keywords


@cython.final
@cython.cclass
class _Counter:
    """Fills in `keywords`, one group after another."""

    keywords: Keywords
    starts: IntBuffer
    term: IntBuffer
    holders: KeyBuffer
    scores: DoubleBuffer
    is_anchor: ByteBuffer
    is_telling: ByteBuffer
    bounds: IndexView
    held: IndexView
    bits: KeyBuffer  # for each class; 0 between groups
    uses: DoubleBuffer  # of each class, in all the hits
    df: IntBuffer
    list_df: IntView
    idf: FloatView
    in_query: ByteView
    roles: Roles
    best: Leaders
    anchors: Leaders
    size: Int  # of the group
    read: Int
    breadth_power: float
    repeat_power: float
    weak_keyword: float
    not_noun_loss: float
    most_senses: float  # this and the next two make a word telling
    least_noun: float
    least_repeats: float

    def __init__(self, analysed: AnalysedHits, read: list[Ints], roles: Roles) -> None:
        counts, tuning = analysed.classes.counts, analysed.tuning
        hits, classes = counts.shape
        self.bounds, self.held, self.roles = counts.indptr, counts.indices, roles
        self.list_df, self.idf, self.in_query = analysed.list_df, analysed.idf, analysed.in_query
        self.bits, self.uses = np.zeros(classes, np.uint64), np.zeros(classes)
        self.df = np.zeros(classes, np.intp)
        self.count_uses(counts.data)
        room = self.cells(np.concatenate(read)) // 2
        self.keywords = Keywords(
            read,
            np.zeros(len(read) + 1, np.intp),
            np.empty(room, np.intp),
            np.empty(room, np.uint64),
            np.zeros(room),
            np.zeros(room, bool),
            np.zeros(room, bool),
        )
        _, self.starts, self.term, self.holders, self.scores, self.is_anchor, self.is_telling = (
            self.keywords
        )
        self.best, self.anchors = Leaders(tuning.keywords), Leaders(tuning.anchor_keywords)
        self.breadth_power = tuning.breadth_power if analysed.space else 0
        self.repeat_power, self.weak_keyword = tuning.repeat_power, tuning.weak_keyword
        self.not_noun_loss, self.most_senses = tuning.not_noun_loss, tuning.telling_senses
        length = len(self.held) / hits
        self.least_noun = 0.5 if length > tuning.terse_text else 0
        self.least_repeats = tuning.telling_repeats if length > tuning.long_text / 2 else 0

    @cython.cfunc
    def count_uses(self, times: FloatView) -> None:
        for cell in range(len(self.held)):
            self.uses[self.held[cell]] += times[cell]
            self.df[self.held[cell]] += 1

    @cython.cfunc
    def cells(self, hits: IntView) -> Int:
        cells: Int = 0
        for hit in hits:
            cells += self.bounds[hit + 1] - self.bounds[hit]
        return cells

    @cython.cfunc
    def df_among(self, hits: IntView) -> IntView:
        df: IntBuffer = np.zeros(len(self.df), np.intp)
        for hit in hits:
            for cell in range(self.bounds[hit], self.bounds[hit + 1]):
                df[self.held[cell]] += 1
        return df

    @cython.cfunc
    def add(self, group: Int, read: IntView, size: Int) -> None:
        """Lists the shared words. A label must give away no word of a single document."""
        bit: Key = 1
        end, self.size, self.read = self.starts[group], size, len(read)
        for hit in read:
            for cell in range(self.bounds[hit], self.bounds[hit + 1]):
                term = self.held[cell]
                if self.bits[term] and not self.bits[term] & (self.bits[term] - 1):
                    self.term[end] = term
                    end += 1
                self.bits[term] |= bit
            bit <<= 1
        self.starts[group + 1] = end
        for at in range(self.starts[group], end):
            self.holders[at] = self.bits[self.term[at]]
        for hit in read:
            for cell in range(self.bounds[hit], self.bounds[hit + 1]):
                self.bits[self.held[cell]] = 0

    @cython.cfunc
    def contrast(self, group: Int, df_around: IntView, scale: float, size_around: Int) -> None:
        """Finds the words that stand best for the group, whatever kind of word they are."""
        self.best.size = 0
        for at in range(self.starts[group], self.starts[group + 1]):
            term, share = self.term[at], self.share(at)
            if not self.in_query[term]:
                outside = max(df_around[term] * scale - share * self.size, 0)
                lead = max(share - outside / max(size_around - self.size, 1), 0)
                lead *= pow(self.repeats(term), self.repeat_power)
                self.best.offer(at, lead / pow(self.idf[term] + 0.5, self.breadth_power))

    @cython.cfunc
    def judge(self) -> None:
        """Scores the best words by their kind too, and says which are anchors and telling."""
        roles, self.anchors.size = self.roles, 0
        for place in range(self.best.size):
            at = self.best.numbers[place]
            term = self.term[at]
            roles.of_term(term)
            if roles.is_weak:
                kind = self.weak_keyword * roles.noun * roles.noun
            else:
                kind = 1 - self.not_noun_loss * (1 - roles.noun)
            self.scores[at] = self.best.scores[place] * kind + _LAST_RESORT * self.share(at)
            self.anchors.offer(at, self.scores[at])
            self.is_telling[at] = (
                not roles.is_weak
                and roles.senses <= self.most_senses
                and roles.noun >= self.least_noun
                and 2 * bit_count(self.holders[at]) >= self.list_df[term]
                and self.repeats(term) >= self.least_repeats
            )
        for place in range(self.anchors.size):
            self.is_anchor[self.anchors.numbers[place]] = True

    @cython.cfunc
    def share(self, at: Int) -> float:
        return bit_count(self.holders[at]) / self.read

    @cython.cfunc
    def repeats(self, term: Int) -> float:
        """Its uses in a hit that has it."""
        return min(self.uses[term] / self.df[term], _MOST_REPEATS)
