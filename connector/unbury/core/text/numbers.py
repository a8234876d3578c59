"""Decides which numbers are codes, and so terms, from what stands around them."""

import re
from collections import defaultdict

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.characters import LETTER
from unbury.core.text.codes import (
    BEFORE_CODE,
    BEFORE_COUNT,
    LONG_CODE,
    UNITS,
    is_year,
    repeated_codes,
)
from unbury.core.text.keys import WordTable, factorise, pair_keys
from unbury.core.text.loops import number_contexts
from unbury.core.text.tokens import Tokens
from unbury.core.text.vocabulary import Vocabulary

_CODE, _COUNT = 1, 2
_WORDS_BEFORE = WordTable(dict.fromkeys(BEFORE_CODE, _CODE) | dict.fromkeys(BEFORE_COUNT, _COUNT))
_UNITS = WordTable(dict.fromkeys(UNITS, 1))
_YEARS = WordTable({str(year): 1 for year in range(1900, 2100) if is_year(str(year))})
_RESULT_CODE = re.compile(r"0x[8c][0-9a-f]{7}")  # of Windows; other such numbers are addresses
_PREFIX = re.compile(r"(?<![^\W_])[A-Z]{2,8}[-_](\d{4}-)?$")


def find_codes(
    tokens: Tokens, numbers: Ints, content: Flags, vocabulary: Vocabulary
) -> tuple[Ints, Ints]:
    """Of these number tokens, the codes, and those that follow a name, as in Office 2007."""
    if not len(numbers):
        return numbers, numbers
    at, has_word, role = _naming_numbers(tokens, numbers, content)
    keys, size = tokens.key.take(at), tokens.end.take(at) - tokens.start.take(at)
    is_long = size >= LONG_CODE
    is_code = is_long & vocabulary.knows(keys) & (_YEARS.of(keys) == 0) & (role != _COUNT)
    is_code |= role == _CODE
    is_code |= has_word & (vocabulary.codes.positions(_pairs(tokens, at)) >= 0)
    before = tokens.codes.take(tokens.start.take(at) - 1)
    is_dashed = (before == ord("-")) | (before == ord("_"))
    for place in (is_long & ~is_code & (is_dashed | (size == len("0x80070005")))).nonzero()[0]:
        is_code[place] = _looks_like_code(tokens, at.item(place))
    return at[is_code], at[has_word & tokens.capital.take(at - 1) & (role != _COUNT)]


def learn_codes(tokens: Tokens, numbers: Ints, content: Flags) -> tuple[list[str], list[str]]:
    """The numbers that a collection repeats after the same word.

    The first list has the long ones, which are then codes anywhere. The second has the others,
    each after its word.
    """
    at, has_word, role = _naming_numbers(tokens, numbers, content)
    at = at[has_word & (role != _COUNT)]
    once_a_text = pair_keys(_pairs(tokens, at), tokens.hit.take(at).astype(np.uint64))
    at = at.take(factorise(once_a_text)[0])
    pair, word = factorise(_pairs(tokens, at))[1], factorise(tokens.key.take(at - 1))[1]
    has_repeat = np.bincount(word, np.bincount(pair).take(pair) > 1) > 0
    at = at[has_repeat.take(word)]
    values = defaultdict(list)
    words, spelt = tokens.slices(tokens.folded, at - 1), tokens.slices(tokens.folded, at)
    for before, value in zip(words, spelt, strict=True):
        values[before].append(value)
    codes = sorted((word, code) for word in values for code in repeated_codes(word, values[word]))
    long = {code for _, code in codes if len(code) >= LONG_CODE and not is_year(code)}
    return sorted(long), [f"{word} {code}" for word, code in codes if code not in long]


def _naming_numbers(tokens: Tokens, numbers: Ints, content: Flags) -> tuple[Ints, Flags, Ints]:
    """The numbers that measure nothing, whether each belongs to a word, and that word's role."""
    is_attached, is_quantity = number_contexts(tokens, numbers)
    after, end = np.minimum(numbers + 1, len(content) - 1), tokens.end.take(numbers)
    is_spaced = (tokens.start.take(after) == end + 1) & (tokens.codes.take(end) == ord(" "))
    is_quantity |= is_spaced & (_UNITS.of(tokens.key.take(after)) > 0)
    at = numbers[~is_quantity]
    has_word = is_attached[~is_quantity] & content.take(at - 1)
    has_word &= tokens.script.take(at - 1) == LETTER  # a pair of characters is no word
    return at, has_word, _WORDS_BEFORE.of(tokens.key.take(at - 1)) * has_word


def _pairs(tokens: Tokens, numbers: Ints) -> Keys:
    return pair_keys(tokens.key.take(numbers - 1), tokens.key.take(numbers))


def _looks_like_code(tokens: Tokens, token: int) -> bool:
    """As in ORA-00942, CVE-2024-1234 and 0x80070005."""
    start = tokens.start.item(token)
    value = tokens.folded[start : tokens.end.item(token)]
    if prefix := _PREFIX.search(tokens.text, max(start - 14, 0), start):
        return bool(prefix[1] or not is_year(value))
    return bool(_RESULT_CODE.fullmatch(value))
