"""The filters' compiled loops."""

import numpy as np
from cython.cimports.unbury.core.buffers import (
    CodeView,
    DoubleBuffer,
    Flag,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
)

from unbury.core.arrays import Keys
from unbury.core.text.tallies import Tallies


def best_terms(
    tallies: Tallies,
    members: IntView,
    documents: IntView,
    bounds: IntView,
    parents: IntView,
    prior: float,
    least_precision: float,
    most: Int,
) -> list[list[tuple[int, float]]]:
    """For each group, the terms with the highest df · precision³, and their precision.

    `bounds` divides `members` among the groups. A term must occur in two of a group's `documents`.
    Its precision is its df in the group, over `prior` plus its df in the parent (-1: the list).
    """
    cells: IndexView = tallies.bounds
    terms: IndexView = tallies.term
    group_df, parent_df = np.zeros_like(tallies.df), np.zeros_like(tallies.df)
    in_list: IntView = tallies.df
    in_group: IntBuffer = group_df
    in_parent: IntBuffer = parent_df
    document: IntBuffer = np.empty_like(group_df)  # that has the term; -1 once several have it
    repeated: IntBuffer = np.empty_like(group_df)  # starts with the `count` terms that several have
    score: DoubleBuffer = np.empty(len(group_df))  # parallel to `repeated`
    found = []
    for group in range(len(parents)):
        parent = parents[group]
        if parent >= 0 and parent != parents[group - 1]:
            parent_df.fill(0)
            for at in range(bounds[parent], bounds[parent + 1]):
                for cell in range(cells[members[at]], cells[members[at] + 1]):
                    in_parent[terms[cell]] += 1
        group_df.fill(0)
        count: Int = 0
        for at in range(bounds[group], bounds[group + 1]):
            for cell in range(cells[members[at]], cells[members[at] + 1]):
                term = terms[cell]
                in_group[term] += 1
                if in_group[term] == 1:
                    document[term] = documents[at]
                elif document[term] >= 0 and document[term] != documents[at]:
                    document[term], repeated[count] = -1, term
                    count += 1
        around: IntView = in_parent if parent >= 0 else in_list
        for at in range(count):
            precision: float = in_group[repeated[at]] / (around[repeated[at]] + prior)
            score[at] = in_group[repeated[at]] * precision**3 * (precision >= least_precision)
        chosen = []
        for _ in range(min(most, count)):
            best: Int = 0
            for at in range(count):
                if score[at] > score[best]:
                    best = at
            if score[best]:
                chosen.append(repeated[best])
                score[best] = 0
        found.append([(term, in_group[term] / (around[term] + prior)) for term in chosen])
    return found


def spelling_keys(codes: CodeView, start: IntView, end: IntView, lower_ascii: bool) -> Keys:
    """A hash of the exact characters from each start to its end."""
    keys = np.empty(len(start), np.uint64)
    key_of: KeyBuffer = keys
    lowering: Key = ord("a") - ord("A") if lower_ascii else 0
    for token in range(len(start)):
        key: Key = 0
        for at in range(start[token], end[token]):
            is_capital: Flag = ord("A") <= codes[at] <= ord("Z")
            key = key * 0x110005 + codes[at] + (lowering if is_capital else 0)
        key_of[token] = key
    return keys
