"""Hits whose IDs start with their true group, and what became of them."""

from itertools import chain, zip_longest

import unbury


def hits_of(groups):
    rows = (
        [
            {"id": f"{name}-{n}", **({"text": t} if isinstance(t, str) else t)}
            for n, t in enumerate(texts)
        ]
        for name, texts in groups.items()
    )
    return [hit for hit in chain.from_iterable(zip_longest(*rows)) if hit]


def groups_in(ids):
    return {id_.partition("-")[0] for id_ in ids}


def labels_of(groups, **options):
    """Each group's label in small letters. The clusters must be exactly the groups."""
    clusters = unbury.cluster(hits_of(groups), **options).clusters
    found = {"+".join(sorted(groups_in(c.ids))): c for c in clusters}
    assert {name: len(c.ids) for name, c in found.items()} == {n: len(g) for n, g in groups.items()}
    assert len(clusters) == len(groups)
    return {name: cluster.label.lower() for name, cluster in found.items()}
