"""A gate tells a new topic's documents from the old ones around it, so that those stay put."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Points, stacked
from unbury.core.tuning import SET_TUNING

_MEMBERS = 500  # that it is trained on, at most
_OTHERS = 300, 1000  # the nearest other documents: the fewest and the most
_LANDMARKS = 30  # the nearest old prototypes
_WORDS = 2000


def fit_gate(points: Points, members: Ints, costs: Floats, landmarks: Vectors) -> Prototypes:
    """Ridge regression of the members on 1, and of their surroundings on 0.

    `costs` are those of letting each document in; the landmarks stand for old documents that are
    absent. The threshold is chosen on scores that each document would get if it were left out.
    """
    vectors = points.vectors
    inside = members[:: len(members) // _MEMBERS + 1]
    centre = vectors.take(inside).mixed(csr_array(np.ones((1, len(inside)), np.float32)))
    closeness = np.where(costs > 0, vectors.dot(centre)[:, 0], -np.inf)
    closeness[members] = -np.inf
    wanted = min(np.clip(3 * len(inside), *_OTHERS), np.isfinite(closeness).sum())
    rows = np.append(inside, (-closeness).argsort(kind="stable")[:wanted])
    nearest = (-centre.dot(landmarks)[0]).argsort(kind="stable")[:_LANDMARKS]
    known = stacked([vectors.take(rows), landmarks.take(nearest)])
    targets = np.arange(len(known)) < len(inside)
    inverse = np.linalg.inv(
        known.dot(known) + np.float32(SET_TUNING.ridge) * np.eye(len(known), dtype=np.float32)
    )
    weights = (inverse @ targets).astype(np.float32)
    gate = known.mixed(csr_array(weights[None])).pruned(_WORDS)

    scores = vectors.dot(gate)[:, 0]
    scores[rows] = (targets - weights / inverse.diagonal())[: len(rows)]
    gains = -costs
    gains[members] = 1
    order = (-scores).argsort(kind="stable")
    last = gains[order].cumsum().argmax()
    threshold = scores[order[last : last + 2]].mean()
    return Prototypes(gate, np.array([threshold], np.float32), np.zeros(1, np.int32), 0.0)
