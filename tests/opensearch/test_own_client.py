"""The Python calls, with clients that unbury did not make."""

import json
import socket
from datetime import datetime
from typing import get_type_hints

import numpy as np
import pytest
from indexed import unbury as command
from opensearchpy import (
    JSONSerializer,
    OpenSearch,
    RequestsHttpConnection,
    TransportError,
    Urllib3HttpConnection,
)

import unbury
from unbury.workflows.jobs.job import KEYS


class Shouting(JSONSerializer):
    def loads(self, text):
        return {key.upper(): value for key, value in super().loads(text).items()}


@pytest.mark.parametrize(
    "options", [{"serializer": Shouting()}, {"connection_class": RequestsHttpConnection}]
)
def test_search_run_and_forget(site, opensearch_url, options):
    client, index = OpenSearch(opensearch_url, **options), site.create().index
    before = dict(vars(client.transport)), dict(vars(client.transport.get_connection()))

    report = unbury.run(client, index, "jaguar", job=index, tag_documents=True)
    assert isinstance(report, unbury.RunReport) and report.tags["tagged"] == 30
    assert {topic.id for topic in report.result.clusters} == set(site.recorded(index))
    printed = json.loads(command("search", index, "jaguar", "--json").stdout)
    assert printed["space"]
    assert unbury.search(client, index, "jaguar").to_dict().items() <= printed.items()
    assert unbury.forget(client, index) == unbury.Forgotten(index, 3, 30, [])
    assert (vars(client.transport), vars(client.transport.get_connection())) == before


def test_a_querys_values_are_sent_as_the_client_would_send_them(site, client):
    days = {str(n): {"text": "green tea", "at": f"2026-01-0{n}"} for n in range(1, 7)}
    index = site.create(sources=days).index
    recent = {"range": {"at": {"gte": datetime(2026, 1, 3)}}}
    query = {"bool": {"filter": recent, "must_not": {"ids": {"values": np.array(["4", "5"])}}}}
    assert sorted(unbury.search(client, index, query).hit_ids) == ["3", "6"]
    with pytest.raises(unbury.InputError, match=r"JSON lacks.*set"):
        unbury.search(client, index, {"ids": {"values": {"4"}}})


def test_all_needs_no_worker_process(site, client):
    index = site.create().index
    report = unbury.run(client, index, "*", job=index, all=True, slice_size=10)
    assert report.result.hits == 30 and report.tags is None


def test_a_stored_space_is_fitted_loaded_and_exported(site, client, tmp_path):
    index = site.create().index
    unstored = unbury.fit_index(client, index, store=False, dimensions=4)
    with pytest.raises(unbury.UnburyError, match="no such space"):
        unbury.stored_space(client, index)
    assert len(unbury.search(client, index, "jaguar", space=unstored).clusters) == 3

    fitted = unbury.fit_index(client, index)
    assert unbury.stored_space(client, index).checksum == fitted.checksum != unstored.checksum
    command("spaces", "export", index, tmp_path / "a.space")
    assert unbury.load_space(tmp_path / "a.space").checksum == fitted.checksum
    unbury.fit_index(client, index, fields=["title"])
    assert "several" in command("spaces", "export", index, tmp_path / "b", code=2).stderr
    assert "Unknown space" in command("spaces", "export", "x", tmp_path / "b", code=2).stderr


def test_text_is_only_ever_words(site, client):
    index = site.create().index
    assert unbury.search(client, index, "@guitar").hits == 10
    assert unbury.search(client, index, '{"match_all": {}}').hits == 0
    assert unbury.search(client, index, {"match_all": {}}, size=12).hits == 12


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tag_documents": "no"}, "tag_documents cannot be 'no'"),
        ({"dry_run": "yes"}, "dry_run cannot be"),
        ({"size": "10"}, "size cannot be"),
        ({"sise": 10}, "Did you mean 'size'"),
        ({"fields": [1]}, "fields cannot be"),
        ({"space": 3}, "space must be"),
        ({"job": 3}, "job cannot be"),
        ({"relearn": True}, "only with all"),
        ({"client": "http://localhost"}, "must be an opensearchpy.OpenSearch"),
        ({"query": None}, "A query is words"),
        ({"index": None}, "index cannot be"),
    ],
)
def test_a_wrong_call_is_named(client, unique, options, cause):
    with pytest.raises(unbury.InputError, match=cause):
        unbury.run(**{"client": client, "index": unique, "query": "a", "prefix": unique} | options)


def test_the_clients_errors_become_ours(client, unique):
    with pytest.raises(unbury.UnburyError, match="no such index"):
        unbury.search(client, unique, "jaguar")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(unbury.UnburyError, match=r"Cannot reach .* running\?$"):
            unbury.search(OpenSearch(f"http://127.0.0.1:{unused.getsockname()[1]}"), "a", "b")


def test_a_busy_or_slow_server_is_waited_for(site, opensearch_url):
    timeouts = []

    class BusyAtFirst(Urllib3HttpConnection):
        def perform_request(self, *args, **kwargs):
            timeouts.append(kwargs["timeout"])
            if len(timeouts) == 1:
                raise TransportError(429, "busy", {})
            return super().perform_request(*args, **kwargs)

    client = OpenSearch(opensearch_url, connection_class=BusyAtFirst)
    assert unbury.search(client, site.create().index, "jaguar").hits == 30
    assert set(timeouts) == {120}


def test_the_keywords_are_a_jobs_options():
    assert {*get_type_hints(unbury.RunOptions), "index", "query", "name"} == {*KEYS, "namer"}
