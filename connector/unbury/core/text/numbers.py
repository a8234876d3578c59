"""Decides which of some texts' numbers are codes, from what stands around them."""

import re
from collections import defaultdict

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    Flag,
    Int,
    IntBuffer,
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
    NUMBER,
    UNITS,
    is_repeated,
    is_variable,
    is_year,
    repeated_codes,
)
from unbury.core.text.keys import KeyTable
from unbury.core.text.markup import BREAK
from unbury.core.text.tokens import FoldedWords, Tokens

_RESULT_CODE = re.compile(r"0x[8c][0-9a-f]{7}")  # of Windows; other such numbers are addresses
_PREFIX = re.compile(r"(?<![^\W_])[A-Z]{2,8}[-_](\d{4}-)?$")
_REST_OF_DATE = re.compile(r"-\d\d-\d")
_match_unit = re.compile(rf"[^\S{BREAK}]?%| ?([^\W\d]+)").match

_LONG_CODE = cython.declare(Int, LONG_CODE)
_RESULT_CODE_SIZE = cython.declare(Int, len("0x80070005"))
_LETTER = cython.declare(Int, characters.LETTER)
_PAIRING = cython.declare(Key, 0xBF58476D1CE4E5B9)  # makes one key of two


def numbers_and_variables(
    words: FoldedWords, form: IntView, with_digit: IntView
) -> tuple[Flags, Flags]:
    """A flag of each kind for each word. `form` has each token's word."""
    numbers, variables = np.zeros(len(words), bool), np.zeros(len(words), bool)
    number: ByteBuffer = numbers
    variable: ByteBuffer = variables
    is_seen: ByteBuffer = np.zeros(len(words), bool)
    for token in with_digit:
        at = form[token]
        if not is_seen[at]:
            word, is_seen[at] = words[at], True
            number[at] = word.isdecimal() or NUMBER.fullmatch(word) is not None
            variable[at] = not number[at] and is_variable(word)
    return numbers, variables


def find_codes(
    tokens: Tokens, numbers: IntView, content: ByteView, is_known: ByteView, alone: Flag
) -> tuple[list[int], list[int]]:
    """Of these number tokens, the codes, and those that follow a name, as in Office 2007.

    `is_known` says which of them the space has as terms. With `alone`, nothing else counts.
    """
    if not len(numbers):
        return [], []
    found = _Numbers(tokens, numbers)
    if not alone:
        found.count_pairs()
    found.pick(content, is_known)
    codes = found.known(is_known, alone)
    return codes if alone else codes + found.marked() + found.repeated(), found.named()


