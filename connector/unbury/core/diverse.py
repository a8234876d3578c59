"""Picks a few hits that stand for a list's main topics."""

from collections.abc import Sequence
from itertools import chain

from unbury.results import Cluster

_MOST = 10


def diverse_ranks(clusters: Sequence[Cluster], distinct: Sequence[int]) -> list[int]:
    """One hit of each of the largest topics; then of sub-topics; then the best that are left.

    `distinct` are the ranks of the hits that are no copies.
    """
    chosen: list[int] = []
    topics = _largest_first(clusters)
    for topic in topics[:_MOST]:
        choices = chain(sorted(topic.core_ranks), topic.ranks)
        chosen += [rank for rank in choices if rank not in chosen][:1]
    for child in _largest_first([child for topic in topics for child in topic.children]):
        if len(chosen) < _MOST and set(chosen).isdisjoint(child.ranks):
            chosen.append(min(child.core_ranks or child.ranks))
    if len(chosen) < _MOST:
        placed = {rank for topic in topics for rank in topic.ranks}
        chosen += sorted((rank for rank in distinct if rank not in chosen), key=placed.__contains__)
    return chosen[:_MOST]


def _largest_first(clusters: Sequence[Cluster]) -> list[Cluster]:
    return sorted(clusters, key=lambda cluster: -len(cluster.ranks))
