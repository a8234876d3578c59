"""The compiled loops over a wordnet's arrays, and over the tokens that are looked up in it."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    IndexView,
    Int,
    IntBuffer,
    IntView,
)

from unbury.core.arrays import Ints
from unbury.core.lexicon.wordnet import PROPER, SURE, Lexicon

_SURE = cython.declare(Int, SURE)
_PROPER = cython.declare(Int, PROPER)
_UNKNOWN = cython.declare(Int, 0)  # among depths
_NOWHERE = cython.declare(Int, 255)
_NEAR = cython.declare(Int, 3)  # the depth down to which a synset counts as its subject's noun does


def join_senses(
    of_term: IntBuffer,
    term: IntView,
    group: IntView,
    sense: IntView,
    is_name: ByteView,
    df: IntView,
) -> None:
    """Joins the words that share their commonest sense, if one of them hardly has another.

    The commonest of them stands for all. A name can only have a name's sense.
    `group` numbers each `term` by its `sense`, which is a stored `MainSense`.
    """
    head: IntBuffer = np.zeros(len(term), np.intp)
    head_df: IntBuffer = np.zeros(len(term), np.intp)
    is_able: ByteBuffer = np.zeros(len(term), bool)
    is_sure: ByteBuffer = np.zeros(len(term), bool)
    for at in range(len(term)):
        if sense[at] and (sense[at] & _PROPER or not is_name[term[at]]):
            is_able[at] = True
            is_sure[group[at]] |= sense[at] & _SURE
            if df[term[at]] > head_df[group[at]]:
                head[group[at]], head_df[group[at]] = term[at], df[term[at]]
    for at in range(len(term)):
        if is_able[at] and is_sure[group[at]]:
            of_term[term[at]] = head[group[at]]


def count_cases(term: IntView, capital: ByteView, joined: ByteView, terms: Int) -> Ints:
    """Two rows: each term's uses with a capital in mid-sentence, and those without a capital."""
    counts = np.zeros((2, terms), np.intp)
    upper: IntBuffer = counts[0]
    lower: IntBuffer = counts[1]
    with cython.nogil:
        for token in range(len(term)):
            upper[term[token]] += capital[token] & joined[token]
            lower[term[token]] += not capital[token]
    return counts


@cython.final
@cython.cclass
class Reach:
    """Walks from any synset to the nouns that stand for subjects, which `anchors` gives."""

    hypernym_starts: IndexView
    hypernyms: IndexView
    related_starts: IndexView
    related: IndexView
    step: float
    # For each synset, the nearest subject above it, and how deep it is there: 1 for its very noun.
    subject: ByteBuffer
    depth: ByteBuffer

    def __init__(self, lexicon: Lexicon, anchors: dict[int, int], step: float) -> None:
        self.hypernym_starts, self.hypernyms = lexicon.hypernyms.flat()
        self.related_starts, self.related = lexicon.related.flat()
        self.step = step
        self.subject, self.depth = np.zeros((2, lexicon.size[1]), np.uint8)
        synset: Int
        for synset, subject in anchors.items():
            self.subject[synset], self.depth[synset] = subject, 1

    def of(self, synset: Int, steps: Int) -> dict[int, float]:
        """Subjects, each with its nearness."""
        found: dict[int, float] = {}
        self._reach(synset, steps, 1.0, found)
        return found

    @cython.cfunc
    def _reach(self, synset: Int, steps: Int, nearness: float, found: dict[int, float]) -> None:
        """Through the nearest hypernym that has a subject, or else by derivation and topic."""
        if (depth := self._depth_of(synset)) != _NOWHERE:
            nearness *= 1 if depth <= _NEAR else self.step
            found[self.subject[synset]] = max(found.get(self.subject[synset], 0), nearness)
        elif steps:
            for at in range(self.related_starts[synset], self.related_starts[synset + 1]):
                self._reach(self.related[at], steps - 1, nearness * self.step, found)
            for at in range(self.hypernym_starts[synset], self.hypernym_starts[synset + 1]):
                self._reach(self.hypernyms[at], steps - 1, nearness * self.step, found)

    @cython.cfunc
    def _depth_of(self, synset: Int) -> Int:
        """Fills the tables as synsets are met. It calls no Python, so no thread sees half of it."""
        if self.depth[synset] == _UNKNOWN:
            self.depth[synset] = _NOWHERE  # which also ends a cycle
            for at in range(self.hypernym_starts[synset], self.hypernym_starts[synset + 1]):
                above = self.hypernyms[at]
                if (depth := self._depth_of(above) + 1) < self.depth[synset]:
                    self.subject[synset], self.depth[synset] = self.subject[above], depth
        return self.depth[synset]
