"""Hits as vectors, and the products that say how alike they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Floats, Ints, row_numbers, spans
from unbury.core.counting import best_in_each


@dataclass(frozen=True)
class Vectors:
    """A row for each hit, in a sparse part and some dense ones."""

    words: csr_array
    dense: list[Floats]

    def __len__(self) -> int:
        return int(self.words.shape[0])

    def take(self, rows: Ints | slice) -> "Vectors":
        return Vectors(self.words[rows], [part[rows] for part in self.dense])

    def mixed(self, weights: csr_array) -> "Vectors":
        """A weighted sum of these vectors for each row of weights."""
        return Vectors(weights @ self.words, [weights @ part for part in self.dense])

    def unit(self, rows: Ints | slice = slice(None)) -> "Vectors":
        """These rows, each at length 1."""
        return self.mixed(diags_array(1 / np.sqrt(self.squares + 1e-12), format="csr")[rows])

    def pruned(self, most: int) -> "Vectors":
        """With only the weightiest words of each."""
        words, rows = self.words, row_numbers(self.words)
        kept = best_in_each(rows, np.abs(words.data), most)
        cells = rows.take(kept), words.indices.take(kept)
        return Vectors(csr_array((words.data.take(kept), cells), shape=words.shape), self.dense)

    def dot(self, others: "Vectors") -> Floats:
        """The similarity of each of these to each of the others."""
        products = self.dot_dense(others)
        products += self.dot_words(others)
        return products

    def dot_words(self, others: "Vectors") -> Floats:
        """The others may be from a time when fewer words were known."""
        words, known = self.words, others.words.shape[1]
        words = words[:, :known] if words.shape[1] > known else words
        products: Floats = (words @ others.words.T).toarray()
        return products

    def dot_dense(self, others: "Vectors") -> Floats:
        products = np.zeros((len(self), len(others)), np.float32)
        for part, other in zip(self.dense, others.dense, strict=True):
            products += part @ other.T
        return products

    def block(self, hits: Ints) -> tuple["Vectors", Ints]:
        """These hits alone, and the terms that two of them hold, which are its only columns."""
        at, lengths = spans(self.words.indptr, hits)
        terms, values = self.words.indices.take(at), self.words.data.take(at)
        shared = np.bincount(terms, values > 0) >= 2
        kept = shared.take(terms).nonzero()[0]
        columns = (shared.cumsum(dtype=np.int32) - 1).take(terms.take(kept))
        bounds = kept.searchsorted(np.append(0, lengths.cumsum())).astype(np.int32)
        shape = len(hits), np.count_nonzero(shared)
        words = csr_array((values.take(kept), columns, bounds), shape=shape)
        return Vectors(words, [part.take(hits, axis=0) for part in self.dense]), shared.nonzero()[0]

    def similarity(self) -> Floats:
        """Of each hit to each other; 0 to itself. Quadratic, so it is for a block."""
        words = np.zeros(self.words.shape[::-1], np.float32)
        words[self.words.indices, row_numbers(self.words)] = self.words.data
        similarity = self.times([words, *(part.T for part in self.dense)])
        np.fill_diagonal(similarity, 0)
        return similarity

    def times(self, sums: list[Floats]) -> Floats:
        """Each hit's similarity to each sum."""
        products: Floats = self.words @ sums[0]
        for part, columns in zip(self.dense, sums[1:], strict=True):
            products += part @ columns
        return products

    @cached_property
    def squares(self) -> Floats:
        """Each hit's similarity to itself."""
        squares = np.bincount(row_numbers(self.words), self.words.data**2, self.words.shape[0])
        return sum((np.einsum("ij,ij->i", p, p) for p in self.dense), squares.astype(np.float32))
