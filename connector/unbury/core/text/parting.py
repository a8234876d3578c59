"""The loops over all tokens that parting compounds takes."""

from collections import Counter
from dataclasses import replace

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    Int,
    IntBuffer,
    IntView,
    KeyBuffer,
)

from unbury.core.arrays import Ints
from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import Tokens, word_key, word_keys

Cuts = dict[int, list[int]]  # a word's key -> where in it its further parts start
TokenCuts = dict[int, list[int]]  # the same by token

_NEAR = cython.declare(Int, 2)  # tokens, as in "timeout of connection"


def neighbours(tokens: Tokens, words: list[str]) -> Counter[tuple[str, str]]:
    """How often one of these folded words closely follows another, in one phrase."""
    word: IntView = KeyTable(word_keys(words)).positions(tokens.key)
    joined: ByteView = tokens.joined
    pairs = []
    for token in range(len(word)):
        before = token
        while word[token] >= 0 and joined[before] and token - before < _NEAR:
            before -= 1
            if word[before] >= 0:
                pairs.append((words[word[before]], words[word[token]]))
    return Counter(pairs)


def untagged_uses(tokens: Tokens, keys: list[int]) -> dict[int, int]:
    """How often each of these words stands as no hashtag."""
    word: IntView = KeyTable(np.array(keys, np.uint64)).positions(tokens.key)
    hashtags: IntView = tokens.hashtags
    uses = np.zeros(len(keys), np.intp)
    count: IntBuffer = uses
    for number in word:
        if number >= 0:
            count[number] += 1
    for token in hashtags:
        if word[token] >= 0:
            count[word[token]] -= 1
    return dict(zip(keys, uses.tolist(), strict=True))


def in_short_texts(tokens: Tokens, at: IntView, most: Int) -> list[int]:
    """Those of these tokens whose text has at most so many."""
    bounds: IntView = tokens.bounds
    hit: IntView = tokens.hit
    return [token for token in at if bounds[hit[token] + 1] - bounds[hit[token]] <= most]


def everywhere(tokens: Tokens, cuts: Cuts) -> TokenCuts:
    if not cuts:
        return {}
    word: IntView = KeyTable(np.array([*cuts], np.uint64)).positions(tokens.key)
    places = [*cuts.values()]
    return {token: places[word[token]] for token in range(len(word)) if word[token] >= 0}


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
    for token, places in cuts.items():
        part: Int = first[token]
        for cut in places:
            end[part] = start[part + 1] = start[first[token]] + cut
            part += 1
        for part in range(first[token], first[token + 1]):
            key[part] = word_key(tokens.folded[start[part] : end[part]])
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
    for cut, places in cuts.items():
        first[cut + 1] = len(places)
    for token in range(tokens):
        first[token + 1] += first[token] + 1
    return firsts


def _spread(tokens: Tokens, firsts: Ints) -> Tokens:
    """With each token in the place of each of its parts."""
    first: IntView = firsts
    owners = np.empty(first[-1], np.intp)
    owner: IntBuffer = owners
    further = []
    for token in range(len(first) - 1):
        owner[first[token]] = token
        for part in range(first[token] + 1, first[token + 1]):
            owner[part] = token
            further.append(part)
    joined, capital = tokens.joined.take(owners), tokens.capital.take(owners)
    joined[further], capital[further] = True, False
    return replace(
        tokens,
        key=tokens.key.take(owners),
        start=tokens.start.take(owners),
        end=tokens.end.take(owners),
        hit=tokens.hit.take(owners),
        joined=joined,
        capital=capital,
        script=tokens.script.take(owners),
        bounds=firsts.take(tokens.bounds),
        humped=tokens.humped[:0],
        shouted=firsts.take(tokens.shouted),
        hashtags=firsts.take(tokens.hashtags),
        with_digit=firsts.take(tokens.with_digit + 1) - 1,  # a model number's last part
    )
