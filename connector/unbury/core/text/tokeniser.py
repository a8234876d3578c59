# cython: wraparound=False
"""Cuts many texts into words at once, in compiled loops over their characters."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    CodeBuffer,
    CodeView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
)

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text import characters, tokens
from unbury.core.text.characters import Codes, Kinds, classify, code_points
from unbury.core.text.links import non_text
from unbury.core.text.markup import BREAK
from unbury.core.text.tokens import KEY_BASE, Tokens

Segmenter = Callable[[str], list[int]]  # where words start in text written without spaces
_SIGNS = re.compile(r"(?<=[^\W\d])(?:\+\+|#(?![^\W\d]))")
_BEFORE_UNIT = re.compile(r"(?:[.,/][0-9]{1,6}){1,3}[a-zA-Zµ]")
_ACRONYM_MARK = re.compile('(?<=[\u05d0-\u05ea])["\u05f4](?=[\u05d0-\u05ea])')  # of Hebrew
_ALEF = cython.declare(Int, 0x05D0)
_BASE = cython.declare(Key, KEY_BASE)

_CAPITALS = cython.declare(ByteView, characters.CAPITALS)
_BREAK = cython.declare(Int, characters.BREAK)
_SIGN = cython.declare(Int, characters.SIGN)
_BLANK = cython.declare(Int, characters.BLANK)
_POINT = cython.declare(Int, characters.POINT)
_LETTER = cython.declare(Int, characters.LETTER)
_HIRAGANA = cython.declare(Int, characters.HIRAGANA)
_HUMPED = cython.declare(Int, tokens.HUMPED)
_SHOUTED = cython.declare(Int, tokens.SHOUTED)
_WITH_DIGIT = cython.declare(Int, tokens.WITH_DIGIT)
_HASHED = cython.declare(Int, tokens.HASHED)
_SIGNED = cython.declare(Int, tokens.SIGNED)
_BEFORE_COLON = cython.declare(Int, tokens.BEFORE_COLON)


def tokenize(
    texts: Sequence[str],
    segmenter: Segmenter | None = None,
    accents: bool = False,
    read_as: Sequence[str] | None = None,
) -> Tokens:
    """Text written without spaces is cut by the segmenter, or else into overlapping pairs.

    `read_as` are the same texts, with blanks for what is no part of a word.
    """
    reader = _Reader(texts, segmenter, accents, read_as)
    key, capital, marks = reader.spell()
    offsets = np.fromiter(chain([0], map(len, texts)), np.intp, len(texts) + 1)
    offsets = (offsets + len(BREAK)).cumsum()
    bounds = reader.starts.searchsorted(offsets)
    return Tokens(
        text=reader.text,
        codes=reader.text_codes,
        offsets=offsets,
        folded=reader.folded,
        letters=np.asarray(reader.letters),
        key=key,
        start=reader.starts,
        end=reader.ends,
        hit=np.arange(len(texts)).repeat(bounds[1:] - bounds[:-1]),
        joined=reader.joins(),
        capital=capital,
        script=np.asarray(reader.kinds).take(reader.starts),
        bounds=bounds,
        marks=marks,
        paired=reader.has_other_scripts and not segmenter,
    )


def _joined(texts: Sequence[str]) -> str:
    """With breaks at both ends, so that every word has neighbours to look at."""
    return BREAK.join(["", *(texts or [""]), BREAK * 2])


def _marks(kinds: Kinds) -> Ints:
    """Where the signs are, and other punctuation that no blank follows."""
    is_filled = kinds != characters.BLANK
    is_mark = (kinds[:-1] < characters.LETTER) & is_filled[:-1] & is_filled[1:]
    return np.flatnonzero(is_mark | (kinds[:-1] == characters.SIGN))


@cython.final
@cython.cclass
class _Reader:
    """The characters of the joined texts, and then the words that they make."""

    text: str
    text_codes: Codes
    folded: str
    codes: CodeView  # as they are read
    letters: CodeBuffer
    kinds: ByteBuffer
    has_other_scripts: Flag
    starts: Ints
    ends: Ints
    start: IntView
    end: IntView

    def __init__(
        self,
        texts: Sequence[str],
        segmenter: Segmenter | None,
        accents: bool,
        read_as: Sequence[str] | None,
    ) -> None:
        self.text = _joined(texts)
        self.text_codes = code_points(self.text)
        codes = self.text_codes if read_as is None else code_points(_joined(read_as))
        letters, kinds = classify(codes)
        if accents:
            lower = code_points(self.text.replace("İ", "I").lower())
            np.copyto(letters, lower, where=kinds == characters.LETTER)
        self.codes, self.letters, self.kinds = codes, letters, kinds
        self.read_punctuation(_marks(kinds))
        self.folded = str(letters.data, "utf-32-le")
        # In the scripts that have spaces, the runs of letters are the words.
        is_letter = kinds >= characters.LETTER
        edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
        self.start = self.starts = edges[::2] + 1
        self.end = self.ends = edges[1::2] + 1
        self.has_other_scripts = kinds.max() > characters.LETTER
        if self.has_other_scripts:
            self.cut_runs(segmenter(self.text) if segmenter else None)

    @cython.cfunc
    def read_punctuation(self, mark: IntView) -> None:
        """Blanks links. Makes the signs of C++ and C# letters, but not those of a+b or page#top."""
        kinds = self.kinds
        for start, end in non_text(self.text, self.codes, kinds, mark):
            self.overwrite(start, end, ord(" "), _BREAK)
        for at in mark:
            is_suffix: Flag = kinds[at] == _SIGN and kinds[at - 1] == _LETTER
            if is_suffix and (found := _SIGNS.match(self.text, at)):
                self.overwrite(at, found.end(), self.codes[at], _LETTER)
            elif self.codes[at + 1] >= _ALEF and _ACRONYM_MARK.match(self.text, at):
                self.overwrite(at, at + 1, ord('"'), _LETTER)
            elif self.follows_number(at) and (found := _BEFORE_UNIT.match(self.text, at)):
                for inside in range(at, found.end() - 1):  # or 2.5mg would be read as 5mg
                    self.overwrite(inside, inside + 1, self.codes[inside], _LETTER)

    @cython.cfunc
    @cython.exceptval(-1)
    def follows_number(self, at: Int) -> Flag:
        start = at
        while start and ord("0") <= self.letters[start - 1] <= ord("9"):
            start -= 1
        return start < at and self.kinds[start - 1] != _LETTER and self.kinds[at + 1] == _LETTER

    @cython.cfunc
    def overwrite(self, start: Int, end: Int, letter: Int, kind: Int) -> None:
        for at in range(start, end):
            self.letters[at], self.kinds[at] = letter, kind

    @cython.cfunc
    def cut_runs(self, cuts: list[int] | None) -> None:
        """A word is of one script. Without spaces it is a pair, or runs from cut to cut."""
        kinds, run_start, run_end = self.kinds, self.start, self.end
        is_segmented: Flag = cuts is not None
        is_cut: ByteBuffer = np.zeros(len(kinds), bool) if is_segmented else kinds
        cut: Int
        for cut in cuts or ():
            is_cut[cut] = True
        # Each letter of another script may start a word, and so may the letter after it.
        others = int(np.count_nonzero(np.asarray(kinds) > characters.LETTER))
        starts, ends = np.empty((2, len(run_start) + 2 * others), np.intp)
        start_of: IntBuffer = starts
        end_of: IntBuffer = ends
        size: Int = 0
        with cython.nogil:
            for run in range(len(run_start)):
                end = run_start[run]
                while end < run_end[run]:
                    start, script = end, kinds[end]
                    end += 1
                    if script > _LETTER and is_segmented:
                        while kinds[end] > _LETTER and not is_cut[end]:
                            end += 1
                    else:
                        while kinds[end] == script:
                            end += 1
                        while script >= _HIRAGANA and start + 2 < end:
                            start_of[size], end_of[size] = start, start + 2
                            start, size = start + 1, size + 1
                    start_of[size], end_of[size] = start, end
                    size += 1
        self.start = self.starts = starts[:size]
        self.end = self.ends = ends[:size]

    @cython.cfunc
    def spell(self) -> tuple[Keys, Flags, Kinds]:
        """Each word's key, whether it has a capital, and its marks."""
        codes, letters, is_capital, size = self.codes, self.letters, _CAPITALS, len(self.start)
        start_of, end_of = self.start, self.end
        keys, capitals = np.empty(size, np.uint64), np.empty(size, bool)
        key_of: KeyBuffer = keys
        capital: ByteBuffer = capitals
        marks = np.empty(size, np.uint8)
        mark: ByteBuffer = marks
        with cython.nogil:
            for token in range(size):
                start, end = start_of[token], end_of[token]
                key: Key = 0
                upper: Int = 0
                digits: Int = 0
                for at in range(end - 1, start - 1, -1):
                    key = (key + letters[at]) * _BASE
                    upper += is_capital[codes[at]]
                    digits += (letters[at] >= ord("0")) & (letters[at] <= ord("9"))
                is_capitalised, before = is_capital[codes[start]], codes[start - 1]
                is_shouted: Flag = is_capitalised + is_capital[codes[start + 1]] == 2
                key_of[token], capital[token] = key, is_capitalised
                is_humped: Flag = upper > is_capitalised and self.has_hump(start, end)
                mark[token] = _HUMPED * is_humped | _SHOUTED * is_shouted
                mark[token] |= _WITH_DIGIT * (digits > 0) | _HASHED * (before == ord("#"))
                is_crossed: Flag = letters[start] == letters[start + 1] == ord("x")
                if is_crossed or before in (ord("@"), ord("<"), ord("["), ord("{")):
                    mark[token] |= _SIGNED
                if codes[end] in (ord(":"), ord("\N{FULLWIDTH COLON}")):
                    mark[token] |= _BEFORE_COLON
        return keys, capitals, marks

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def has_hump(self, start: Int, end: Int) -> Flag:
        """Whether a capital inside the word stands beside a small letter."""
        for at in range(start + 1, end):
            if _CAPITALS[self.codes[at]] and self.kinds[at] == _LETTER:
                is_before_small: Flag = at + 1 < end and not _CAPITALS[self.codes[at + 1]]
                if is_before_small or not _CAPITALS[self.codes[at - 1]]:
                    return True
        return False

    @cython.cfunc
    def joins(self) -> Flags:
        """Which words a phrase may run on to."""
        kinds, start, end = self.kinds, self.start, self.end
        joins = np.zeros(len(start), bool)
        joined: ByteBuffer = joins
        for token in range(1, len(start)):
            gap, after = start[token] - end[token - 1], kinds[end[token - 1]]
            if gap == 1:
                joined[token] = _BLANK <= after <= _POINT
            elif gap == 2 or (gap == 3 and self.codes[start[token] - 2] in (ord("&"), ord("+"))):
                joined[token] = after == _BLANK and kinds[start[token] - 1] == _BLANK
            else:
                joined[token] = gap <= 0
        return joins
