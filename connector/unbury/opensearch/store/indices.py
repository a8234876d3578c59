"""unbury's own three indices. They are hidden, so that no wildcard reads them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

import msgspec
from opensearchpy import NotFoundError, OpenSearch, RequestError

from unbury.errors import InputError, UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import few

FORMAT_VERSION = 1
T = TypeVar("T")

_KEYWORD, _DATE, _LONG = {"type": "keyword"}, {"type": "date"}, {"type": "long"}
_PROPERTIES: dict[str, Json] = {
    "clusters": {
        **dict.fromkeys(("job", "index", "cluster_id", "members", "synonyms", "broader"), _KEYWORD),
        "label": {"type": "keyword", "fields": {"words": {"type": "text"}}},
        "query": {"type": "keyword", "ignore_above": 1024},
        "rank": _LONG,
        "size": _LONG,
        "score": {"type": "float"},
        "pinned": {"type": "boolean"},
        "first_seen": _DATE,
        "updated": _DATE,
    },
    "jobs": {"kind": _KEYWORD},
    "spaces": {"kind": _KEYWORD, "name": _KEYWORD, "index": _KEYWORD, "data": {"type": "binary"}},
}
_SETTINGS = {"index": {"hidden": True, "number_of_shards": 1, "auto_expand_replicas": "0-1"}}


def now() -> datetime:
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


@dataclass(frozen=True)
class Store:
    client: OpenSearch
    prefix: str = "unbury"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9.][a-z0-9._-]{0,199}", self.prefix):
            raise InputError(
                f"The prefix {self.prefix!r} cannot start an index's name. Use lower-case "
                "letters, digits, dots, hyphens and underscores."
            )

    @property
    def clusters(self) -> str:
        return f"{self.prefix}-clusters"

    @property
    def jobs(self) -> str:
        return f"{self.prefix}-jobs"

    @property
    def spaces(self) -> str:
        return f"{self.prefix}-spaces"

    def prepare(self) -> None:
        """Creates what is missing, and refuses indices that are not ours to write."""
        found = self._mappings()
        for part, properties in _PROPERTIES.items():
            if (name := f"{self.prefix}-{part}") not in found:
                meta = {"unbury": {"format": FORMAT_VERSION}}
                mappings = {"_meta": meta, "dynamic": False, "properties": properties}
                try:
                    self.client.indices.create(
                        index=name, body={"settings": _SETTINGS, "mappings": mappings}
                    )
                except RequestError as error:
                    if error.error != "resource_already_exists_exception":
                        raise
                found = self._mappings()
            meta = found.get(name, {}).get("mappings", {}).get("_meta", {})
            if "unbury" not in meta:
                raise UnburyError(
                    f"{name} exists, but unbury did not create it. Choose another --prefix."
                )
            check_format(meta["unbury"], name)

    def uuid(self) -> str | None:
        """Tells this store from one of the same name on another cluster."""
        found = self.client.indices.get_settings(index=self.jobs, ignore_unavailable=True)
        return str(found[self.jobs]["settings"]["index"]["uuid"]) if found else None

    def get(self, index: str, key: str, kind: type[T]) -> T | None:
        """Reads in real time, so it sees every write that was answered."""
        try:
            return _decode(self.client.get(index=index, id=key), kind)
        except NotFoundError:
            return None

    def find(self, index: str, kind: type[T], /, **terms: str) -> list[T]:
        query = {"bool": {"filter": [{"term": {name: value}} for name, value in terms.items()]}}
        try:
            return [_decode(hit, kind) for hit in few(self.client, index, {"query": query})]
        except NotFoundError as error:
            if error.error != "index_not_found_exception":
                raise
            return []

    def ids(self, index: str, **term: str) -> set[str]:
        body = {"query": {"term": term}, "_source": False}
        return {hit["_id"] for hit in few(self.client, index, body)}

    def _mappings(self) -> Json:
        names = [self.clusters, self.jobs, self.spaces]
        return dict(self.client.indices.get_mapping(index=names, ignore_unavailable=True))


def put(index: str, key: str, document: object) -> tuple[Json, Json]:
    """The bulk action that stores one of our documents."""
    versioned = {"format": FORMAT_VERSION, **msgspec.to_builtins(document)}
    return {"index": {"_index": index, "_id": key}}, versioned


def delete(index: str, key: str) -> tuple[Json]:
    return ({"delete": {"_index": index, "_id": key}},)


def check_format(document: Json, where: str) -> None:
    if (version := str(document.get("format"))) != str(FORMAT_VERSION):
        raise UnburyError(
            f"{where} has format version {version}, and this unbury reads version "
            f"{FORMAT_VERSION}. Upgrade unbury."
        )


def _decode(hit: Json, kind: type[T]) -> T:
    where = f"{hit['_index']}/{hit['_id']}"
    check_format(hit["_source"], where)
    try:
        return msgspec.convert(hit["_source"], kind)
    except msgspec.ValidationError as error:
        raise UnburyError(f"{where} is damaged: {error}.") from error
