"""Decides whether a collection is a log: whether a program printed much of it."""

import random
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from unbury.core.arrays import Flags
from unbury.core.logs.lines import VARIABLE, Line, Shape, is_personal, read_lines, without_frames
from unbury.core.logs.templates import Log, is_short_error
from unbury.core.logs.words import WORDS
from unbury.core.text.codes import YEAR
from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import WITH_DIGIT, Tokens

_PRINTED_SHARE = 0.3  # of a log's lines, at least, are plainly of templates
_LEAST_LINES = 3  # of such a template
_WORDS_A_VARIABLE = 12  # more suggest prose
_SAMPLE_LINES, _SAMPLE_CHARS, _LEAST_SIGNS = 24, 300, 3
_LONG = 2000  # texts
_ALIKE_SHARE = 0.2  # of the texts must start like another one
# Shops, adverts and tweets have these too: html5, a small count, a year, a price, a size, a handle.
_EVERYDAY_VALUE = re.compile(
    rf"(?:[^\W\d_]+\d\d?|\d\d?|{YEAR.pattern})(?![-:./]?\w)|(?<=[$€£¥])\d|(?<=@)"
    rf"|\d[\d.,]* ?[$€£¥]|(?:\d[\d.,x]* ?)?(?i:{'|'.join(sorted(WORDS['measures']))})\b"
)


def find_log(texts: Sequence[str], tokens: Tokens) -> Log | None:
    """Parses the texts if they are a log. Two quick tests spare most prose the parsing."""
    is_long = len(texts) > _LONG  # then a sample's signs are the quicker test
    if is_long and not _have_signs(texts):
        return None
    if not (_start_alike(texts, tokens) and (is_long or _have_signs(texts))):
        return None
    log = Log.of(texts)
    lines = sum(map(len, log.members.values()))
    return log if printed_lines(log).sum() > _PRINTED_SHARE * lines else None


def printed_lines(log: Log) -> Flags:
    """Flags the lines that are plainly of templates."""
    is_printed = np.zeros(len(log.lines), bool)
    for shape, members in log.members.items():
        is_printed[members] = _is_printed(shape, [log.lines[number] for number in members])
    return is_printed


def _start_alike(texts: Sequence[str], tokens: Tokens) -> bool:
    """Whether many have as many blanks as another, and the same second and third word.

    The first word may be a host or a user. A token of one letter or with a digit is no word.
    """
    is_word = tokens.end - tokens.start > 1
    is_word[tokens.marked(WITH_DIGIT)] = False
    words = np.flatnonzero(is_word)
    bounds, keys = words.searchsorted(tokens.bounds), np.append(tokens.key[words], np.uint64(0))
    at = bounds[:-1, None] + np.arange(1, 3)
    first = KeyTable(keys[np.where(at < bounds[1:, None], at, -1)].sum(axis=1)).first
    alike = np.flatnonzero(np.bincount(first)[first] > 1).tolist()
    openings = Counter((first[n], without_frames(texts[n]).count(" ")) for n in alike)
    return sum(count for count in openings.values() if count > 1) >= _ALIKE_SHARE * len(texts)


def _have_signs(texts: Sequence[str]) -> bool:
    """Whether some of a few lines have a variable or report an error."""
    sample = random.Random(0).sample(texts, min(_SAMPLE_LINES, len(texts)))
    lines = read_lines(text[:_SAMPLE_CHARS] for text in sample)
    signs = sum(is_short_error(line.shape) or _has_variables(line, line.shape) for line in lines)
    return signs >= _LEAST_SIGNS * len(sample) / _SAMPLE_LINES


def _is_printed(shape: Shape, lines: list[Line]) -> bool:
    if len(lines) < 2 or is_personal(shape):
        return False
    # Only the variables that a line shows by itself count, since words differ in prose too.
    varies = any(_has_variables(line, shape) for line in (lines[0], lines[-1]))
    varies &= len({line.text for line in lines}) > 1
    if is_short_error(shape):
        return varies or len(lines) >= _LEAST_LINES
    if all(word.istitle() or word.isupper() for word in shape if word != VARIABLE):
        return False  # a product's name and number
    return varies and len(lines) >= _LEAST_LINES


def _has_variables(line: Line, shape: Shape) -> bool:
    starts = (piece.start for piece in line.pieces if piece.word == VARIABLE)
    variables = sum(not _EVERYDAY_VALUE.match(line.text, start) for start in starts)
    return variables * _WORDS_A_VARIABLE >= len(shape)
