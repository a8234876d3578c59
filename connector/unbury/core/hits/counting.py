"""Counts the hits in the start of a file without keeping them."""

from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any

import msgspec

# Python writes and reads these, and msgspec refuses them. "ud" is how an escaped half of a
# surrogate pair starts. No replacement changes the count.
_STAND_INS = {b"NaN": b"0", b"Infinity": b"0", b"ud": b"u0", b"uD": b"u0"}


class _Listed:
    """A hit in a list. msgspec hands each to a hook, since it does not know this type."""


class _Hits(msgspec.Struct):
    hits: list[_Listed] | dict[str, Any] | str | float | bool | None = None


class _Solr(msgspec.Struct):
    docs: list[_Listed] | dict[str, Any] | str | float | bool | None = None


def holds_more_hits(start: bytes, limit: int) -> bool:
    """`start` is of a hit file in JSON, and may break off anywhere."""
    hits = 0

    def count(*_: object) -> _Listed:
        nonlocal hits
        hits += 1
        if hits > limit:
            raise ValueError  # ends the decoding
        return _Listed()

    class HitOrResponse(msgspec.Struct):
        hits: _Hits | list[Any] | str | float | bool | None = None
        response: _Solr | list[Any] | str | float | bool | None = None
        index: Any = None
        create: Any = None
        update: Any = None
        delete: Any = None

        def __post_init__(self) -> None:
            listed = getattr(self.hits, "hits", None), getattr(self.response, "docs", None)
            actions = self.index, self.create, self.update, self.delete
            is_action = any(isinstance(action, dict) for action in actions)
            if not is_action and not any(isinstance(each, list) for each in listed):
                count()

    for lax, strict in _STAND_INS.items():
        start = start.replace(lax, strict)
    decoder = msgspec.json.Decoder(list[_Listed] | HitOrResponse, dec_hook=count, float_hook=str)
    with suppress(ValueError, RecursionError):  # faults are for the reader to name
        decoder.decode_lines(start.removeprefix(BOM_UTF8))
    return hits > limit
