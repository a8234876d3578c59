"""Links each document to its nearest neighbours, without comparing all pairs."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.graph import PseudoCliques, pseudo_cliques
from unbury.core.similarity.vectors import Vectors
from unbury.core.text.keys import factorise, scramble
from unbury.core.topic_set.encoding import Points
from unbury.core.tuning import SET_TUNING

_CELL = 100  # documents that are looked up together, on average
_CANDIDATES = 1000  # those nearest to a cell's centre, among which its neighbours are sought
_ROUNDS = 2  # of k-means


@dataclass(frozen=True)
class Graph:
    """Its vertices are the distinct documents: copies are one, with a loop."""

    documents: Ints  # the first of each vertex
    vertex_of: Ints  # for each document; -1 if it is left out
    copies: Ints  # for each vertex, itself included
    numbers: Ints  # of each vertex's neighbours
    cosines: Floats

    @classmethod
    def of(cls, points: Points, among: Ints) -> "Graph":
        original = _originals(points).take(among)
        among, original = among[original >= 0], original[original >= 0]
        _, first, vertex, copies = np.unique(
            original, return_index=True, return_inverse=True, return_counts=True
        )
        vertex_of = np.full(len(points.vectors), -1)
        vertex_of[among] = vertex
        if not len(first):
            return cls(first, vertex_of, copies, np.zeros((0, 0), int), np.zeros((0, 0)))
        return cls(among[first], vertex_of, copies, *_nearest_neighbours(points, among[first]))

    @property
    def weights(self) -> Floats:
        """Of each vertex. Copies count only until they would fill a list of neighbours."""
        return np.minimum(self.copies, SET_TUNING.neighbours).astype(np.float32)

    def edges(self) -> csr_array:
        """Nearer neighbours weigh more, whatever their cosine. Copies take up places too."""
        most, copies = SET_TUNING.neighbours, self.weights.astype(np.intp)
        up_to_place = np.append(0, (1 / np.sqrt(1 + np.arange(most))).cumsum())
        taken = np.column_stack([copies - 1, copies[self.numbers] * (self.cosines > 0)])
        weights = np.diff(up_to_place[taken.cumsum(axis=1).clip(max=most)], prepend=0)
        weights *= copies[:, None]
        edges = _links(self.numbers, weights[:, 1:]) + diags_array(weights[:, 0])
        return csr_array(edges + edges.T)

    def cores(self, tau: float) -> PseudoCliques:
        """The pseudo-cliques among documents that are each other's near neighbours."""
        near = slice(min(SET_TUNING.core_neighbours, len(self.copies) // 4 + 1))
        edges = _links(self.numbers[:, near], self.cosines[:, near])
        mutual = edges.minimum(edges.T)
        pairs = np.column_stack(mutual.nonzero())
        return pseudo_cliques(pairs, mutual.sum(axis=1), tau, max(len(self.copies), 1))


def _originals(points: Points) -> Ints:
    """For each point, the first with the same known words and embedding; -1 if it has neither."""
    words = points.vectors.words
    marks = np.append(np.uint64(0), (scramble(words.indices) * (words.data > 0)).cumsum())
    keys = np.diff(marks.take(words.indptr))
    if points.embedded is not None:
        embeddings = points.vectors.dense[-1].view(np.uint32)
        marks = scramble(-np.arange(2, embeddings.shape[1] + 2))
        keys += np.einsum("ij,j->i", embeddings, marks) * points.embedded
    first, number = factorise(keys)
    return np.where(keys > 0, first.take(number), -1)


def _nearest_neighbours(points: Points, among: Ints) -> tuple[Ints, Floats]:
    """Each point's neighbours, nearest first, and their cosines, with 0 for no neighbour.

    The points are sorted into cells by k-means, and each cell is compared with its surroundings.
    """
    vectors, size = points.vectors.unit(among), len(among)
    most = min(SET_TUNING.neighbours, size - 1)
    numbers, cosines = np.zeros((size, most), np.intp), np.zeros((size, most), np.float32)
    if not most:
        return numbers, cosines
    embedded = np.zeros(size, bool) if points.embedded is None else points.embedded[among]
    closeness = _cells(vectors)
    cell_of = closeness.argmax(axis=0)
    for cell in np.unique(cell_of):
        members = (cell_of == cell).nonzero()[0]
        for rows in np.array_split(members, len(members) // (_CANDIDATES // 2) + 1):
            near = closeness[cell].copy()
            near[rows] = np.inf
            around = (-near).argpartition(min(_CANDIDATES, size) - 1)[:_CANDIDATES]
            block = _cosines(vectors, embedded, rows, around)
            best = (-block).argpartition(most - 1, axis=1)[:, :most]
            found = np.take_along_axis(block, best, 1)
            order = (-found).argsort(axis=1, kind="stable")
            numbers[rows] = around[np.take_along_axis(best, order, 1)]
            cosines[rows] = np.take_along_axis(found, order, 1)
    cosines *= cosines > SET_TUNING.weakest_link * cosines[:, :1].clip(min=0)
    return numbers, cosines


def _links(numbers: Ints, weights: Floats) -> csr_array:
    """From each point to its neighbours."""
    size, each = numbers.shape
    graph = csr_array(
        (weights.flatten(), numbers.flatten(), np.arange(size + 1) * each), (size,) * 2
    )
    graph.eliminate_zeros()
    return graph


def _cells(vectors: Vectors) -> Floats:
    """Each centre's similarity to each point."""
    if len(vectors) <= _CANDIDATES:
        return np.zeros((1, len(vectors)), np.float32)
    cells = len(vectors) // _CELL
    centres = vectors.take(np.random.default_rng(0).choice(len(vectors), cells, replace=False))
    for _ in range(_ROUNDS):
        cell_of = centres.dot(vectors).argmax(axis=0)
        centres = vectors.mixed(indicator(cell_of, cells)).pruned(_CELL).unit()
    return centres.dot(vectors)


def _cosines(vectors: Vectors, embedded: Flags, rows: Ints, columns: Ints) -> Floats:
    """0 between points that share no word and have no embeddings, and from one to itself."""
    one, other = vectors.take(rows), vectors.take(columns)
    by_words = one.dot_words(other)
    cosines = one.dot_dense(other) + by_words
    cosines *= ((by_words > 0) | (embedded[rows, None] & embedded[columns])) & (
        rows[:, None] != columns
    )
    return cosines
