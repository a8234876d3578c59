"""Assigns documents to groups by their nearest prototype: for samples, streams and long lists."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.similarity.vectors import Vectors

_BLOCK = 4000  # documents scored at a time
# Rounding differs with the batch, so it must never decide.
_TIE = 2e-6  # gives a tie to the earlier group


@dataclass(frozen=True, eq=False)
class Prototypes:
    """A row for each group. A document's group depends on these and on that document alone."""

    vectors: Vectors
    thresholds: Floats  # the fit that each asks for
    families: NDArray[np.int32]  # groups of one family are no rivals
    rivalry: float  # a fit is the best similarity, less this share of the best rival's

    def assign(self, points: Vectors, embedded: Flags | None = None) -> Ints:
        """Each point's group, or -1 if it fits none. `embedded` is as for `similarities`."""
        return self.accepted(*self.nearest(points, embedded))

    def nearest(self, points: Vectors, embedded: Flags | None = None) -> tuple[Ints, Floats]:
        """Each point's nearest group and its fit there, a block of points at a time."""
        groups, fits = np.full(len(points), -1), np.zeros(len(points), np.float32)
        for start in range(0, len(points) if len(self.vectors) else 0, _BLOCK):
            span = slice(start, start + _BLOCK)
            block = points.take(span), None if embedded is None else embedded[span]
            groups[span], fits[span] = self.best(similarities(*block, self.vectors))
        return groups, fits

    def best(self, scores: Floats) -> tuple[Ints, Floats]:
        """From `similarities`: each point's group and its fit; -1 and 0 if it is like none."""
        groups = (scores * (1 - _TIE * np.arange(scores.shape[1], dtype=np.float32))).argmax(axis=1)
        best = fits = scores[np.arange(len(groups)), groups]
        if self.rivalry:
            rivals = scores * (self.families != self.families.take(groups)[:, None])
            fits = best - self.rivalry * rivals.max(axis=1, initial=0)
        return np.where(best > 0, groups, -1), fits.clip(min=0)

    def accepted(self, groups: Ints, fits: Floats) -> Ints:
        return np.where(fits > np.append(self.thresholds, 0).take(groups), groups, -1)


def similarities(points: Vectors, embedded: Flags | None, prototypes: Vectors) -> Floats:
    """Of each point to each prototype.

    If the last dense part is an embedding, `embedded` tells which points have one. The others
    must share a word with the prototype, since a projection alone can make strangers alike.
    """
    by_words, scores = points.dot_words(prototypes), points.dot_dense(prototypes)
    scores += by_words
    if embedded is None:
        scores *= by_words > 0
        return scores
    # A point that lacks either its text or its embedding is judged by the other alone.
    embedding, has_text = prototypes.dense[-1], np.diff(points.words.indptr) > 0
    share = np.einsum("ij,ij->i", embedding, embedding) / (prototypes.squares + 1e-12)
    scores[~embedded] *= (by_words[~embedded] > 0) / (1 - share).clip(min=0.1)
    scores[~has_text] /= np.sqrt(share.clip(min=0.1))
    return scores
