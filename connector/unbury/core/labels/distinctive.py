"""How much commoner each term is in a group than around it."""

from collections.abc import Sequence
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, Keys


class Contrast(NamedTuple):
    """The arrays from `group` on have an element for each term of each group, in that order."""

    read: list[Ints]  # the members of each group that were read
    starts: Ints  # of each group's terms, and the end of the last
    group: Ints
    term: Ints
    df: Ints  # among the members read
    holders: Keys  # a bit for each of those
    share: Floats  # of the members
    share_around: Floats  # of the other hits of its parent


def contrast(
    counts: csr_array,
    groups: Sequence[Ints],
    parents: Sequence[int],
    *,
    list_df: IntView,
    list_size: Int,
    most_read: Int,
    least_df: Int,
) -> Contrast:
    """Sets each group against its parent, or against the whole list where that is -1.

    Up to `most_read` members are read, which may be 64 at most.
    """
    read = [
        m if len(m) <= most_read else m[:: (len(m) - 1) // most_read + 1].copy() for m in groups
    ]
    inside = _Holders(counts)
    outside = _Holders(counts) if max(parents) >= 0 else inside
    room = sum([inside.cells(members) for members in read]) // least_df
    starts, whole = np.zeros(len(groups) + 1, np.intp), np.empty((3, room), np.intp)
    bits, shares = np.empty(room, np.uint64), np.empty((2, room))
    start: IntBuffer = starts
    group: IntBuffer = whole[0]
    term: IntBuffer = whole[1]
    df: IntBuffer = whole[2]
    holders: KeyBuffer = bits
    share: DoubleBuffer = shares[0]
    around: DoubleBuffer = shares[1]
    found: Int = 0
    for number in range(len(groups)):
        parent: Int = parents[number]
        inside.count(read[number])
        size, others, parent_scale = len(groups[number]), list_size, 0.0
        scale = size / len(read[number])
        if parent >= 0:
            outside.count(read[parent])
            others, parent_scale = len(groups[parent]), len(groups[parent]) / len(read[parent])
        for word in range(len(inside.df)):
            if inside.df[word] >= least_df:
                group[found], term[found] = number, word
                df[found], holders[found] = inside.df[word], inside.bits[word]
                in_all = list_df[word] if parent < 0 else outside.df[word] * parent_scale
                share[found] = df[found] * scale / size
                around[found] = (in_all - df[found] * scale) / max(others - size, 1)
                found += 1
        start[number + 1] = found
    whole, shares = whole[:, :found], shares[:, :found]
    return Contrast(read, starts, whole[0], whole[1], whole[2], bits[:found], shares[0], shares[1])


@cython.final
@cython.cclass
class _Holders:
    """For each term, which of some hits hold it."""

    bounds: IndexView
    terms: IndexView
    df: IntBuffer
    bits: KeyBuffer

    def __init__(self, counts: csr_array) -> None:
        self.bounds, self.terms = counts.indptr, counts.indices
        self.df = np.zeros(counts.shape[1], np.intp)
        self.bits = np.zeros(counts.shape[1], np.uint64)

    @cython.cfunc
    def cells(self, hits: IntView) -> Int:
        cells: Int = 0
        for hit in hits:
            cells += self.bounds[hit + 1] - self.bounds[hit]
        return cells

    @cython.cfunc
    def count(self, hits: IntView) -> None:
        bit: Key = 1
        for term in range(len(self.df)):
            self.df[term] = 0
        for hit in hits:
            for cell in range(self.bounds[hit], self.bounds[hit + 1]):
                term = self.terms[cell]
                self.bits[term] = self.bits[term] | bit if self.df[term] else bit
                self.df[term] += 1
            bit <<= 1
