"""Decides whether a collection is a log: whether a program printed much of it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from unbury.core.arrays import Flags
from unbury.core.logs.lines import VARIABLE, Line, Shape, is_personal, without_frames
from unbury.core.logs.templates import Log, is_short_error
from unbury.core.logs.words import WORDS
from unbury.core.text.codes import YEAR

_PRINTED_SHARE = 0.3  # of a log's lines, at least, are plainly of templates
_LEAST_LINES = 3  # of such a template
_WORDS_A_VARIABLE = 12  # more suggest prose
_ALIKE_SHARE = 0.2  # of the texts must start like another one, or none is parsed
_OPENING_CHARS = 300
_WORD = re.compile(r"\b[^\W\d]{2,}\b")
# Shops, adverts and tweets have these too: html5, a small count, a year, a price, a size, a handle.
_EVERYDAY_VALUE = re.compile(
    rf"(?:[^\W\d_]+\d\d?|\d\d?|{YEAR.pattern})(?![-:./]?\w)|(?<=[$€£¥])\d|(?<=@)"
    rf"|\d[\d.,]* ?[$€£¥]|(?:\d[\d.,x]* ?)?(?i:{'|'.join(sorted(WORDS['measures']))})\b"
)


def printed_lines(texts: Sequence[str]) -> Flags:
    """Flags the lines that are plainly of templates. It flags none unless the texts are a log."""
    is_printed = np.zeros(len(texts), bool)
    if _may_be_log(texts):
        log = Log.of(texts)
        for shape, members in log.members.items():
            is_printed[members] = _is_printed(shape, [log.lines[number] for number in members])
        is_printed &= is_printed.sum() > _PRINTED_SHARE * sum(map(len, log.members.values()))
    return is_printed


def _may_be_log(texts: Sequence[str]) -> bool:
    """Spares most prose the parsing. The first word is ignored, as it may be a host or a user."""
    openings: Counter[tuple[object, ...]] = Counter()
    for line in map(without_frames, texts):
        words = _WORD.findall(line, 0, _OPENING_CHARS)
        openings[line.count(" "), *(words[1:3] or words)] += 1
    return sum(count for count in openings.values() if count > 1) >= _ALIKE_SHARE * len(texts)


def _is_printed(shape: Shape, lines: list[Line]) -> bool:
    if len(lines) < 2 or is_personal(shape):
        return False
    # Only the variables that a line shows by itself count, since words differ in prose too.
    variables = max(map(_printed_values, (lines[0], lines[-1])))
    varies = variables * _WORDS_A_VARIABLE >= len(shape) and len({line.text for line in lines}) > 1
    if is_short_error(shape):
        return varies or len(lines) >= _LEAST_LINES
    if all(word.istitle() or word.isupper() for word in shape if word != VARIABLE):
        return False  # a product's name and number
    return varies and len(lines) >= _LEAST_LINES


def _printed_values(line: Line) -> int:
    starts = (piece.start for piece in line.pieces if piece.word == VARIABLE)
    return sum(not _EVERYDAY_VALUE.match(line.text, start) for start in starts)
