"""Hits as vectors, and the products that say how alike they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Floats, Ints, row_numbers
from unbury.core.loops import best_in_each
from unbury.core.similarity.loops import postings_of, products_with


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
        return products_with(self.words, postings_of(others.words, np.arange(len(others))))

    def dot_dense(self, others: "Vectors") -> Floats:
        products = np.zeros((len(self), len(others)), np.float32)
        for part, other in zip(self.dense, others.dense, strict=True):
            products += part @ other.T
        return products

    def dense_products_among(self, hits: Ints) -> Floats:
        """Of each of these hits, which are ascending, with each other; 0 with itself."""
        is_all = len(hits) == len(self)
        rows = np.concatenate([part if is_all else part[hits] for part in self.dense], axis=1)
        products: Floats = rows @ rows.T
        products.flat[:: len(hits) + 1] = 0
        return products

    @cached_property
    def squares(self) -> Floats:
        """Each hit's similarity to itself."""
        words = np.bincount(row_numbers(self.words), self.words.data**2, len(self))
        return sum((np.vecdot(part, part) for part in self.dense), words.astype(np.float32))
