# cython: wraparound=False
"""Finds equal keys with a hash table, and makes the keys of pairs and passages."""

import os
from collections.abc import Mapping

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    Flag,
    IndexBuffer,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
    KeyView,
)

from unbury.core.arrays import Ints, Keys
from unbury.core.text.tokens import word_keys

# It decides only where a table keeps a key, so that no text can be made to crowd one place.
_SALT = cython.declare(Key, int.from_bytes(os.urandom(8)))
_GOLDEN = cython.declare(Key, 0x9E3779B97F4A7C15)
_LEAST_BITS = 10  # so that a search among a few keys mostly ends at its first slot
_SPARSE, _MOST_SPARE = 16, 250_000  # slots of a sparse table: for each key, and in all


@cython.final
@cython.cclass
class KeyTable:
    """Where each of some keys first stands. It never changes, so threads may share it."""

    _keys: KeyView
    _slots: IndexBuffer  # a position plus one; their number is a power of two
    _shift: Int  # leaves of a key as many bits as number the slots
    _first: Ints

    def __init__(self, keys: Keys, sparse: Flag = False) -> None:
        """A sparse table is for many searches that mostly fail."""
        self._keys = keys
        room = max(3 * len(keys) // 2, min(_SPARSE * len(keys), _MOST_SPARE) if sparse else 0)
        bits = max(room.bit_length(), _LEAST_BITS)
        self._slots, self._shift = np.zeros(1 << bits, np.int32), 64 - bits
        self._first = np.empty(len(keys), np.intp)
        first: IntBuffer = self._first
        own, slots, shift = self._keys, self._slots, self._shift
        with cython.nogil:
            for at in range(len(first)):
                slot = _slot(own[at], own, slots, shift)
                entry = slots[slot]
                slots[slot] = entry = entry if entry else at + 1
                first[at] = entry - 1

    @property
    def first(self) -> Ints:
        """For each of its own keys."""
        return self._first

    def positions(self, keys: KeyView, missing: Int = -1) -> Ints:
        found = np.empty(len(keys), np.intp)
        position: IntBuffer = found
        own, slots, shift = self._keys, self._slots, self._shift
        with cython.nogil:
            for at in range(len(keys)):
                entry = slots[_slot(keys[at], own, slots, shift)]
                position[at] = entry - 1 if entry else missing
        return found

    def matches(self, keys: KeyView) -> tuple[Ints, Ints]:
        """Which of these keys it has, and their positions in it."""
        positions = self.positions(keys)
        return (positions >= 0).nonzero()[0], positions[positions >= 0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def _slot(key: Key, keys: KeyView, slots: IndexBuffer, shift: Int) -> Int:
    """The one that has this key, or else the empty one that would get it."""
    slot: Int = (key ^ _SALT) * _GOLDEN >> shift
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


class WordTable:
    """A small number for each of some folded words, which is looked up by key."""

    def __init__(
        self, numbers: Mapping[str, int], keys: Keys | None = None, number: int = 1
    ) -> None:
        """Further words may be given by their `keys`, all with one `number`."""
        more = np.empty(0, np.uint64) if keys is None else keys
        self._table = KeyTable(np.concatenate([word_keys([*numbers]), more]), sparse=True)
        self._numbers = np.concatenate(
            [[*numbers.values()], np.full(len(more), number), [0]]
        ).astype(np.intp)

    def of(self, keys: Keys) -> Ints:
        """0 for any other word."""
        return self._numbers.take(self._table.positions(keys))


def factorise(keys: Keys) -> tuple[Ints, Ints]:
    """Numbers the distinct keys in order. Gives each one's first position, and all's numbers."""
    first: IntView = KeyTable(keys).first
    numbers, distinct = np.empty(len(first), np.intp), np.empty(len(first), np.intp)
    number: IntBuffer = numbers
    head: IntBuffer = distinct
    size: Int = 0
    for at in range(len(first)):
        head[size] = at
        size += first[at] == at
    distinct = distinct.take(keys.take(distinct[:size]).argsort())
    head = distinct
    for rank in range(size):
        number[head[rank]] = rank
    for at in range(len(first)):
        number[at] = number[first[at]]
    return distinct, numbers


def window_keys(words: Keys, width: Int) -> Keys:
    """A hash of the `width` tokens from each one on, where `width` is 3 times a power of two.

    Topic sets store these, so the formula is part of their format.
    """
    factors = scramble(np.arange(width)) | np.uint64(1)
    keys: Keys = (words[:-2] * factors[0] + words[1:-1]) * factors[0] + words[2:]
    done = 3
    while done < width:
        keys = keys[:-done] * factors[done] + keys[done:]
        done *= 2
    return keys


def summed_keys(keys: KeyView, bounds: IntView) -> Keys:
    """A hash of the keys from each bound to the next, in any order. Topic sets store these."""
    sums = np.zeros(len(bounds) - 1, np.uint64)
    total: KeyBuffer = sums
    for span in range(len(total)):
        for at in range(bounds[span], bounds[span + 1]):
            total[span] += _scrambled(keys[at])
    return sums


def scramble(numbers: Ints) -> Keys:
    """A fixed pseudo-random number for each number, so that sums of them identify bags."""
    return summed_keys(numbers.astype(np.uint64), np.arange(len(numbers) + 1))


def row_keys(bounds: IndexView, terms: IndexView, df: IntView, common: Int) -> Keys:
    """Hashes each row of a sparse matrix of terms. An empty row gives 0.

    The terms of a single row are left out if it has `common` others for each of them.
    """
    keys = np.empty(len(bounds) - 1, np.uint64)
    key_of: KeyBuffer = keys
    for row in range(len(key_of)):
        every: Key = 0
        shared: Key = 0
        unique: Int = 0
        for at in range(bounds[row], bounds[row + 1]):
            key = _scrambled(terms[at])
            is_unique: Key = df[terms[at]] == 1
            every += key
            shared += key * (1 - is_unique)
            unique += is_unique
        key_of[row] = shared if unique * (common + 1) <= bounds[row + 1] - bounds[row] else every
    return keys


def pair_keys(first: Keys, second: Keys) -> Keys:
    return first * np.uint64(0xBF58476D1CE4E5B9) + second


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _scrambled(number: Key) -> Key:
    factor: Key = 0xBF58476D1CE4E5B9
    mixed: Key = (number + 1) * _GOLDEN
    mixed = (mixed ^ mixed >> 31) * factor
    return mixed ^ mixed >> 29
