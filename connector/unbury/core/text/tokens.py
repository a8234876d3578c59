"""Cuts many texts into words at once, with array operations over all their characters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text import characters as kind
from unbury.core.text.markup import BREAK, non_text

Segmenter = Callable[[str], list[int]]  # where words start in text written without spaces
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.full(1024, _BASE, np.uint64).cumprod()


@dataclass(frozen=True)
class Tokens:
    """The arrays have one element for each word of each text, in reading order."""

    text: str  # all the texts, joined
    offsets: Ints  # where each text starts in it, and where the last one ends
    folded: str  # the same with case and accents folded, and blanks between the words
    key: Keys  # a hash of the folded word: numbers are much faster to handle than strings
    start: Ints
    end: Ints
    hit: Ints  # the number of the token's text
    joined: Flags  # whether a phrase may run on from the token before
    capital: Flags
    script: NDArray[np.uint8]  # a kind from `characters`
    bounds: Ints  # each text's first token, and then the number of tokens
    paired: bool  # whether any tokens may be overlapping pairs of characters

    @cached_property
    def run(self) -> Ints:
        """Tokens with the same number here may form a phrase."""
        return (~self.joined).cumsum()

    def slices(self, text: str, at: Ints) -> list[str]:
        """These tokens as they stand in `self.text` or `self.folded`."""
        spans = zip(self.start.take(at).tolist(), self.end.take(at).tolist(), strict=True)
        return [text[start:end] for start, end in spans]


def tokenize(
    texts: Sequence[str], segmenter: Segmenter | None = None, accents: bool = False
) -> Tokens:
    """Text written without spaces is cut by the segmenter, or else into overlapping pairs."""
    text = BREAK + BREAK.join(texts) + BREAK * 3
    offsets = np.ones(len(texts) + 1, np.intp)
    offsets[1:] += np.fromiter(map(len, texts), np.intp, len(texts))
    offsets = offsets.cumsum()
    codes = kind.code_points(text)
    letters, kinds = kind.classify(codes)
    if accents:
        lower = kind.code_points(text.replace("İ", "I").lower())
        np.copyto(letters, lower, "unsafe", kinds == kind.LETTER)
    for first, last in non_text(text):
        letters[first:last], kinds[first:last] = 32, kind.BREAK
    _attach_signs(text, letters, kinds)
    spaced = bool(kinds.max() <= kind.LETTER)
    if spaced:
        in_word = kinds == kind.LETTER
        start, end = ((in_word[1:] != in_word[:-1]).nonzero()[0] + 1).reshape(-1, 2).T.copy()
    else:
        start, end = _cut_scripts(text, kinds, segmenter)

    gap, after = start[1:] - end[:-1], kinds.take(end[:-1])
    joined = np.zeros(len(start), bool)
    joined[1:] = (gap <= 0) | (gap == 1) & ((after == kind.BLANK) | (after == kind.JOINER))
    joined[1:] |= (gap == 2) & (after == kind.BLANK) & (kinds.take(start[1:] - 1) == kind.BLANK)
    bounds = start.searchsorted(offsets)
    return Tokens(
        text=text,
        offsets=offsets,
        folded=str(letters.data, "utf-32-le"),
        key=_keys(letters, start, end),
        start=start,
        end=end,
        hit=np.arange(len(texts)).repeat(bounds[1:] - bounds[:-1]),
        joined=joined,
        capital=kind.are_capitals(codes.take(start)),
        script=kinds.take(start),
        bounds=bounds,
        paired=not (spaced or segmenter),
    )


def word_keys(words: Sequence[str]) -> Keys:
    """The keys that these folded words have as tokens."""
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    end = lengths.cumsum() + 1
    return _keys(kind.code_points(" " + "".join(words)), end - lengths, end)


def _keys(letters: Ints, start: Ints, end: Ints) -> Keys:
    """A polynomial hash of each span, from running sums over the text. No span starts at 0."""
    size = len(letters)
    blocks = np.full(size // len(_POWERS) + 1, _POWERS[-1]).cumprod()
    powers = (blocks[:, None] * _POWERS).ravel()  # _BASE ** (i + 1025), and faster than a cumprod
    sums = np.multiply(letters, powers[:size], dtype=np.uint64, casting="unsafe")
    sums.cumsum(out=sums)
    keys: Keys = (sums.take(end - 1) - sums.take(start - 1)) * powers.take(
        size - start, mode="clip"
    )
    return keys * np.uint64(pow(_BASE, -size, 1 << 64))


def _attach_signs(text: str, letters: NDArray[np.uint32], kinds: NDArray[np.uint8]) -> None:
    """Makes the signs of C++ and C# part of the word, but not those of a+b or page#top."""
    for sign in ("++", "#"):
        at = text.find(sign)
        while at >= 0:
            stop = at + len(sign)
            ends_word = text[at - 1].isalpha() and (sign == "++" or not text[stop].isalpha())
            if ends_word and kinds[at - 1] == kind.LETTER:
                letters[at:stop], kinds[at:stop] = ord(sign[0]), kind.LETTER
            at = text.find(sign, stop)


def _cut_scripts(
    text: str, kinds: NDArray[np.uint8], segmenter: Segmenter | None
) -> tuple[Ints, Ints]:
    in_word = kinds >= kind.LETTER
    begins = np.ones(len(kinds), bool)
    begins[1:] = kinds[1:] != kinds[:-1]
    unspaced = kinds >= kind.HIRAGANA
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
