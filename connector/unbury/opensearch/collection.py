"""The indices behind a name or pattern, and where their text is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from opensearchpy import OpenSearch

from unbury.core.filters.dsl import SearchFields, any_of, word_match
from unbury.core.hits.fields import find
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.mappings import (
    Json,
    derived_fields,
    fields_from_mapping,
    has_positions,
    mapped_fields,
    source_paths,
    specs_by_name,
)
from unbury.opensearch.reading.searches import MATCH_ALL, NO_PIPELINE, Search, index_lists

_NAMES_SHOWN = 10


class NoTextError(InputError):
    """No field was named, and the mapping has none of text."""


@dataclass(frozen=True)
class Collection:
    index: str  # as the user wrote it: a name, alias, pattern or comma-separated list
    mappings: dict[str, Json]  # by concrete index
    fields: list[str]
    named: bool  # whether the user chose the fields
    closed: list[str]  # indices behind the name that cannot be read

    @property
    def warnings(self) -> list[str]:
        return closed_warnings(self.closed)

    def search(self, body: Json, pipeline: str | None = None) -> Search:
        search = Search(self.index, body, pipeline, skip_closed=bool(self.closed))
        return search.without("search_pipeline") if pipeline else search

    def search_for(self, query: str | Json, pipeline: str | None = None, *also: str) -> Search:
        """Searches by words, `*` or a body. The hits have their text, and these fields `also`."""
        if isinstance(query, str):
            query = {"query": MATCH_ALL if query == "*" else self.match(query)}
        pipeline = NO_PIPELINE if pipeline == "none" else pipeline
        return self.search(query | {"_source": [*self.paths, *also]}, pipeline)

    def has_type(self, field: str, *types: str) -> bool:
        specs = mapped_fields(*self.mappings.values())
        return any(path == field and spec.get("type") in types for path, spec in specs)

    @cached_property
    def paths(self) -> list[str]:
        """The fields' paths in `_source`."""
        return source_paths(self.mappings.values(), self.fields)

    def paths_in(self, hits: Sequence[Json]) -> list[str] | None:
        """Returns the paths that these hits have. Raises if they all lack a named field."""
        kept = []
        for field in self.fields:
            paths = source_paths(self.mappings.values(), [field])
            present = [path for path in paths if any(_has_field(hit, path) for hit in hits)]
            if hits and self.named and not present:
                there = _field_names(self.mappings)
                raise InputError(f"No hit has the field {field!r}. {self.index} has: {there}.")
            kept += present
        return list(dict.fromkeys(kept)) or None

    def match(self, words: str) -> Json:
        """Returns a query for words in these fields. None of their characters is an operator."""
        if not any(mapping.get("properties") for mapping in self.mappings.values()):
            return {"match_none": {}}
        by_nest, semantic = self._searched(self.fields)
        specs = specs_by_name(*self.mappings.values())
        searched = [specs.get(field, {}) for fields in by_nest.values() for field in fields]
        is_unindexed = (s.get("type") == "text" and s.get("index") is False for s in searched)
        if searched and not semantic and all(is_unindexed):
            raise InputError(
                f"{self.index} does not index {listed(self.fields)}, so words would find nothing. "
                "Give '*' or a search body as the query."
            )
        clauses = [_match(words, fields, nest) for nest, fields in by_nest.items()]
        clauses += ({"semantic": {"field": path, "query": words}} for path in semantic)
        return any_of(clauses)

    def search_fields(self, paths: Sequence[str] | None = None) -> SearchFields:
        """Returns the fields that filters must search, given the paths that were read."""
        mappings = self.mappings.values()
        read = [f for f in self.fields if not paths or {*source_paths(mappings, [f])} & {*paths}]
        mapped = [field for field in read if field in specs_by_name(*mappings)]
        by_nest, semantic = self._searched(mapped)
        searched = {field for fields in by_nest.values() for field in fields}
        phrases = all(has_positions(mapping, searched) for mapping in mappings)
        return SearchFields(by_nest, mapped == read and not semantic, phrases)

    def _searched(self, fields: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
        """Returns the fields to match, grouped by nested path, and the semantic fields."""
        specs = dict(mapped_fields(*self.mappings.values()))
        names = specs_by_name(*self.mappings.values())
        nests = [path for path, spec in specs.items() if spec.get("type") == "nested"]
        by_nest: dict[str, list[str]] = {}
        semantic = []  # Elasticsearch's multi_match passes over such fields
        for field in fields:
            if field not in names:
                raise unknown("field", field, specs)
            below = [path for path in specs if path.startswith(f"{field}.")]
            for path in below or [field]:
                if specs.get(path, {}).get("type") == "semantic_text":
                    semantic.append(path)
                    continue
                nest = max((n for n in nests if path.startswith(f"{n}.")), key=len, default="")
                by_nest.setdefault(nest, []).extend(_searchable(path, specs.get(path, {})))
        return by_nest, semantic


def open_collection(client: OpenSearch, index: str, fields: Sequence[str] = ()) -> Collection:
    """With no fields named, the prose fields of the mapping are taken."""
    for name in re.sub("<[^>]*>", "", index).split(","):  # date math may hold a time zone
        if ":" in name:
            raise InputError(
                f"{name} names an index of another cluster, whose mapping cannot be read from "
                "here. Give that cluster's address as --url, and the index's own name."
            )
    answer = client.indices.get_mapping(index=index, expand_wildcards="open,closed")
    if not answer:
        raise UnburyError(f"No index matches {index!r}.")
    closed = closed_among(client, answer) if [*answer] != [index] else []
    mappings = {name: answer[name]["mappings"] for name in sorted(answer.keys() - closed)}
    if not mappings:
        raise UnburyError(f"Every index behind {index!r} is closed: {listed(closed)}.")
    for name, mapping in mappings.items():
        if "unbury" in mapping.get("_meta", {}):
            raise InputError(
                f"{name} is one of unbury's own indices, and cannot be clustered."
                + f" Take it out of {index}." * (name != index)
            )
        if mapping.get("_source", {}).get("enabled") is False:
            raise UnburyError(f"{name} has `_source` disabled, so its text cannot be read.")
    chosen = list(dict.fromkeys(fields)) or fields_from_mapping(mappings.values())
    if not chosen and (there := _field_names(mappings)):
        raise NoTextError(f"{index} has no text field. Name one with --field: {there}.")
    return Collection(index, mappings, chosen, bool(fields), closed)


def closed_among(client: OpenSearch, indices: Iterable[str]) -> list[str]:
    replies = (client.indices.resolve_index(name=names) for names in index_lists(indices))
    described = (index for reply in replies for index in reply["indices"])
    return sorted(index["name"] for index in described if "closed" in index["attributes"])


def closed_warnings(closed: Sequence[str]) -> list[str]:
    return [f"Went on without what is closed: {listed(closed)}."] if closed else []


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _field_names(mappings: dict[str, Json]) -> str:
    return ", ".join(sorted(dict(mapped_fields(*mappings.values())))[:50])


def _has_field(hit: Json, path: str) -> bool:
    return any(True for _ in find(hit.get("_source"), path))


def _searchable(path: str, spec: Json) -> list[str]:
    """A keyword, or text that is not indexed, is found by its words only in derived fields."""
    has_no_words = spec.get("type") == "keyword" or spec.get("index") is False
    return [path, *derived_fields(path, spec)] if has_no_words else [path]


def _match(words: str, fields: list[str], nest: str) -> Json:
    query = word_match(words, fields, type="most_fields")
    nested = {"path": nest, "query": query, "score_mode": "max", "ignore_unmapped": True}
    return {"nested": nested} if nest else query
