"""The few words of each cluster that set it apart, which are all that WordNet is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Floats, Ints, best_in_each, run_starts, spans
from unbury.core.lexicon.ideas import Ideas

_MEMBERS = 32  # read of each cluster; each has one bit in `holders`
_WORDS = 24  # kept of each cluster
_LEAST_SHARE = 0.08
_LEAST_LIFT = 1.5  # how much commoner in the cluster than outside it


@dataclass(frozen=True)
class Telling:
    """An element for each word, cluster by cluster."""

    cluster: Ints
    term: Ints
    words: list[str]
    share: Floats  # of the members read
    holders: NDArray[np.int64]  # those members, as bits
    read: list[int]  # members of each cluster
    starts: list[int]  # of each cluster's words, and the end of the last

    def span(self, cluster: int) -> slice:
        return slice(self.starts[cluster], self.starts[cluster + 1])

    def holders_of(self, words: Ints) -> tuple[int, int]:
        """How many members hold any of these words of one cluster, and how many were read."""
        holders = reduce(int.__or__, self.holders.take(words).tolist())
        return holders.bit_count(), self.read[self.cluster[words[0]]]


def telling_words(ideas: Ideas, groups: Sequence[Ints]) -> Telling:
    counts = ideas.terms.counts
    hits, vocabulary = counts.shape
    sampled = [members[:: (len(members) - 1) // _MEMBERS + 1] for members in groups]
    sizes = np.fromiter(map(len, sampled), np.intp, len(groups))
    rows = np.concatenate(sampled)
    at, lengths = spans(counts.indptr, rows)
    # One number holds cluster, term and member, so that one sort gathers each word's holders.
    place = np.arange(len(rows)) - (sizes.cumsum() - sizes).repeat(sizes)
    base = (np.arange(len(groups)) * vocabulary * _MEMBERS).repeat(sizes) + place
    keys = base.repeat(lengths) + counts.indices.take(at).astype(np.intp) * _MEMBERS
    keys.sort()
    first = run_starts(keys >> 5).nonzero()[0]
    holders = np.add.reduceat(1 << (keys & 31), first)
    cluster, term = np.divmod(keys.take(first) >> 5, vocabulary)

    share = np.bitwise_count(holders) / sizes.take(cluster)
    size = np.fromiter(map(len, groups), np.intp, len(groups)).take(cluster)
    elsewhere = (ideas.terms.frequency.take(term) - share * size) / np.maximum(hits - size, 1)
    able = ((share >= _LEAST_SHARE) & (share >= _LEAST_LIFT * elsewhere)).nonzero()[0]
    # In a cluster of two, the words of one hit are no more than noise.
    able = able[(share.take(able) > 0.5) | (size.take(able) > 2)]
    able = able.take(best_in_each(cluster.take(able), (share - elsewhere).take(able), _WORDS))
    cluster, term = cluster.take(able), term.take(able)
    words = list(map(ideas.terms.words.__getitem__, term.tolist()))
    starts = cluster.searchsorted(np.arange(len(groups) + 1)).tolist()
    return Telling(
        cluster, term, words, share.take(able), holders.take(able), sizes.tolist(), starts
    )
