"""Cuts many texts into words at once, with array operations over all their characters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Ints, Keys, run_starts
from unbury.core.text import characters as kind
from unbury.core.text.markup import BREAK, non_text

Segmenter = Callable[[str], list[int]]  # where words start in text written without spaces
_SIGNS = re.compile(r"(?<=[^\W\d])(?:\+\+|#(?![^\W\d]))")
_BASE = 0x9E3779B97F4A7C15
_BLOCK = 1024
_POWERS = np.full(_BLOCK, _BASE, np.uint64).cumprod()
_INVERSES = np.full(_BLOCK, pow(_BASE, -1, 1 << 64), np.uint64).cumprod()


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
    humped: Ints  # the tokens that have a capital and a small letter after their first letter
    shouted: Ints  # those that start with two capitals
    hashtags: Ints
    with_digit: Ints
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
    texts: Sequence[str],
    segmenter: Segmenter | None = None,
    accents: bool = False,
    read_as: Sequence[str] | None = None,
) -> Tokens:
    """Text written without spaces is cut by the segmenter, or else into overlapping pairs.

    `read_as` are the same texts, with blanks for what is no part of a word.
    """
    text = BREAK + BREAK.join(texts) + BREAK * 3
    offsets = np.ones(len(texts) + 1, np.intp)
    offsets[1:] += np.fromiter(map(len, texts), np.intp, len(texts))
    offsets = offsets.cumsum()
    codes = kind.code_points(text if read_as is None else BREAK + BREAK.join(read_as) + BREAK * 3)
    letters, kinds = kind.classify(codes)
    if accents:
        lower = kind.code_points(text.replace("İ", "I").lower())
        np.copyto(letters, lower, "unsafe", kinds == kind.LETTER)
    marks = (kinds[:-1] >= kind.POINT) & (kinds[:-1] <= kind.COLON)
    marks &= (kinds[1:] >= kind.LETTER) | (kinds[1:] == kind.JOINER)
    for first, last in non_text(text, marks.nonzero()[0].tolist()):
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
    joined[1:] = (gap <= 0) | (gap == 1) & (after >= kind.BLANK) & (after <= kind.POINT)
    joined[1:] |= (gap == 2) & (after == kind.BLANK) & (kinds.take(start[1:] - 1) == kind.BLANK)
    bounds, capitals = start.searchsorted(offsets), kind.are_capitals(codes)
    hashtags = (codes.take(start - 1) == ord("#")).nonzero()[0]
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    digits = (is_digit[1:] & ~is_digit[:-1]).nonzero()[0] + 1  # the first of each run
    del codes  # the keys then reuse its memory, and fresh memory is slow
    return Tokens(
        text=text,
        offsets=offsets,
        folded=str(letters.data, "utf-32-le"),
        key=_keys(letters, start, end),
        start=start,
        end=end,
        hit=np.arange(len(texts)).repeat(bounds[1:] - bounds[:-1]),
        joined=joined,
        capital=capitals.take(start),
        script=kinds.take(start),
        bounds=bounds,
        humped=_tokens_at(start, _humps(capitals, kinds)),
        shouted=(capitals.take(start) & capitals.take(start + 1)).nonzero()[0],
        hashtags=hashtags,
        with_digit=_tokens_at(start, digits),
        paired=not (spaced or segmenter),
    )


def word_keys(words: Sequence[str]) -> Keys:
    """The keys that these folded words have as tokens."""
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    end = lengths.cumsum()
    return _keys(kind.code_points("".join(words)), end - lengths, end)


def _keys(letters: Ints, start: Ints, end: Ints) -> Keys:
    """A polynomial hash of each span, from running sums over the text."""
    blocks = len(letters) // _BLOCK + 1
    sums = np.zeros((blocks, _BLOCK), np.uint64)
    sums.ravel()[1 : len(letters) + 1] = letters
    sums *= _POWERS  # letter i gets _BASE ** i, in two steps, which needs no second large array
    sums *= np.full(blocks, _POWERS[-1]).cumprod()[:, None]
    np.add.accumulate(sums.ravel(), out=sums.ravel())
    keys: Keys = sums.take(end) - sums.take(start)
    keys *= _INVERSES.take(start & _BLOCK - 1)
    keys *= np.full(blocks, _INVERSES[-1]).cumprod().take(start // _BLOCK)
    return keys


def _tokens_at(start: Ints, characters: Ints) -> Ints:
    """Those that hold these characters, each once."""
    tokens: Ints = start.searchsorted(characters, "right") - 1
    return tokens[run_starts(tokens)]


def _humps(capitals: Flags, kinds: NDArray[np.uint8]) -> Ints:
    """The capitals inside words that stand beside a small letter."""
    at = capitals.nonzero()[0]
    at = at[(kinds.take(at - 1) == kind.LETTER) & (kinds.take(at) == kind.LETTER)]
    is_before_small = ~capitals.take(at + 1) & (kinds.take(at + 1) == kind.LETTER)
    humps: Ints = at[~capitals.take(at - 1) | is_before_small]
    return humps


def _attach_signs(text: str, letters: NDArray[np.uint32], kinds: NDArray[np.uint8]) -> None:
    """Makes the signs of C++ and C# part of the word, but not those of a+b or page#top."""
    for at in ((kinds[1:] == kind.SIGN) & (kinds[:-1] == kind.LETTER)).nonzero()[0].tolist():
        if found := _SIGNS.match(text, at + 1):
            span = slice(*found.span())
            letters[span], kinds[span] = ord(found[0][0]), kind.LETTER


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
