"""One linear classifier, for users' categories and for the documents that they moved."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Points, stacked
from unbury.core.topic_set.neighbours import Graph
from unbury.core.tuning import SET_TUNING

_FOLDS = 3
_UNLABELLED = 10_000  # documents that the examples spread over
_SPREADING = 15  # examples of a category that do
_WORDS = 2000  # the weightiest of a class
_STEPS = 15  # of the solver, and of spreading
_SEEDS = 10  # the nearest documents of an example
_PEAK = 30  # the documents that a class's spread is scaled by
_PENALTY = 0.5  # the ridge's, for an example


def fit_classifier(
    examples: Vectors, classes: Ints, others: Vectors, guesses: Floats, doubt: float
) -> Prototypes:
    """Ridge regression on examples, and on other points with a guess from 0 to 1 for each class.

    `doubt` is the penalty for those: the higher, the less they weigh.
    """
    from scipy.sparse.linalg import LinearOperator, cg  # slow, and of no use in assigning

    points, count = stacked([examples, others]), guesses.shape[1]
    targets = np.vstack([classes[:, None] == np.arange(count), guesses], dtype=np.float32)
    penalty = np.where(np.arange(len(points)) < len(examples), _PENALTY, doubt).astype(np.float32)

    def product(flat: Floats) -> Floats:
        duals = flat.reshape(targets.shape)
        fitted = sum(part @ (part.T @ duals) for part in (points.words, *points.dense))
        return np.ravel(fitted + penalty[:, None] * duals)

    system = LinearOperator((targets.size,) * 2, product, dtype=np.float32)
    duals = cg(system, targets.ravel(), maxiter=2 * _STEPS)[0].reshape(targets.shape)
    weights = points.mixed(csr_array(duals.T)).pruned(_WORDS)
    thresholds = np.full(count, SET_TUNING.category_score, np.float32)
    return Prototypes(weights, thresholds, np.zeros(count, np.int32), 0.0)


class Trainer:
    """Learns categories from a few examples, with the help of documents that have no category."""

    def __init__(self, examples: Vectors, sizes: Ints, is_rare: Flags, documents: Points) -> None:
        """`sizes` says how many of the examples, in their order, each category has.

        A rare category has no crowd of documents, so spreading would only give it a neighbour's.
        """
        self._examples, self._sizes, self._is_rare = examples, sizes, is_rare
        self.classes = np.repeat(np.arange(len(sizes)), sizes)
        self._ranks = np.concatenate([np.arange(size) for size in sizes])
        total = len(documents.vectors)
        documents = documents.take(np.arange(0, total, total // (_UNLABELLED + 1) + 1))
        self._graph = Graph.of(documents, np.arange(len(documents.vectors)))
        self._documents = documents.vectors.take(self._graph.documents)

    def classifier(self) -> Prototypes:
        return self._fit(np.arange(len(self.classes)))

    def held_out(self) -> tuple[Ints, Floats]:
        """Each example's category and score, by a classifier that was learnt without it."""
        predicted, scores = np.full(len(self.classes), -1), np.zeros(len(self.classes), np.float32)
        for fold in range(_FOLDS):
            is_tested = self._ranks % _FOLDS == fold
            classifier, tested = self._fit(np.flatnonzero(~is_tested)), np.flatnonzero(is_tested)
            predicted[tested], scores[tested] = classifier.nearest(self._examples.take(tested))
        # Examples have length 1, but documents are shortened by their unknown words.
        lengths = np.sqrt(self._documents.squares)
        return predicted, scores * (lengths.mean() if len(lengths) else 1)

    def _fit(self, rows: Ints) -> Prototypes:
        examples, classes, doubt = self._examples, self.classes, SET_TUNING.category_doubt
        spreads = (self._ranks < _SPREADING) & ~self._is_rare[classes]
        guesses = self._guesses(rows[spreads[rows]])
        fitted = fit_classifier(examples.take(rows), classes[rows], self._documents, guesses, doubt)
        fitted.thresholds[self._is_rare] = SET_TUNING.rare_category_score
        return fitted

    def _guesses(self, rows: Ints) -> Floats:
        """Spreads these examples' categories from their nearest documents over the graph."""
        count, onward = len(self._sizes), SET_TUNING.category_spread
        if len(self._documents) < 2:
            return np.zeros((len(self._documents), count), np.float32)
        likeness = self._examples.take(rows).dot(self._documents)
        last = min(_SEEDS, len(self._documents))
        is_nearest = likeness >= np.partition(likeness, -last, axis=1)[:, -last, None]
        # It takes more to be near where documents are almost paraphrases of each other.
        usual = SET_TUNING.category_seed * self._graph.cosines.mean(axis=1)
        likeness *= is_nearest & (likeness > usual.clip(min=SET_TUNING.category_likeness))
        spread = seeds = (indicator(self.classes[rows], count) @ likeness).T
        edges = self._graph.edges()
        walk = diags_array(1 / (edges.sum(axis=1) + 1e-9)) @ edges
        for _ in range(_STEPS):
            spread = onward * (walk @ spread) + (1 - onward) * seeds
        spread = spread / (np.sort(spread, axis=0)[-_PEAK:].mean(axis=0) + 1e-9)
        is_best = spread == spread.max(axis=1, keepdims=True)
        return np.asarray((spread / SET_TUNING.category_sure).clip(max=1) * is_best, np.float32)
