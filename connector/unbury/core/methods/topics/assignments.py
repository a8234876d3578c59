"""Counts and sums by group. A hit's assignment is its group's number, or -1."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    Flag,
    FloatView,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
    Single,
)
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints


@cython.ccall
def group_count(assignments: IntView) -> Int:
    count: Int = 0
    for group in assignments:
        count = max(count, group + 1)
    return count


@cython.ccall
def group_sizes(assignments: IntView) -> Ints:
    result = np.zeros(group_count(assignments), np.intp)
    sizes: IntBuffer = result
    for group in assignments:
        if group >= 0:
            sizes[group] += 1
    return result


def renumbered(assignments: IntView) -> Ints:
    """Without gaps in the numbers, and without groups of one."""
    numbers: IntBuffer = group_sizes(assignments)
    kept: Int = 0
    for group in range(len(numbers)):
        is_kept: Flag = numbers[group] >= 2
        numbers[group] = kept if is_kept else -1
        kept += is_kept
    return regrouped(assignments, numbers)


@cython.ccall
def regrouped(assignments: IntView, numbers: IntView) -> Ints:
    """With each group's number replaced by the one given for it."""
    result = np.empty(len(assignments), np.intp)
    new: IntBuffer = result
    for hit in range(len(new)):
        new[hit] = numbers[assignments[hit]] if assignments[hit] >= 0 else -1
    return result


@cython.ccall
def sums_by_group(matrix: MatrixView, assignments: IntView) -> Floats:
    """The sum of each group's rows."""
    result = np.zeros((group_count(assignments), matrix.shape[1]), np.float32)
    sums: MatrixBuffer = result
    with cython.nogil:
        for hit in range(matrix.shape[0]):
            if assignments[hit] >= 0:
                _add_row(sums, assignments[hit], matrix, hit, 1)
    return result


def word_sums_by_group(words: csr_array, assignments: IntView) -> Floats:
    """A row for each term, with its summed weight in each group."""
    starts: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = words.data
    result = np.zeros((words.shape[1], group_count(assignments)), np.float32)
    sums: MatrixBuffer = result
    with cython.nogil:
        for hit in range(len(assignments)):
            if (group := assignments[hit]) >= 0:
                for at in range(starts[hit], starts[hit + 1]):
                    sums[terms[at], group] += values[at]
    return result


def word_totals(words: csr_array, hits: IntView, sums: MatrixView) -> Floats:
    """These hits' products with the groups' `word_sums_by_group`."""
    if sums.shape[0] != words.shape[1]:
        raise ValueError("Each term needs a row.")
    starts: IndexView = np.asarray(words.indptr, np.int32)
    terms: IndexView = np.asarray(words.indices, np.int32)
    values: FloatView = words.data
    result = np.zeros((len(hits), sums.shape[1]), np.float32)
    totals: MatrixBuffer = result
    with cython.nogil:
        for row in range(len(hits)):
            for at in range(starts[hits[row]], starts[hits[row] + 1]):
                if values[at]:
                    _add_row(totals, row, sums, terms[at], values[at])
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def _add_row(
    sums: MatrixBuffer, to: Int, matrix: MatrixView, row: Int, weight: Single
) -> cython.void:
    for column in range(matrix.shape[1]):
        sums[to, column] += weight * matrix[row, column]


@cython.ccall
def totals_to_groups(similarity: MatrixView, assignments: IntView) -> Floats:
    """Each hit's summed similarity to each group's members."""
    return sums_by_group(similarity, assignments).T.copy()


def totals_between_groups(similarity: MatrixView, assignments: IntView) -> Floats:
    return sums_by_group(totals_to_groups(similarity, assignments), assignments)


def means_to_groups(totals: Floats, assignments: IntView) -> Floats:
    """Turns each hit's totals, in place, into its mean similarity to each group's other hits."""
    means: MatrixBuffer = totals
    sizes: FloatView = np.maximum(group_sizes(assignments), 1, dtype=np.float32)
    if totals.shape != (len(assignments), len(sizes)):
        raise ValueError("Each hit needs a total for each group.")
    with cython.nogil:
        for hit in range(len(assignments)):
            group = assignments[hit]
            own = means[hit, group] if group >= 0 else 0
            _divide_row(means, hit, sizes)
            if group >= 0:
                means[hit, group] = own / max(sizes[group] - 1, 1)
    return totals


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
@cython.cdivision(True)
def _divide_row(matrix: MatrixBuffer, row: Int, divisors: FloatView) -> cython.void:
    for column in range(matrix.shape[1]):
        matrix[row, column] /= divisors[column]
