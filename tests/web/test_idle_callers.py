"""Callers who stall or leave cannot keep others out. The server runs here, on a shortened clock."""

import json
import socket
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from unbury.web import connections
from unbury.web.app import create_app
from unbury.web.carrot2 import reply
from unbury.web.options import AT_ONCE, Options

SEARCH = "/news/_search_with_clusters?q=x&field_mapping_title=_source.title"
QUEUE = 2


def head(path, method="GET", more=""):
    return f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{more}\r\n".encode()


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


class Engine(BaseHTTPRequestHandler):
    """Holds each search back until `go` is set."""

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        hits = []
        if self.path.startswith("/news/_search"):
            self.server.searches.append(self.path)
            self.server.go.wait(60)
            hits = [{"_id": "1", "_source": {"title": "tea", "other": self.server.padding}}]
        self.send_response(200 if hits else 403)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"hits": {"hits": hits}}).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ExitStack() as stack:
        engine = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Engine))
        engine.searches, engine.go, engine.padding = [], Event(), ""
        Thread(target=engine.serve_forever, args=(0.01,)).start()
        stack.callback(engine.shutdown)

        app = create_app(f"127.0.0.1:{engine.server_port}", Options(queue=QUEUE))
        options = {"http": connections.TimedConnection, "lifespan": "off", "log_config": None}
        server = uvicorn.Server(uvicorn.Config(app, timeout_keep_alive=600, **options))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        address = listener.getsockname()
        (serving := Thread(target=server.run, args=([listener],))).start()
        stack.callback(serving.join)
        stack.callback(setattr, server, "should_exit", True)
        stack.callback(engine.go.set)

        def call(sent=b""):
            caller = stack.enter_context(socket.create_connection(address, timeout=30))
            caller.sendall(sent)
            return caller

        def get(path):
            return httpx.get(f"http://127.0.0.1:{address[1]}{path}", timeout=30, trust_env=False)

        yield SimpleNamespace(engine=engine, state=server.server_state, call=call, get=get)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "CALLER_SECONDS", 0.3)


def read_to_the_end(caller):
    """Raises if the server never closes the connection."""
    data = bytearray()
    with suppress(ConnectionResetError):
        while more := caller.recv(1 << 20):
            data += more
    return data


POST = head("/_search_with_clusters", "POST", "Content-Length: 100000\r\n")
STALLS = [b"", b"GET / HTTP/1.1\r\nHost: ", POST + b"{", head("/_algorithms")]


def test_a_caller_who_stalls_at_any_point_is_disconnected(site, impatient):
    callers = [site.call(sent) for sent in STALLS]
    assert [read_to_the_end(caller)[:12] for caller in callers] == [b""] * 3 + [b"HTTP/1.1 200"]


@pytest.mark.parametrize("start", STALLS[1:3])
def test_so_is_one_who_sends_a_byte_at_a_time(site, impatient, start):
    caller = site.call(start)
    with pytest.raises(ConnectionError):
        until(lambda: caller.sendall(b" "))


def test_and_one_who_does_not_read_the_reply(site, impatient):
    site.engine.padding = "x" * 30_000_000
    caller = site.call(head(SEARCH))
    until(lambda: site.engine.searches)
    site.engine.go.set()
    until(lambda: not site.state.connections)
    assert 0 < len(read_to_the_end(caller)) < len(site.engine.padding)


def test_a_slow_search_is_not_held_against_its_caller(site, impatient):
    patient = site.call(head(SEARCH))
    until(lambda: site.engine.searches)
    read_to_the_end(site.call())  # by now its clock would have run out too
    site.engine.go.set()
    assert read_to_the_end(patient).startswith(b"HTTP/1.1 200")


def test_idle_connections_make_room_for_new_ones(site, monkeypatch):
    monkeypatch.setattr(connections, "CALLER_SECONDS", 600)
    monkeypatch.setattr(connections, "MAX_WAITING_CONNECTIONS", 5)
    idle = [site.call() for _ in range(20)]
    assert site.get("/_algorithms").status_code == 200
    assert [read_to_the_end(caller) for caller in idle[:15]] == [b""] * 15


def test_the_searches_of_callers_who_left_are_dropped(site, monkeypatch):
    clustered, cluster = [], reply.cluster
    monkeypatch.setattr(
        reply, "cluster", lambda hits, **rest: clustered.append(hits) or cluster(hits, **rest)
    )
    callers = [site.call(head(SEARCH)) for _ in range(AT_ONCE + QUEUE)]
    until(lambda: len(site.engine.searches) == AT_ONCE)
    assert site.get(SEARCH).status_code == 429
    for caller in callers:
        caller.close()
    until(lambda: not site.state.connections and len(site.state.tasks) == AT_ONCE)

    staying = site.call(head(SEARCH, more="Connection: close\r\n"))
    until(lambda: len(site.state.tasks) > AT_ONCE)
    site.engine.go.set()
    assert read_to_the_end(staying).startswith(b"HTTP/1.1 200")
    until(lambda: not site.state.tasks)
    assert (len(site.engine.searches), len(clustered)) == (AT_ONCE + 1, 1)


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_of_http_2_is_declined_and_the_body_is_read(site, chunked):
    site.engine.go.set()
    body = json.dumps({"query_hint": "x" * 5000, "field_mapping": {"title": ["_source.title"]}})
    length = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {len(body)}"
    body = f"{len(body):x}\r\n{body}\r\n0\r\n\r\n" if chunked else body
    offers = (f"Connection: Upgrade{then}\r\nUpgrade: h2c\r\n" for then in ("", ", close"))
    heads = (head("/news/_search_with_clusters", "POST", f"{o}{length}\r\n") for o in offers)
    replies = read_to_the_end(site.call(b"".join(each + body.encode() for each in heads)))
    assert replies.count(b"HTTP/1.1 200") == replies.count(b'"tea"') == 2
