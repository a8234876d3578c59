"""Integration tests use a real server: the one at UNBURY_TEST_URL, or else one started here."""

import os
import uuid

import pytest
from opensearchpy import OpenSearch

pytest_plugins = ["unbury.testing"]

# Teaching is slow beside a small test, so only the tests that ask for a model get one.
os.environ.setdefault("UNBURY_MODEL", "none")
MODEL_LIBRARIES = "onnxruntime", "tokenizers", "huggingface_hub"


@pytest.fixture(scope="session")
def client(opensearch_url):
    client = OpenSearch(opensearch_url, timeout=60)
    client.cluster.health(wait_for_status="yellow")
    yield client
    client.close()


@pytest.fixture
def unique(client):
    """A fresh name. Indices, aliases and data streams that start with it are deleted afterwards."""
    name = f"t{uuid.uuid4().hex[:12]}"
    yield name
    for stream in client.indices.get_data_stream(name=f"{name}*")["data_streams"]:
        client.indices.delete_data_stream(name=stream["name"])
    found = client.indices.resolve_index(name=f"{name}*", expand_wildcards="all")
    for alias in found["aliases"]:
        client.indices.delete_alias(index=alias["indices"], name=alias["name"])
    for index in found["indices"]:
        client.indices.put_settings(index=index["name"], body={"index.blocks.read_only": False})
        client.indices.delete(index=index["name"])


@pytest.fixture
def importers(tmp_path):
    """An environment in which each process that imports a model's library leaves a file."""
    (marks := tmp_path / "marks").mkdir()
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def hook(event, arguments):\n"
        f"    if event == 'import' and arguments[0] in {MODEL_LIBRARIES}:\n"
        f"        open(f'{marks}/{{os.getpid()}}', 'w').close()\n"
        "sys.addaudithook(hook)\n"
    )
    return {"PYTHONPATH": str(tmp_path)}, lambda: [int(mark.name) for mark in marks.iterdir()]


def pytest_collection_modifyitems(items):
    for item in items:
        if "opensearch_url" in item.fixturenames:
            item.add_marker(pytest.mark.integration)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skipped test is a failed one."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped when CI=true. {report.longrepr[2]}"
    return report
