"""Which server the fixture gives."""

import socket

import pytest

from unbury import testing


def test_the_named_server_is_used_and_never_the_production_one(opensearch_url, monkeypatch):
    fixture = testing.opensearch_url.__wrapped__
    monkeypatch.setenv("OPENSEARCH_URL", f"{opensearch_url}/production")
    monkeypatch.setenv("UNBURY_TEST_URL", f"{opensearch_url}/")
    assert list(fixture()) == [opensearch_url]

    monkeypatch.delenv("UNBURY_TEST_URL")
    monkeypatch.setenv("UNBURY_TEST_VERSION", "2.19.1")
    monkeypatch.setattr(testing, "throwaway_node", lambda version: pytest.fail(f"starts {version}"))
    with pytest.raises(pytest.fail.Exception, match=r"starts 2\.19\.1"):
        next(fixture())


def test_a_server_that_is_down_is_named_without_its_password(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "UNBURY_TEST_URL", f"http://a:hunter2@127.0.0.1:{unused.getsockname()[1]}"
        )
        monkeypatch.setattr(testing, "_START_SECONDS", 0)
        with pytest.raises(
            pytest.fail.Exception, match=r"UNBURY_TEST_URL.*Cannot reach"
        ) as failure:
            next(testing.opensearch_url.__wrapped__())
    assert "hunter2" not in str(failure.value) and "OPENSEARCH_URL" not in str(failure.value)
