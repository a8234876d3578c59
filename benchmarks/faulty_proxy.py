"""A proxy on loopback that drops connections, answers 429 and kills its clients, as it is told."""

import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opensearchpy import OpenSearch, TransportError

BUSY = {"type": "rejected_execution_exception", "reason": "injected"}


@dataclass
class Mishaps:
    """What befalls one client."""

    draw: random.Random
    drops: float = 0  # the share of requests, or of replies, that is lost
    busy: float = 0  # the share of requests, and of bulk items, answered with 429
    kill_at: int = 0  # the number of the request at which `kill` is called
    kill: Callable[[], None] = field(default=lambda: None)
    requests: int = 0


class FaultyProxy(ThreadingHTTPServer):
    """Each client calls `/NAME/...`, and meets the mishaps filed under that name."""

    def __init__(self, upstream: OpenSearch) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream.transport.get_connection()
        self.mishaps: dict[str, Mishaps] = {}
        self.injected = Counter[str]()
        self.writers: list[str] = []  # who sent each bulk request, in order

    def address(self, name: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def handle_error(self, *_: object) -> None:
        """A killed client resets its connection."""


class _Handler(BaseHTTPRequestHandler):
    server: FaultyProxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self) -> None:
        _, name, path = self.path.split("/", 2)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        mishaps = self.server.mishaps[name]
        mishaps.requests += 1
        if mishaps.requests == mishaps.kill_at:  # its request still arrives
            self.server.injected["kills"] += 1
            mishaps.kill()
        if self._befalls(mishaps, mishaps.drops / 2, "requests dropped"):
            self.close_connection = True
            return
        if self._befalls(mishaps, mishaps.busy / 4, "request 429s"):
            status, reply = 429, json.dumps({"error": BUSY})
        elif path.startswith("_bulk"):
            self.server.writers.append(name)
            status, reply = self._bulk(path, body, mishaps)
        else:
            status, reply = self._forward(path, body)
        if self._befalls(mishaps, mishaps.drops / 2, "replies dropped"):
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data := reply.encode())))
        self.end_headers()
        self.wfile.write(data if self.command != "HEAD" else b"")

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = relay

    def log_message(self, *_: object) -> None:
        pass

    def _befalls(self, mishaps: Mishaps, chance: float, kind: str) -> bool:
        happens = mishaps.draw.random() < chance
        self.server.injected[kind] += happens
        return happens

    def _forward(self, path: str, body: bytes) -> tuple[int, str]:
        try:
            status, _, reply = self.server.upstream.perform_request(
                self.command, f"/{path}", body=body or None
            )
        except TransportError as error:
            return int(error.status_code), json.dumps(error.info)
        return status, reply

    def _bulk(self, path: str, body: bytes, mishaps: Mishaps) -> tuple[int, str]:
        """Holds some items back, and answers for them as a full queue does."""
        lines, passed, items = iter(body.splitlines(keepends=True)), b"", []
        for line in lines:
            ((action, address),) = json.loads(line).items()
            line += b"" if action == "delete" else next(lines)
            held = self._befalls(mishaps, mishaps.busy, "item 429s")
            items.append({action: address | {"status": 429, "error": BUSY}} if held else None)
            passed += b"" if held else line
        status, reply = self._forward(path, passed) if passed else (200, '{"items": []}')
        if status != 200:
            return status, reply
        real = iter(json.loads(reply)["items"])
        return 200, json.dumps({"errors": True, "items": [item or next(real) for item in items]})
