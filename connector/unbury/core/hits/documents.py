"""Reads each hit's ID and plain text, within the limits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import numpy as np

from unbury.core.hits.exports import hits_of_response
from unbury.core.hits.fields import Hit, choose_fields, is_title, source_of, values
from unbury.core.text.loops import to_be_cleaned
from unbury.core.text.mail import without_marked_passages
from unbury.core.text.markup import BREAK, without_markup
from unbury.core.text.typesetting import without_typesetting
from unbury.errors import InputError
from unbury.limits import MAX_DOCUMENT_CHARS, MAX_HITS, MAX_LIST_CHARS

_PAGE = MAX_LIST_CHARS // MAX_DOCUMENT_CHARS - 50  # documents
_MARKUP_ROOM = 100  # a page may be mostly tags, so read this many times the limit to strip them


@dataclass(frozen=True)
class Texts:
    texts: list[str]  # one for each hit, its values parted by BREAK
    title_lengths: list[int]
    truncated: int
    paths: Sequence[str] = ()  # that were read
    cleaned: Set[int] = frozenset()  # the hits whose text differs from their fields' strings


def stream_of(hits: Iterable[Hit] | Hit, name: str) -> Iterator[Hit]:
    """Iterates over a list of hits, or over those of a whole search response."""
    if (listed := hits_of_response(hits, "This")) is not None:
        return iter(listed)
    if isinstance(hits, str | bytes | Mapping) or not np.iterable(hits):
        raise InputError(
            f"{name} must be a list of objects or a search response, not a {type(hits).__name__}."
        )
    return iter(hits)


def checked_hits(hits: Iterable[Hit] | Hit) -> list[Hit]:
    listed = list(islice(stream_of(hits, "Hits"), MAX_HITS + 1))
    if len(listed) > MAX_HITS:
        raise InputError(f"There are more than {MAX_HITS:,} hits, the limit for one result list.")
    for kind in set(map(type, listed)):
        if not issubclass(kind, Mapping):
            rank = list(map(type, listed)).index(kind) + 1
            raise InputError(f"Hit {rank} is a {kind.__name__}, not an object with fields.")
    return listed


def ids_of(hits: Sequence[Hit]) -> list[str]:
    """A hit without an ID goes by its rank."""
    ids = [hit.get("id") if (id_ := hit.get("_id")) is None else id_ for hit in hits]
    if set(map(type, ids)) == {str}:
        return cast(list[str], ids)
    return [str(rank if id_ is None else id_) for rank, id_ in enumerate(ids, 1)]


def indices_of(hits: Sequence[Hit]) -> list[str | None]:
    return [index if isinstance(index := hit.get("_index"), str) else None for hit in hits]


def sources_of(hits: Sequence[Hit]) -> list[Hit]:
    return [source_of(hit) if "_source" in hit or "_id" in hit else hit for hit in hits]


def read_texts(hits: Sequence[Hit], fields: Sequence[str] | None) -> Texts:
    sources = sources_of(hits)
    return read_paths(sources, choose_fields(sources, fields))


def read_pages(hits: Sequence[Hit], paths: Sequence[str]) -> Iterator[Texts]:
    """Reads any number of hits, in pages so small that the limit for a list shortens no text."""
    for start in range(0, len(hits), _PAGE):
        yield read_paths(sources_of(hits[start : start + _PAGE]), paths)


def read_paths(sources: Sequence[Hit], paths: Sequence[str]) -> Texts:
    dotted = {str(key).partition(".")[0] for key in set().union(*sources) if "." in str(key)}
    cleaned: set[int] = set()
    columns = [_column(sources, p, "." not in p and p not in dotted, cleaned) for p in paths]
    columns = columns or [[""] * len(sources)]
    texts = list(map(BREAK.join, zip(*columns, strict=True)))
    limit = MAX_DOCUMENT_CHARS + len(columns) - 1
    if sum(map(len, texts)) > MAX_LIST_CHARS:
        limit = min(limit, MAX_LIST_CHARS // len(texts))
    truncated = len([text for text in texts if len(text) > limit])
    titles = list(map(len, columns[0])) if paths and is_title(paths[0]) else [0] * len(texts)
    texts = [text[:limit] for text in texts] if truncated else texts
    return Texts(texts, titles, truncated, paths, cleaned)


def _column(sources: Sequence[Hit], path: str, flat: bool, cleaned: set[int]) -> list[str]:
    """Adds to `cleaned`. `flat` says that the path is just a key, so a string needs no search."""
    column: list[Any] = [source.get(path, "") if flat else None for source in sources]
    for at in to_be_cleaned(column, MAX_DOCUMENT_CHARS):
        found = [column[at]] if type(column[at]) is str else values(sources[at], path)
        parts, is_long = _plain(found)
        start = BREAK.join(parts)
        if type(column[at]) is not str or start != column[at]:
            cleaned.add(at)
        # A long text stays too long, so that it counts as truncated.
        column[at] = start.ljust(MAX_DOCUMENT_CHARS + 1, BREAK) if is_long else start
    return column


def _plain(parts: list[str]) -> tuple[list[str], bool]:
    """The parts' texts as far as the limit allows, and whether some was left out."""
    room = MAX_DOCUMENT_CHARS
    room_with_markup = MAX_DOCUMENT_CHARS * _MARKUP_ROOM
    kept = []
    for part in parts:
        text = without_markup(part[:room_with_markup])
        kept.append(without_marked_passages(without_typesetting(text[: max(room, 0)])))
        if len(text) > room or len(part) > room_with_markup:
            return kept, True
        room -= len(text) + len(BREAK)
        room_with_markup -= len(part)
    return kept, False
