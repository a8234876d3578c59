"""Reads one log line into its fixed words and its variables."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from unbury.core.logs.words import WORDS
from unbury.core.text.codes import NUMBER, UNITS
from unbury.core.text.markup import BREAK

Shape = tuple[str, ...]  # a line's words, with VARIABLE for each run of variables

VARIABLE = "*"
VALUE = "="  # starts a word of a shape that stands as a value does: after =, in quotes or brackets

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_NAME_WITH_DIGIT = re.compile(r"[A-Z][A-Za-z]{0,3}\d|\w+(?:Error|Exception)")  # S3, IPv6
_VARIABLE = re.compile(
    r".*[\d@\\].*|/.*|.*/.*[/.].*|(?!facade|decade)[a-f]{6,}|[A-F]{8,}"
    r"|.+\.(?:com|org|net|io|edu|gov|local|internal|[a-z]{2}|txt|log|csv|json|xml|pdf|png|jpg|tmp)"
)
SIGNED = re.compile(rf"-\d+|{NUMBER.pattern}")
CODE = re.compile(rf"{SIGNED.pattern}|0x[\dA-F]{{1,8}}|[A-Z]{{1,6}}[-_]?\d{{2,6}}|\d\d[A-Z]\d\d")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_RETWEET = re.compile(r"^\s*RT @\w+:? ")  # a copy, whoever is named
_FRAME = re.compile(r"\n[ \t]+.*")  # of a stack trace
_LETTER = re.compile(r"[^\W\d_]")
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
_LONGEST, _MOST_WORDS = 2000, 60  # the characters that are read, and the words of a shape


@dataclass(slots=True)
class Piece:
    word: str  # as in a shape
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    pieces: list[Piece]
    shape: Shape

    def codes(self) -> dict[tuple[str, int], str]:
        """The values that may be codes. A key is the word before, and how often it came earlier."""
        found: dict[tuple[str, int], str] = {}
        word = ""
        for at, piece in enumerate(self.pieces):
            if piece.word != VARIABLE:
                word = piece.word
                continue
            value, word = self.text[piece.start : piece.end], word.removeprefix(VALUE)
            is_code = (word or not SIGNED.fullmatch(value)) and CODE.fullmatch(value)
            if is_code and not self._is_measure(at):
                found[word, sum(before == word for before, _ in found)] = value
            word = "HTTP" if value.startswith("HTTP/") else ""
        return found

    def _is_measure(self, at: int) -> bool:
        if at + 1 == len(self.pieces):
            return False
        piece, after = self.pieces[at], self.pieces[at + 1]
        unit = self.text[after.start : after.end].lower()
        return unit in UNITS or (self.text.startswith(":", piece.end) and unit.isdigit())


def read_lines(texts: Iterable[str]) -> list[Line]:
    """Lines that differ only in their digits are parsed once, unless a fixed word has a digit."""
    parsed = cache(_parse)

    @cache
    def read(text: str) -> Line:
        text = _message(text)
        pieces, shape = parsed(text.translate(_DIGITS_AS_ZERO))
        return Line(text, *parsed(text)) if "0" in "".join(shape) else Line(text, pieces, shape)

    return list(map(read, texts))


def _message(text: str) -> str:
    """Fields of one word, such as a host or a level, are left out beside a message."""
    if BREAK in text:
        parts = text.split(BREAK)
        text = " ".join([part for part in parts if " " in part.strip()] or parts)
    text = _RETWEET.sub("", without_frames(text))
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _parse(text: str) -> tuple[list[Piece], Shape]:
    pieces: list[Piece] = []
    follows_variable = False
    for found in _chunks(text.isascii()).finditer(text):
        piece = Piece(_word_of(found[0]), found.start(), found.end())
        if piece.word == VARIABLE:
            if not follows_variable:
                _join_date(pieces)
        elif follows_variable and _belongs_to_variable(text, piece.start, piece.end):
            piece.word = VARIABLE
        elif _stands_as_value(text, piece) and not _is_outcome(text, pieces, piece.start):
            piece.word = VALUE + piece.word
        pieces.append(piece)
        follows_variable = piece.word == VARIABLE
    words = [piece.word for piece in pieces]
    kept = [word for last, word in pairwise(["", *words]) if not word == last == VARIABLE]
    return pieces, tuple(kept[:_MOST_WORDS])


@cache
def _chunks(of_ascii: bool) -> re.Pattern[str]:
    """The pattern for a line's pieces. It is compiled on first use, since that takes 5 to 15 ms."""
    others = map(chr, range(0 if of_ascii else 0x10000))
    marks = "\u200c\u200d" + "".join([c for c in others if unicodedata.category(c)[0] == "M"])
    letter = rf"[^\W{_UNSPACED}]"
    return re.compile(
        r"^[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d [\w.-]+(?= [\w/.()-]+[\[:])"  # syslog's time, host
        r"|/[^\s\"'?]{0,200}+\?[^\s\"']+"  # a path with a query
        rf"|[{_UNSPACED}]+|\w+://[^\s\"'<>]+|(?:[\da-fA-F]{{2}}:){{5}}[\da-fA-F]{{2}}"
        r"|(?:-(?<![^\s=:(\[]-)(?=\d)|[/\\]*+)"  # a number's sign, or a path's start
        rf"{letter}(?:{letter}|[-./\\@~$%+#]++(?=\w)|'(?=t\b)|[{marks}])*+/?"
    )


