"""Tells codes, which name something, from numbers and identifiers that merely vary."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens

BEFORE_CODE, BEFORE_COUNT, UNITS = listed("before_code"), listed("before_count"), listed("units")
LONG_CODE = 3  # digits; a shorter number is a code only right after its word

NUMBER = re.compile(r"\d+|0x[0-9a-f]{1,8}")
_WHOLE_CODE = re.compile(
    r"[A-Za-z]{2,8}[-_](?:\d{4}-)?\d{3,}|[A-Z]{1,5}-?\d{3,}|0x[0-9a-fA-F]{3,8}"
)
_VARIABLE = re.compile(
    r"(?:\d[\d.,]*(?:[nuµμm]s|secs?|mins?|hrs?|[kmgt]i?b|[ap]m|[hms](?=\d)))+(?:\d+[ms])?"  # 1.5ms
    r"|(?!\d0s|\d\d\d0s)\d[\d.,]+s"  # seconds, but no decade
    r"|[\d./]*\d\dt\d\d|\d[\d.,]*z"  # pieces of a time stamp
    r"|0x[0-9a-f]+|(?=[a-f]*\d)(?![a-f]{1,3}\d+$)[0-9a-f]{7,}"  # an address or a hash
    r"|(?=.{12})[a-z]*(?:\d+[a-z]+){3,}\d*"  # a random key
)
YEAR = re.compile(r"19\d\d|20[0-3]\d")
_REPEATED = 0.7  # of the numbers after a word, for them to be codes


@lru_cache(20_000)
def is_variable(word: str) -> bool:
    """Whether this folded word is a measurement, a hash or a key."""
    return not word.isalpha() and bool(_VARIABLE.fullmatch(word[:64]))


def repeated_codes(word: str, values: Sequence[str]) -> set[str]:
    """The codes among the values that follow this word, given once for each hit."""
    counts = Counter(values)
    repeated = {value for value, hits in counts.items() if _is_repeated(word, value, hits)}
    if word in BEFORE_CODE or not repeated:
        return repeated
    share = sum(counts[value] for value in repeated) / len(values)
    numbers = sorted(int(value) for value in repeated if value.isdecimal() and len(value) < 9)
    is_counter = len(numbers) >= 5 and numbers[-1] - numbers[0] < 2 * len(numbers)
    is_few = len(repeated) <= math.sqrt(len(values)) + 2
    return repeated if share >= _REPEATED and is_few and not is_counter else set()


def _is_repeated(word: str, value: str, hits: int) -> bool:
    """Whether so many hits with this value after this word suggest a code."""
    if word in BEFORE_COUNT:
        return False
    return hits >= 2 if word in BEFORE_CODE else hits >= 3 and not is_year(value)


def is_year(number: str) -> bool:
    return bool(YEAR.fullmatch(number))


def code_start(tokens: Tokens, last: int) -> int | None:
    """The first token of a code such as ORA-00942 or E4012, if one ends with this token."""
    for first in range(max(last - 2, 0), last + 1):
        if _WHOLE_CODE.fullmatch(tokens.text, tokens.start.item(first), tokens.end.item(last)):
            return first
    return None
