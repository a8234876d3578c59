"""Picks a first page that stays relevant and shows more of a list's topics."""

from collections.abc import Sequence

import numpy as np

from unbury.core.arrays import Ints
from unbury.results import Cluster

_PAGE = 10
_PROMOTION = 6  # more shows more topics and fewer relevant hits; benchmarks/refine.py measures both


def diverse_ranks(clusters: Sequence[Cluster], ranks: Sequence[int]) -> list[int]:
    """The best ten of these ranks, when one hit of each topic counts as ranked six times higher.

    The other hits keep their order, because a topic's second hit is as likely to be relevant as
    any hit of its rank. The top hit always comes first.
    """
    promoted = {_representative(topic) for topic in clusters if topic.ranks}.intersection(ranks)
    others = sorted(
        promoted.union(ranks[:_PAGE]).difference(ranks[:1]),
        key=lambda rank: (rank / _PROMOTION if rank in promoted else rank, rank),
    )
    return [*ranks[:1], *others][:_PAGE]


def ranks_without_copies(original: Ints) -> list[int]:
    """A hit with no words to compare is no copy."""
    is_kept = (original < 0) | (original == np.arange(len(original)))
    return list((is_kept.nonzero()[0] + 1).tolist())


def _representative(topic: Cluster) -> int:
    """A topic's best hit if that is in the upper half of the page, and else its best core hit."""
    best = topic.ranks[0]
    return best if best <= _PAGE // 2 else min(topic.core_ranks, default=best)
