"""A pytest plugin that gives tests a real OpenSearch: `pytest_plugins = ["unbury.testing"]`."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

import pytest
from opensearchpy import exceptions

from unbury.demo.node import VERSION, throwaway_node
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import explain

_START_SECONDS = 60  # a container's port opens well before its server answers


@pytest.fixture(scope="session")
def opensearch_url() -> Iterator[str]:
    """Gives the server at UNBURY_TEST_URL, or else a throw-away node of UNBURY_TEST_VERSION.

    OPENSEARCH_URL is never used, since it may be production.
    """
    if url := os.environ.get("UNBURY_TEST_URL", "").strip().rstrip("/"):
        _wait_for(url)
        yield url
    else:
        with throwaway_node(os.environ.get("UNBURY_TEST_VERSION") or VERSION) as url:
            yield url


def _wait_for(url: str) -> None:
    """Waits until the server answers. A request for credentials counts as an answer."""
    client, deadline = connect(url, credentials=False), time.monotonic() + _START_SECONDS
    while True:
        try:
            with suppress(exceptions.AuthenticationException, exceptions.AuthorizationException):
                client.info()
            return
        except exceptions.SSLError:  # the tests' own client may trust what this one does not
            return
        except exceptions.OpenSearchException as error:
            if time.monotonic() > deadline:
                cause = explain(error, advice=False)
                break
        time.sleep(0.5)
    pytest.fail(f"UNBURY_TEST_URL names a server that does not answer. {cause}", pytrace=False)
