"""Ignores a request's Upgrade header, which Java's HttpClient sends by default."""

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class DecliningParser(HttpRequestParser):
    """httptools skips the body of such a request, so this parses it again without the header."""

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
