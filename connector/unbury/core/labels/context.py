"""The few distinctive words of each cluster, which are all that WordNet is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, spans
from unbury.core.counting import best_in_each
from unbury.core.labels.distinctive import contrast
from unbury.core.text.terms import Terms
from unbury.core.tuning import Tuning

_READ = 32  # members of each cluster


@dataclass(frozen=True)
class Context:
    """An element for each word, cluster by cluster. Synonyms stay apart."""

    cluster: Ints
    term: Ints
    words: list[str]
    share: Floats  # of the members read
    lead: Floats  # over the share of the other hits
    starts: list[int]  # of each cluster's words, and the end of the last
    read: list[Ints]  # the members of each cluster that were read
    counts: csr_array  # of all hits' terms

    def span(self, cluster: int) -> slice:
        return slice(self.starts[cluster], self.starts[cluster + 1])

    def members_with(self, cluster: int, terms: Ints) -> int:
        """How many of the members read hold any of these terms."""
        at, lengths = spans(self.counts.indptr, self.read[cluster])
        is_wanted = (self.counts.indices.take(at)[:, None] == terms).any(axis=1)
        return len({*self.read[cluster].repeat(lengths)[is_wanted].tolist()})


def context_words(terms: Terms, groups: Sequence[Ints], tuning: Tuning) -> Context:
    found = contrast(
        terms.counts,
        groups,
        [-1] * len(groups),
        list_df=terms.df,
        list_size=terms.shape[0],
        most_read=_READ,
        least_df=1,
    )
    share, around = found.share, found.share_around
    able = (share >= tuning.context_share) & (share >= tuning.context_lift * around)
    # In a cluster of two, the words of one hit are no more than noise.
    able &= (found.df > 1) | np.take([len(members) > 2 for members in groups], found.group)
    kept = able.nonzero()[0]
    lead = share - around
    kept = kept.take(best_in_each(found.group.take(kept), lead.take(kept), tuning.context_words))
    cluster, term = found.group.take(kept), found.term.take(kept)
    words = list(map(terms.words.__getitem__, term.tolist()))
    starts = cluster.searchsorted(np.arange(len(groups) + 1)).tolist()
    return Context(
        cluster, term, words, share.take(kept), lead.take(kept), starts, found.read, terms.counts
    )
