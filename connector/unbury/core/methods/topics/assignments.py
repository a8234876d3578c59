"""Counts and sums by group. A hit's assignment is its group's number, or -1."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    Flag,
    FloatView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
    Single,
)

from unbury.core.arrays import Floats, Ints
from unbury.core.similarity.postings import Postings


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


def word_totals_to_groups(postings: Postings, assignments: IntView) -> tuple[Floats, Floats]:
    """Each hit's product with each group's summed words, and those sums' squared lengths."""
    starts: IntView = postings.starts
    holders: IntView = postings.holders
    weights: FloatView = postings.weights
    groups = group_count(assignments)
    result = np.zeros((postings.hits, groups), np.float32), np.zeros(groups)
    totals: MatrixBuffer = result[0]
    squares: DoubleBuffer = result[1]
    sums: MatrixBuffer = np.zeros((1, groups), np.float32)  # of one term's weights
    summed: MatrixView = sums
    with cython.nogil:
        for term in range(len(starts) - 1):
            for at in range(starts[term], starts[term + 1]):
                if assignments[holders[at]] >= 0:
                    sums[0, assignments[holders[at]]] += weights[at]
            for at in range(starts[term], starts[term + 1]):
                _add_row(totals, holders[at], summed, 0, weights[at])
            for at in range(starts[term], starts[term + 1]):
                group = assignments[holders[at]]
                if group >= 0:
                    squares[group] += sums[0, group] * sums[0, group]
                    sums[0, group] = 0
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
    sizes: IntView = group_sizes(assignments)
    with cython.nogil:
        for hit in range(len(assignments)):
            for group in range(len(sizes)):
                means[hit, group] /= max(sizes[group] - (assignments[hit] == group), 1)
    return totals
