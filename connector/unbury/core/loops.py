"""Compiled loops that count and rank within groups."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    DoubleView,
    FloatBuffer,
    IndexBuffer,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints


def count_terms(bounds: IntView, term: IntView, is_counted: ByteView, terms: Int) -> csr_array:
    """How often each text has each term among its counted tokens. `bounds` are as in `Tokens`.

    A row's indices are in reading order, and 32 bits wide.
    """
    data, indices = np.empty(len(term), np.float32), np.empty(len(term), np.int32)
    indptr = np.zeros(len(bounds), np.int32)
    cell_uses: FloatBuffer = data
    cell_term: IndexBuffer = indices
    first_cell: IndexBuffer = indptr
    so_far: IndexBuffer = np.zeros(terms, np.int32)  # in this text
    size: Int = 0
    with cython.nogil:
        for text in range(len(bounds) - 1):
            for token in range(bounds[text], bounds[text + 1]):
                each, counts = term[token], is_counted[token]
                cell_term[size] = each
                size += counts & (so_far[each] == 0)
                so_far[each] += counts
            for cell in range(first_cell[text], size):
                cell_uses[cell], so_far[cell_term[cell]] = so_far[cell_term[cell]], 0
            first_cell[text + 1] = size
    return csr_array((data[:size], indices[:size], indptr), (len(bounds) - 1, terms))


def best_in_each(groups: Ints, scores: Floats, most: Int) -> Ints:
    """Positions of each group's highest scores: by group, then best first, then as given."""
    group: IntView = np.ascontiguousarray(groups, np.intp)
    score: DoubleView = np.ascontiguousarray(scores, np.float64)
    order: IntView = groups.argsort(kind="stable")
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
