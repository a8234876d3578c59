"""Finds numbers that an update would change: it parses decimals as doubles and rewrites them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Self

import msgspec

from unbury.opensearch.mappings import Json, mapped_fields

_DATES = {"date", "date_nanos", "date_range"}
_BY_VALUE = {
    *("double", "float", "half_float", "scaled_float", "long", "unsigned_long", "integer"),
    *("short", "byte", "double_range", "float_range", "long_range", "integer_range"),
    *("knn_vector", "dense_vector", "sparse_vector", "rank_feature", "rank_features"),
    *("geo_point", "geo_shape", "xy_point", "xy_shape", "point", "shape"),
    *("histogram", "aggregate_metric_double", "object", "nested", "alias"),
}
_MINUS_ZERO = re.compile(r"-0(?<![^:,\[\s]-0)\s*[,}\]]")  # as a value, unlike the 3-0 of a text

Steps = tuple[str | int, ...]  # the keys and positions that lead to a value


class FragileNumber(float):
    """A number that the server would spell another way, such as 1.10, 1e3 or -0."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        number = cls(text)
        number.text = text
        return number

    @property
    def keeps_value(self) -> bool:
        try:
            return Decimal(self.text) == Decimal(repr(float(self)))
        except InvalidOperation:  # an exponent of twenty digits
            return False


def parse_marking_numbers(reply: str) -> object:
    """Reads JSON as `json.loads` does, with the numbers at risk as `FragileNumber`."""
    if not _MINUS_ZERO.search(reply):
        with suppress(ValueError):  # msgspec is much faster, but refuses half a surrogate pair
            return msgspec.json.Decoder(float_hook=_parse_float).decode(reply)
    return json.loads(reply, parse_float=_parse_float, parse_int=_parse_int)


class NumberRules:
    """How an index's fields read a number."""

    def __init__(self, mapping: Json) -> None:
        self.by_spelling: set[str] = set()  # to a keyword, 1.10 is not 1.1
        self.dates: set[str] = set()  # these refuse the 1.7E9 that an update makes of 1700000000.0
        for path, spec in mapped_fields(mapping):
            parts = (spec, *spec.get("fields", {}).values())
            types = {part.get("type", "object") for part in parts}
            if types & _DATES:
                self.dates.add(path)
            elif types - _BY_VALUE or "copy_to" in spec:
                self.by_spelling.add(path)

    def to_restore(self, source: Json) -> list[tuple[Steps, str]] | None:
        """Returns the dates whose spelling an update must restore. None if it is not safe."""
        restored = []
        for steps, number in _fragile_numbers(source, ()):
            path = ".".join(step for step in steps if isinstance(step, str))
            if _within(path, self.dates) and number:
                restored.append((steps, number.text))
            elif not number.keeps_value or _within(path, self.by_spelling):
                return None
        return restored


def _within(path: str, fields: set[str]) -> bool:
    return any(f"{path}.".startswith(f"{field}.") for field in fields)


def _fragile_numbers(
    node: Json | list[object], steps: Steps
) -> Iterator[tuple[Steps, FragileNumber]]:
    for step, child in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(child, FragileNumber):
            yield (*steps, step), child
        elif isinstance(child, dict | list):
            yield from _fragile_numbers(child, (*steps, step))


def _parse_int(text: str) -> int | float:
    return FragileNumber.of(text) if text == "-0" else int(text)


def _parse_float(text: str) -> float:
    """Java writes the digits that Python does, and an exponent outside 0.001 to 10,000,000."""
    number = float(text)
    if 1e-3 <= abs(number) < 1e7 or not number:
        return number if repr(number) == text else FragileNumber.of(text)
    digits, _, exponent = f"{Decimal(repr(number)).normalize():E}".partition("E")
    as_java = f"{digits if '.' in digits else f'{digits}.0'}E{exponent.removeprefix('+')}"
    return number if as_java == text else FragileNumber.of(text)
