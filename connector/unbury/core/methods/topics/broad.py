"""Joins narrow groups into the few subjects or senses that people see."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    Flag,
    Int,
    IntBuffer,
    IntView,
    MatrixBuffer,
)

from unbury.core.arrays import Floats, Ints
from unbury.core.methods.topics.assignments import group_sizes, totals_between_groups
from unbury.core.similarity.loops import Postings
from unbury.core.tuning import Tuning


def broad_topics(
    similarity: Floats,
    by_words: Floats,
    postings: Postings,
    narrow: Ints,
    threshold: float,
    tuning: Tuning,
) -> Ints:
    """Each narrow group's topic, by average linkage. `narrow` has each hit's group.

    A topic has the number of its first group. A space finds unrelated senses alike, such as two
    bands of one name, so the groups must also share words about as much as any two hits do.
    """
    groups = _Groups(similarity, by_words, postings, narrow)
    least_shared = tuning.broad_words * float(by_words.sum()) / len(narrow) ** 2
    while True:
        one, other = groups.most_alike(threshold, least_shared)
        if one == other:
            return np.asarray(groups.topics)
        if groups.have_own_words(one, other, tuning.own_word_share, tuning.own_word_doubt):
            groups.keep_apart(one, other)
        else:
            groups.join(one, other)


@cython.final
@cython.cclass
class _Groups:
    topics: IntBuffer
    sizes: IntBuffer  # 0 for a group that has joined another
    alike: MatrixBuffer  # the total similarity between two groups
    shared: MatrixBuffer  # the same in words alone
    held: MatrixBuffer  # how many of a group's hits hold each word
    is_apart: ByteBuffer

    def __init__(
        self, similarity: Floats, by_words: Floats, postings: Postings, narrow: Ints
    ) -> None:
        self.sizes = group_sizes(narrow)
        self.topics = np.arange(len(self.sizes))
        self.alike = totals_between_groups(similarity, narrow)
        self.shared = totals_between_groups(by_words, narrow)
        self.held = _holders_by_group(postings.starts, postings.hits, narrow, len(self.sizes))
        self.is_apart = np.zeros(len(self.sizes) ** 2, np.uint8)

    @cython.cfunc
    def most_alike(self, threshold: float, least_shared: float) -> tuple[Int, Int]:
        """Of the pairs that may join; (0, 0) if there is none."""
        groups = len(self.sizes)
        best: tuple[Int, Int] = (0, 0)
        for one in range(groups):
            for other in range(one + 1, groups if self.sizes[one] else 0):
                pairs = self.sizes[one] * self.sizes[other]
                if (
                    pairs
                    and not self.is_apart[one * groups + other]
                    and self.shared[one, other] > least_shared * pairs
                    and self.alike[one, other] / pairs > threshold
                ):
                    best, threshold = (one, other), self.alike[one, other] / pairs
        return best

    @cython.cfunc
    def have_own_words(self, one: Int, other: Int, least_lead: float, doubt: float) -> Flag:
        """Whether each group has a word that most of its hits hold and the other's lack."""
        size, other_size = self.sizes[one] + doubt, self.sizes[other] + doubt
        ahead: float = 0
        behind: float = 0
        for word in range(self.held.shape[1]):
            lead: float = self.held[one, word] * other_size - self.held[other, word] * size
            ahead, behind = max(ahead, lead), max(behind, -lead)
        return min(ahead, behind) / (size * other_size) > least_lead

    @cython.cfunc
    def keep_apart(self, one: Int, other: Int) -> None:
        self.is_apart[one * len(self.sizes) + other] = True

    @cython.cfunc
    def join(self, one: Int, other: Int) -> None:
        for group in range(len(self.sizes)):
            self.alike[one, group] += self.alike[other, group]
            self.alike[group, one] += self.alike[group, other]
            self.shared[one, group] += self.shared[other, group]
            self.shared[group, one] += self.shared[group, other]
            if self.topics[group] == other:
                self.topics[group] = one
        for word in range(self.held.shape[1]):
            self.held[one, word] += self.held[other, word]
        self.sizes[one] += self.sizes[other]
        self.sizes[other] = 0


@cython.cfunc
def _holders_by_group(starts: IntView, holders: IntView, narrow: IntView, groups: Int) -> Floats:
    """A row for each group, and a column for each word that two hits hold."""
    words: Int = 0
    for term in range(len(starts) - 1):
        words += starts[term + 1] - starts[term] >= 2
    result = np.zeros((groups, words), np.float32)
    held: MatrixBuffer = result
    word: Int = 0
    for term in range(len(starts) - 1):
        if starts[term + 1] - starts[term] >= 2:
            for at in range(starts[term], starts[term + 1]):
                if narrow[holders[at]] >= 0:
                    held[narrow[holders[at]], word] += 1
            word += 1
    return result
