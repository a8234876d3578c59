"""Lets a field of a frozen dataclass with slots be worked out when it is first read."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING


class Deferred:
    """The values of several objects' field, by key. One call makes them all."""

    def __init__(self, compute: Callable[[], Mapping[str, object]]) -> None:
        self._state: Callable[[], Mapping[str, object]] | Mapping[str, object] = compute

    def __getitem__(self, key: str) -> object:
        if callable(state := self._state):  # two threads may both compute, which does no harm
            state = self._state = state()
        return state[key]


class Deferring:
    """Such a field's slot is empty. Serialisers, copies and comparisons read it like any other."""

    __slots__ = ("_deferred",)

    if not TYPE_CHECKING:  # or any misspelt attribute would pass

        def __getattr__(self, name):
            if name != "_deferred" and hasattr(self, "_deferred"):
                field, values, key = self._deferred
                if name == field:
                    object.__setattr__(self, name, values[key])
            return object.__getattribute__(self, name)


def defer(owner: Deferring, field: str, values: Deferred, key: str) -> None:
    object.__setattr__(owner, "_deferred", (field, values, key))
    object.__delattr__(owner, field)
