"""How much commoner each term is in a group than around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, row_numbers, spans
from unbury.core.counting import count_pairs


@dataclass(frozen=True)
class Contrast:
    """The arrays have an element for each term of each group, group by group."""

    read: list[Ints]  # the members of each group that were read
    group: Ints
    term: Ints
    df: Ints  # among the members read
    share: Floats  # of the members
    share_around: Floats  # of the other hits of its parent


def contrast(
    counts: csr_array,
    groups: Sequence[Ints],
    parents: Sequence[int],
    *,
    list_df: Ints,
    list_size: int,
    most_read: int,
    least_df: int,
) -> Contrast:
    """Sets each group against its parent, or against the whole list where that is -1."""
    read = [members[:: (len(members) - 1) // most_read + 1] for members in groups]
    sizes, read_sizes = np.array([[*map(len, groups)], [*map(len, read)]])
    at, lengths = spans(counts.indptr, np.concatenate(read))
    owners = np.arange(len(groups)).repeat(read_sizes).repeat(lengths)
    held = count_pairs(owners, counts.indices.take(at), (len(groups), counts.shape[1]))
    kept = (held.data >= least_df).nonzero()[0]
    group, term = row_numbers(held).take(kept), held.indices.take(kept)
    df, parent = held.data.take(kept).astype(np.intp), np.take(parents, group)

    size, scale = sizes.take(group), sizes / read_sizes
    inside, around = df * scale.take(group), list_df.take(term).astype(float)
    if len(nested := (parent >= 0).nonzero()[0]):
        around[nested] = held[parent[nested], term[nested]] * scale.take(parent[nested])
    others = np.where(parent < 0, list_size, sizes.take(parent)) - size
    return Contrast(read, group, term, df, inside / size, (around - inside) / others.clip(1))
