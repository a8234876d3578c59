"""unbury's own three indices. They are hidden, so that no wildcard reads them."""

import logging
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

import msgspec
from opensearchpy import (
    AuthorizationException,
    NotFoundError,
    OpenSearch,
    RequestError,
    TransportError,
)

from unbury.errors import InputError, UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import Search, count

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CLUSTERS_VERSION = 2  # of the aggregation index and its documents. It only adds fields to 1
T = TypeVar("T")

_START_SECONDS = 20  # for the shard of one of these indices
# These override whatever an index template that matches the name would bring.
_SETTINGS = {"hidden": True, "default_pipeline": "_none", "final_pipeline": "_none"}
_KEYWORD, _DATE, _LONG = {"type": "keyword"}, {"type": "date"}, {"type": "long"}
_PROPERTIES: dict[str, Json] = {
    "clusters": {
        **dict.fromkeys(("job", "index", "cluster_id", "members", "synonyms", "broader"), _KEYWORD),
        "label": {"type": "keyword", "fields": {"words": {"type": "text"}}},
        "query": {"type": "keyword", "ignore_above": 1024},
        "subject": {"properties": {"id": _KEYWORD, "label": _KEYWORD}},
        "rank": _LONG,
        "size": _LONG,
        "score": {"type": "float"},
        "pinned": {"type": "boolean"},
        "trend": _KEYWORD,
        "lift": {"type": "float"},
        "expected": {"type": "float"},
        "recent": _LONG,
        "children": {"properties": {"trend": _KEYWORD}},
        "first_seen": _DATE,
        "updated": _DATE,
    },
    "jobs": {"kind": _KEYWORD},
    "spaces": {"kind": _KEYWORD, "name": _KEYWORD, "index": _KEYWORD, "data": {"type": "binary"}},
}
# The first that the cluster accepts. One that balances zones needs a copy in each of them.
_LAYOUTS: tuple[Json, ...] = (
    {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
    {"number_of_shards": 1, "auto_expand_replicas": "0-all"},
    {},
)
_OUR_DOCUMENTS = {
    "bool": {
        "filter": {"exists": {"field": "format"}},
        "should": [{"exists": {"field": field}} for field in ("kind", "cluster_id")],
        "minimum_should_match": 1,
    }
}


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
        if any(map(_is_ours, found.values())) and self._delete_auto_created(found):
            found = self._mappings()
        for part, properties in _PROPERTIES.items():
            version = CLUSTERS_VERSION if part == "clusters" else FORMAT_VERSION
            meta = {"unbury": {"format": version}}
            mappings = {"_meta": meta, "dynamic": False, "properties": properties}
            if (name := f"{self.prefix}-{part}") not in found:
                self._create(name, mappings)
                found = self._mappings()
            if not _is_ours(found.get(name, {})):
                raise UnburyError(
                    f"{name} exists, but unbury did not create it. Choose another --prefix, or "
                    "delete that index if it is of no use."
                )
            check_format(stored := found[name]["_meta"]["unbury"].get("format"), name, version)
            if stored != version:
                self.client.indices.put_mapping(index=name, body=mappings)
        for name in self._names:
            self._wait_for_shard(name)

    def check_whole(self, only: str | None = None) -> None:
        """Raises if an index was deleted since `prepare`, because a write would auto-create it."""
        found = self._mappings()
        for name in [only] if only else self._names:
            if not _is_ours(found.get(name, {})):
                self._delete_auto_created(found)
                raise UnburyError(f"{name} was deleted during the run. The next run creates it.")

    def uuid(self) -> str | None:
        """Returns an ID that tells this store from one of the same name on another cluster."""
        found = self.client.indices.get_settings(index=self.jobs, ignore_unavailable=True)
        return str(found[self.jobs]["settings"]["index"]["uuid"]) if found else None

    def document(self, index: str, key: str) -> Json | None:
        """Reads in real time, so it sees every acknowledged write."""
        try:
            return dict(self.client.get(index=index, id=key))
        except NotFoundError:
            return None

    def documents(self, index: str, /, **terms: str) -> list[Json]:
        try:
            return list(all_hits(self.client, _with_terms(index, terms)))
        except NotFoundError as error:
            if error.error != "index_not_found_exception":
                raise
            return []

    def ids(self, index: str, **terms: str) -> set[str]:
        found = all_hits(self.client, _with_terms(index, terms).plus(_source=False))
        return {hit["_id"] for hit in found}

    @property
    def _names(self) -> list[str]:
        return [self.clusters, self.jobs, self.spaces]

    def _mappings(self) -> dict[str, Json]:
        found = self.client.indices.get_mapping(index=self._names, ignore_unavailable=True)
        return {name: index["mappings"] for name, index in found.items()}

    def _create(self, name: str, mappings: Json) -> None:
        for layout in _LAYOUTS:
            try:
                body = {"settings": {"index": _SETTINGS | layout}, "mappings": mappings}
                self.client.indices.create(index=name, body=body, wait_for_active_shards=0)
                return self._remove_aliases(name)
            except RequestError as error:
                if error.error == "resource_already_exists_exception":
                    return
                if not layout:
                    raise

    def _remove_aliases(self, name: str) -> None:
        """A template's aliases would show our documents to the searches of their owner."""
        found = self.client.indices.resolve_index(name=name)["indices"]
        if not (aliases := [alias for index in found for alias in index.get("aliases", ())]):
            return
        try:
            self.client.indices.delete_alias(index=name, name=aliases)
        except AuthorizationException:
            raise UnburyError(
                f"An index template gave {name} the aliases {', '.join(aliases)}, and this role "
                "may not remove them. Delete that index, and choose another --prefix."
            ) from None

    def _wait_for_shard(self, name: str) -> None:
        """A read fails at once without a shard, whereas each write would wait for a minute."""
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            try:
                self.document(name, "any")
                return
            except TransportError as error:
                if error.error != "no_shard_available_action_exception":
                    raise
            log.info("Waiting for the shard of %s to start", name)
            time.sleep(0.1)
        raise UnburyError(
            f"The shard of {name} has not started in {_START_SECONDS} s. "
            "GET _cluster/allocation/explain says why the cluster cannot place it."
        )

    def _delete_auto_created(self, found: dict[str, Json]) -> bool:
        """Deletes indices that one of our writes auto-created, unless they hold other documents."""
        others = {"bool": {"must_not": _OUR_DOCUMENTS}}
        unowned = [
            name
            for name, mapping in found.items()
            if name in self._names and "_meta" not in mapping
            if not mapping.get("properties") or "format" in mapping["properties"]
        ]
        for name in unowned:
            with suppress(AuthorizationException, NotFoundError):
                self.client.indices.refresh(index=name)
                if not count(self.client, Search.plain(name, others)):
                    self.client.indices.delete(index=name)
        return bool(unowned)


def _is_ours(mapping: Json) -> bool:
    return "unbury" in mapping.get("_meta", {})


def _with_terms(index: str, terms: dict[str, str]) -> Search:
    filters = [{"term": {name: value}} for name, value in terms.items()]
    return Search.plain(index, {"bool": {"filter": filters}})


def put(index: str, key: str, document: object, version: int = FORMAT_VERSION) -> tuple[Json, Json]:
    """Returns the bulk action that stores one of our documents."""
    versioned = {"format": version, **msgspec.to_builtins(document)}
    return {"index": {"_index": index, "_id": key}}, versioned


def delete(index: str, key: str) -> tuple[Json]:
    return ({"delete": {"_index": index, "_id": key}},)


def check_format(version: object, where: str, known: int = FORMAT_VERSION) -> None:
    if str(version) not in map(str, range(1, known + 1)):
        raise UnburyError(
            f"{where} has format version {version}, and this unbury reads version {known}. "
            "Upgrade unbury."
        )


def decode(hit: Json, kind: type[T], version: int = FORMAT_VERSION) -> T:
    where = f"{hit['_index']}/{hit['_id']}"
    check_format(hit["_source"].get("format"), where, version)
    try:
        return msgspec.convert(hit["_source"], kind)
    except msgspec.ValidationError as error:
        raise UnburyError(f"{where} is damaged: {error}.") from error
