"""Array types, and the few array idioms that the core shares."""

from copy import copy

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]  # hashes


def run_starts(ordered: NDArray[np.generic]) -> Flags:
    """True where an element differs from the one before it."""
    starts = np.empty(len(ordered), bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def indicator(groups: Ints, size: int, weights: Floats | None = None) -> csr_array:
    """A row for each group, with a 1 or the weight in its members' columns. -1 is no group."""
    members = (groups >= 0).nonzero()[0]
    values = np.ones(len(members)) if weights is None else weights.take(members)
    cells = groups.take(members), members
    return csr_array((values.astype(np.float32), cells), shape=(size, len(groups)))


def row_numbers(matrix: csr_array) -> Ints:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same pattern with other values. A shallow copy spares the constructor's checks."""
    twin = copy(matrix)
    twin.data = values
    return twin


def scaled_rows(matrix: csr_array, scales: Floats) -> csr_array:
    return with_values(matrix, matrix.data * scales.repeat(matrix.indptr[1:] - matrix.indptr[:-1]))


def row_lengths(matrix: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(matrix, matrix))
    return lengths


def unit_rows(matrix: Floats) -> Floats:
    """Rows scaled to length 1; a zero row stays zero."""
    scaled: Floats = matrix / np.maximum(row_lengths(matrix), 1e-12)[:, None]
    return scaled


def scramble(numbers: Ints) -> Keys:
    """A fixed pseudo-random number for each number, so that sums of them identify bags."""
    mixed: Keys = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(31)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(29)
    return mixed


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """range(start, start + length) for each pair, end to end."""
    ends = lengths.cumsum()
    numbers: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts + lengths - ends).repeat(
        lengths
    )
    return numbers


def spans(bounds: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The positions in these rows, end to end, and each row's length. `bounds` is as an indptr."""
    starts = bounds.take(rows)
    lengths = bounds.take(rows + 1) - starts
    return ranges(starts, lengths), lengths


def commonest(counts: Ints, least: int, most: int) -> Ints:
    """Positions of up to `most` counts of `least` or more: highest first, then as given."""
    return (-counts).argsort(kind="stable")[: min(most, int(np.count_nonzero(counts >= least)))]