def _join_date(pieces: list[Piece]) -> None:
    """The names of a day and a month before a variable are variables too."""
    for piece in pieces[:-3:-1]:
        if piece.word.lower() not in WORDS["calendar"]:
            break
        piece.word = VARIABLE


def without_frames(text: str) -> str:
    """The start of a text, without the indented lines of a stack trace."""
    if "\n" in text and ("\n\t" in text or "\n  " in text):
        text = textwrap.dedent(text).lstrip() if text[0].isspace() else text
        rest = _FRAME.sub("", text)
        text = rest if _LETTER.search(rest) else text  # else all is indented, as in JSON
    return text[:_LONGEST]


def is_personal(shape: Shape) -> bool:
    """Whether it is in the first person. After a variable, "I" is a level and "US" a region."""
    words = (
        word.lower() for word, last in zip(shape, ("", *shape), strict=False) if last != VARIABLE
    )
    return not WORDS["personal"].isdisjoint(words)


def is_error(shape: Shape) -> bool:
    """Whether it reports trouble in a word that programs use more than people do."""
    return any(is_trouble(word) and word.lower() not in WORDS["everyday"] for word in shape)


@lru_cache(10_000)
def is_trouble(word: str) -> bool:
    word = word.removeprefix(VALUE).lower()
    return word.endswith(("error", "exception")) or not WORDS["trouble"].isdisjoint(word.split("_"))


@lru_cache(10_000)
def _word_of(chunk: str) -> str:
    is_variable = _VARIABLE.fullmatch(chunk) and not _NAME_WITH_DIGIT.fullmatch(chunk)
    return VARIABLE if is_variable else chunk


def _belongs_to_variable(text: str, start: int, end: int) -> bool:
    """Whether the word is the last variable's unit or month, or the user in an access log."""
    word = text[start:end].lower()
    if (word in UNITS and len(word) <= 3) or word in WORDS["calendar"]:
        return text[end : end + 1] != "="
    return text.startswith(" [", end) and text.endswith(" - ", 0, start)


def _is_outcome(text: str, before: list[Piece], start: int) -> bool:
    if not before or before[-1].word.lower() not in WORDS["outcome_keys"]:
        return False
    return not {"=", ":", "("}.isdisjoint(text[before[-1].end : start])


def _stands_as_value(text: str, piece: Piece) -> bool:
    """Whether it follows =, or is alone in quotes or brackets and is no key of JSON."""
    before, after = text[piece.start - 1 : piece.start], text[piece.end : piece.end + 2]
    return before == "=" or (before + after[:1] in ("''", '""', "[]", "<>", "()") and after != '":')
