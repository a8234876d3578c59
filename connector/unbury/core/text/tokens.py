"""Cuts many texts into words at once, with array operations over all their characters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Ints
from unbury.core.text import characters as kind
from unbury.core.text.markup import BREAK, links

Segmenter = Callable[[str], list[int]]  # where words start in text written without spaces


@dataclass(frozen=True)
class Tokens:
    """The arrays have one element for each word of each text, in reading order."""

    text: str  # all the texts, joined
    offsets: Ints  # where each text starts in it, and where the last one ends
    folded: list[str]
    start: Ints
    end: Ints
    hit: Ints  # the number of the token's text
    joined: Flags  # whether a phrase may run on from the token before
    capital: Flags
    script: NDArray[np.uint8]  # a kind from `characters`
    paired: bool  # whether any tokens may be overlapping pairs of characters

    @cached_property
    def run(self) -> Ints:
        """Tokens with the same number here may form a phrase."""
        return (~self.joined).cumsum()

    @cached_property
    def bounds(self) -> Ints:
        """Each text's first token, and then the number of tokens."""
        return self.start.searchsorted(self.offsets)


def tokenize(texts: Sequence[str], segmenter: Segmenter | None = None) -> Tokens:
    """Text written without spaces is cut by the segmenter, or else into overlapping pairs."""
    text = BREAK + BREAK.join(texts) + BREAK * 3
    offsets = np.ones(len(texts) + 1, np.intp)
    offsets[1:] += np.fromiter(map(len, texts), np.intp, len(texts))
    offsets = offsets.cumsum()
    codes = kind.code_points(text)
    letters, kinds = kind.classify(codes)
    for first, last in links(text):
        letters[first:last], kinds[first:last] = 32, kind.BREAK
    _attach_signs(text, letters, kinds)
    folded = letters.tobytes().decode("utf-32-le")

    spaced = bool(kinds.max() <= kind.LETTER)
    if spaced:
        in_word = kinds == kind.LETTER
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0] + 1
        start, end, words = edges[::2], edges[1::2], folded.split()
    else:
        start, end = _cut_scripts(text, kinds, segmenter)
        words = [folded[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]

    gap, after = start[1:] - end[:-1], kinds.take(end[:-1])
    joined = np.zeros(len(start), bool)
    joined[1:] = (gap <= 0) | (gap == 1) & ((after == kind.BLANK) | (after == kind.JOINER))
    joined[1:] |= (gap == 2) & (after == kind.BLANK) & (kinds.take(start[1:] - 1) == kind.BLANK)
    first_tokens = start.searchsorted(offsets)
    hit = np.arange(len(texts)).repeat(first_tokens[1:] - first_tokens[:-1])
    paired = not (spaced or segmenter)
    capital, script = kind.are_capitals(codes.take(start)), kinds.take(start)
    return Tokens(text, offsets, words, start, end, hit, joined, capital, script, paired)


def _attach_signs(text: str, letters: NDArray[np.uint32], kinds: NDArray[np.uint8]) -> None:
    """Makes the signs of C++ and C# part of the word, but not those of a+b or page#top."""
    for sign in ("++", "#"):
        at = text.find(sign)
        while at >= 0:
            stop = at + len(sign)
            if text[at - 1].isalpha() and (sign == "++" or not text[stop].isalpha()):
                if kinds[at - 1] == kind.LETTER:
                    letters[at:stop], kinds[at:stop] = ord(sign[0]), kind.LETTER
            at = text.find(sign, stop)


def _cut_scripts(
    text: str, kinds: NDArray[np.uint8], segmenter: Segmenter | None
) -> tuple[Ints, Ints]:
    in_word = kinds >= kind.LETTER
    begins = np.ones(len(kinds), bool)
    begins[1:] = kinds[1:] != kinds[:-1]
    unspaced = kinds >= kind.HAN
    if segmenter:
        begins[1:] &= (kinds[1:] <= kind.LETTER) | (kinds[:-1] <= kind.LETTER)
        cuts = np.array(segmenter(text), np.intp)
        begins[cuts[kinds[cuts] > kind.LETTER]] = True
        unspaced[:] = False
    bounds = begins.nonzero()[0]
    # A pair starts at every character of a run but its last; a run of one stands as it is.
    starts = in_word & begins
    starts[:-1] |= unspaced[:-1] & ~begins[1:]
    start = starts.nonzero()[0]
    end = bounds[bounds.searchsorted(start, "right")]
    return start, np.where(unspaced[start], np.minimum(end, start + 2), end)
