"""Finds the spellings that two documents share, and the usual case of a word in capitals."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.text.tokens import Tokens

_VOTERS = 12  # hits that vote on a word's case
_LONGEST_ACRONYM = 4  # letters, where the hits do not tell


class SharedSpellings:
    """A spelling that two documents have gives away nothing of a single one."""

    def __init__(self, tokens: Tokens, source: Ints | None = None) -> None:
        """`source` numbers each hit's document, so that copies count once."""
        self._text, self._keys = tokens.text, tokens.key
        self._start, self._end = tokens.start.data, tokens.end.data
        self.document = tokens.hit if source is None else source.take(tokens.hit)  # by token

    def of(self, spelling: str) -> str | None:
        """One document's spelling, if a second has it too from a word's start to a word's end."""
        at = 0
        while spelling and (at := self._text.find(spelling, at)) >= 0:
            first = bisect_left(self._start, at)
            starts_word = first < len(self._start) and self._start[first] == at
            if starts_word and self._ends_word(at + len(spelling)):
                return self.at(first, spelling)
            at += 1
        return None

    def at(self, first: int, spelling: str) -> str | None:
        """The same for a spelling that is known to start at this token."""
        keys, last = self._keys, bisect_left(self._end, self._start[first] + len(spelling))
        alike = (keys == keys[first]).nonzero()[0]
        alike = alike[keys.take(alike + (last - first), mode="clip") == keys[last]]
        others = (
            self._text[self._start[token] : self._end[min(token + last - first, len(keys) - 1)]]
            for token in alike.tolist()
            if self.document.item(token) != self.document.item(first)
        )
        return agreed(spelling, others)

    def unshouted(self, shown: str, first: int, last: int) -> str:
        """Gives the words of a passage in capitals their usual case. `shown` spells the tokens."""
        for token in range(first, last + 1):
            if self._is_shouted(token):
                start = self._start[token] - self._start[first]
                end = self._end[token] - self._start[first]
                shown = shown[:start] + self._in_usual_case(token) + shown[end:]
        return shown

    def _is_shouted(self, token: int) -> bool:
        return self._is_upper(token) and (self._is_upper(token - 1) or self._is_upper(token + 1))

    def _is_upper(self, token: int) -> bool:
        word = self._spelling(token) if 0 <= token < len(self._start) else ""
        return len(word) > 1 and word.isupper() and word[0].isupper()

    def _in_usual_case(self, shouted: int) -> str:
        """By a vote of the documents that have it outside such passages, so acronyms stay."""
        word, ballots = self._spelling(shouted), dict[int, str]()
        for token in np.flatnonzero(self._keys == self._keys[shouted]).tolist():
            if (other := self._spelling(token)).upper() == word and not self._is_shouted(token):
                ballots.setdefault(self.document.item(token), other)
                if len(ballots) == _VOTERS:
                    break
        votes = [*ballots.values()]
        usual = max(votes, key=votes.count, default="")
        if votes.count(usual) > 1 or usual.islower() or usual == word:
            return usual
        return word.capitalize() if len(word) > _LONGEST_ACRONYM and word.isalpha() else word

    def _spelling(self, token: int) -> str:
        return self._text[self._start[token] : self._end[token]]

    def _ends_word(self, place: int) -> bool:
        token = bisect_left(self._end, place)
        return token < len(self._end) and self._end[token] == place


def agreed(spelling: str, others: Iterable[str]) -> str | None:
    """The spelling if it is among the others, or with only the capitals that one of them shares."""
    small, in_other_case = _lower(spelling), ""
    for other in others:
        if other == spelling:
            return spelling
        if not in_other_case and _lower(other) == small:
            in_other_case = other
    if not in_other_case:
        return None
    letters = zip(spelling, in_other_case, small, strict=True)
    return "".join([own if own == theirs else lower for own, theirs, lower in letters])


def _lower(text: str) -> str:
    """Keeps the length."""
    return text.replace("İ", "I").lower()
