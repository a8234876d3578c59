"""What the mapping and settings of each index say about tagging it."""

from typing import Literal

from opensearchpy import OpenSearch

from unbury.core.hits.fields import TAG_ARRAYS
from unbury.opensearch.collection import closed_among
from unbury.opensearch.mappings import Json, are_tag_arrays, mapped_fields
from unbury.opensearch.store.indices import check_format
from unbury.opensearch.tags.numbers import NumberRules

FORMAT_VERSION = 2  # version 1 has no array for each level
OWNERS = "unbury_tags"  # in the mapping's `_meta`: field -> job -> prefix

_INDEXED = "unbury_indexed"  # in a field's `meta`: the UUID of an index with no unindexed tags
# Elasticsearch's index modes that take updates, and how each keeps `_source` by default.
_KNOWN_MODES = {"standard": "stored", "lookup": "stored", "logsdb": "synthetic"}
_BLOCKS = ("write", "read_only", "read_only_allow_delete", "search_only")

# How the tags' field is mapped. A reindex into an index with no mapping makes it text.
Layout = Literal["absent", "keyword", "text", "foreign"]


class Target:
    """A concrete, open index, and one field of tags in it."""

    def __init__(self, name: str, field: str, index: Json) -> None:
        mapping, settings = index["mappings"], index["settings"]
        self.name, self.field = name, field
        self.uuid: str = settings["index.uuid"]
        self.shards = int(settings["index.number_of_shards"])
        # Elasticsearch drops the source's UUID, but keeps the default that a resize spells out.
        has_default = settings.get("index.routing_partition_size") == "1"
        self.resized = has_default or "index.resize.source.uuid" in settings
        self.hazard = _hazard(mapping.get("_source", {}), settings)  # why no update is safe
        self.owners: dict[str, str] = mapping.get("_meta", {}).get(OWNERS, {}).get(field, {})
        types = {spec.get("type") for _, spec in mapped_fields(mapping)}
        self.takes_scripts = "semantic_text" not in types
        self.numbers = NumberRules(mapping)

        spec = mapping.get("properties", {}).get(field)
        parts = (spec or {}).get("properties", {})
        metas = [part.get("meta", {}) for part in parts.values()]
        versions = {meta.get("unbury_format") for meta in metas}
        for version in versions - {None}:
            check_format(version, f"The field {field} of {name}", FORMAT_VERSION)
        arrays = {array: {"type": "keyword"} for array in TAG_ARRAYS}
        self.layout = _layout(spec)
        self.spec = (spec or {"type": "object", "dynamic": False}) | {"properties": arrays | parts}
        # Its documents may have the field in `_source` without it being indexed.
        maps_all = str(mapping.get("dynamic", True)).lower() in ("true", "strict")
        self.unverified = not (maps_all or any(m.get(_INDEXED) == self.uuid for m in metas))
        # Likewise the levels' arrays, as its mapping lacks or has lacked them.
        self.outdated = bool(spec) and (parts.keys() < arrays.keys() or "1" in versions)

    @property
    def searchable(self) -> bool:
        """Whether a term query finds every tag."""
        return self.layout in ("absent", "keyword") and not self.unverified


def find_targets(client: OpenSearch, index: str, field: str) -> tuple[list[Target], list[str]]:
    """Returns the open indices behind a name, and the closed ones' names. It skips missing ones."""
    found = client.indices.get(
        index=index, flat_settings=True, ignore_unavailable=True, expand_wildcards="open,closed"
    )
    closed = closed_among(client, found)
    return [Target(name, field, found[name]) for name in sorted(found.keys() - closed)], closed


def put_mapping(client: OpenSearch, target: Target, verified: bool) -> None:
    """`verified` notes that every tag in the index is searchable, so that no run looks again."""
    version = 1 if target.outdated else FORMAT_VERSION
    meta = {"unbury_format": str(version)} | ({_INDEXED: target.uuid} if verified else {})
    parts = {name: part | {"meta": meta} for name, part in target.spec["properties"].items()}
    body = {"properties": {target.field: target.spec | {"properties": parts}}}
    client.indices.put_mapping(index=target.name, body=body)


def _layout(spec: Json | None) -> Layout:
    if spec is None:
        return "absent"
    parts = spec.get("properties", {})
    if not are_tag_arrays(parts) or spec.get("type", "object") != "object":
        return "foreign"
    if spec.get("enabled") is False or any("copy_to" in part for part in parts.values()):
        return "foreign"
    if any(part.get("type") not in ("keyword", "text") for part in parts.values()):
        return "foreign"
    types = {parts["ids"]["type"], parts["labels"]["type"]}
    return "keyword" if types == {"keyword"} else "text" if types == {"text"} else "foreign"


def _hazard(source: Json, settings: Json) -> str | None:
    on = {name.removeprefix("index.") for name, value in settings.items() if value == "true"}
    kind = str(settings.get("index.mode", "standard")).lower()
    if kind not in _KNOWN_MODES:
        return f"its index mode is {kind}, in which updates are not known to be safe"
    usual = _KNOWN_MODES[kind]
    mode = str(source.get("mode") or settings.get("index.mapping.source.mode", usual)).lower()
    if source.get("enabled") is False or mode == "disabled":
        return "its `_source` is disabled"
    if source.get("excludes") or source.get("includes"):
        return "its `_source` is trimmed, and an update would erase the fields left out"
    if "disable_sequence_numbers" in on:
        return "it has no sequence numbers, without which an update could undo another write"
    if mode != "stored" or "derived_source.enabled" in on:
        return "its `_source` is derived from the index, and an update would rewrite its values"
    if "append_only.enabled" in on:
        return "it is append-only"
    for block in _BLOCKS:
        if f"blocks.{block}" in on:
            return f"it has a write block (index.blocks.{block})"
    return None
