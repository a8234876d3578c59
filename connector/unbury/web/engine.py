"""Reads OpenSearch on a caller's behalf, with the caller's credentials and no others."""

import logging
import re
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from hashlib import sha256
from threading import Lock
from typing import Any, TypeVar, cast
from urllib.parse import quote, urlencode

from opensearchpy import exceptions

from unbury.core.filters.dsl import SearchFields
from unbury.core.space.model import Space
from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.opensearch.store.spaces import Manifest, best_manifest, list_manifests, load_space
from unbury.opensearch.tags.targets import OWNERS
from unbury.opensearch.transport import authorized_as, request
from unbury.results import TopicCounts
from unbury.web.options import MAX_INDICES, check_limit
from unbury.web.refusals import Refusal
from unbury.workflows.compare import count_topics
from unbury.workflows.recorded import Recorded
from unbury.workflows.run_all.taxonomy import Taxonomy, stored_taxonomy

T = TypeVar("T")

_FRESH_SECONDS = 1.0
_MOST_REMEMBERED = 1024
_MOST_SETS = 8
# All of a job's state that decides a tag. The last is there once a run with --all has finished.
_SET_VERSION = "learnt.blob,learnt.by_query,tagged,assigned.categories"
_DATE_ROUNDING = re.compile(r"(\{now[-+\w]*)/(?=[yMwdhHms][-+{}])")  # as in <logs-{now/d}>
_INDEX = re.compile(r"_all|(?!_|\.\.?$)[^/\\?#%;\s\x00-\x1f]+")


class Engine:
    def __init__(self, url: str | None, prefix: str) -> None:
        self.store = Store(connect(url, credentials=False), prefix)
        self._remembered: dict[Hashable, tuple[float, Any]] = {}
        self._sets: dict[str, tuple[Json, JobState, Taxonomy]] = {}
        self._loading = Lock()

    def recent(self, key: Hashable, read: Callable[[], T]) -> T:
        """Reuses what was read under this key in the last second. The key must name the caller."""
        until, found = self._remembered.get(key, (0.0, None))
        if time.monotonic() >= until:
            found = read()
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered = {}
            self._remembered[key] = time.monotonic() + _FRESH_SECONDS, found
        return cast(T, found)

    def last(self, key: Hashable) -> Any:
        """Returns what was last read under this key, however long ago, or None."""
        return self._remembered.get(key, (0.0, None))[1]

    def topics(self, store: Store, job: str, version: Json) -> tuple[JobState, Taxonomy]:
        """Keeps the sets of the jobs last used. The caller must have read `version` themselves."""
        with self._loading:
            kept = self._sets.pop(job, None)
            if not kept or kept[0] != version:
                kept = version, *stored_taxonomy(store, job)
            self._sets = dict([*self._sets.items(), (job, kept)][-_MOST_SETS:])
        return kept[1:]


class Caller:
    def __init__(self, engine: Engine, authorization: str | None) -> None:
        self.client = authorized_as(engine.store.client, authorization)
        self._engine = engine
        self.store = Store(self.client, engine.store.prefix)
        self._who = sha256((authorization or "").encode()).digest()

    def search(self, index: str, params: Mapping[str, str], body: Json | None) -> Json:
        path = f"/{quote(checked_index(index), safe=',*:')}" if index else ""
        # Parameters go in the path, since the client keeps `timeout` and `ignore` for itself.
        query = f"?{urlencode(params)}" if params else ""
        return request(self.client, "POST", f"{path}/_search{query}", body=body)

    def indices(self) -> list[str]:
        found = self.client.indices.resolve_index(name="*")
        names = (entry["name"] for entries in found.values() for entry in entries)
        return sorted(name for name in names if not name.startswith("."))

    def topic_counts(self, collection: Collection, search: Search) -> list[TopicCounts]:
        """Counts the topics of each job that tags these indices, if the caller may read them."""
        fields = (m.get("_meta", {}).get(OWNERS, {}) for m in collection.mappings.values())
        owners = {owner for each in fields for jobs in each.values() for owner in jobs.items()}
        counts = []
        for job in sorted(job for job, prefix in owners if prefix == self.store.prefix):
            with suppress(UnburyError, exceptions.TransportError):
                counts.append(count_topics(Recorded(self.store, job), search))
        return [each for each in counts if each.topics]

    def space(self, index: str, fields: Sequence[str], language: str | None) -> Space | None:
        """Loads the index's space that best matches these fields, if the caller may read it."""

        def best() -> Manifest | None:
            with _or_without_a_space():
                return best_manifest(list_manifests(self.store, index or "_all"), fields, language)
            return None

        if manifest := self._engine.recent((self._who, index, *fields, language, "space"), best):
            with _or_without_a_space():
                return load_space(self.store, manifest)
        return None

    def topics(self, job: str) -> tuple[JobState, Taxonomy]:
        """Loads a job's set, for a caller who may read both the jobs and the spaces."""
        key, get = (self._who, job, "topics"), partial(self.client.get, ignore=404)
        get_state = partial(get, index=self.store.jobs, id=f"job:{job}")

        def version() -> tuple[object, Json]:
            """Picking fields from a job's large state is slow, so that waits until it changes."""
            last_write, last = self._engine.last(key) or (None, Json())
            blob = Blob(**last["learnt"]["blob"]) if "learnt" in last else None
            # A copy in memory must not bypass the right to read the set, nor outlive the set.
            chunk = get(index=self.store.spaces, id=blob.keys[0] if blob else "none", _source=False)
            if not (state := get_state(_source=False)).get("found"):
                raise Refusal(404, f"There is no job {job!r}.", "resource_not_found_exception")
            write = state["_seq_no"], state["_primary_term"]
            if write == last_write and chunk.get("found"):
                return write, last
            return write, get_state(_source_includes=_SET_VERSION).get("_source", {})

        return self._engine.topics(self.store, job, self._engine.recent(key, version)[1])

    def search_fields(self, index: str, fields: Sequence[str]) -> SearchFields:
        """Finds how to search these fields: from the mapping, if the caller may read it."""

        def mapped() -> SearchFields:
            with suppress(UnburyError, exceptions.TransportError):
                if fields:
                    return open_collection(self.client, index or "_all", fields).search_fields()
            return SearchFields.guessed(fields)

        return self._engine.recent((self._who, index, *fields, "fields"), mapped)


@contextmanager
def _or_without_a_space() -> Iterator[None]:
    """Ignores a denied access, which is normal, and logs any other failure."""
    try:
        with (
            opensearch_errors(),
            suppress(exceptions.AuthenticationException, exceptions.AuthorizationException),
        ):
            yield
    except UnburyError as error:
        _warn_once(str(error))


@lru_cache(maxsize=32)
def _warn_once(cause: str) -> None:
    logging.getLogger("uvicorn.error").warning("Answering without a stored space. %s", cause)


def checked_index(index: str) -> str:
    """Refuses a name that would make the path another API's, also after a proxy decoded it."""
    check_limit("The list of indices", index.count(",") + 1, MAX_INDICES, "names")
    for name in index.split(","):
        if not _INDEX.fullmatch(_DATE_ROUNDING.sub(r"\1", name)):
            raise Refusal(400, f"Invalid index name [{name}]", "invalid_index_name_exception")
    return index
