"""Spells a phrase so that it gives away nothing of a single document."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from unbury.core.text.tokens import Tokens


class SharedSpellings:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    def of(self, spelling: str) -> str | None:
        """The spelling, if two hits have it from a word's start to a word's end.

        If they differ in case, it keeps only the capitals that they agree on.
        """
        text = self._tokens.text
        if len([*islice(self._places(text, spelling), 2)]) == 2:
            return spelling
        places = [*islice(self._places(self._lower, _lower(spelling)), 2)]
        if len(places) < 2:
            return None
        one, other = (text[at : at + len(spelling)] for at in places)
        letters = zip(one, other, _lower(spelling), strict=True)
        return "".join(first if first == second else small for first, second, small in letters)

    @cached_property
    def _lower(self) -> str:
        return _lower(self._tokens.text)

    def _places(self, text: str, spelling: str) -> Iterator[int]:
        """The first in each hit."""
        tokens, at = self._tokens, 0
        starts, ends = tokens.start.data, tokens.end.data
        while spelling and (at := text.find(spelling, at)) >= 0:
            end = at + len(spelling)
            first, last = bisect_left(starts, at), bisect_left(ends, end)
            if first <= last < len(ends) and (starts[first], ends[last]) == (at, end):
                yield at
                at = tokens.offsets.item(tokens.hit.item(first) + 1)
            else:
                at += 1


def _lower(text: str) -> str:
    """Of the same length."""
    return text.replace("İ", "I").lower()
