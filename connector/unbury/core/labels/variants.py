"""Reads the number or single letter that tells one of a kind from the others: "Type 2"."""

import re
from typing import NamedTuple

from unbury.core.text.codes import UNITS
from unbury.core.text.stop_words import stop_words
from unbury.core.text.terms import Terms

_LETTER = r"[^\W\d_]"
# "15", "v3.11", "6s", "B12" or "D", but nothing of "64-bit", "e-mail", "U.S." or "I'm".
_MARK = rf"(?:v(?=\d))?(\d++(?:\.\d+)*+{_LETTER}?|{_LETTER}\d*)(?![^\W_]|[-.'\u2019]{_LETTER})"
_first = re.compile(rf"(?:-|[ \xa0]#?|: ?(?=\d))?{_MARK}").match
_further = re.compile(rf"(?: ?[-,/&+] ?|,? (?:and|or|to|vs\.?) ){_MARK}").match
_unit = re.compile(rf" ?(%|{_LETTER}+)").match
_pieces = re.compile(rf"\d+|{_LETTER}").findall
_ROMAN = {"v": "5", "x": "10"}  # "OS X" is "OS 10.6"
_MOST = 10  # in one list


class Variant(NamedTuple):
    pieces: tuple[str, ...]  # "3.11" has two, and so has "B12"
    unit: str  # "iPhone 2 days ago" names no iPhone

    def includes(self, other: "Variant") -> bool:
        return self.pieces == other.pieces[: len(self.pieces)]


def variants_after(terms: Terms, token: int) -> list[Variant]:
    """Several for "Type 1 and 2"."""
    text, marks = terms.tokens.text, list[str]()
    end = terms.tokens.end.item(token)
    found = _first(text, end)
    while found and len(marks) < _MOST and not _is_word(found[1], terms.language):
        marks.append(found[1].lower())
        end = found.end()
        found = _further(text, end)
    if not marks:
        return []
    after = word[1].lower() if (word := _unit(text, end)) else ""
    unit = after.removesuffix("s") if after in UNITS or after == "%" else ""
    return [Variant(tuple(_pieces(_ROMAN.get(mark, mark))), unit) for mark in marks]


def differ(ours: tuple[Variant, ...], theirs: list[Variant]) -> bool:
    """Whether theirs are all others of the same kind. "Python 3" and "Python 3.11" agree."""
    pairs = [(one, other) for one in ours for other in theirs if one.unit == other.unit]
    return bool(pairs) and not any(a.includes(b) or b.includes(a) for a, b in pairs)


def _is_word(mark: str, language: str) -> bool:
    """As in "get a card", but not "Vitamin A". So is any sign of a script without capitals."""
    if not mark.isalpha():
        return False
    words = ("a", "I", "i") if language == "english" else stop_words(language)
    return mark in words or mark.lower() == mark.upper()
