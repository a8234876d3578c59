"""Compiled loops that count and rank within groups."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleView,
    FloatBuffer,
    IndexBuffer,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs. The indices are ascending, and 32 bits wide."""
    row: IntView = np.ascontiguousarray(rows, np.intp)
    column: IntView = np.ascontiguousarray(columns, np.intp)
    order: IntView = _sorted_by(row, shape[0], _sorted_by(column, shape[1], np.arange(len(row))))
    data, indices = np.zeros(len(row), np.float32), np.empty(len(row), np.int32)
    lengths = np.zeros(shape[0] + 1, np.int32)
    counts: FloatBuffer = data
    columns_of: IndexBuffer = indices
    length: IndexBuffer = lengths
    cells: Int = 0
    with cython.nogil:
        for pair in order:
            if not length[row[pair] + 1] or columns_of[cells - 1] != column[pair]:
                columns_of[cells] = column[pair]
                length[row[pair] + 1] += 1
                cells += 1
            counts[cells - 1] += 1
    return csr_array((data[:cells], indices[:cells], lengths.cumsum(dtype=np.int32)), shape=shape)


def best_in_each(groups: Ints, scores: Floats, most: Int) -> Ints:
    """Positions of each group's highest scores: by group, then best first, then as given."""
    group: IntView = np.ascontiguousarray(groups, np.intp)
    score: DoubleView = np.ascontiguousarray(scores, np.float64)
    order: IntView = _sorted_by(group, groups.max(initial=0) + 1, np.arange(len(group)))
    positions = np.empty(len(group), np.intp)
    best: IntBuffer = positions
    start: Int = 0  # the best of the group at hand are kept in order, from here to `end`
    end: Int = 0
    with cython.nogil:
        for at in order:
            if end and group[best[end - 1]] != group[at]:
                start = end
            place = end
            end = min(end + 1, start + most)
            while place > start and score[at] > score[best[place - 1]]:
                if place < end:
                    best[place] = best[place - 1]
                place -= 1
            if place < end:
                best[place] = at
    return positions[:end]


def heaviest_inside(groups: IntView, members: Ints, offsets: IntView) -> dict[int, Ints]:
    """For each group that has one, the first of the pseudo-cliques that lie wholly inside it.

    `groups` has each vertex's group, or -1. The other two are as in `PseudoCliques`.
    """
    vertices: IntView = members
    heaviest = {}
    for clique in range(len(offsets) - 1):
        start, end = offsets[clique], offsets[clique + 1]
        group, at = groups[vertices[start]], start
        while at < end and groups[vertices[at]] == group:
            at += 1
        if at == end and group >= 0 and group not in heaviest:
            heaviest[group] = members[start:end]
    return heaviest


@cython.cfunc
def _sorted_by(keys: IntView, size: Int, positions: IntView) -> Ints:
    """A stable counting sort of the positions, for keys below `size`."""
    ordered = np.empty(len(positions), np.intp)
    result: IntBuffer = ordered
    starts: IntBuffer = np.zeros(size + 1, np.intp)
    with cython.nogil:
        for key in keys:
            starts[key + 1] += 1
        for key in range(size):
            starts[key + 1] += starts[key]
        for at in positions:
            result[starts[keys[at]]] = at
            starts[keys[at]] += 1
    return ordered
