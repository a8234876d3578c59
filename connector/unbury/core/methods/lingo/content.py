"""Lingo's content discovery: the vector space model, with each label as a query."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints, row_numbers
from unbury.core.methods.lingo.features import Features
from unbury.core.methods.lingo.loops import matching_hits
from unbury.core.similarity.loops import postings_of
from unbury.core.tuning import Tuning


class Content(NamedTuple):
    """The hits of each label."""

    members: csr_array  # a row for each label, with a 1 in its hits' columns
    is_literal: Flags  # for each of those cells: the member needs no synonym
    qt_factor: Floats  # what synonyms added to each label

    def hits_of(self, label: int) -> tuple[Ints, Ints]:
        """Its members, and the literal ones."""
        span = slice(self.members.indptr[label], self.members.indptr[label + 1])
        hits = self.members.indices[span].astype(np.intp)
        return np.sort(hits), np.sort(hits[self.is_literal[span]])


def find_content(labels: csr_array, features: Features, tuning: Tuning) -> Content:
    """A member has enough of the label, and is near enough beside the label's best hit."""
    hits = np.arange(features.vectors.shape[0])
    postings = postings_of(features.vectors, hits)
    strengths = postings_of(features.strength, hits).weights  # in the same cells
    literal = postings_of(features.literal, hits)
    members, literal_shares, qualities = matching_hits(
        labels, postings, strengths, literal, tuning.lingo_held, tuning.lingo_passing
    )
    is_literal = literal_shares >= tuning.lingo_held
    # Quantity times mean quality is the sum of the qualities.
    added = np.bincount(row_numbers(members), qualities * ~is_literal, labels.shape[0])
    return Content(members, is_literal, 1 + np.log1p(added))
