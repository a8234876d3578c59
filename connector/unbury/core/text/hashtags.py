"""Reads a hashtag as the words that it was made of."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    CodeView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
    KeyView,
)

from unbury.core.arrays import Flags, Keys
from unbury.core.text.characters import code_points
from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import KEY_BASE, Tokens
from unbury.core.text.vocabulary import Vocabulary

LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
LONGEST_COMPOUND = 40  # letters

_LEAST_PART = cython.declare(Int, LEAST_PART)
_LONGEST = cython.declare(Int, LONGEST_COMPOUND)
_BASE = cython.declare(Key, KEY_BASE)


def hashtag_words(tokens: Tokens, known: Vocabulary | None = None) -> dict[int, list[str]]:
    """By its key, each hashtag as the fewest words: known ones if any are given, else the hits'."""
    if not len(tokens.hashtags) or not (tags := _long_tags(tokens)):
        return {}
    pieces = _pieces([*tags.values()])
    is_word: ByteView = known.look_up(pieces) > 0 if known else _are_held(pieces, tokens)
    words = {}
    first: Int = 0
    for key, tag in tags.items():
        if parts := _fewest_words(tag, is_word, first):
            words[key] = parts
        first += _piece_count(len(tag))
    return words


def _long_tags(tokens: Tokens) -> dict[int, str]:
    """By key, those that have room for two words."""
    key: KeyView = tokens.key
    start: IntView = tokens.start
    end: IntView = tokens.end
    hashtags: IntView = tokens.hashtags
    tags = {}
    for token in hashtags:
        if 2 * _LEAST_PART <= end[token] - start[token] <= _LONGEST:
            tags[key[token]] = tokens.folded[start[token] : end[token]]
    return {number: tag for number, tag in tags.items() if tag.isalpha()}


def _pieces(tags: list[str]) -> Keys:
    """The key of whatever could be a part: by tag, then by its end, and the shortest first."""
    letters: CodeView = code_points("".join(tags))
    pieces = np.empty(sum([_piece_count(len(tag)) for tag in tags]), np.uint64)
    piece: KeyBuffer = pieces
    size: Int = 0
    first: Int = 0
    for tag in tags:
        for end in range(first + _LEAST_PART, first + len(tag) + 1):
            key: Key = 0
            for start in range(end - 1, first - 1, -1):
                key = (key + letters[start]) * _BASE
                if end - start >= _LEAST_PART:
                    piece[size] = key
                    size += 1
        first += len(tag)
    return pieces


@cython.cfunc
def _piece_count(letters: Int) -> Int:
    ends = letters - _LEAST_PART + 1
    return ends * (ends + 1) // 2


def _are_held(keys: Keys, tokens: Tokens) -> Flags:
    table, is_held = KeyTable(keys, sparse=True), np.zeros(len(keys), bool)
    is_held[table.matches(tokens.key)[1]] = True
    return is_held.take(table.first)


@cython.cfunc
def _fewest_words(tag: str, is_word: ByteView, piece: Int) -> list[str]:
    """Two or more; none if the tag cannot be made of words. `piece` is its first."""
    size: Int = len(tag)
    words: IntBuffer = np.zeros(size + 1, np.intp)  # the fewest up to each letter; 0 if none do
    last_start: IntBuffer = np.zeros(size + 1, np.intp)
    for end in range(_LEAST_PART, size + 1):
        for start in range(end - _LEAST_PART, -1, -1):
            fits = is_word[piece] and (words[start] > 0 if start else end < size)
            if fits and (not words[end] or words[start] < words[end]):
                words[end], last_start[end] = words[start] + 1, start
            piece += 1
    parts = []
    while words[size]:
        parts.append(tag[last_start[size] : size])
        size = last_start[size]
    return parts[::-1]
