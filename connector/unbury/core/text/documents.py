"""Reads each hit's ID and plain text, within the limits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

from unbury.core.fields import Hit, choose_fields, is_title, source_of, values
from unbury.core.text.markup import BREAK, without_markup
from unbury.errors import InputError
from unbury.limits import MAX_DOCUMENT_CHARS, MAX_HITS, MAX_LIST_CHARS

_MARKUP_ROOM = 10  # HTML is mostly tags, so read this many times the limit before stripping them


@dataclass(frozen=True)
class Texts:
    texts: list[str]  # one for each hit, its values parted by BREAK
    title_lengths: list[int]
    truncated: int


def checked_hits(hits: Iterable[Hit]) -> list[Hit]:
    if isinstance(hits, str | bytes | Mapping) or not isinstance(hits, Iterable):
        raise InputError(f"Hits must be a list of objects, not a {type(hits).__name__}.")
    listed = list(islice(hits, MAX_HITS + 1))
    if len(listed) > MAX_HITS:
        raise InputError(f"There are more than {MAX_HITS:,} hits, the limit for one result list.")
    for kind in set(map(type, listed)):
        if not issubclass(kind, Mapping):
            rank = list(map(type, listed)).index(kind) + 1
            raise InputError(f"Hit {rank} is a {kind.__name__}, not an object with fields.")
    return listed


def ids_of(hits: Sequence[Hit]) -> list[str]:
    """A hit without an ID goes by its rank."""
    ids = (hit["_id"] if "_id" in hit else hit.get("id") for hit in hits)
    return [str(rank if name is None else name) for rank, name in enumerate(ids, 1)]


def sources_of(hits: Sequence[Hit]) -> list[Hit]:
    return [source_of(hit) if "_source" in hit else hit for hit in hits]


def read_texts(hits: Sequence[Hit], fields: Sequence[str] | None) -> Texts:
    sources = sources_of(hits)
    return read_paths(sources, choose_fields(sources, fields))


def read_paths(sources: Sequence[Hit], paths: Sequence[str]) -> Texts:
    columns: list[list[str]] = []
    size = 0
    for path in paths or [""]:
        columns.append([])
        for start in range(0, len(sources), 1000):  # in steps, to refuse early
            part = _column(sources[start : start + 1000], path)
            columns[-1] += part
            if (size := size + sum(map(len, part))) > MAX_LIST_CHARS:
                raise InputError(
                    f"The hits hold more than {MAX_LIST_CHARS:,} characters of text, the limit "
                    "for one result list. Cluster fewer hits or fields."
                )
    texts = list(map(BREAK.join, zip(*columns, strict=True)))
    limit = MAX_DOCUMENT_CHARS + len(columns) - 1
    truncated = sum(len(text) > limit for text in texts)
    titles = list(map(len, columns[0])) if paths and is_title(paths[0]) else [0] * len(texts)
    return Texts([text[:limit] for text in texts] if truncated else texts, titles, truncated)


def _column(sources: Sequence[Hit], path: str) -> list[str]:
    undotted = "." not in path
    column = [
        value
        if type(value := source.get(path)) is str
        and undotted
        and len(value) <= MAX_DOCUMENT_CHARS
        and "<" not in value
        and "&" not in value
        else _plain(values(source, path))
        for source in sources
    ]
    return [text if text.isascii() else normalize("NFC", text) for text in column]


def _plain(parts: list[str]) -> str:
    """The parts' text; longer than the limit, by one character, only if some was left out."""
    room, kept = MAX_DOCUMENT_CHARS * _MARKUP_ROOM, []
    for part in parts:
        kept.append(without_markup(part[:room]))
        if (room := room - len(part)) < 0:
            kept.append(BREAK * MAX_DOCUMENT_CHARS)
            break
    return BREAK.join(kept)[: MAX_DOCUMENT_CHARS + 1]
