"""Okubo, Haraguchi and Shi's method: the Top-N pseudo-cliques of the hits' similarity graph."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, unit_rows, with_values
from unbury.core.graph import pseudo_cliques
from unbury.core.groups import Group, Grouping
from unbury.core.hits.fields import Hit
from unbury.core.space.lsi import features, truncated_svd
from unbury.errors import InputError
from unbury.limits import MAX_EDGES, MAX_GRAPH_HITS
from unbury.results import SearchEffort
from unbury.settings import Settings, Weighting

_TOP = 15
_OWN_DIMENSIONS = 100
_BLOCK = 500  # rows of the similarity matrix held at a time
_ROUNDING = 1e-6  # so that equal hits are linked at delta = 1


def find_cliques(analysed: AnalysedHits, hits: Sequence[Hit], settings: Settings) -> Grouping:
    if len(hits) > MAX_GRAPH_HITS:
        raise InputError(
            f"The cliques method compares all pairs, so it takes at most {MAX_GRAPH_HITS:,} hits, "
            f"not {len(hits):,}. The default method takes more."
        )
    points = unit_rows(_project(analysed, settings))
    if analysed.embeddings is not None:
        points = unit_rows(np.hstack([points, unit_rows(analysed.embeddings)]))
    edges = _edges(points, analysed.original, settings.delta)
    weights = _weights(hits, settings.weighting)
    found = pseudo_cliques(edges, weights, settings.tau, settings.top or _TOP)
    groups = [Group(np.array(each.members), np.array(each.core), each.weight) for each in found]
    return Grouping(groups, SearchEffort(found.finished, found.examined, found.pruned))


def _project(analysed: AnalysedHits, settings: Settings) -> Floats:
    """Uᵀp for each hit p."""
    counts = analysed.classes.counts
    weighed = counts
    if settings.terms == "tfidf":
        weighed = with_values(counts, counts.data * analysed.idf.take(counts.indices))
    if analysed.space:
        return analysed.space.basis.project(weighed, analysed.terms.row)
    # Here each copy counts, so a word that only copies share is still shared.
    with_copies = np.bincount(counts.indices, minlength=counts.shape[1])
    df = np.maximum(analysed.list_df, with_copies.clip(max=2))
    matrix = features(counts[analysed.distinct], df)
    basis, _ = truncated_svd(matrix, _OWN_DIMENSIONS)
    projected: Floats = weighed @ basis
    return projected


def _edges(points: Floats, original: Ints, delta: float) -> Ints:
    """Copies are linked also where the space knows none of their words."""
    edges, total = [], 0
    unplaced = ~points.any(axis=1) & (original >= 0)
    for start in range(0, len(points), _BLOCK):
        cosines = points[start : start + _BLOCK] @ points[start:].T
        rows = unplaced[start : start + _BLOCK].nonzero()[0]
        cosines[rows] = original[start + rows, None] == original[start:]
        alike = (cosines >= max(delta - _ROUNDING, _ROUNDING)).ravel().nonzero()[0]
        one, other = np.divmod(alike, cosines.shape[1])
        edges.append(np.column_stack([one, other])[one < other] + start)
        if (total := total + len(edges[-1])) > MAX_EDGES:
            raise InputError(
                f"More than {MAX_EDGES:,} pairs of hits are alike at delta = {delta}, the limit. "
                "Raise delta, cluster fewer hits, or use the default method."
            )
    return np.concatenate(edges)


def _weights(hits: Sequence[Hit], weighting: Weighting) -> Floats:
    if weighting != "score":
        power = {"rank2": -2.0, "rank": -1.0, "uniform": 0.0}[weighting]
        return np.arange(1.0, len(hits) + 1) ** power
    scores = [hit.get("_score", hit.get("score")) for hit in hits]
    for rank, score in enumerate(scores, 1):
        if not (isinstance(score, Real) and 0 <= float(score) < 1e300):
            raise InputError(
                f"Weighting by score needs a score of 0 or more on every hit, but hit {rank} "
                f"has {score!r}. A search that sorts by a field returns none."
            )
    return np.array(scores, float)
