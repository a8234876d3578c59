# cython: wraparound=False
"""Counts over the tokens of each text. `bounds` are as in `Tokens`."""

from dataclasses import dataclass

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    FloatBuffer,
    FloatView,
    IndexBuffer,
    IndexView,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Tallies:
    """A cell for each term of each text, in reading order."""

    bounds: Ints  # each text's first cell, and then the number of cells
    text: Ints
    term: Ints
    uses: Floats
    df: Ints  # for each term, how many texts contain it


def tally_terms(bounds: IntView, term: IntView, counted: ByteView, terms: Int) -> Tallies:
    """How often each text has each term among its counted tokens."""
    texts, columns = np.empty(len(term), np.int32), np.empty(len(term), np.int32)
    uses, df = np.empty(len(term), np.float32), np.zeros(terms, np.intp)
    cell_bounds = np.zeros(len(bounds), np.int32)
    cell_bound: IndexBuffer = cell_bounds
    cell_text: IndexBuffer = texts
    cell_term: IndexBuffer = columns
    cell_uses: FloatBuffer = uses
    texts_with: IntBuffer = df
    so_far: IndexBuffer = np.zeros(terms, np.int32)  # in this text
    size: Int = 0
    with cython.nogil:
        for text in range(len(bounds) - 1):
            for token in range(bounds[text], bounds[text + 1]):
                each, is_counted = term[token], counted[token]
                cell_term[size] = each
                size += is_counted & (so_far[each] == 0)
                so_far[each] += is_counted
            for cell in range(cell_bound[text], size):
                each = cell_term[cell]
                cell_text[cell], cell_uses[cell] = text, so_far[each]
                so_far[each] = 0
                texts_with[each] += 1
            cell_bound[text + 1] = size
    return Tallies(cell_bounds, texts[:size], columns[:size], uses[:size], df)


def as_matrix(tallies: Tallies) -> csr_array:
    """A row for each text. The indices are ascending."""
    text: IndexView = tallies.text
    term: IndexView = tallies.term
    uses: FloatView = tallies.uses
    by_term: IndexView = _by_term(term, tallies.df)
    data, indices = np.empty(len(term), np.float32), np.empty(len(term), np.int32)
    count: FloatBuffer = data
    index: IndexBuffer = indices
    free: IndexBuffer = tallies.bounds.copy()  # in each text's row
    with cython.nogil:
        for cell in by_term:
            place = free[text[cell]]
            free[text[cell]] += 1
            index[place], count[place] = term[cell], uses[cell]
    return csr_array((data, indices, tallies.bounds), (len(tallies.bounds) - 1, len(tallies.df)))


@cython.cfunc
def _by_term(term: IndexView, df: IntView) -> IndexView:
    """The cells in the order of their terms."""
    order: IndexBuffer = np.empty(len(term), np.int32)
    free: IndexBuffer = np.empty(len(df), np.int32)
    size: Int = 0
    with cython.nogil:
        for each in range(len(df)):
            free[each] = size
            size += df[each]
        for cell in range(len(term)):
            place = free[term[cell]]
            free[term[cell]] += 1
            order[place] = cell
    return order
