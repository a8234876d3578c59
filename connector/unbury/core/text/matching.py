"""Whether a text contains a phrase: by whole words, in any inflection, across no punctuation."""

from collections.abc import Sequence
from functools import lru_cache

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntBuffer, IntView

from unbury.core.arrays import Ints
from unbury.core.text.terms import Terms
from unbury.core.text.vocabulary import stems_of
from unbury.core.text.words import tokenize_in

_SHORT = 100  # characters of a phrase that is read word by word


@cython.final
@cython.cclass
class Concordance:
    """Where each term stands, so that finding a phrase does not read every token."""

    term: IntView
    joined: ByteView
    hit: IntView
    first: IntBuffer  # for each term, its first token
    following: IntBuffer  # for each token, the next of its term, or -1

    def __init__(self, terms: Terms) -> None:
        self.term, self.joined, self.hit = terms.term, terms.tokens.joined, terms.tokens.hit
        self.first = np.full(terms.shape[1], -1, np.intp)
        self.following = np.empty(len(self.term), np.intp)
        with cython.nogil:
            for token in range(len(self.term) - 1, -1, -1):
                term = self.term[token]
                self.following[token], self.first[term] = self.first[term], token

    def occurrences(self, phrase: Sequence[int]) -> Ints:
        """The tokens at which these terms start, as `Terms.find` numbers them."""
        return np.array(self.among(None, phrase), np.intp)

    def among(self, hits: IntView | None, phrase: Sequence[int]) -> list[int]:
        """The same, but only in these hits, which are ascending."""
        starts: list[int] = []
        token: Int = self.first[phrase[0]] if phrase and min(phrase) >= 0 else -1
        place: Int = 0
        while token >= 0:
            while hits is not None and place < len(hits) and hits[place] < self.hit[token]:
                place += 1
            is_among: Flag = hits is None or (place < len(hits) and hits[place] == self.hit[token])
            if is_among and self._stands_at(token, phrase):
                starts.append(token)
            token = self.following[token]
        return starts

    @cython.cfunc
    def _stands_at(self, start: Int, phrase: Sequence[int]) -> Flag:
        if start + len(phrase) > len(self.term):
            return False
        token = start
        term: Int
        for term in phrase:
            if self.term[token] != term or (token > start and not self.joined[token]):
                return False
            token += 1
        return True


def phrase_stems(phrase: str, language: str) -> list[str]:
    """For comparing phrases that no hit need contain."""
    if len(phrase) > _SHORT:
        return _stems(phrase, language)
    stems: list[str] = []
    for word in phrase.split():
        stems += _stems_of_word(word, language)
    return stems


def _stems(text: str, language: str) -> list[str]:
    tokens = tokenize_in([text], language)
    return stems_of(tokens.slices(tokens.text, np.arange(len(tokens.hit))), language)


_stems_of_word = lru_cache(20_000)(_stems)


def contains(words: Sequence[object], part: Sequence[object]) -> bool:
    """Of stems or of terms. Nothing contains the empty phrase."""
    size = len(part)
    return size > 0 and any(words[at : at + size] == part for at in range(len(words) - size + 1))
