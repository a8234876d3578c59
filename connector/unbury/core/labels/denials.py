"""Finds a word of a label that some members deny and others affirm."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntView
from cython.cimports.unbury.core.labels.attachments import Attachments

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.negations import denies
from unbury.core.labels.rules import LabelRules

_SIDE = 0.1  # of a topic's hits deny a word of its label, and as many affirm it


@cython.final
@cython.cclass
class Denials:
    _attachments: Attachments
    _least: Int
    _bounds: IntView
    _term: IntView
    _df: IntView
    _hit: IntView
    _original: IntView
    _terms_of: dict[str, list[int]]
    _negates: ByteView  # by hit

    def __init__(self, analysed: AnalysedHits, rules: LabelRules, least: Int) -> None:
        terms = analysed.terms
        self._attachments, self._terms_of = rules.attachments, rules.terms_of
        self._least, self._original = least, analysed.original
        self._bounds, self._hit = terms.tokens.bounds, terms.tokens.hit
        self._term, self._df = terms.term, terms.df
        self._negates = self._attachments.negating_hits

    def opposite(self, members: IntView, label: str) -> tuple[Ints, int] | None:
        """Where the members that say the opposite of the label do so, and in how many tokens."""
        negating: Int = 0
        for hit in members:
            negating += self._negates[hit]
        if negating < self._least:
            return None
        words = [term for part in label.split(JOINT) for term in self._terms_of.get(part, ())]
        for place in range(len(words)):
            word: Int = words[place]
            if not self._df[word] or (denials := self._denials(members, word)) < self._least:
                continue
            least = max(self._least, _SIDE * len({self._original[hit] for hit in members}))
            if denials < least:
                continue
            denying, affirming = self._sides(members, word)
            if self._are_sides(denying, affirming, least):
                other = affirming if denies(label) else denying
                # "No free shipping", if the hits go on as the label does.
                size = min([self._agreeing(token, words[place:]) for token in other])
                return np.array(other, np.intp), size
        return None

    @cython.cfunc
    def _denials(self, members: IntView, word: Int) -> Int:
        denials: Int = 0
        for hit in members:
            if self._negates[hit]:
                for token in range(self._bounds[hit], self._bounds[hit + 1]):
                    if self._term[token] == word and self._attachments.is_denied(token):
                        denials += 1
        return denials

    @cython.cfunc
    def _sides(self, members: IntView, word: Int) -> tuple[list[int], list[int]]:
        """The word's denied uses in the hits that mostly deny it, and its others in the rest."""
        denying, affirming = [], []
        for hit in members:
            denied: list[int] = []
            affirmed: list[int] = []
            for token in range(self._bounds[hit], self._bounds[hit + 1]):
                if self._term[token] == word:
                    (denied if self._attachments.is_denied(token) else affirmed).append(token)
            if len(denied) >= len(affirmed):
                denying += denied
            else:
                affirming += affirmed
        return denying, affirming

    @cython.cfunc
    def _are_sides(self, denying: list[int], affirming: list[int], least: float) -> Flag:
        """Copies count once, unless they are on both sides: a negation is no content word."""
        hits = [{self._hit[token] for token in side} for side in (denying, affirming)]
        one, other = [{self._original[hit] for hit in side} for side in hits]
        counted = [one, other] if one.isdisjoint(other) else hits
        return min(map(len, counted)) >= least

    @cython.cfunc
    def _agreeing(self, token: Int, words: list[int]) -> Int:
        """How many of the words stand there in a row."""
        size: Int = 0
        most = min(len(words), len(self._term) - token)
        while size < most and self._term[token + size] == words[size]:
            size += 1
        return size
