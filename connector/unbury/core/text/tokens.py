# cython: wraparound=False
"""The words of many texts, as arrays, and the keys that they go by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import CodeView, Int, IntView, Key, KeyBuffer

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.characters import Codes, Kinds, code_points

# A key is the sum of letter n times this to the n-th power, from 1. Topic sets store keys.
KEY_BASE = 0x9E3779B97F4A7C15
_BASE = cython.declare(Key, KEY_BASE)

HUMPED = 1  # a capital stands beside a small letter, after the first letter
SHOUTED = 2  # it starts with two capitals
WITH_DIGIT = 4
HASHED = 8  # after a "#"
SIGNED = 16  # after one of @<[{, or it starts with two crosses
BEFORE_COLON = 32


@dataclass(frozen=True)
class Tokens:
    """The arrays have one element for each word of each text, in reading order."""

    text: str  # all the texts, joined
    codes: Codes  # the same, for loops
    offsets: Ints  # where each text starts in it, and where the last one ends
    folded: str  # the same with case and accents folded, and blanks between the words
    letters: Codes  # the same, for loops, but with no word in capitals
    key: Keys  # a hash of the folded word: numbers are much faster to handle than strings
    start: Ints
    end: Ints
    hit: Ints  # the number of the token's text
    joined: Flags  # whether a phrase may run on from the token before
    capital: Flags
    script: Kinds
    bounds: Ints  # each text's first token, and then the number of tokens
    marks: Kinds  # the bits above, which few tokens have
    paired: bool  # whether any tokens may be overlapping pairs of characters

    @cached_property
    def run(self) -> Ints:
        """Tokens with the same number here may form a phrase."""
        return np.cumsum(~self.joined)

    def marked(self, marks: int) -> Ints:
        """The tokens that have any of these marks."""
        return (self.marks & marks).astype(bool).nonzero()[0]

    @property
    def shouted(self) -> Ints:
        return self.marked(SHOUTED)

    @property
    def empty_texts(self) -> int:
        return int(np.count_nonzero(self.bounds[1:] == self.bounds[:-1]))

    def select(self, at: Ints) -> Self:
        """Keeps these tokens, which are in order. One that is given twice is there twice."""
        names = ("key", "start", "end", "hit", "joined", "capital", "script", "marks")
        fields = {name: getattr(self, name).take(at) for name in names}
        return replace(self, bounds=at.searchsorted(self.bounds), **fields)

    def in_capitals(self, at: list[int]) -> Self:
        """Keeps the case of these tokens, which makes them other words."""
        if not at:
            return self
        keys, pieces, done = self.key.copy(), [], 0
        for token in at:
            start, end = self.start.item(token), self.end.item(token)
            word = self.folded[start:end].upper()[: end - start]
            keys[token] = word_key(word)
            pieces += [self.folded[done:start], word]
            done = end
        return replace(self, key=keys, folded="".join([*pieces, self.folded[done:]]))

    def slices(self, text: str, at: Ints | Sequence[int]) -> list[str]:
        """These tokens as they stand in `self.text` or `self.folded`."""
        start: IntView = self.start
        end: IntView = self.end
        tokens: IntView = np.ascontiguousarray(at, np.intp)
        return [text[start[token] : end[token]] for token in tokens]


@cython.final
@cython.cclass
class FoldedWords:
    """Some tokens as strings. Few are ever asked for, so each is cut out when it first is."""

    _folded: str
    _start: IntView
    _end: IntView
    _token: IntView
    _words: list[str | None]

    def __init__(self, tokens: Tokens, at: IntView) -> None:
        self._folded, self._start, self._end = tokens.folded, tokens.start, tokens.end
        self._token, self._words = at, [None] * len(at)

    def __len__(self) -> Int:
        return len(self._token)

    def __getitem__(self, place: Int) -> str:
        if (word := self._words[place]) is None:
            token = self._token[place]
            word = self._words[place] = self._folded[self._start[token] : self._end[token]]
        return word


@cython.ccall
def word_key(word: str) -> Key:
    """The key that this folded word has as a token."""
    key: Key = 0
    for at in range(len(word) - 1, -1, -1):
        key = (key + ord(word[at])) * _BASE
    return key


def span_keys(letters: CodeView, start: IntView, end: IntView) -> Keys:
    """The key of each of these spans of characters."""
    keys = np.empty(len(start), np.uint64)
    key_of: KeyBuffer = keys
    for span in range(len(start)):
        key: Key = 0
        for at in range(end[span] - 1, start[span] - 1, -1):
            key = (key + letters[at]) * _BASE
        key_of[span] = key
    return keys


def word_keys(words: Sequence[str]) -> Keys:
    bounds = np.fromiter(chain([0], map(len, words)), np.intp, len(words) + 1).cumsum()
    return span_keys(code_points("".join(words)), bounds[:-1], bounds[1:])
