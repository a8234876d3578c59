"""Picks a few hits that stand for a list's main topics."""

from collections.abc import Sequence
from itertools import chain, islice

from unbury.results import Cluster

_MOST = 10


def diverse_ranks(clusters: Sequence[Cluster], distinct: Sequence[int]) -> list[int]:
    """A core hit of each of the largest topics, and then the best hits that are in no topic.

    `distinct` are the ranks of the hits that are no copies. Hits of sub-topics covered less.
    """
    chosen: list[int] = []
    for topic in sorted(clusters, key=lambda cluster: -len(cluster.ranks))[:_MOST]:
        choices = chain(sorted(topic.core_ranks), topic.ranks)
        chosen += islice((rank for rank in choices if rank not in chosen), 1)
    if len(chosen) < _MOST:
        placed = {rank for topic in clusters for rank in topic.ranks}
        chosen += sorted((rank for rank in distinct if rank not in chosen), key=placed.__contains__)
    return chosen[:_MOST]
