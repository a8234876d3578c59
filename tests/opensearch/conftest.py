import uuid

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
