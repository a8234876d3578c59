"""The only module that reaches into opensearch-py's transport, which no release of it promises."""

import logging
import time
from collections.abc import Callable
from copy import copy
from functools import partial
from numbers import Real
from typing import Any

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
_BUSY_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6)  # seconds before each new try after a 429


class Connection(Urllib3HttpConnection):
    """Waits out a busy server, and marks each error with what `explain` needs."""

    def perform_request(self, *args: Any, **kwargs: Any) -> Any:
        return _patiently(self, partial(super().perform_request, *args, **kwargs))

    def log_request_fail(self, *args: Any, **kwargs: Any) -> None:
        """Logs nothing: a proxy's refusal may quote the credentials."""

    def _raise_warnings(self, warning_headers: Any) -> None:
        """Some servers warn with every reply, which cron would mail."""
        for header in warning_headers or ():
            log.debug("The server warns: %s", header)


class _Borrowed:
    """Makes a connection of any class behave as ours, for one request."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def perform_request(self, *args: Any, timeout: float | None = None, **kwargs: Any) -> Any:
        own = getattr(self._connection, "timeout", None)
        if timeout is None and isinstance(own, Real):  # the default of 10 s is too short for a bulk
            timeout = max(float(own), REPLY_SECONDS)
        send = partial(self._connection.perform_request, *args, timeout=timeout, **kwargs)
        return _patiently(self._connection, send, borrowed=True)


def _patiently(connection: Any, send: Callable[[], Any], **marks: object) -> Any:
    pauses = list(_BUSY_PAUSES)
    while True:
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
    """A client on a caller's connections and credentials, with our JSON, patience and retries.

    The caller's own stays as it is.
    """
    theirs = client.transport
    if theirs.connection_class is Connection:
        return client
    return _twin(
        client,
        get_connection=lambda: _Borrowed(theirs.get_connection()),
        mark_dead=lambda _: None,
        serializer=JSONSerializer(),
        deserializer=Deserializer(DEFAULT_SERIALIZERS),
        retry_on_timeout=False,
        retry_on_status=(502, 503, 504),
    )


def request(client: OpenSearch, method: str, path: str, **parts: Any) -> Json:
    """For what the client's own methods cannot send: `params`, `body` and `headers` go as given."""
    return dict(client.transport.perform_request(method, path, **parts))


def addresses(client: OpenSearch) -> str:
    """Its URLs, with no credentials."""
    connections = client.transport.connection_pool.connections
    return ",".join(connection.host + connection.url_prefix for connection in connections)


def without_retries(client: OpenSearch) -> OpenSearch:
    return _twin(client, max_retries=0)


def parsing_with(client: OpenSearch, loads: Callable[[str], object]) -> OpenSearch:
    """A client on the same connections, whose JSON replies this function reads."""

    class Parser(JSONSerializer):
        def loads(self, s: str) -> object:
            try:
                return loads(s)
            except ValueError as error:
                raise SerializationError(s, error) from error

    serializers = client.transport.deserializer.serializers | {"application/json": Parser()}
    return _twin(client, deserializer=Deserializer(serializers))


def authorized_as(client: OpenSearch, authorization: str | None) -> OpenSearch:
    """A client on the same connections, which adds one caller's Authorization header."""
    added = {"authorization": authorization} if authorization else {}

    def perform_request(*args: Any, **kwargs: Any) -> Any:
        kwargs["headers"] = {**(kwargs.get("headers") or {}), **added}
        return client.transport.perform_request(*args, **kwargs)

    return _twin(client, perform_request=perform_request)


def _twin(client: OpenSearch, **changes: object) -> OpenSearch:
    transport: Transport = copy(client.transport)
    vars(transport).update(changes)
    factory: Any = lambda *_: transport  # noqa: E731
    return OpenSearch(transport_class=factory)