@cython.final
@cython.cclass
class _Numbers:
    """The number tokens. Tests that need their text come last, as those are slow."""

    tokens: Tokens
    text: str
    folded: str
    key: KeyView
    start: IntView
    end: IntView
    hit: IntView
    token: IntView  # this and the next four are by a number's place among the numbers
    pair_hits: IntBuffer  # how many hits have it after the same word; only at their first
    repeats: ByteBuffer  # whether it shares its word or its value with a pair that two hits have
    is_picked: ByteBuffer  # whether it may be a code
    is_led: ByteBuffer  # whether it belongs to the word before it

    def __init__(self, tokens: Tokens, numbers: IntView) -> None:
        self.tokens, self.token = tokens, numbers
        self.text, self.folded = tokens.text, tokens.folded
        self.key, self.start, self.end, self.hit = tokens.key, tokens.start, tokens.end, tokens.hit
        self.pair_hits = np.zeros(len(numbers), np.intp)
        self.repeats = np.zeros(len(numbers), bool)
        self.is_picked, self.is_led = np.zeros(len(numbers), bool), np.zeros(len(numbers), bool)

    @cython.cfunc
    def count_pairs(self) -> None:
        size = len(self.token)
        keys = np.empty(3 * size, np.uint64)  # of the pairs, their words and their values
        key: KeyBuffer = keys
        for place in range(size):
            word, value = self.key[self.token[place] - 1], self.key[self.token[place]]
            key[place] = word * _PAIRING + value
            key[size + place], key[2 * size + place] = word, value
        first: IntView = KeyTable(keys).first
        last: IntBuffer = np.empty(size, np.intp)  # hit of each pair
        hits = self.pair_hits
        is_shared: ByteBuffer = np.zeros(3 * size, bool)
        for place in range(size):
            pair, hit = first[place], self.hit[self.token[place]]
            hits[pair] += pair == place or last[pair] != hit
            last[pair] = hit
            if hits[pair] >= 2:
                is_shared[first[size + place]] = is_shared[first[2 * size + place]] = True
        for place in range(size):
            of_word, of_value = first[size + place], first[2 * size + place]
            self.repeats[place] = is_shared[of_word] | is_shared[of_value]

    @cython.cfunc
    def pick(self, content: ByteView, is_known: ByteView) -> None:
        script: ByteView = self.tokens.script
        for place in range(len(self.token)):
            token, before = self.token[place], self.token[place] - 1
            size = self.end[token] - self.start[token]
            is_term: Flag = size >= _LONG_CODE and is_known[place] > 0
            if self.repeats[place] or is_term or size == _RESULT_CODE_SIZE:
                # A pair of characters is no word.
                is_led: Flag = token > 0 and content[before] > 0 and script[before] == _LETTER
                is_led &= self.hit[before] == self.hit[token]
                is_led = is_led and _leads(self.text, self.end[before], self.start[token])
                self.is_led[place], self.is_picked[place] = is_led, is_led or size >= _LONG_CODE

    @cython.cfunc
    def named(self) -> list[int]:
        capital: ByteView = self.tokens.capital
        found = []
        for place in range(len(self.token)):
            if self.is_led[place] and capital[self.token[place] - 1] and self.names(place):
                found.append(self.token[place])
        return found

    @cython.cfunc
    def known(self, is_known: ByteView, alone: Flag) -> list[int]:
        """The space's terms that follow a word such as "error", or `alone` any but a year."""
        found = []
        for place in range(len(self.token)):
            if is_known[place] and self.is_long(place):
                is_code = self.word(place) in BEFORE_CODE
                if (is_code or (alone and not is_year(self.value(place)))) and self.names(place):
                    found.append(self.token[place])
        return found

    @cython.cfunc
    def marked(self) -> list[int]:
        """Those that look like codes, in two hits or more."""
        uses: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for place in range(len(self.token)):
            if self.is_long(place) and self.is_marked(place) and self.names(place):
                uses[self.value(place)][self.token[place]] = self.hit[self.token[place]]
        return [token for hits in uses.values() if len({*hits.values()}) >= 2 for token in hits]

    @cython.cfunc
    def repeated(self) -> list[int]:
        """The few values that follow a word again and again, and long ones wherever they stand."""
        found, values = [], set()
        for word, uses in self.uses_by_word().items():
            codes = repeated_codes(word, [value for _, value in uses])
            found += [token for (_, value), at in uses.items() if value in codes for token in at]
            values |= {code for code in codes if not is_year(code)}
        for place in range(len(self.token) if values else 0):
            if self.is_long(place) and self.value(place) in values and self.names(place):
                found.append(self.token[place])
        return found

    @cython.cfunc
    def uses_by_word(self) -> dict[str, dict[tuple[int, str], list[int]]]:
        """For each word that has a value often enough, the numbers after it by hit and value."""
        uses: dict[str, dict[tuple[int, str], list[int]]] = {}
        for place in range(len(self.token)):
            if self.pair_hits[place] >= 2:
                word = self.spelling(self.token[place] - 1)
                if is_repeated(word, self.value(place), self.pair_hits[place]):
                    uses[word] = {}
        for place in range(len(self.token) if uses else 0):
            if self.is_led[place] and (word := self.word(place)) in uses and self.names(place):
                token = self.token[place]
                uses[word].setdefault((self.hit[token], self.value(place)), []).append(token)
        return uses

    @cython.cfunc
    def word(self, place: Int) -> str:
        """The one that leads it, if any does."""
        return self.spelling(self.token[place] - 1) if self.is_led[place] else ""

    @cython.cfunc
    def value(self, place: Int) -> str:
        return self.spelling(self.token[place])

    @cython.cfunc
    def spelling(self, token: Int) -> str:
        return self.folded[self.start[token] : self.end[token]]

    @cython.cfunc
    def is_long(self, place: Int) -> Flag:
        """And picked."""
        token = self.token[place]
        return self.is_picked[place] > 0 and self.end[token] - self.start[token] >= _LONG_CODE

    @cython.cfunc
    def names(self, place: Int) -> Flag:
        """Whether it may name something, and does not count or measure."""
        if self.word(place) in BEFORE_COUNT and not _RESULT_CODE.fullmatch(self.value(place)):
            return False
        token = self.token[place]
        return not _is_quantity(self.text, self.start[token], self.end[token])

    @cython.cfunc
    def is_marked(self, place: Int) -> Flag:
        """Whether its looks make it a code, as in ORA-00942, CVE-2024-1234 and 0x80070005."""
        start, end = self.start[self.token[place]], self.end[self.token[place]]
        if self.text[start - 1] not in "-_":
            is_as_long: Flag = end - start == _RESULT_CODE_SIZE
            return is_as_long and bool(_RESULT_CODE.fullmatch(self.value(place)))
        prefix = _PREFIX.search(self.text, max(start - 14, 0), start)
        return bool(prefix and (prefix[1] or not is_year(self.value(place))))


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
def _is_quantity(text: str, start: Int, end: Int) -> Flag:
    if text[start - 1] in "$€£¥/" or (text[start - 1] in ".,:" and text[start - 2].isdigit()):
        return True
    if text[end] in ".,:/":
        return text[end + 1].isdecimal()  # a decimal, a time, a date or an address
    if text[end] == "-":
        return bool(_REST_OF_DATE.match(text, end))
    unit = _match_unit(text, end)
    return unit is not None and (unit[1] is None or unit[1].lower() in UNITS)
