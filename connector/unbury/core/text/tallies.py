# cython: wraparound=False
"""Counts over the tokens of each text. `bounds` are as in `Tokens`."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Int, IntBuffer, IntView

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


def document_frequency(bounds: IntView, term: IntView, counted: ByteView, terms: Int) -> Ints:
    """How many texts have each term among their counted tokens."""
    frequencies = np.zeros(terms, np.intp)
    df: IntBuffer = frequencies
    last_text: IntBuffer = np.zeros(terms, np.intp)  # that held each term, from 1
    with cython.nogil:
        for text in range(1, len(bounds)):
            for token in range(bounds[text - 1], bounds[text]):
                is_first: Int = counted[token] & (last_text[term[token]] != text)
                df[term[token]] += is_first
                last_text[term[token]] = text if is_first else last_text[term[token]]
    return frequencies
