"""Reads and writes users' files. Every error names the file and, where it can, the line."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from unbury.core.hits.counting import holds_more_hits
from unbury.errors import InputError
from unbury.limits import MAX_DEPTH, MAX_FILE_BYTES, MAX_HITS

if TYPE_CHECKING:
    from unbury.core.space.model import Space
    from unbury.core.topic_set.api import TopicSet

T = TypeVar("T")

_FIRST_READ = 1 << 20  # bytes


def read_text(path: str | Path) -> str:
    """UTF-8 text with or without a byte-order mark, with Unix line ends. "-" is standard input."""
    return _decoded(_read_bytes(path), path)


def _decoded(data: bytes, path: str | Path) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error


def read_lines(path: str | Path) -> list[str]:
    """The lines that are neither blank nor # comments."""
    lines = (line.strip() for line in read_text(path).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def read_json(path: str | Path) -> Any:
    with _json_errors(path):
        return json.loads(read_text(path))


def read_hits(path: str | Path) -> list[dict[str, Any]]:
    """The hits of a file of JSON Lines, a JSON array or a saved search response."""
    too_many = InputError(f"{path} holds more than {MAX_HITS:,} hits, the limit.")

    def check_start(start: bytes) -> None:
        if holds_more_hits(start, MAX_HITS):
            raise too_many

    hits: list[dict[str, Any]] = []
    text = _decoded(_read_bytes(path, check_start), path)
    for position, value in _json_values(text, path):
        for hit in _hits_in(value, path):
            if not isinstance(hit, dict):
                line = text.count("\n", 0, position) + 1
                where = f"line {line}" if hit is value else f"in the list from line {line}"
                raise InputError(f"{path}, {where}: hit {len(hits) + 1} is not a JSON object.")
            hits.append(hit)
        if len(hits) > MAX_HITS:
            raise too_many
    return hits


def _hits_in(value: Any, path: str | Path) -> list[Any]:
    match value:
        case {"hits": {"hits": list(hits)}} | list(hits):
            return hits
        case {"took": int(), "_shards": dict()}:
            raise InputError(f"{path} is a search response that holds no hits.hits.")
        case {"error": {"reason": reason}, "status": int(), **others} if not others:
            raise InputError(f"{path} is a saved error, not a search response: {reason}")
    return [value]


def _json_values(text: str, path: str | Path) -> Iterator[tuple[int, Any]]:
    decode, skip_blanks = json.JSONDecoder().raw_decode, json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    end = 0
    with _json_errors(path):
        while (start := skip_blanks(text, end).end()) < len(text):
            value, end = decode(text, start)
            yield start, value


@contextmanager
def _json_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})."
        ) from error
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
    """Replaces the file in one step. It holds the set's space too."""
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


def _read_bytes(path: str | Path, check_start: Callable[[bytes], None] = lambda _: None) -> bytes:
    """Reads in doubling steps. After each, `check_start` may refuse the file by what has come."""
    too_large = InputError(
        f"{path} is larger than {MAX_FILE_BYTES >> 20} MB, the limit for a file."
    )
    data, is_stdin = b"", str(path) == "-"
    with file_errors(path):
        if not is_stdin and Path(path).stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with nullcontext(sys.stdin.buffer) if is_stdin else Path(path).open("rb") as file:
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
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
