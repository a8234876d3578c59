"""The user's own categories, as a job file gives them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from unbury.errors import InputError
from unbury.workflows.jobs.queries import Query, read_query

_LONGEST_LABEL = 200


@dataclass(frozen=True)
class OwnCategory:
    label: str
    examples: tuple[str, ...] = ()
    query: Query | None = None


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    examples: tuple[str, ...] = ()
    query: str | dict[str, Any] | None = None


def read_categories(tables: Iterable[object], folder: Path) -> tuple[OwnCategory, ...]:
    categories: dict[str, OwnCategory] = {}
    for number, given in enumerate(tables, 1):
        try:
            table = msgspec.convert(given, _Table)
        except msgspec.ValidationError as error:
            raise InputError(f"Category {number} is wrong: {error}.") from error
        label = checked_label(table.label)
        examples = tuple(text for text in table.examples if text.strip())
        if bool(examples) == (table.query is not None):
            raise InputError(f"The category {label!r} needs either examples or a query.")
        if label.casefold() in categories:
            raise InputError(f"Two categories are called {label!r}.")
        query = None if table.query is None else read_query(table.query, folder)
        categories[label.casefold()] = OwnCategory(label, examples, query)
    return tuple(categories.values())


def checked_label(label: str) -> str:
    if not 0 < len(label := " ".join(label.split())) <= _LONGEST_LABEL:
        raise InputError(f"A label must have from 1 to {_LONGEST_LABEL} characters.")
    return label
