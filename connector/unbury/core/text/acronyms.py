"""Keeps words in capitals, such as IT and WHO, apart from the same in small letters."""

from dataclasses import replace

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import Flag, Int, IntBuffer, IntView, KeyBuffer

from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens, word_key
from unbury.core.text.vocabulary import Vocabulary

_STRESSED = listed("stressed")
_LONGEST = cython.declare(Int, 3)  # letters
# Characters on each side, which tell whether a whole passage is in capitals.
_AROUND = cython.declare(Int, 16)


def find_acronyms(tokens: Tokens, vocabulary: Vocabulary) -> list[int]:
    """The stop words in capitals, unless the text around is so too."""
    shouted: IntView = tokens.shouted
    start: IntView = tokens.start
    end: IntView = tokens.end
    tokens_at = np.empty(len(shouted), np.intp)
    short: IntBuffer = tokens_at
    size: Int = 0
    for token in shouted:
        short[size] = token
        size += end[token] - start[token] <= _LONGEST
    row: IntView = vocabulary.rows.take(vocabulary.look_up(tokens.key.take(tokens_at[:size])))
    first_stop: Int = vocabulary.first_stop
    return [
        short[at]
        for at in range(size)
        if row[at] >= first_stop and _is_acronym(tokens.text, start[short[at]], end[short[at]])
    ]


@cython.cfunc
def _is_acronym(text: str, start: Int, end: Int) -> Flag:
    word = text[start:end]
    if not word.isupper() or word.lower() in _STRESSED:
        return False
    before = text[max(start - _AROUND, 0) : start].rpartition(BREAK)[2]
    around = before + text[end : end + _AROUND].partition(BREAK)[0]
    return not (around.isupper() and sum(map(str.isalpha, around)) > 2 * _LONGEST)


def in_capitals(tokens: Tokens, at: list[int]) -> Tokens:
    """With these tokens as words of their own."""
    if not at:
        return tokens
    start: IntView = tokens.start
    end: IntView = tokens.end
    folded: str = tokens.folded
    keys, pieces = tokens.key.copy(), []
    key: KeyBuffer = keys
    done: Int = 0
    token: Int
    for token in at:
        word = folded[start[token] : end[token]].upper()
        key[token] = word_key(word)
        pieces += [folded[done : start[token]], word[: end[token] - start[token]]]
        done = end[token]
    return replace(tokens, key=keys, folded="".join([*pieces, folded[done:]]))
