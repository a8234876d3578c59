"""Spells a phrase so that it gives away nothing of a single document."""

import cython
from cython.cimports.unbury.core.buffers import Int, IntView, KeyView

from unbury.core.text.tokens import Tokens


@cython.final
@cython.cclass
class SharedSpellings:
    _text: str
    _key: KeyView
    _start: IntView
    _end: IntView
    _hit: IntView

    def __init__(self, tokens: Tokens) -> None:
        self._text, self._key = tokens.text, tokens.key
        self._start, self._end, self._hit = tokens.start, tokens.end, tokens.hit

    def of(self, spelling: str) -> str | None:
        """One hit's spelling, if a second has it too from a word's start to a word's end.

        If they differ in case, it keeps only the capitals that they agree on.
        """
        at: Int = 0
        while spelling and (at := self._text.find(spelling, at)) >= 0:
            first = _place(self._start, at)
            if first >= 0 and _place(self._end, at + len(spelling)) >= first:
                return self.at(first, spelling)
            at += 1
        return None

    def at(self, first: Int, spelling: str) -> str | None:
        """The same for a spelling that is known to start at this token."""
        key, hit, length, lower = (
            self._key[first],
            self._hit[first],
            len(spelling),
            _lower(spelling),
        )
        in_other_case = ""
        for token in range(len(self._key)):
            if self._key[token] == key and self._hit[token] != hit:
                start = self._start[token]
                other = self._text[start : start + length]
                if _lower(other) == lower and _place(self._end, start + length) >= 0:
                    if other == spelling:
                        return spelling
                    in_other_case = in_other_case or other
        if not in_other_case:
            return None
        letters = zip(spelling, in_other_case, lower, strict=True)
        return "".join([own if own == theirs else small for own, theirs, small in letters])


@cython.cfunc
def _place(ascending: IntView, value: Int) -> Int:
    """Its first position, or -1."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low if low < len(ascending) and ascending[low] == value else -1


@cython.cfunc
def _lower(text: str) -> str:
    """Of the same length."""
    return text.replace("İ", "I").lower()
