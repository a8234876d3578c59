"""Compiled loops over a matrix of similarities between hits, whose diagonal is 0.

A hit's assignment is its group's number, or -1 if it is in none.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    DoubleBuffer,
    DoubleView,
    Flag,
    FloatBuffer,
    FloatView,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
    MatrixView,
)
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.similarity.loops import Postings


def power_sums(similarity: MatrixView) -> tuple[float, float, float]:
    """The sums of the pairs' similarities, of their squares and of their cubes."""
    total = squares = cubes = 0.0
    with cython.nogil:
        for hit in range(len(similarity)):
            for other in range(hit):
                value: float = similarity[hit, other]
                total += value
                squares += value * value
                cubes += value * value * value
    return total, squares, cubes


def binding_weights(
    similarity: MatrixView, least: float, postings: Postings, idf: FloatView, prior: tuple[int, int]
) -> Floats:
    """For each posting, its term's idf times the share of that term's pairs of hits that are alike.

    Each term starts with the `prior` counts of alike pairs and of pairs. Each hit has length 1.
    """
    starts: IntView = postings.starts
    hits: IntView = postings.hits
    prior_alike: Int = prior[0]
    prior_pairs: Int = prior[1]
    result = np.zeros(len(hits), np.float32)
    weights: FloatBuffer = result
    squares: DoubleBuffer = np.zeros(len(similarity))
    with cython.nogil:
        for term in range(len(starts) - 1):
            start, end = starts[term], starts[term + 1]
            if end - start < 2:
                continue
            alike: Int = prior_alike
            for first in range(start, end):
                for second in range(start, first):
                    alike += similarity[hits[first], hits[second]] > least
            weight = idf[term] * alike / ((end - start) * (end - start - 1) / 2 + prior_pairs)
            for at in range(start, end):
                weights[at] = weight
                squares[hits[at]] += weight * weight
        for at in range(len(hits)):
            weights[at] /= sqrt(squares[hits[at]] + 1e-12)
    return result


