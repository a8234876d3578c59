"""Ends connections that keep the server waiting, which uvicorn does only between requests."""

import asyncio
import resource
from typing import Any, ClassVar

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from unbury.web.options import CALLER_SECONDS, MAX_HEAD_BYTES, MAX_WAITING_CONNECTIONS

_PIECE_BYTES = 4096  # the parser has no limit on headers, so we count them as we feed it


class DecliningParser(HttpRequestParser):
    """Ignores a request's Upgrade header, which Java's HttpClient sends by default.

    httptools skips the body of such a request, so this parses it again without the header.
    """

    def __init__(self, connection: HttpToolsProtocol) -> None:
        super().__init__(connection)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's own parser
        self._connection = connection

    def asks_for_upgrade(self) -> bool:
        return self.should_upgrade() and self.get_method() != b"CONNECT"

    def feed_data(self, data: bytes | bytearray | memoryview) -> None:  # type: ignore[override]
        try:
            super().feed_data(data)
        except HttpParserUpgrade as stop:
            if self.get_method() == b"CONNECT":
                raise
            self._connection.parser = fresh = DecliningParser(self._connection)
            fresh.feed_data(self._head_without_upgrade() + data[stop.args[0] :])

    def _head_without_upgrade(self) -> bytes:
        request = self.get_method(), self._connection.url, self.get_http_version().encode()
        headers = (b"%s: %s" % pair for pair in self._connection.headers if pair[0] != b"upgrade")
        return b"\r\n".join([b"%s %s HTTP/%s" % request, *headers, b"\r\n"])


class TimedConnection(HttpToolsProtocol):
    """Runs a timer whenever the server waits for the caller to send a request or read a reply."""

    _waiting: ClassVar[dict["TimedConnection", asyncio.TimerHandle]] = {}  # oldest first
    _unanswered = 0  # below 0 while the body of a request that was refused early still arrives
    _head_bytes = 0
    parser: DecliningParser

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.parser = DecliningParser(self)
        self._restart_timer()
        if len(self._waiting) > _most_waiting():
            next(iter(self._waiting))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def data_received(self, data: bytes | memoryview) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            if self.transport.is_closing():
                return
            self._head_bytes += len(piece := data[start : start + _PIECE_BYTES])
            if self._head_bytes > MAX_HEAD_BYTES:
                reason = f"The URL and headers are over the limit of {MAX_HEAD_BYTES:,} bytes."
                self.send_400_response(reason)
            else:
                super().data_received(piece)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._restart_timer()

    def on_headers_complete(self) -> None:
        if not self.parser.asks_for_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._head_bytes = 0

    def on_message_complete(self) -> None:
        if self.parser.asks_for_upgrade():
            return
        super().on_message_complete()
        self._head_bytes = 0
        self._unanswered += 1
        self._restart_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._unanswered -= 1
        self._restart_timer()

    def _restart_timer(self) -> None:
        self._stop_timer()
        unsent = self.transport.get_write_buffer_size()
        if self in self.connections and (unsent or self._unanswered <= 0):
            self._waiting[self] = self.loop.call_later(CALLER_SECONDS, self._time_is_up, unsent)

    def _time_is_up(self, unsent_before: int) -> None:
        if self.transport.get_write_buffer_size() < unsent_before:  # a long reply is being read
            self._restart_timer()
        else:
            self._drop()

    def _stop_timer(self) -> None:
        if timer := self._waiting.pop(self, None):
            timer.cancel()

    def _drop(self) -> None:
        self._stop_timer()
        self.transport.abort()


def _most_waiting() -> int:
    """Keeps half of the process's file descriptors free for callers who do send requests."""
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return min(MAX_WAITING_CONNECTIONS, files // 2) if files > 0 else MAX_WAITING_CONNECTIONS
