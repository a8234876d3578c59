"""Finds the text in JSON documents."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from unbury.errors import InputError
from unbury.limits import MAX_DEPTH

Hit = Mapping[str, Any]  # a plain document, or an OpenSearch hit with its `_source`

_TITLES = ("title", "headline", "subject", "name")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_PROSE = {"id", "uuid", "guid", "sku", "url", "uri", "href", "link", "permalink", "email"}
_NOT_PROSE |= {"slug", "hash", "checksum", "vector", "embedding", "timestamp", "date"}
_CODE = re.compile(  # an ID, link, address or time
    r"[!-~]*?[\d/@_][!-~]*|(?=.*\d{4})(?:[\d\W]*+[^\W\d]{1,9}\b){0,3}[\d\W]*+|\d[\d:. TZ+-]*"
)
OWN_TAG = re.compile(r"\[[^\]]+\] ")  # how each tag that unbury writes starts


def source_of(hit: Hit) -> Hit:
    source = hit.get("_source")
    return source if isinstance(source, Mapping) else hit


def find(node: object, path: str, depth: int = 0) -> Iterator[object]:
    """What stands at a dotted path, through lists, objects and keys that hold dots."""
    _check_depth(depth)
    if isinstance(node, list | tuple):
        for item in node:
            yield from find(item, path, depth + 1)
    elif isinstance(node, Mapping):
        for key, child in node.items():
            if key == path:
                yield child
            elif path.startswith(f"{key}."):
                yield from find(child, path[len(f"{key}.") :], depth + 1)
            elif str(key).startswith(f"{path}."):
                yield child


def values(source: Hit, path: str) -> list[str]:
    """Every string at or below a path. Numbers, booleans and nulls are not text."""
    found = (leaf for node in find(source, path) for _, leaf in _leaves(node))
    return [leaf for leaf in found if isinstance(leaf, str)]


def choose_fields(sources: Sequence[Hit], named: Sequence[str] | None) -> list[str]:
    """The paths to read, a title first: those named, else title and text, else all prose."""
    if named := _checked(named):
        paths = [_present(sources, path) for path in named]
    elif _have_title_and_text(sources):
        paths = ["title", "text"]
    else:
        leaves = (leaf for source in sources for leaf in _prose(source))
        paths = sorted(set(leaves))
    return sorted(dict.fromkeys(paths), key=lambda path: not is_title(path))


def _checked(fields: Any) -> list[str]:
    if fields is None or isinstance(fields, str):
        return [fields] if fields else []
    is_list = isinstance(fields, Collection) and getattr(fields, "shape", None) != ()
    if not is_list or not all(isinstance(path, str) for path in fields):
        raise InputError(f"fields must be a list of field names, not {fields!r}.")
    return list(map(str, fields))


def _have_title_and_text(sources: Sequence[Hit]) -> bool:
    """Most have `text`, or there is nothing else to read."""
    with_text = sum(
        isinstance(text := source.get("text"), str | list) and bool(text) for source in sources
    )
    return 2 * with_text > len(sources) or set().union(*sources) <= {"id", "score", "title", "text"}


def is_title(path: str) -> bool:
    return path.lower() in _TITLES


def _present(sources: Sequence[Hit], path: str) -> str:
    """The path itself or, for a multi-field such as `title.english`, the field it indexes."""
    parent = path.rpartition(".")[0]
    if not sources or any(True for source in sources for _ in find(source, path)):
        return path
    if any(name == parent and isinstance(v, str) for s in sources for name, v in _leaves(s)):
        return parent
    there = sorted({name for source in sources for name, _ in _leaves(source)})
    raise InputError(
        f"No document has the field {path!r}. Their fields are: {', '.join(there[:50]) or 'none'}."
    )


def _prose(source: Hit) -> Iterator[str]:
    for path, leaf in _leaves(source):
        if not isinstance(leaf, str) or _CODE.fullmatch(leaf[:200]):
            continue
        is_own_tag = path.endswith((".ids", ".labels")) and OWN_TAG.match(leaf)
        if may_be_prose(path) and not is_own_tag:
            yield path


def may_be_prose(path: str) -> bool:
    last_word = "".join(_NAME_PARTS.findall(path)[-1:]).lower()
    return not path.startswith("_") and last_word.removesuffix("s") not in _NOT_PROSE


def _leaves(node: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    _check_depth(depth)
    if isinstance(node, Mapping):
        for key, child in node.items():
            yield from _leaves(child, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(node, list | tuple):
        for item in node:
            yield from _leaves(item, path, depth + 1)
    else:
        yield path, node


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"A document is nested more than {MAX_DEPTH} levels deep.")
