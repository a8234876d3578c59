"""Applies `filter_path` after clustering, which needs the hits that it may drop."""

from collections.abc import Set
from fnmatch import fnmatchcase
from typing import Any

from unbury.errors import InputError
from unbury.opensearch.mappings import Json

Paths = Set[tuple[str, ...]]
_GONE = object()
_MAX_CHARS, _MAX_WILDCARDS = 2000, 20  # each wildcard is tried on every key of the reply


def check_filter_path(filter_path: str) -> None:
    if len(filter_path) > _MAX_CHARS or filter_path.count("*") > _MAX_WILDCARDS:
        raise InputError(
            f"filter_path is limited to {_MAX_CHARS} characters, {_MAX_WILDCARDS} of them *."
        )


def filtered(reply: Json, filter_path: str) -> Json:
    patterns = [pattern.strip() for pattern in filter_path.split(",") if pattern.strip()]
    result: Any = reply
    for keep in (False, True):
        chosen = (pattern for pattern in patterns if pattern.startswith("-") != keep)
        if paths := {tuple(pattern.removeprefix("-").split(".")) for pattern in chosen}:
            result = _filter(result, paths, keep)
    return {} if result is _GONE else dict(result)


def _filter(node: object, paths: Paths, keep: bool) -> Any:
    if () in paths:
        return node if keep else _GONE
    if paths and node and isinstance(node, dict):
        children = ((key, _filter(child, _below(paths, key), keep)) for key, child in node.items())
        return {key: child for key, child in children if child is not _GONE} or _GONE
    if paths and node and isinstance(node, list):
        items = (_filter(item, paths, keep) for item in node)
        return [item for item in items if item is not _GONE] or _GONE
    return _GONE if keep else node


def _below(paths: Paths, key: str) -> Paths:
    """Returns what is left of each path after one key. `**` stands for any number of keys."""
    left = set()
    for path in paths:
        while path[:1] == ("**",):
            left.add(path)
            path = path[1:]
        if not path or fnmatchcase(key, path[0]):
            left.add(path[1:])
    return left
