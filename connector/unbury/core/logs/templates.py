"""Sorts log lines into templates, and each template's lines by their code."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Self

from unbury.core.logs.glance import have_twins, start_alike
from unbury.core.logs.lines import (
    SIGNED,
    VARIABLE,
    Line,
    Shape,
    is_personal,
    is_trouble,
    read_lines,
)
from unbury.core.logs.variables import generalised, key_of, learn_places
from unbury.core.logs.words import WORDS
from unbury.core.text.codes import BEFORE_CODE, BEFORE_COUNT, LONG_CODE, YEAR, repeated_codes
from unbury.core.text.stop_words import stop_words

_GLANCED = 48  # texts
_PROBED = 400  # texts that decide whether all are a log
_PRINTED = 0.3  # of a log's lines, at least, are plainly of templates
_LEAST_PROSE, _PROSE_SHARE = 4, 0.1  # of texts beside the templates, for them to have topics
_STOP_SHARE = 0.3  # of a sentence's words
_SHORT, _WORDS_A_VARIABLE = 20, 12  # more words in a copied error, or to a variable, suggest prose
# Shops and adverts have these too: html5, a small count, a year, a price, a size.
_EVERYDAY_VALUE = re.compile(
    rf"(?:[^\W\d_]+\d\d?|\d\d?|{YEAR.pattern})(?![-:./]?\w)|(?<=[$€£¥])\d"
    rf"|\d[\d.,]* ?[$€£¥]|(?:\d[\d.,x]* ?)?(?i:{'|'.join(sorted(WORDS['measures']))})\b"
)
_MOST_UNNAMED_CODES = 5  # in a place that no word marks as a code's


@dataclass(frozen=True)
class Code:
    place: tuple[str, int]  # as in `Line.codes`
    value: str
    members: list[int]


@dataclass(frozen=True)
class Template:
    shape: Shape
    members: list[int]  # ascending
    codes: list[Code] = field(default_factory=list)  # of one place, the commonest first

    @property
    def parts(self) -> list[Code]:
        """The codes that only some of the lines have."""
        return [code for code in self.codes if len(code.members) < len(self.members)]


@dataclass(frozen=True)
class Log:
    lines: list[Line]
    places: Collection[str]  # of words that are variables
    starts: Collection[Shape] | None = None  # the words before them; a stored place has none

    @classmethod
    def of(cls, texts: Sequence[str], read: Mapping[str, Line] | None = None) -> Self:
        lines = read_lines(texts, read)
        places = learn_places(line.shape for line in lines)
        return cls(lines, places, {*places.values()})

    @cached_property
    def shapes(self) -> list[Shape]:
        general = cache(lambda shape: generalised(shape, self.places, self.starts))
        return [general(line.shape) for line in self.lines]

    @cached_property
    def members(self) -> dict[Shape, list[int]]:
        """Of each shape that has a word."""
        members: dict[Shape, list[int]] = defaultdict(list)
        for number, shape in enumerate(self.shapes):
            members[shape].append(number)
        return {shape: lines for shape, lines in members.items() if {*shape} - {VARIABLE}}

    def templates(self, least: int) -> list[Template]:
        """Those of so many lines, the largest first."""
        found = [(shape, lines) for shape, lines in self.members.items() if len(lines) >= least]
        found.sort(key=lambda each: -len(each[1]))
        return [Template(shape, lines, self._codes(lines, least)) for shape, lines in found]

    def prose(self, least: int) -> list[int]:
        """The lines in no template of so many, if they are many and mostly no log lines."""
        lines = sorted(n for each in self.members.values() if len(each) < least for n in each)
        shapes = (self.shapes[number] for number in lines)
        prose = sum(map(_is_prose, shapes))
        enough = max(_LEAST_PROSE, _PROSE_SHARE * len(self.lines), len(lines) / 2)
        return lines if prose >= enough else []

    def keys(self, number: int) -> list[str]:
        """Of each code that the line may have, and last of its template."""
        shape, codes = self.shapes[number], self.lines[number].codes()
        return [*(key_of(shape, *code) for code in codes.items()), key_of(shape)]

    def _codes(self, members: list[int], least: int) -> list[Code]:
        """Of the first place that has several, or else of one that has the same throughout."""
        holders: dict[tuple[str, int], dict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for number in members:
            for place, value in self.lines[number].codes().items():
                holders[place][value].append(number)
        choices = []
        for place, lines in holders.items():
            values = [value for value, held in lines.items() for _ in held]
            found = _codes_among(place[0].lower(), values) if 2 * len(values) > len(members) else ()
            codes = [Code(place, value, lines[value]) for value in lines if value in found]
            codes = [code for code in codes if len(code.members) >= least]
            choices += [sorted(codes, key=lambda code: -len(code.members))] if codes else []
        return min(choices, key=lambda codes: len(codes[0].members) == len(members), default=[])


def _codes_among(word: str, values: list[str]) -> set[str]:
    last = re.split(r"[-_.]", word)[-1]
    if last in BEFORE_CODE or last.endswith(("code", "status", "errno")):
        return repeated_codes("code", values)
    if last in BEFORE_COUNT or last.endswith("id"):
        return set()
    codes = repeated_codes(last, values)
    if not any(map(SIGNED.fullmatch, values)):
        return codes  # such as E4012
    digits = {len(code.removeprefix("-")) for code in codes}
    is_likely = 1 < len(codes) <= _MOST_UNNAMED_CODES and digits in ({LONG_CODE}, {4})
    return codes if is_likely else set()


def find_log(texts: Sequence[str]) -> Log | None:
    """None unless a program seems to have printed much of them, from a few statements."""
    if not start_alike(texts[:: len(texts) // _GLANCED + 1]):
        return None
    if not have_twins(probed := texts[:: len(texts) // _PROBED + 1]):
        return None
    probe = Log.of(probed)
    printed = (lines for shape, lines in probe.members.items() if _is_printed(probe, shape, lines))
    if sum(map(len, printed)) <= _PRINTED * sum(map(len, probe.members.values())):
        return None
    read = dict(zip(probed, probe.lines, strict=True))
    return probe if len(probed) == len(texts) else Log.of(texts, read)


def _is_prose(shape: Shape) -> bool:
    stops = sum(word.lower() in stop_words("english") for word in shape)
    is_sentence = len(shape) > _SHORT or stops >= _STOP_SHARE * len(shape) or is_personal(shape)
    return is_sentence or not (VARIABLE in shape or _is_error(shape))


def _is_error(shape: Shape) -> bool:
    return any(is_trouble(word) and word.lower() not in WORDS["everyday"] for word in shape)


def _printed_values(line: Line) -> int:
    starts = (piece.start for piece in line.pieces if piece.word == VARIABLE)
    return sum(not _EVERYDAY_VALUE.match(line.text, start) for start in starts)


def _is_printed(log: Log, shape: Shape, members: list[int]) -> bool:
    lines = [log.lines[number] for number in members]
    # Only the variables that a line shows by itself count: words differ in prose too.
    variables = max(map(_printed_values, (lines[0], lines[-1])))
    varies = variables * _WORDS_A_VARIABLE >= len(shape) and len({line.text for line in lines}) > 1
    if is_personal(shape):
        return False
    if _is_error(shape) and len(shape) <= _SHORT:
        return varies or len(members) > 2
    if all(word.istitle() or word.isupper() for word in shape if word != VARIABLE):
        return False  # a product's name and number
    return varies and len(members) > 2
