"""Finds the text in JSON documents, and the text fields in index mappings."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from unbury.core.text.markup import BREAK, without_emphasis, without_markup
from unbury.errors import InputError
from unbury.limits import MAX_DEPTH, MAX_DOCUMENT_CHARS

Hit = Mapping[str, Any]  # a plain document, or an OpenSearch hit with its `_source`

_TITLES = ("title", "headline", "subject", "name")
_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "semantic", "semantic_text"}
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
    if named is not None and len(named):
        paths = [
            _present(sources, str(path)) for path in ([named] if isinstance(named, str) else named)
        ]
    elif _have_title_and_text(sources):
        paths = ["title", "text"]
    else:
        leaves = (leaf for source in sources for leaf in _prose(source))
        paths = sorted(set(leaves))
    return sorted(dict.fromkeys(paths), key=lambda path: not is_title(path))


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
        if _may_be_prose(path) and not is_own_tag:
            yield path


def _may_be_prose(path: str) -> bool:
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


def fields_from_mapping(mappings: Iterable[Hit], skip: Sequence[str] = ()) -> list[str]:
    """The prose fields of these mappings. `skip` names objects to leave out, such as our tags."""
    specs = [
        field for mapping in mappings for field in mapped_fields(mapping.get("properties", {}))
    ]
    copies = {target for _, spec in specs for target in _copy_targets(spec)}
    analysed = {path for path, spec in specs if _is_analysed(spec)}
    chosen = {
        path
        for path, spec in specs
        if (path in analysed - copies or analysed.intersection(_copy_targets(spec)))
        and _may_be_prose(path)
        and not any(f"{path}.".startswith(f"{name}.") for name in skip)
    }
    return sorted(chosen, key=lambda path: (not is_title(path), path))


def source_paths(mappings: Iterable[Hit], fields: Sequence[str]) -> list[str]:
    """Where the fields' text stands in `_source`: multi-fields, aliases and copies have none."""
    origins: dict[str, list[str]] = {}
    for mapping in mappings:
        for path, spec in mapped_fields(mapping.get("properties", {})):
            for name in (
                *(f"{path}.{sub}" for sub in spec.get("fields", ())),
                *_copy_targets(spec),
            ):
                origins.setdefault(name, []).append(path)
            if spec.get("type") == "alias":
                origins.setdefault(path, []).append(spec["path"])

    def resolve(field: str, seen: frozenset[str]) -> Iterator[str]:
        further = [path for path in origins.get(field, ()) if path not in seen]
        for path in further:
            yield from resolve(path, seen | {field})
        if not further:
            yield field

    return list(dict.fromkeys(path for field in fields for path in resolve(field, frozenset())))


def mapped_fields(properties: Hit, prefix: str = "") -> Iterator[tuple[str, Hit]]:
    for name, spec in properties.items():
        yield prefix + name, spec
        yield from mapped_fields(spec.get("properties", {}), f"{prefix}{name}.")


def _is_analysed(spec: Hit) -> bool:
    return any(s.get("type") in _TEXT_TYPES for s in (spec, *spec.get("fields", {}).values()))


def _copy_targets(spec: Hit) -> list[str]:
    targets = spec.get("copy_to", [])
    return [targets] if isinstance(targets, str) else list(targets)


def title_of(hit: Hit, fields: Sequence[str] | None = None) -> str:
    """Plain text to show for a hit: its title, or else the start of its text."""
    return _shorten("".join(_shown(hit, fields)[:1]), 120)


def snippet_of(hit: Hit, fields: Sequence[str] | None = None) -> str:
    """Plain text to show below `title_of`."""
    first, *rest = _shown(hit, fields) or [""]
    return _shorten(" ".join(rest or [first] * (len(first) > 120)), 240)


def _shown(hit: Hit, fields: Sequence[str] | None) -> list[str]:
    source = source_of(hit)
    paths = sorted(fields or choose_fields([source], None), key=lambda path: not is_title(path))
    found = (
        (without_emphasis if is_title(path) else without_markup)(value[:MAX_DOCUMENT_CHARS])
        for path in paths
        for value in values(source, path)[:20]
    )
    return [text for value in found if (text := value.replace(BREAK, " ").strip())]


def _shorten(text: str, length: int) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
