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
    examples: tuple[str, ...] | Query = ()  # texts, or the query whose matches are the examples
    query: Query | None = None


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    examples: tuple[str, ...] = ()
    examples_query: str | dict[str, Any] | None = None
    query: str | dict[str, Any] | None = None


def read_categories(tables: Iterable[object], folder: Path) -> tuple[OwnCategory, ...]:
    categories: dict[str, OwnCategory] = {}
    for number, given in enumerate(tables, 1):
        try:
            table = msgspec.convert(given, _Table)
        except msgspec.ValidationError as error:
            raise InputError(f"Category {number} is wrong: {error}.") from error
        label = checked_label(table.label)
        texts = tuple(text for text in table.examples if text.strip())
        queries = table.examples_query, table.query
        like, query = (None if each is None else read_query(each, folder) for each in queries)
        if [texts or None, like, query].count(None) != 2:
            raise InputError(
                f"The category {label!r} needs either examples or a query or an examples_query."
            )
        if label.casefold() in categories:
            raise InputError(f"Two categories are called {label!r}.")
        categories[label.casefold()] = OwnCategory(label, texts if like is None else like, query)
    return tuple(categories.values())


def checked_label(label: object) -> str:
    if not (isinstance(label, str) and 0 < len(label := " ".join(label.split())) <= _LONGEST_LABEL):
        raise InputError(f"A label must have from 1 to {_LONGEST_LABEL} characters.")
    return label