def mutual_neighbours(
    similarity: MatrixView, nearest: Int, least: float
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The pairs that are among each other's nearest and this alike, and each hit's sum of them."""
    size = len(similarity)
    needed: DoubleBuffer = np.empty(size)
    highest: DoubleBuffer = np.empty(nearest)  # in the row at hand, ascending
    edges, sums = np.empty(size * size, np.int64), np.zeros(size)
    ends: IntBuffer = edges
    weights: DoubleBuffer = sums
    used: Int = 0
    with cython.nogil:
        for hit in range(size):
            for place in range(nearest):
                highest[place] = least
            for other in range(size):
                if (value := similarity[hit, other]) > highest[0]:
                    place = 0
                    while place + 1 < nearest and highest[place + 1] < value:
                        highest[place] = highest[place + 1]
                        place += 1
                    highest[place] = value
            needed[hit] = highest[0]
            for other in range(hit):
                if (value := similarity[hit, other]) >= max(needed[hit], needed[other]):
                    ends[used], ends[used + 1] = other, hit
                    used += 2
                    weights[hit] += value
                    weights[other] += value
    return edges[:used].reshape(-1, 2), sums


@cython.ccall
def group_sizes(assignments: IntView) -> Ints:
    count: Int = 0
    for group in assignments:
        count = max(count, group + 1)
    result = np.zeros(count, np.intp)
    sizes: IntBuffer = result
    for group in assignments:
        if group >= 0:
            sizes[group] += 1
    return result


def renumbered(assignments: IntView, lone_groups: bool = False) -> Ints:
    """Without gaps in the numbers. A lone hit is in no group, or else in a group of its own."""
    numbers: IntBuffer = group_sizes(assignments)
    count: Int = 0
    for group in range(len(numbers)):
        numbers[group] = count if numbers[group] >= 2 else -1
        count += numbers[group] >= 0
    result = np.empty(len(assignments), np.intp)
    new: IntBuffer = result
    for hit in range(len(new)):
        new[hit] = numbers[assignments[hit]] if assignments[hit] >= 0 else -1
        if new[hit] < 0 and lone_groups:
            new[hit] = count
            count += 1
    return result


def means_to_groups(similarity: MatrixView, assignments: IntView) -> Floats:
    """Each hit's mean similarity to each group's other members."""
    sizes: IntView = group_sizes(assignments)
    totals: MatrixView = _sums_by_group(similarity, assignments, len(sizes))
    result = np.empty((len(assignments), len(sizes)), np.float32)
    means: MatrixBuffer = result
    for group in range(len(sizes)):
        share, own_share = 1.0 / max(sizes[group], 1), 1.0 / max(sizes[group] - 1, 1)
        for hit in range(len(assignments)):
            is_member: Flag = assignments[hit] == group
            means[hit, group] = totals[group, hit] * (own_share if is_member else share)
    return result


def totals_between_groups(similarity: MatrixView, assignments: IntView, groups: Int) -> Floats:
    to_groups = _sums_by_group(similarity, assignments, groups).T.copy()
    return _sums_by_group(to_groups, assignments, groups)


@cython.cfunc
def _sums_by_group(matrix: MatrixView, assignments: IntView, groups: Int) -> Floats:
    result = np.zeros((groups, matrix.shape[1]), np.float32)
    sums: MatrixBuffer = result
    for hit in range(len(matrix)):
        if not -1 <= (group := assignments[hit]) < groups:
            raise IndexError("A hit is in a group that does not exist.")
        if group >= 0:
            _add_row(sums, group, matrix, hit)
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)  # with checks the loop is not vectorised
@cython.wraparound(False)
def _add_row(sums: MatrixBuffer, to: Int, matrix: MatrixView, row: Int) -> cython.void:
    for column in range(matrix.shape[1]):
        sums[to, column] += matrix[row, column]


def average_linkage(
    totals: MatrixBuffer,
    sizes: IntBuffer,
    threshold: float,
    tightness_share: float = 0,
    support: MatrixBuffer | None = None,
) -> Ints:
    """Merges groups while their mean similarity is above the threshold. Overwrites the arrays.

    Tight groups need more: a share of the geometric mean of their own excess over the threshold.
    If `support` is given, its sum between two groups must be positive too. All groups that are
    each other's best match merge in one round. Returns the first group that each one is with.
    """
    count = len(sizes)
    result = np.arange(count)
    merged_into: IntBuffer = result
    left: IntBuffer = np.arange(count)  # its first `count` are the groups that remain
    best: IntBuffer = np.empty(count, np.intp)
    gains: DoubleBuffer = np.empty(count)  # of merging with the best
    shares: DoubleBuffer = np.empty(count)  # 1 / size
    tightness: DoubleBuffer = np.empty(count)
    before = count + 1
    while count < before:
        for at in range(count):
            one = left[at]
            share = shares[one] = 1 / sizes[one]
            excess = totals[one, one] * share * share - threshold
            tightness[one], best[one], gains[one] = sqrt(max(excess, 0) * tightness_share), -1, 0
            for earlier in range(at):
                other = left[earlier]
                excess = totals[one, other] * share * shares[other] - threshold
                gain = excess - tightness[one] * tightness[other]
                if gain <= 0 or (support is not None and support[one, other] <= 0):
                    continue
                if gain > gains[one]:
                    best[one], gains[one] = other, gain
                if gain > gains[other]:
                    best[other], gains[other] = one, gain

        before, count = count, 0
        for at in range(before):
            one, other = left[at], best[left[at]]
            if 0 <= other < one and best[other] == one:
                _merge(totals, other, one)
                if support is not None:
                    _merge(support, other, one)
                sizes[other] += sizes[one]
                merged_into[one] = other
            else:
                left[count] = one
                count += 1
    for one in range(len(merged_into)):
        merged_into[one] = merged_into[merged_into[one]]
    return result


@cython.cfunc
def _merge(totals: MatrixBuffer, kept: Int, gone: Int) -> None:
    for group in range(len(totals)):
        totals[kept, group] += totals[gone, group]
    for group in range(len(totals)):
        totals[group, kept] += totals[group, gone]


def connected_parts(similarity: MatrixView, assignments: IntView) -> Ints:
    """Splits each group into the parts that positive similarities connect."""
    result = np.full(len(assignments), -1, np.intp)
    parts: IntBuffer = result
    waiting: IntBuffer = np.empty(len(assignments), np.intp)  # a stack of the hits to look from
    part: Int = -1
    for first in range(len(assignments)):
        if parts[first] >= 0 or (group := assignments[first]) < 0:
            continue
        part += 1
        parts[first], waiting[0] = part, first
        count: Int = 1
        while count:
            count -= 1
            hit = waiting[count]
            for other in range(first, len(assignments)):
                if assignments[other] == group and parts[other] < 0 and similarity[hit, other] > 0:
                    parts[other], waiting[count] = part, other
                    count += 1
    return result


def strongest_pull(means: MatrixView, threshold: float, weights: DoubleView) -> Ints:
    """For each hit, the group with the highest positive (mean - threshold) * weight."""
    result = np.empty(len(means), np.intp)
    assignments: IntBuffer = result
    for hit in range(len(means)):
        assignments[hit], strongest = -1, 0.0
        for group in range(len(weights)):
            if (pull := (means[hit, group] - threshold) * weights[group]) > strongest:
                assignments[hit], strongest = group, pull
    return result


def memberships(
    means: MatrixView, assignments: IntView, room: IntBuffer, closeness: float, least: float
) -> Flags:
    """A row for each group, true for its own hits and for its secondary ones.

    A secondary hit's mean is above `least`, and above this share of the mean in its own group.
    Each group has `room` for some, which goes to the earliest.
    """
    result = np.zeros((len(room), len(means)), bool)
    is_member: ByteBuffer = result.reshape(-1)
    for hit in range(len(means)):
        own, needed = assignments[hit], least
        if own >= 0:
            is_member[own * len(means) + hit] = True
            needed = max(closeness * means[hit, own], least)
        for group in range(len(room)):
            if means[hit, group] > needed and group != own and room[group]:
                is_member[group * len(means) + hit] = True
                room[group] -= 1
    return result
