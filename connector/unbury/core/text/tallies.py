# cython: wraparound=False
"""Counts over the tokens of each text. `bounds` are as in `Tokens`."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    FloatBuffer,
    IndexBuffer,
    Int,
    IntBuffer,
    IntView,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Ints


def uses_in_each(bounds: IntView, word: IntView, is_counted: ByteView) -> Ints:
    """How many of each text's tokens are of a word that is counted."""
    uses = np.empty(len(bounds) - 1, np.intp)
    of_text: IntBuffer = uses
    with cython.nogil:
        for text in range(len(of_text)):
            count: Int = 0
            for token in range(bounds[text], bounds[text + 1]):
                count += is_counted[word[token]]
            of_text[text] = count
    return uses


def term_counts(bounds: IntView, term: IntView, counted: ByteView, terms: Int) -> csr_array:
    """How often each text has each term among its counted tokens. The indices are ascending."""
    start: IndexBuffer = np.zeros(terms + 1, np.int32)  # of each term's room for its texts
    end: IndexBuffer = np.empty(terms, np.int32)
    holder: IndexBuffer = np.empty(len(term), np.int32)
    uses: FloatBuffer = np.zeros(len(term), np.float32)
    indptr = np.zeros(len(bounds), np.int32)
    row_end: IndexBuffer = indptr
    with cython.nogil:
        for token in range(len(term)):
            start[term[token] + 1] += counted[token]
        for each in range(terms):
            end[each] = start[each]
            start[each + 1] += start[each]
        for text in range(len(bounds) - 1):
            cells: Int = row_end[text]
            for token in range(bounds[text], bounds[text + 1]):
                if counted[token]:
                    each = term[token]
                    if end[each] == start[each] or holder[end[each] - 1] != text:
                        holder[end[each]] = text
                        end[each] += 1
                        cells += 1
                    uses[end[each] - 1] += 1
            row_end[text + 1] = cells

    size = row_end[len(bounds) - 1]
    data, indices = np.empty(size, np.float32), np.empty(size, np.int32)
    count: FloatBuffer = data
    index: IndexBuffer = indices
    free: IndexBuffer = indptr.copy()  # in each text's row
    with cython.nogil:
        for each in range(terms):
            for at in range(start[each], end[each]):
                cell = free[holder[at]]
                index[cell], count[cell] = each, uses[at]
                free[holder[at]] += 1
    return csr_array((data, indices, indptr), shape=(len(bounds) - 1, terms))
