"""Spells a phrase so that it gives away nothing of a single document."""

from bisect import bisect_left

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
            first = bisect_left(self._start, at)
            starts_word = first < len(self._start) and self._start[first] == at
            if starts_word and self._last(first, len(spelling)) >= 0:
                return self.at(first, spelling)
            at += 1
        return None

    def at(self, first: Int, spelling: str) -> str | None:
        """The same for a spelling that is known to start at this token."""
        keys, length, in_other_case = self._key, len(spelling), ""
        key, last_key = keys[first], keys[self._last(first, length)]
        for token in range(len(keys)):
            if keys[token] == key and self._hit[token] != self._hit[first]:
                last = self._last(token, length)
                if last >= 0 and keys[last] == last_key:
                    other = self._text[self._start[token] : self._end[last]]
                    if other == spelling:
                        return spelling
                    if not in_other_case and _lower(other) == _lower(spelling):
                        in_other_case = other
        if not in_other_case:
            return None
        letters = zip(spelling, in_other_case, _lower(spelling), strict=True)
        return "".join([own if own == theirs else small for own, theirs, small in letters])

    @cython.cfunc
    def _last(self, first: Int, length: Int) -> Int:
        """The token that ends so many characters after this one's start, or -1."""
        last, end = first, self._start[first] + length
        while last + 1 < len(self._end) and self._end[last] < end:
            last += 1
        return last if self._end[last] == end else -1


@cython.cfunc
def _lower(text: str) -> str:
    """Of the same length."""
    return text.replace("İ", "I").lower()
