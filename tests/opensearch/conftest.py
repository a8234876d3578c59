import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from indexed import Site

from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store


@pytest.fixture(scope="session")
def prefix(client):
    """Creating indices is slow, so tests share unbury's own and differ in their jobs."""
    store = Store(client, f"t{uuid.uuid4().hex[:12]}")
    store.prepare()
    yield store.prefix
    client.indices.delete(index=[store.clusters, store.jobs, store.spaces])


@pytest.fixture
def site(opensearch_url, prefix, unique, tmp_path, monkeypatch):
    """A site whose index is yet to be created."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("UNBURY_PREFIX", prefix)
    return Site(Store(connect(opensearch_url), prefix), unique)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.seen = self.path, self.headers["Content-Type"], self.headers["Authorization"]
        if self.server.status == "silent":
            self.rfile.read()  # until the caller hangs up
        elif self.server.status != "closed":
            self.send_response(self.server.status)
            self.send_header("Location", self.path)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    """A webhook on the loopback address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 204
        server.url = f"http://me:T0-s3cret@127.0.0.1:{server.server_port}/hooks/T0-s3cret?a=b"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
