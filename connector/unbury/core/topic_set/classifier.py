"""One linear classifier, for users' categories and for the documents that they moved."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Points
from unbury.core.topic_set.gates import stacked
from unbury.core.topic_set.neighbours import Graph
from unbury.core.tuning import SET_TUNING

_WORDS = 2000  # the weightiest of a class
_STEPS = 15  # of the solver, and of spreading
_SEEDS = 10  # the nearest documents of an example
_PEAK = 30  # the documents that a class's spread is scaled by
_THRESHOLDS = np.linspace(0.6, 0.1, 11)  # a tie goes to the strictest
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


def best_threshold(held_out: Floats, is_right: Flags, documents: Floats) -> float:
    """Returns the one with the highest F1, from the scores of examples and of all documents.

    Fewer documents than examples score high if some belong to no class. That gives their share.
    """
    middle = np.median(held_out)
    inside = min((documents >= middle).mean() / (held_out >= middle).mean(), 1)
    recall = (held_out * is_right > _THRESHOLDS[:, None]).mean(axis=1)
    taken = (documents > _THRESHOLDS[:, None]).mean(axis=1) + 1e-9
    return float(_THRESHOLDS[np.argmax(recall / (inside + taken))])


class Spreading:
    """Guesses documents' classes, by spreading those of examples over the neighbour graph."""

    def __init__(self, points: Points) -> None:
        self._graph = Graph.of(points, np.arange(len(points.vectors)))
        self.documents = points.vectors.take(self._graph.documents)

    def guesses(self, examples: Vectors, classes: Ints, count: int) -> Floats:
        if len(self.documents) < 2:
            return np.zeros((len(self.documents), count), np.float32)
        edges, onward = self._graph.edges(), SET_TUNING.category_spread
        walk = diags_array(1 / (edges.sum(axis=1) + 1e-9)) @ edges
        spread = seeds = (indicator(classes, count) @ self._seeds(examples)).T
        for _ in range(_STEPS):
            spread = onward * (walk @ spread) + (1 - onward) * seeds
        spread = spread / (np.sort(spread, axis=0)[-_PEAK:].mean(axis=0) + 1e-9)
        is_best = spread == spread.max(axis=1, keepdims=True)
        return np.asarray((spread / SET_TUNING.category_sure).clip(max=1) * is_best, np.float32)

    def _seeds(self, examples: Vectors) -> Floats:
        """Each example's likeness to its nearest documents, and 0 for the rest.

        It takes more to be near where documents are almost paraphrases of each other.
        """
        likeness = examples.dot(self.documents)
        last = min(_SEEDS, len(self.documents))
        is_nearest = likeness >= np.partition(likeness, -last, axis=1)[:, -last, None]
        usual = SET_TUNING.category_seed * self._graph.cosines.mean(axis=1)
        likeness *= is_nearest & (likeness > usual.clip(min=SET_TUNING.category_likeness))
        return likeness
