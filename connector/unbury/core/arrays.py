"""Array types, and the few array idioms that the core shares."""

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


def df_of(counts: csr_array) -> Ints:
    """How many rows have each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same pattern with other values. A shallow copy spares the constructor's checks."""
    twin = object.__new__(csr_array)
    vars(twin).update(vars(matrix), data=values)
    return twin


def pattern_of(matrix: csr_array) -> csr_array:
    """With a 1 for each stored value."""
    return with_values(matrix, np.ones(len(matrix.data), np.float32))


def row_lengths(matrix: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(matrix, matrix))
    return lengths


def unit_rows(matrix: Floats) -> Floats:
    """Rows scaled to length 1; a zero row stays zero."""
    scaled: Floats = matrix / np.maximum(row_lengths(matrix), 1e-12)[:, None]
    return scaled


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
