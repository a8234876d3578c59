"""Gives a word of a passage in capitals the case that it usually has. casing.pxd declares it."""

import cython
from cython.cimports.unbury.core.buffers import Flag, Int

from unbury.core.text.tokens import Tokens

_VOTERS = cython.declare(Int, 12)  # hits that vote on a word's case
_LONGEST_ACRONYM = 4  # letters, where the hits do not tell


class Casing:
    def __init__(self, tokens: Tokens) -> None:
        self._text, self._key, self._capital = tokens.text, tokens.key, tokens.capital
        self._codes, self._start, self._end = tokens.codes, tokens.start, tokens.end
        self._hit = tokens.hit

    def unshouted(self, shown: str, first: Int, last: Int) -> str:
        """`shown` is as long as these tokens are in the text."""
        for token in range(first, last + 1):
            if self._is_shouted(token):
                start = self._start[token] - self._start[first]
                end = start + self._end[token] - self._start[token]
                shown = shown[:start] + self._in_usual_case(token) + shown[end:]
        return shown

    def _is_shouted(self, token: Int) -> Flag:
        return self._is_upper(token) and (self._is_upper(token - 1) or self._is_upper(token + 1))

    def _is_upper(self, token: Int) -> Flag:
        if not (0 <= token < len(self._key) and self._capital[token]):
            return False
        start = self._start[token]
        if self._end[token] - start == 1 or ord("a") <= self._codes[start + 1] <= ord("z"):
            return False
        return self._spelling(token).isupper()

    def _in_usual_case(self, shouted: Int) -> str:
        """By a vote of the hits that have it outside such passages, so an acronym stays one."""
        word, votes = self._spelling(shouted), []
        keys, key = self._key, self._key[shouted]
        voter: Int = -1
        for token in range(len(keys)):
            if keys[token] == key and self._hit[token] != voter and not self._is_shouted(token):
                if (other := self._spelling(token)).upper() == word:
                    votes.append(other)
                    voter = self._hit[token]
                if len(votes) == _VOTERS:
                    break
        usual: str = max(votes, key=votes.count, default="")
        if votes.count(usual) > 1 or usual.islower() or usual == word:
            return usual
        return word.capitalize() if len(word) > _LONGEST_ACRONYM and word.isalpha() else word

    def _spelling(self, token: Int) -> str:
        return self._text[self._start[token] : self._end[token]]
