"""Refuses to tag wherever harm can be seen coming. An update rebuilds the whole document."""

from collections.abc import Iterable
from dataclasses import dataclass

from opensearchpy import OpenSearch

from unbury.core.hits.fields import OWN_TAG
from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import scan
from unbury.opensearch.store.indices import FORMAT_VERSION, check_format
from unbury.opensearch.tags.numbers import spelt_fields

_ARRAYS = {"ids", "labels"}
_BLOCKS = ("write", "read_only", "read_only_allow_delete", "search_only")
_OTHER_FIELD = "Name another field with --tag-field"

_VALUES = {"type": "keyword", "meta": {"unbury_format": str(FORMAT_VERSION)}}
TAG_MAPPING = {"type": "object", "dynamic": False, "properties": dict.fromkeys(_ARRAYS, _VALUES)}


class UnsafeToTagError(UnburyError):
    def __init__(self, index: str, cause: str, fix: str = "") -> None:
        self.index, self.cause, self.fix = index, cause, fix
        fix = f"{fix}, or leave" if fix else "Leave"
        super().__init__(
            f"Refusing to change documents in {index}: {cause}. "
            f"{fix} out --tag-documents to record the clusters only."
        )

    def __reduce__(self) -> tuple[object, ...]:  # it crosses from worker processes
        return type(self), (self.index, self.cause, self.fix)


@dataclass(frozen=True)
class Target:
    """A concrete index that has passed the checks."""

    uuid: str
    mapped: bool  # whether it has our field already
    spelt: set[str]


def check_indices(client: OpenSearch, index: str, field: str) -> dict[str, Target]:
    """Checks every concrete index behind a name. A missing one is left out."""
    found = client.indices.get(index=index, flat_settings=True, ignore_unavailable=True)
    return {name: _check_index(client, name, found[name], field) for name in sorted(found)}


def check_hits(hits: Iterable[Json], field: str) -> None:
    for hit in hits:
        _check_field(hit, field)
        # Each write raises both numbers, so only a version from outside can get ahead.
        if hit["_version"] > hit["_seq_no"] + 1:
            raise UnsafeToTagError(
                hit["_index"],
                f"document {hit['_id']} has an external version, and after an update its owner's "
                "next write would be rejected",
            )


def _check_index(client: OpenSearch, name: str, index: Json, field: str) -> Target:
    mapping, settings = index["mappings"], index["settings"]
    if cause := _hazard(mapping.get("_source", {}), settings):
        raise UnsafeToTagError(name, cause)
    spec = mapping.get("properties", {}).get(field)
    if spec is not None:
        _check_mapping(name, field, spec)
    elif str(mapping.get("dynamic", True)).lower() not in ("true", "strict"):
        # Any document may hold the field unseen, and our mapping would reject its next write.
        for hit in scan(client, name, {"_source": [field]}):
            _check_field(hit, field)
    return Target(settings["index.uuid"], spec is not None, spelt_fields(mapping))


def _hazard(source: Json, settings: Json) -> str | None:
    on = {name.removeprefix("index.") for name, value in settings.items() if value == "true"}
    mode = str(source.get("mode") or settings.get("index.mapping.source.mode", "stored")).lower()
    if source.get("enabled") is False or mode == "disabled":
        return "its `_source` is disabled"
    if source.get("excludes") or source.get("includes"):
        return "its `_source` is trimmed, and an update would erase the fields left out"
    if mode == "synthetic" or "derived_source.enabled" in on:
        return "its `_source` is derived from the index, and an update would rewrite its values"
    if "append_only.enabled" in on:
        return "it is append-only"
    for block in _BLOCKS:
        if f"blocks.{block}" in on:
            return f"it has a write block (index.blocks.{block})"
    return None


def _check_mapping(name: str, field: str, spec: Json) -> None:
    parts = spec.get("properties", {})
    for part in parts.values():
        if version := part.get("meta", {}).get("unbury_format"):
            check_format({"format": version}, f"The field {field} of {name}")
    plain = all(part.get("type") == "keyword" and "copy_to" not in part for part in parts.values())
    if not (plain and parts.keys() == _ARRAYS and spec.get("type", "object") == "object"):
        raise UnsafeToTagError(name, f"its field {field!r} is not unbury's", _OTHER_FIELD)


def _check_field(hit: Json, field: str) -> None:
    for key, value in hit.get("_source", {}).items():
        if key.startswith(f"{field}.") or (key == field and not _are_tags(value)):
            cause = f"document {hit['_id']} has a field {key!r} that is not unbury's"
            raise UnsafeToTagError(hit["_index"], cause, _OTHER_FIELD)


def _are_tags(value: object) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() == _ARRAYS
        and all(isinstance(tags, list) and tags for tags in value.values())
        and all(isinstance(t, str) and OWN_TAG.match(t) for tags in value.values() for t in tags)
    )
