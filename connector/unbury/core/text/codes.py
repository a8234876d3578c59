"""Tells codes, which name something, from numbers and identifiers that merely vary."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from unbury.core.arrays import Flags, Ints, run_starts, scramble
from unbury.core.text.characters import LETTER
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens

BEFORE_CODE, BEFORE_COUNT, UNITS = listed("before_code"), listed("before_count"), listed("units")
LONG_CODE = 3  # digits; a shorter number is a code only right after its word

NUMBER = re.compile(r"\d+|0x[0-9a-f]{1,8}")
_RESULT_CODE = re.compile(r"0x[8c][0-9a-f]{7}")  # of Windows; other such numbers are addresses
_PREFIX = re.compile(r"(?<![^\W_])[A-Z]{2,8}[-_](\d{4}-)?$")
_WHOLE_CODE = re.compile(
    r"[A-Za-z]{2,8}[-_](?:\d{4}-)?\d{3,}|[A-Z]{1,5}-?\d{3,}|0x[0-9a-fA-F]{3,8}"
)
_VARIABLE = re.compile(
    r"(?:\d+(?:[nuµμm]s|secs?|mins?|hrs?|[kmgt]i?b|[ap]m|[hms](?=\d)))+(?:\d+[ms])?"  # 30013ms
    r"|(?!\d0s|\d\d\d0s)\d\d+s"  # seconds, but no decade
    r"|\d\dt\d\d|\d+z"  # pieces of a time stamp
    r"|0x[0-9a-f]+|(?=[a-f]*\d)(?![a-f]{1,3}\d+$)[0-9a-f]{7,}"  # an address or a hash
    r"|(?=.{12})[a-z]*(?:\d+[a-z]+){3,}\d*"  # a random key
)
_YEAR = re.compile(r"19\d\d|20[0-3]\d")
_GOES_ON = re.compile(r"[.,:/]\d|-\d\d-\d|\s?%")  # a decimal, a time, a date or an address
_LEAD = re.compile(r"""["']? ?[-:=#(]? ?["'#]?""")  # between a word and its number
_NEXT_WORD = re.compile(r" ?([^\W\d]+)")
_REPEATED = 0.7  # of the numbers after a word, for them to be codes


@lru_cache(20_000)
def is_variable(word: str) -> bool:
    """Whether this folded word is a measurement, a hash or a key."""
    return not word.isalpha() and bool(_VARIABLE.fullmatch(word[:64]))


def repeated_codes(word: str, values: Sequence[str]) -> set[str]:
    """The codes among the values that follow this word, given once for each hit."""
    if word in BEFORE_COUNT:
        return set()
    counts = Counter(values)
    if word in BEFORE_CODE:
        return {value for value, hits in counts.items() if hits >= 2}
    repeated = {value for value, hits in counts.items() if hits >= 3 and not is_year(value)}
    share = sum(counts[value] for value in repeated) / len(values)
    numbers = sorted(int(value) for value in repeated if value.isdecimal() and len(value) < 9)
    is_counter = len(numbers) >= 5 and numbers[-1] - numbers[0] < 2 * len(numbers)
    is_few = len(repeated) <= math.sqrt(len(values)) + 2
    return repeated if share >= _REPEATED and is_few and not is_counter else set()


def is_year(number: str) -> bool:
    return bool(_YEAR.fullmatch(number))


def code_start(tokens: Tokens, last: int) -> int | None:
    """The first token of a code such as ORA-00942 or E4012, if one ends with this token."""
    for first in range(max(last - 2, 0), last + 1):
        if _WHOLE_CODE.fullmatch(tokens.text, tokens.start.item(first), tokens.end.item(last)):
            return first
    return None


def find_codes(
    tokens: Tokens, numbers: Ints, content: Flags, is_known: Flags, alone: bool
) -> tuple[Ints, Ints]:
    """Of these number tokens, the codes, and those that follow a name, as in Office 2007.

    `is_known` says which of them the space has as terms. With `alone`, nothing else counts.
    """
    text, codes, named = tokens.text, [], []
    after_word: dict[str, dict[tuple[int, str], list[int]]] = defaultdict(dict)
    long_numbers: dict[str, list[int]] = defaultdict(list)
    marked: dict[str, dict[int, int]] = defaultdict(dict)  # by number, each token's hit
    sizes = tokens.end.take(numbers) - tokens.start.take(numbers)
    is_relevant = np.zeros(len(numbers), bool) if alone else _may_be_repeated(tokens, numbers)
    is_relevant |= (is_known & (sizes >= LONG_CODE)) | (sizes == len("0x80070005"))
    numbers, is_known = numbers[is_relevant], is_known[is_relevant]
    before = np.maximum(numbers - 1, 0)
    follows = content.take(before) & (tokens.hit.take(before) == tokens.hit.take(numbers))
    follows &= tokens.script.take(before) == LETTER  # a pair of characters is no word
    spans = (at.tolist() for at in (numbers, follows, is_known, tokens.hit.take(numbers)))
    starts, ends = tokens.start.data, tokens.end.data
    for token, follows_word, known, hit in zip(*spans, strict=True):
        start, end = starts[token], ends[token]
        if not follows_word and end - start < LONG_CODE:
            continue
        number, word = tokens.folded[start:end], ""
        if follows_word and _LEAD.fullmatch(text, ends[token - 1], start):
            word = tokens.folded[starts[token - 1] : ends[token - 1]]
        if word in BEFORE_COUNT and not _RESULT_CODE.fullmatch(number):
            continue
        if (not word and len(number) < LONG_CODE) or _is_quantity(text, start, end):
            continue
        if word:
            after_word[word].setdefault((hit, number), []).append(token)
            named += [token] * bool(tokens.capital[token - 1])
        if len(number) >= LONG_CODE and not is_year(number):
            long_numbers[number].append(token)
        if not alone and _is_marked(number, text, start):
            marked[number][token] = hit
        is_likely = word in BEFORE_CODE or (alone and not is_year(number))
        if known and len(number) >= LONG_CODE and is_likely:
            codes.append(token)
    for word, uses in after_word.items():
        if len(uses) >= 2 and not alone:
            found = repeated_codes(word, [number for _, number in uses])
            codes += [token for (_, number), at in uses.items() if number in found for token in at]
            codes += [token for number in found for token in long_numbers.pop(number, ())]
    codes += [token for at in marked.values() if len({*at.values()}) >= 2 for token in at]
    return np.array(codes, np.intp), np.array(named, np.intp)


def _is_marked(number: str, text: str, start: int) -> bool:
    """Whether its looks alone make it a code, as in ORA-00942, CVE-2024-1234 and 0x80070005."""
    if len(number) < LONG_CODE or text[start - 1] not in "-_":
        return bool(_RESULT_CODE.fullmatch(number))
    prefix = _PREFIX.search(text, max(start - 14, 0), start)
    return bool(prefix and (prefix[1] or not is_year(number)))


def _may_be_repeated(tokens: Tokens, numbers: Ints) -> Flags:
    """Those that share their word or their value with a pair that two hits have."""
    words, values = tokens.key.take(numbers - 1), tokens.key.take(numbers)
    pairs, hits = scramble(words) + values, tokens.hit.take(numbers)
    order = pairs.argsort(kind="stable")
    again = order[~run_starts(pairs.take(order)) & run_starts(hits.take(order))]
    keys = np.concatenate([words.take(again), values.take(again)])
    return np.isin(words, keys) | np.isin(values, keys)


def _is_quantity(text: str, start: int, end: int) -> bool:
    if _GOES_ON.match(text, end) or text[start - 1] in "$€£¥/":
        return True
    if text[start - 1] in ".,:" and text[start - 2].isdigit():
        return True
    unit = _NEXT_WORD.match(text, end)
    return bool(unit and unit[1].lower() in UNITS)
