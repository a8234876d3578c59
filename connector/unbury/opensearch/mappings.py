"""Finds the text fields in index mappings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from unbury.core.hits.fields import TAG_ARRAYS, main_fields, may_be_prose

Json = dict[str, Any]

_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "semantic", "semantic_text"}


def fields_from_mapping(mappings: Iterable[Json]) -> list[str]:
    """Returns the prose fields of these mappings."""
    specs = list(mapped_fields(*mappings))
    copies = {target for _, spec in specs for target in _copy_targets(spec)}
    analysed = {path for path, spec in specs if _is_analysed(spec)}
    # A reindex can leave unbury's own tags mapped as text.
    tags = {
        f"{path}.{name}"
        for path, spec in specs
        if are_tag_arrays(spec.get("properties", {}))
        for name in TAG_ARRAYS
    }
    chosen = {
        path
        for path, spec in specs
        if (path in analysed - copies or analysed.intersection(_copy_targets(spec)))
        and may_be_prose(path)
    }
    return main_fields(chosen - tags)


def are_tag_arrays(names: Iterable[str]) -> bool:
    """Format version 1 has only the first two, and dynamic mapping skips an empty array."""
    return {"ids", "labels"} <= set(names) <= set(TAG_ARRAYS)


def source_paths(mappings: Iterable[Json], fields: Sequence[str]) -> list[str]:
    """Returns the fields' paths in `_source`, which lacks multi-fields, aliases and copies."""
    origins: dict[str, list[str]] = {}
    for path, spec in mapped_fields(*mappings):
        for name in derived_fields(path, spec):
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


def mapped_fields(*mappings: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """Yields the dotted path and the mapping of each field, objects included."""
    for mapping in mappings:
        for name, spec in mapping.get("properties", {}).items():
            yield prefix + name, spec
            yield from mapped_fields(spec, prefix=f"{prefix}{name}.")


def derived_fields(path: str, spec: Json) -> list[str]:
    """Returns the other fields that index this one's text: multi-fields and `copy_to` targets."""
    return [*(f"{path}.{sub}" for sub in spec.get("fields", ())), *_copy_targets(spec)]


def specs_by_name(*mappings: Json) -> dict[str, Json]:
    """Returns the mapping of each field and multi-field."""
    specs = dict(mapped_fields(*mappings))
    subs = {path: spec.get("fields", {}) for path, spec in specs.items()}
    return specs | {f"{path}.{name}": sub for path in subs for name, sub in subs[path].items()}


def has_positions(mapping: Json, fields: Iterable[str]) -> bool:
    """Whether phrase queries work on these fields. A lenient one would silently find nothing."""
    specs = specs_by_name(mapping)
    texts = (specs[name] for name in fields if specs.get(name, {}).get("type") == "text")
    return all(spec.get("index_options") not in ("docs", "freqs") for spec in texts)


def _is_analysed(spec: Json) -> bool:
    return any(s.get("type") in _TEXT_TYPES for s in (spec, *spec.get("fields", {}).values()))


def _copy_targets(spec: Json) -> list[str]:
    targets = spec.get("copy_to", [])
    return [targets] if isinstance(targets, str) else list(targets)
