"""Picks a few hits that stand for a list's main topics."""

from collections.abc import Sequence
from itertools import filterfalse, islice

from unbury.results import Cluster

_MOST = 10


def diverse_ranks(clusters: Sequence[Cluster], distinct: Sequence[int]) -> list[int]:
    """A core hit of each of the largest topics, and then the best hits that are in no topic.

    `distinct` are the ranks of the hits that are no copies. Hits of sub-topics covered less.
    """
    chosen: list[int] = []
    for topic in sorted(clusters, key=lambda cluster: -len(cluster.ranks))[:_MOST]:
        for rank in sorted(topic.core_ranks) + topic.ranks[:_MOST]:
            if rank not in chosen:
                chosen.append(rank)
                break
    if len(chosen) < _MOST:
        placed = set().union(*[topic.ranks for topic in clusters])
        chosen += islice(filterfalse(placed.__contains__, distinct), _MOST)
        chosen += [rank for rank in distinct[:_MOST] if rank not in chosen]
    return chosen[:_MOST]
