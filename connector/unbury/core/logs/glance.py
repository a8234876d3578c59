"""Two quick looks at whether texts may be a log, which are all that prose has to pay for."""

from collections.abc import Sequence

import cython
from cython.cimports.unbury.core.buffers import Flag, Int

from unbury.core.logs.lines import (
    VARIABLE,
    Line,
    is_personal,
    read_line,
    reports_trouble,
    without_frames,
)

_GLANCED_CHARS = cython.declare(Int, 300)  # of a text
_ALIKE_STARTS = 0.2  # of the texts
_TWINS = 0.05  # of the texts
_WORDS_A_VARIABLE, _LONGEST_ERROR = 15, 25  # a quarter more than the closer look allows
_COMPARED = 8  # of the earlier texts that start like one


def start_alike(texts: Sequence[str]) -> bool:
    """Whether many have as many blanks as another, and the same second and third word."""
    by_words: dict[object, list[str]] = {}
    for text in texts:
        by_words.setdefault(_opening(text), []).append(text)
    groups, least = (
        [group for group in by_words.values() if len(group) > 1],
        _ALIKE_STARTS * len(texts),
    )
    return sum(map(len, groups)) >= least > 0 and sum(map(_alike_in_blanks, groups)) >= least


def _alike_in_blanks(texts: list[str]) -> int:
    counts: dict[int, int] = {}
    seen = set()
    for text in texts:
        line = without_frames(text)
        if len(line) <= _GLANCED_CHARS or text not in seen:  # a long text's copies are no sign
            blanks = line.count(" ")
            counts[blanks] = counts.get(blanks, 0) + 1
        seen.add(text)
    return sum([count for count in counts.values() if count > 1])


def have_twins(texts: Sequence[str]) -> bool:
    """Whether some look printed, and share half their fixed words with one that starts alike."""
    alike: dict[object, list[str]] = {}
    for text in texts:
        alike.setdefault((_opening(text), without_frames(text).count(" ")), []).append(text)
    twins = 0
    for group in [group for group in alike.values() if len(group) > 1]:
        earlier: list[set[str]] = []
        for line in filter(_may_be_printed, map(read_line, group)):
            words = {*line.shape} - {VARIABLE}
            twins += any(2 * len(words & other) >= len(words) for other in earlier[-_COMPARED:])
            if twins >= _TWINS * len(texts):
                return True
            earlier.append(words)
    return False


def _may_be_printed(line: Line) -> bool:
    shape, variables = line.shape, sum(piece.word == VARIABLE for piece in line.pieces)
    varies = variables * _WORDS_A_VARIABLE >= len(shape)
    is_error = len(shape) <= _LONGEST_ERROR and reports_trouble(shape)
    return (varies or is_error) and not is_personal(shape)


@cython.cfunc
def _opening(text: str) -> object:
    """The second and third word. The first may be a host or a user."""
    line_end: Int = text.find("\n", 0, _GLANCED_CHARS)
    words = _first_words(text, len(text) if line_end < 0 else line_end)
    if len(words) < 3 and line_end >= 0:
        line = without_frames(text)
        words = _first_words(line, len(line))
    return tuple(words[1:] or words)


@cython.cfunc
def _first_words(line: str, end: Int) -> list[str]:
    """Up to three. A word here has two or more letters and no digit."""
    words = []
    size: Int = min(end, _GLANCED_CHARS)
    start: Int = 0
    has_digit: Flag = False
    for at in range(size + 1):
        code: Int = ord(line[at]) if at < size else 0
        if ord("a") <= code <= ord("z") or ord("A") <= code <= ord("Z") or code == ord("_"):
            continue
        if ord("0") <= code <= ord("9") or (code > 127 and line[at : at + 1].isalnum()):
            has_digit |= code < 127 or line[at : at + 1].isdecimal()
            continue
        if at - start > 1 and not has_digit:
            words.append(line[start:at])
            if len(words) == 3:
                break
        start, has_digit = at + 1, False
    return words
