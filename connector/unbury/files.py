"""Reads and writes users' files. Every error names the file and, where it can, the line."""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from unbury.core.hits.counting import holds_more_hits
from unbury.core.hits.exports import hits_of_bulk, hits_of_response, is_action
from unbury.core.hits.tables import hits_of_table
from unbury.errors import InputError
from unbury.limits import MAX_DEPTH, MAX_FILE_BYTES, MAX_HITS

if TYPE_CHECKING:
    from unbury.core.space.model import Space
    from unbury.core.topic_set.api import TopicSet

T = TypeVar("T")

_FIRST_READ = 1 << 20  # bytes
_FORMATS = (
    "A hit file is JSON Lines, a JSON array, a bulk file, an OpenSearch or Solr response, or CSV. "
    "It is gzipped if its name ends in .gz."
)


def read_text(path: str | Path) -> str:
    """Reads UTF-8, drops a byte-order mark and unifies line ends. "-" is standard input."""
    return _decoded(_read_bytes(path), path)


def _decoded(data: bytes, path: str | Path, advice: str = "") -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        fault = f"{path}, line {line}: this is not UTF-8. Save it as UTF-8."
        raise InputError(fault + advice) from error


def read_lines(path: str | Path) -> list[str]:
    """Returns the lines that are neither blank nor # comments."""
    lines = (line.strip() for line in read_text(path).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def read_words(path: str | Path) -> list[str]:
    """Returns a list's words and phrases. As in Snowball's lists, | starts a comment too."""
    lines = (re.split(r"\s#\s|\|", line)[0] for line in read_lines(path))
    entries = (entry.strip() for line in lines for entry in re.split(r"[;\t]|,(?!\d)", line))
    return list(filter(None, entries))


def read_json(path: str | Path) -> Any:
    with _json_errors(path):
        return json.loads(read_text(path))


def read_hits(path: str | Path) -> list[dict[str, Any]]:
    """Reads the hits of a file in one of the formats that `_FORMATS` names."""
    too_many = InputError(f"{path} holds more than {MAX_HITS:,} hits, the limit.")

    def check_start(start: bytes) -> None:
        if holds_more_hits(start, MAX_HITS):
            raise too_many

    name = str(path).lower()
    data = _read_bytes(path, check_start, gzip.open if name.endswith(".gz") else open)
    text = _decoded(data, path, f" {_FORMATS}")
    suffix = Path(name.removesuffix(".gz")).suffix
    is_table, is_json = suffix in (".csv", ".tsv"), suffix in (".json", ".jsonl", ".ndjson")
    is_json |= not is_table and bool(re.match(r"\s*(?:[{\[]|\Z)", text))
    found = _json_hits(text, path) if is_json else hits_of_table(text, str(path), suffix)
    hits = list(islice(found, MAX_HITS + 1))
    if not (hits or is_json or is_table):
        raise InputError(f"{path} holds neither JSON nor a table. {_FORMATS}")
    if len(hits) > MAX_HITS:
        raise too_many
    return hits


def _json_hits(text: str, path: str | Path) -> Iterator[dict[str, Any]]:
    values = _json_values(text, path)
    head = list(islice(values, 2))
    match head:
        case [(place, [first, *_] as lines)] if is_action(first):  # a bulk body saved as one array
            head = [(f"{place}, item {n}", line) for n, line in enumerate(lines, 1)]
    if head and is_action(head[0][1]):
        yield from hits_of_bulk(chain(head, values), MAX_HITS)
        return
    number = count(1)
    for place, value in chain(head, values):
        hits = value if isinstance(value, list) else hits_of_response(value, str(path))
        if hits is None and len(head) == 1 and _is_wrapper(value):
            raise InputError(f"{path} holds one object, and it is no search response. {_FORMATS}")
        for hit, rank in zip([value] if hits is None else hits, number, strict=False):
            if not isinstance(hit, dict):
                raise InputError(f"{place}: hit {rank} is not a JSON object. {_FORMATS}")
            yield hit


def _is_wrapper(value: Any) -> bool:
    """Tells whether an object contains a list of documents, rather than being a document."""
    if not isinstance(value, dict) or value.keys() & {"id", "_id", "_source", "title", "text"}:
        return False
    lists = (each for each in value.values() if isinstance(each, list) and len(each) > 1)
    return any(isinstance(each[0], dict) for each in lists) or any(map(_is_wrapper, value.values()))


def _json_values(text: str, path: str | Path) -> Iterator[tuple[str, Any]]:
    """Yields each JSON value with the file and line where it starts."""
    decode, skip_blanks = json.JSONDecoder().raw_decode, json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    previous, end, line = 0, 0, 1
    with _json_errors(path, f" {_FORMATS}"):
        while (start := skip_blanks(text, end).end()) < len(text):
            value, end = decode(text, start)
            previous, line = start, line + text.count("\n", previous, start)
            yield f"{path}, line {line}", value


@contextmanager
def _json_errors(path: str | Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise InputError(f"{place}: this is not JSON ({error.msg}).{advice}") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested more than {MAX_DEPTH} levels deep.") from error
    except InputError:
        raise
    except ValueError as error:  # a number of thousands of digits
        raise InputError(f"{path}: {error}") from error


def save_space(space: "Space", path: str | Path) -> None:
    """Replaces the file in one step, so that no reader finds half a space."""
    from unbury.core.space.model import Space

    if not isinstance(space, Space):
        raise InputError("The space must come from unbury.fit or unbury.load_space.")
    _replace_file(path, space.to_bytes())


def load_space(path: str | Path) -> "Space":
    """Reads a file that `save_space` or `unbury fit --save` wrote."""
    from unbury.core.space.model import Space

    return _decode_file(path, Space.from_bytes)


def save_topics(topic_set: "TopicSet", path: str | Path) -> None:
    """Replaces the file in one step. The file contains the set's space too."""
    from unbury.core.topic_set.api import TopicSet

    if not isinstance(topic_set, TopicSet):
        raise InputError("The topic set must come from unbury.learn or unbury.load_topics.")
    _replace_file(path, topic_set.to_bytes())


def load_topics(path: str | Path) -> "TopicSet":
    """Reads a file that `save_topics` wrote."""
    from unbury.core.topic_set.api import TopicSet

    return _decode_file(path, TopicSet.from_bytes)


def _replace_file(path: str | Path, data: bytes) -> None:
    target = _checked_path(path)
    with file_errors(path), TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(data)
        draft.replace(target)


def _decode_file(path: str | Path, decode: Callable[[bytes], T]) -> T:
    data = _read_bytes(_checked_path(path))
    try:
        return decode(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _checked_path(path: object) -> Path:
    if not isinstance(path, str | PathLike) or re.search("[\0\ud800-\udbff]", str(path)):
        raise InputError(f"path must be a file's path, not {path!r}.")
    return Path(path)


def _read_bytes(
    path: str | Path,
    check_start: Callable[[bytes], None] = lambda _: None,
    opened: Callable[..., Any] = open,
) -> bytes:
    """Reads in doubling steps. After each, `check_start` may refuse the file by what has come."""
    too_large = InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB, the limit.")
    data, is_stdin = b"", str(path) == "-"
    with file_errors(path):
        if not is_stdin and Path(path).stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with nullcontext(sys.stdin.buffer) if is_stdin else opened(path, "rb") as file:
            while more := file.read(min(len(data) or _FIRST_READ, MAX_FILE_BYTES + 1 - len(data))):
                data += more
                if len(data) > MAX_FILE_BYTES:  # a pipe has no size
                    raise too_large
                check_start(data)
    return data


@contextmanager
def file_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not gzipped: {error}.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
