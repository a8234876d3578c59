"""The only module that reaches into opensearch-py's transport, which is no public API."""

import json
import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from copy import copy
from functools import partial
from numbers import Real
from threading import Event
from typing import Any

import msgspec
from opensearchpy import (
    JSONSerializer,
    OpenSearch,
    SerializationError,
    Transport,
    TransportError,
    Urllib3HttpConnection,
)
from opensearchpy.serializer import DEFAULT_SERIALIZERS, Deserializer

from unbury.opensearch.mappings import Json

log = logging.getLogger(__name__)

REPLY_SECONDS = 120
_CLEANUP_SECONDS = 3
_BUSY_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6)  # seconds before each new try after a 429

# Once a thread's event is set, that thread starts no further request or retry.
STOP: ContextVar[Event] = ContextVar("STOP")


class Connection(Urllib3HttpConnection):
    """Retries on a busy server, and marks each error with what `explain` needs."""

    def perform_request(self, *args: Any, **kwargs: Any) -> Any:
        return _retry_if_busy(self, partial(super().perform_request, *args, **kwargs))

    def log_request_fail(self, *args: Any, **kwargs: Any) -> None:
        """Logs nothing: a proxy's refusal may quote the credentials."""

    def _raise_warnings(self, warning_headers: Any) -> None:
        """Some servers warn with every reply, which cron would mail."""
        for header in warning_headers or ():
            log.debug("The server warns: %s", header)


def read_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:  # it refuses half a surrogate pair and 1e999, which a document may hold
        return json.loads(text)


class Serializer(JSONSerializer):
    """Parses replies with the given function."""

    def __init__(self, read: Callable[[str], object] = read_json) -> None:
        self._read = read

    def loads(self, s: str) -> object:
        try:
            return self._read(s)
        except ValueError as error:
            raise SerializationError(s, error) from error


class _Borrowed:
    """Wraps a caller's connection, of any class, to add our timeout and retries."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def perform_request(self, *args: Any, timeout: float | None = None, **kwargs: Any) -> Any:
        own = getattr(self._connection, "timeout", None)
        if timeout is None and isinstance(own, Real):  # the default of 10 s is too short for a bulk
            timeout = max(float(own), REPLY_SECONDS)
        send = partial(self._connection.perform_request, *args, timeout=timeout, **kwargs)
        return _retry_if_busy(self._connection, send, borrowed=True)


def _retry_if_busy(connection: Any, send: Callable[[], Any], **marks: object) -> Any:
    pauses = list(_BUSY_PAUSES)
    while True:
        if (stop := STOP.get(None)) and stop.is_set():
            raise CancelledError
        try:
            return send()
        except TransportError as error:
            if error.status_code != 429 or not pauses:
                sent = connection.headers.get("authorization", "").split()[1:]
                address = connection.host.removesuffix(connection.url_prefix)
                vars(error).update(marks, address=address + connection.url_prefix, secrets=sent)
                raise
        time.sleep(pauses.pop(0))


def borrowed(client: OpenSearch) -> OpenSearch:
    """Returns a client on a caller's connections, with our JSON parser, timeout and retries.

    The caller's client is not changed.
    """
    theirs = client.transport
    if theirs.connection_class is Connection:
        return client
    return _variant(
        parsing_with(client, read_json),
        get_connection=lambda: _Borrowed(theirs.get_connection()),
        mark_dead=lambda _: None,
        serializer=Serializer(),
        retry_on_timeout=False,
        retry_on_status=(502, 503, 504),
    )


def request(client: OpenSearch, method: str, path: str, **parts: Any) -> Json:
    """Sends what the client's own methods cannot. `params`, `body` and `headers` go as given."""
    return dict(client.transport.perform_request(method, path, **parts))


def addresses(client: OpenSearch) -> str:
    """Returns the client's URLs, without credentials."""
    connections = client.transport.connection_pool.connections
    return ",".join(connection.host + connection.url_prefix for connection in connections)


def without_retries(client: OpenSearch) -> OpenSearch:
    return _variant(client, max_retries=0)


def for_cleanup(client: OpenSearch) -> OpenSearch:
    """Returns a client with a short timeout, so that freeing a lock or scroll delays no exit."""
    return _adding(client, "params", request_timeout=_CLEANUP_SECONDS)


def parsing_with(client: OpenSearch, loads: Callable[[str], object]) -> OpenSearch:
    """Returns a client on the same connections that parses JSON replies with `loads`."""
    parsers = DEFAULT_SERIALIZERS | {Serializer.mimetype: Serializer(loads)}
    return _variant(client, deserializer=Deserializer(parsers))


def authorized_as(client: OpenSearch, authorization: str | None) -> OpenSearch:
    """Returns a client on the same connections that sends one caller's Authorization header."""
    return _adding(client, "headers", authorization=authorization) if authorization else client


def _adding(client: OpenSearch, part: str, **entries: object) -> OpenSearch:
    """Returns a client that adds these entries to the `params` or `headers` of each request."""

    def perform_request(*args: Any, **kwargs: Any) -> Any:
        kwargs[part] = {**(kwargs.get(part) or {}), **entries}
        return client.transport.perform_request(*args, **kwargs)

    return _variant(client, perform_request=perform_request)


def _variant(client: OpenSearch, **changes: object) -> OpenSearch:
    transport: Transport = copy(client.transport)
    vars(transport).update(changes)
    factory: Any = lambda *_: transport  # noqa: E731
    return OpenSearch(transport_class=factory)
