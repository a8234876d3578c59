"""Makes several tokens of each one that is a compound."""

from dataclasses import replace

import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    Int,
    IntBuffer,
    IntView,
    KeyBuffer,
)

from unbury.core.arrays import Ints
from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import Tokens, word_key

Cuts = dict[int, list[int]]  # a word's key -> where in it its further parts start
TokenCuts = dict[int, list[int]]  # the same by token


def everywhere(tokens: Tokens, cuts: Cuts) -> TokenCuts:
    if not cuts:
        return {}
    at, words = KeyTable(np.array([*cuts], np.uint64), sparse=True).matches(tokens.key)
    places = [*cuts.values()]
    return dict(zip(at.tolist(), map(places.__getitem__, words.tolist()), strict=True))


def parted(tokens: Tokens, cuts: TokenCuts) -> Tokens:
    """With a token for each part."""
    if not cuts:
        return tokens
    firsts = _first_parts(len(tokens.key), cuts)
    result = _spread(tokens, firsts)
    first: IntView = firsts
    start: IntBuffer = result.start
    end: IntBuffer = result.end
    key: KeyBuffer = result.key
    folded: str = tokens.folded
    token: Int
    cut: Int
    for token, places in cuts.items():
        part: Int = first[token]
        for cut in places:
            end[part] = start[part + 1] = start[first[token]] + cut
            part += 1
        for part in range(first[token], first[token + 1]):
            key[part] = word_key(folded[start[part] : end[part]])
    return result


def series_letters(tokens: Tokens) -> list[int]:
    """The tokens that `parted` has cut from a model number."""
    start: IntView = tokens.start
    end: IntView = tokens.end
    script: ByteView = tokens.script
    return [
        token
        for token in range(len(start) - 1)
        if end[token] == start[token + 1]
        and script[token] == script[token + 1]
        and tokens.text[end[token]].isdigit()
    ]


def _first_parts(tokens: Int, cuts: TokenCuts) -> Ints:
    """The new number of each token's first part, and then the number of all parts."""
    firsts = np.zeros(tokens + 1, np.intp)
    first: IntBuffer = firsts
    token: Int
    for token, places in cuts.items():
        first[token + 1] = len(places)
    for token in range(tokens):
        first[token + 1] += first[token] + 1
    return firsts


def _spread(tokens: Tokens, firsts: Ints) -> Tokens:
    """With each token in the place of each of its parts."""
    first: IntView = firsts
    owners = np.empty(first[-1], np.intp)
    owner: IntBuffer = owners
    further = []
    part: Int
    for token in range(len(first) - 1):
        owner[first[token]] = token
        for part in range(first[token] + 1, first[token + 1]):
            owner[part] = token
            further.append(part)
    joins, capitals = tokens.joined.take(owners), tokens.capital.take(owners)
    joined: ByteBuffer = joins
    capital: ByteBuffer = capitals
    for part in further:
        joined[part], capital[part] = True, False
    return replace(
        tokens,
        key=tokens.key.take(owners),
        start=tokens.start.take(owners),
        end=tokens.end.take(owners),
        hit=tokens.hit.take(owners),
        joined=joins,
        capital=capitals,
        script=tokens.script.take(owners),
        bounds=firsts.take(tokens.bounds),
        humped=tokens.humped[:0],
        shouted=firsts.take(tokens.shouted),
        hashtags=firsts.take(tokens.hashtags),
        with_digit=firsts.take(tokens.with_digit + 1) - 1,  # a model number's last part
    )
