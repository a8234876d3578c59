"""Sorts log lines into templates, and each template's lines by their code."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Self

from unbury.core.logs.lines import SIGNED, VARIABLE, Line, Shape, is_error, is_personal, read_lines
from unbury.core.logs.variables import generalised, key_of, learn_places
from unbury.core.text.codes import BEFORE_CODE, BEFORE_COUNT, LONG_CODE, repeated_codes
from unbury.core.text.duplicates import FORM_VARIANTS
from unbury.core.text.language import DEFAULT
from unbury.core.text.stop_words import stop_words

_SHORT_LINE = 20  # words; more suggest prose
_STOP_SHARE = 0.3  # of a sentence's words
_LEAST_PROSE, _PROSE_SHARE = 4, 0.1  # of texts beside the templates, for them to have topics
_CONSTANT_LINES = 10  # identical lines that show a short, impersonal message to be a program's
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
    places: Collection[str]  # the keys of the places in a line at which words are variables
    starts: Collection[Shape] | None = None  # the words before them; a stored place has none

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        lines = read_lines(texts)
        places = learn_places(line.shape for line in lines)
        return cls(lines, places, {*places.values()})

    @cached_property
    def shapes(self) -> list[Shape]:
        general = cache(lambda shape: generalised(shape, self.places, self.starts))
        return [general(line.shape) for line in self.lines]

    @cached_property
    def members(self) -> dict[Shape, list[int]]:
        """The lines of each shape that has a fixed word."""
        members: dict[Shape, list[int]] = defaultdict(list)
        for number, shape in enumerate(self.shapes):
            members[shape].append(number)
        return {shape: lines for shape, lines in members.items() if {*shape} - {VARIABLE}}

    def split(self, least: int, discreet: bool = True) -> tuple[list[Template], list[int]]:
        """Finds the templates of at least so many lines, largest first, and the prose beside them.

        Mere copies make a template only where there is no prose, and nothing is to be stored.
        """
        large = {shape: lines for shape, lines in self.members.items() if len(lines) >= least}
        kept = {shape: lines for shape, lines in large.items() if self._is_public(shape, lines)}
        if not (prose := self._prose_beside(kept)) and not discreet:
            kept = large
        found = sorted(kept.items(), key=lambda each: -len(each[1]))
        return [Template(*each, self._codes(each[1], least, discreet)) for each in found], prose

    def _is_public(self, shape: Shape, members: list[int]) -> bool:
        """Whether these lines are more than one person's text that was sent several times."""
        variants = len({self.lines[number].text.casefold() for number in members})
        if variants >= FORM_VARIANTS:
            return True
        if len(members) >= _CONSTANT_LINES:
            return len(shape) <= _SHORT_LINE and not is_personal(shape)
        return variants > 1 and (is_short_error(shape) or not _is_sentence(shape))

    def _prose_beside(self, templates: Collection[Shape]) -> list[int]:
        """The lines that are in none of these, if they are many and mostly prose."""
        rest = {shape: lines for shape, lines in self.members.items() if shape not in templates}
        prose = sum(len(lines) for shape, lines in rest.items() if _is_prose(shape))
        lines = sorted(number for each in rest.values() for number in each)
        enough = max(_LEAST_PROSE, _PROSE_SHARE * len(self.lines), len(lines) / 2)
        return lines if prose >= enough else []

    def keys(self, number: int) -> list[str]:
        """The key of each code that the line may have, and last the key of its template."""
        shape, codes = self.shapes[number], self.lines[number].codes()
        return [*(key_of(shape, *code) for code in codes.items()), key_of(shape)]

    def _codes(self, members: list[int], least: int, discreet: bool) -> list[Code]:
        """The codes of the first place that has several, or else of one that never varies."""
        by_place: dict[tuple[str, int], dict[str, list[int]]] = defaultdict(dict)
        for number in members:
            for place, value in self.lines[number].codes().items():
                by_place[place].setdefault(value, []).append(number)
        choices = []
        for place, lines in by_place.items():
            values = [value for value, each in lines.items() for _ in each]
            found = _codes_among(place[0].lower(), values) if 2 * len(values) > len(members) else ()
            codes = [Code(place, value, lines[value]) for value in lines if value in found]
            codes = [code for code in codes if len(code.members) >= least]
            if discreet:
                codes = [code for code in codes if self._is_public((code.value,), code.members)]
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


def is_short_error(shape: Shape) -> bool:
    return is_error(shape) and len(shape) <= _SHORT_LINE and not is_personal(shape)


def _is_sentence(shape: Shape) -> bool:
    stops = sum(word.lower() in stop_words(DEFAULT) for word in shape)
    return len(shape) > _SHORT_LINE or stops >= _STOP_SHARE * len(shape) or is_personal(shape)


def _is_prose(shape: Shape) -> bool:
    return _is_sentence(shape) or not (VARIABLE in shape or is_error(shape))
