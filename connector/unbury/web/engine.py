"""Reads OpenSearch on a caller's behalf, with the caller's credentials and no others."""

import logging
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import sha256
from urllib.parse import quote, urlencode

from opensearchpy import exceptions

from unbury.core.space.model import Space
from unbury.errors import UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.spaces import (
    Manifest,
    best_manifest,
    list_manifests,
    load_space,
)
from unbury.opensearch.transport import authorized_as, request
from unbury.web.refusals import Refusal

_SPACES_FRESH_SECONDS = 1.0
_REMEMBERED_LISTS = 1024
_DATE_ROUNDING = re.compile(r"(\{now[-+\w]*)/(?=[yMwdhHms][-+{}])")  # as in <logs-{now/d}>
_INDEX = re.compile(r"_all|(?!_|\.\.?$)[^/\\?#%;\s\x00-\x1f]+")


class Engine:
    def __init__(self, url: str | None, prefix: str) -> None:
        self.store = Store(connect(url, credentials=False), prefix)
        self._lists: dict[tuple[bytes, str], tuple[float, list[Manifest]]] = {}

    def manifests(self, store: Store, who: bytes, index: str) -> list[Manifest]:
        """The index's spaces as this caller saw them a moment ago; none without access."""
        until, found = self._lists.get((who, index), (0.0, []))
        if time.monotonic() < until:
            return found
        found = []
        with _or_without_a_space():
            found = list_manifests(store, index)
        if len(self._lists) >= _REMEMBERED_LISTS:
            self._lists = {}
        self._lists[who, index] = time.monotonic() + _SPACES_FRESH_SECONDS, found
        return found


class Caller:
    def __init__(self, engine: Engine, authorization: str | None) -> None:
        self.client = authorized_as(engine.store.client, authorization)
        self._engine = engine
        self._store = Store(self.client, engine.store.prefix)
        self._who = sha256((authorization or "").encode()).digest()

    def search(self, index: str, params: Mapping[str, str], body: Json | None) -> Json:
        path = f"/{quote(checked_index(index), safe=',*:')}" if index else ""
        # In the path, since the client would keep `timeout` and `ignore` for itself.
        query = f"?{urlencode(params)}" if params else ""
        return request(self.client, "POST", f"{path}/_search{query}", body=body)

    def indices(self) -> list[str]:
        found = self.client.indices.resolve_index(name="*")
        names = (entry["name"] for entries in found.values() for entry in entries)
        return sorted(name for name in names if not name.startswith("."))

    def space(self, index: str, fields: Sequence[str], language: str | None) -> Space | None:
        """The whole index's space that shares most with these fields, if the caller may read it."""
        manifests = self._engine.manifests(self._store, self._who, index or "_all")
        if manifest := best_manifest(manifests, fields, language):
            with _or_without_a_space():
                return load_space(self._store, manifest)
        return None


@contextmanager
def _or_without_a_space() -> Iterator[None]:
    """No access is normal. Any other failure is for the operator to see."""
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
    for name in index.split(","):
        if not _INDEX.fullmatch(_DATE_ROUNDING.sub(r"\1", name)):
            raise Refusal(400, f"Invalid index name [{name}]", "invalid_index_name_exception")
    return index
