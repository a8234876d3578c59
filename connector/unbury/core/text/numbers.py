"""Decides which of some texts' numbers are codes, from what stands around them."""

import re
from collections import defaultdict

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    Flag,
    Int,
    IntView,
    Key,
    KeyBuffer,
    KeyView,
)

from unbury.core.arrays import Flags
from unbury.core.text import characters
from unbury.core.text.codes import (
    BEFORE_CODE,
    BEFORE_COUNT,
    LONG_CODE,
    UNITS,
    is_year,
    repeated_codes,
)
from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import Tokens

_RESULT_CODE = re.compile(r"0x[8c][0-9a-f]{7}")  # of Windows; other such numbers are addresses
_PREFIX = re.compile(r"(?<![^\W_])[A-Z]{2,8}[-_](\d{4}-)?$")
_GOES_ON = re.compile(r"[.,:/]\d|-\d\d-\d|\s?%")  # a decimal, a time, a date or an address
_NEXT_WORD = re.compile(r" ?([^\W\d]+)")

_LONG_CODE = cython.declare(Int, LONG_CODE)
_RESULT_CODE_SIZE = cython.declare(Int, len("0x80070005"))
_LETTER = cython.declare(Int, characters.LETTER)
_PAIRING = cython.declare(Key, 0xBF58476D1CE4E5B9)  # makes one key of two


def find_codes(
    tokens: Tokens, numbers: IntView, content: ByteView, is_known: ByteView, alone: Flag
) -> tuple[list[int], list[int]]:
    """Of these number tokens, the codes, and those that follow a name, as in Office 2007.

    `is_known` says which of them the space has as terms. With `alone`, nothing else counts.
    """
    text, folded, codes, named = tokens.text, tokens.folded, [], []
    start: IntView = tokens.start
    end: IntView = tokens.end
    hit: IntView = tokens.hit
    script: ByteView = tokens.script
    capital: ByteView = tokens.capital
    repeats: ByteView = np.zeros(len(numbers), bool) if alone else _may_be_repeated(tokens, numbers)
    uses = _Uses()
    for place in range(len(numbers)):
        token = numbers[place]
        is_long: Flag = end[token] - start[token] >= _LONG_CODE
        is_term: Flag = is_long and is_known[place] > 0
        if not (repeats[place] or is_term or end[token] - start[token] == _RESULT_CODE_SIZE):
            continue
        word, before = "", token - 1
        # A pair of characters is no word.
        follows_word: Flag = token > 0 and content[before] > 0 and script[before] == _LETTER
        follows_word &= hit[before] == hit[token]
        if follows_word and _leads(text, end[before], start[token]):
            word = folded[start[before] : end[before]]
        if not word and not is_long:
            continue
        number = folded[start[token] : end[token]]
        if word in BEFORE_COUNT and not _RESULT_CODE.fullmatch(number):
            continue
        if _is_quantity(text, start[token], end[token]):
            continue
        if word and capital[before]:
            named.append(token)
        if is_term and (word in BEFORE_CODE or (alone and not is_year(number))):
            codes.append(token)
        if not alone:
            uses.add(token, hit[token], word, number, _is_marked(number, text, start[token]))
    return codes + uses.codes(), named


@cython.final
@cython.cclass
class _Uses:
    """The numbers that may be codes because several hits have them."""

    _after_word: defaultdict[str, dict[tuple[int, str], list[int]]]
    _long: defaultdict[str, list[int]]
    _marked: defaultdict[str, dict[int, int]]  # by number, each token's hit

    def __init__(self) -> None:
        self._after_word, self._marked = defaultdict(dict), defaultdict(dict)
        self._long = defaultdict(list)

    @cython.cfunc
    def add(self, token: int, hit: int, word: str, number: str, is_marked: Flag) -> None:
        if word:
            self._after_word[word].setdefault((hit, number), []).append(token)
        if len(number) >= _LONG_CODE:
            self._long[number].append(token)
        if is_marked:
            self._marked[number][token] = hit

    def codes(self) -> list[int]:
        codes = [token for at in self._marked.values() if len({*at.values()}) >= 2 for token in at]
        for word, uses in self._after_word.items():
            if len(uses) >= 2 and (found := repeated_codes(word, [number for _, number in uses])):
                codes += [t for (_, number), at in uses.items() if number in found for t in at]
                codes += [t for n in found if not is_year(n) for t in self._long.pop(n, ())]
        return codes


def _may_be_repeated(tokens: Tokens, numbers: IntView) -> Flags:
    """Those that share their word or their value with a pair that two hits have."""
    key: KeyView = tokens.key
    hit: IntView = tokens.hit
    pairs, shared = np.empty(len(numbers), np.uint64), np.empty(2 * len(numbers), np.uint64)
    pair: KeyBuffer = pairs
    for place in range(len(numbers)):
        pair[place] = key[numbers[place] - 1] * _PAIRING + key[numbers[place]]
    first: IntView = KeyTable(pairs).first
    side: KeyBuffer = shared
    size: Int = 0
    for place in range(len(numbers)):
        if hit[numbers[place]] != hit[numbers[first[place]]]:
            side[size], side[size + 1] = key[numbers[place] - 1], key[numbers[place]]
            size += 2
    table, at = KeyTable(shared[:size]), np.asarray(numbers)
    words, values = (table.positions(tokens.key.take(each)) for each in (at - 1, at))
    is_shared: Flags = np.maximum(words, values) >= 0
    return is_shared


@cython.cfunc
def _leads(text: str, start: Int, end: Int) -> Flag:
    """Whether this may stand between a word and its number, as in "code": 500."""
    start += start < end and text[start] in "\"'"
    start += start < end and text[start] == " "
    start += start < end and text[start] in "-:=#("
    start += start < end and text[start] == " "
    start += start < end and text[start] in "\"'#"
    return start == end


@cython.cfunc
def _is_marked(number: str, text: str, start: Int) -> Flag:
    """Whether its looks alone make it a code, as in ORA-00942, CVE-2024-1234 and 0x80070005."""
    if len(number) < _LONG_CODE or text[start - 1] not in "-_":
        return len(number) == _RESULT_CODE_SIZE and bool(_RESULT_CODE.fullmatch(number))
    prefix = _PREFIX.search(text, max(start - 14, 0), start)
    return bool(prefix and (prefix[1] or not is_year(number)))


@cython.cfunc
def _is_quantity(text: str, start: Int, end: Int) -> Flag:
    if text[start - 1] in "$€£¥/":
        return True
    if (text[end] != " " or text[end + 1] == "%") and _GOES_ON.match(text, end):
        return True
    if text[start - 1] in ".,:" and text[start - 2].isdigit():
        return True
    unit = _NEXT_WORD.match(text, end)
    return bool(unit and unit[1].lower() in UNITS)
