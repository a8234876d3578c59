"""Elasticsearch's differences, played by a real node whose replies are reshaped as its docs say."""

import json
import threading
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from indexed import documents
from opensearchpy import RequestError

from unbury.errors import UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.tags.values import EMPTY
from unbury.workflows.run_all import learning
from unbury.workflows.search import search
from unbury.workflows.upkeep import forget


def refusal(reason):
    error = {"type": "illegal_argument_exception", "reason": reason}
    return RequestError(400, error["type"], {"error": {"root_cause": [error], **error}})


@pytest.fixture
def elastic(site):
    """Gives the index these mapped types and settings. `answer(body, send)` plays a request."""
    connection = site.client.transport.get_connection()
    perform = connection.perform_request

    def play(types=None, settings=None, answer=lambda body, send: send(body)):
        def played(method, url, params=None, body=None, **rest):
            if "search_pipeline" in (params or {}):
                raise refusal(f"request [{url}] contains unrecognized parameter: [search_pipeline]")
            if "_primary" in (params or {}).get("preference", ""):
                raise refusal("no Preference for [_primary]")

            def send(sent):
                return perform(method, url, params, sent or None, **rest)

            status, headers, text = answer(body or b"", send)
            reply = json.loads(text or "{}")
            if method == "GET" and "mappings" in (index := reply.get(site.index, {})):
                index["mappings"]["properties"] |= {
                    k: {"type": t} for k, t in (types or {}).items()
                }
                index.get("settings", {}).update(settings or {})
                index.get("settings", {}).pop("index.resize.source.uuid", None)
                text = json.dumps(reply)
            return status, headers, text

        connection.perform_request = played

    yield play
    del connection.perform_request


def test_semantic_text_is_searched_and_its_tags_are_removed_without_a_script(site, elastic):
    semantic = b'{"semantic":{"field":"text","query":"engine"}}'

    def answer(body, send):
        assert b'"fields":["text"' not in body and b'"title","text"],"type"' not in body
        assert not (b'{"update"' in body and b'"script"' in body)
        return send(body.replace(semantic, b'{"match_all":{}}'))

    site.create()
    elastic({"text": "semantic_text"}, answer=answer)
    assert site.run(query="engine")["tags"]["tagged"] == 30
    assert forget(site.store, site.index).untagged == 30 and not site.tags()
    assert site.sources()["cat0"]["clusters"] == EMPTY
    assert site.run(query="engine")["tags"]["tagged"] == 30


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"index.mode": "logsdb"}, "derived"),
        ({"index.mode": "time_series", "index.mapping.source.mode": "stored"}, "time_series"),
        ({"index.mode": "columnar"}, "columnar"),
        ({"index.mapping.source.mode": "yet_to_come"}, "derived"),
        ({"index.disable_sequence_numbers": "true"}, "no sequence numbers"),
    ],
)
def test_index_modes_that_an_update_would_harm(site, elastic, settings, cause):
    site.create()
    elastic(settings=settings)
    with pytest.raises(UnburyError, match=cause):
        site.run()
    elastic(settings={"index.mode": "logsdb", "index.mapping.source.mode": "STORED"})
    assert site.run()["tags"]["tagged"] == 30


def test_an_index_without_sequence_numbers_is_read_whole_each_time(site, elastic, monkeypatch):
    def answer(body, send):
        if b'"_seq_no"' in body:
            raise refusal("[_seq_no] is not available when sequence numbers are disabled")
        return send(body)

    monkeypatch.setattr(learning, "FIT_SAMPLE", 60)
    monkeypatch.setattr(learning, "_ARRIVALS", 30)
    site.create(sources=documents(15))
    elastic(answer=answer)
    options = {"all": True, "tag_documents": False}
    assert site.run(**options)["hits"] == 45
    site.put(documents(15, 15))
    assert site.run(**options, new_only=True)["hits"] == site.run(**options)["hits"] == 90


def test_a_shrunk_index_is_known_without_its_source(site, elastic):
    site.create(wide := f"{site.index}-wide", settings={"number_of_shards": 3})
    site.client.indices.put_settings(index=wide, body={"index.blocks.write": True})
    settings = {"number_of_shards": 1, "number_of_replicas": 0, "index.blocks.write": None}
    site.client.indices.shrink(index=wide, target=site.index, body={"settings": settings})
    site.client.cluster.health(index=site.index, wait_for_status="green")
    elastic()
    assert site.run(all=True)["tags"]["tagged"] == 30


@pytest.mark.parametrize("hides_vectors", [True, False], ids=["9.2", "8"])
def test_vectors_are_read_beside_whole_documents(site, elastic, hides_vectors):
    def answer(body, send):
        if hides_vectors:
            body = body.replace(b'"_source":true', b'"_source":{"excludes":["vector"]}')
            body = body.replace(b'{"exclude_vectors":false}', b"true")
        return send(body)

    site.create(sources={key: s | {"vector": [1, len(key)]} for key, s in documents().items()})
    elastic({"vector": "dense_vector"}, answer=answer)
    assert site.run(vector_field="vector")["tags"]["tagged"] == 30


def test_a_retriever_is_sent_as_it_is_and_asked_for_no_more_than_its_window(site, elastic):
    standard = {"standard": {"query": {"match": {"title": "jaguar"}}}}
    retriever = {"rrf": {"retrievers": [standard, standard], "rank_window_size": 25}}

    def answer(body, send):
        if b"retriever" not in body:
            return send(body)
        asked = json.loads(body)
        assert asked.pop("retriever") == retriever and "query" not in asked
        if asked["size"] > 25:
            raise refusal(
                "[rrf] requires [rank_window_size: 25] be greater than or equal to [size]"
            )
        return send(json.dumps(asked).encode())

    site.create()
    elastic(answer=answer)
    result = search(site.store, site.job(query={"retriever": retriever})).result
    assert result.hits == 25 and not any(c.label == "jaguar" for c in result.clusters)


def test_a_bulk_403_gives_its_reason(site, elastic):
    reason = "action [indices:data/write/bulk[s]] is unauthorized for user [cron]"
    item = {
        "_index": site.index,
        "status": 403,
        "error": {"type": "security_exception", "reason": reason},
    }

    def answer(body, send):
        if not (updates := body.count(b'{"update"')):
            return send(body)
        reply = {"errors": True, "items": [{"update": item}] * updates}
        return 200, {"content-type": "application/json"}, json.dumps(reply)

    site.create()
    elastic(answer=answer)
    with pytest.raises(UnburyError, match=r"403.*unauthorized for user \[cron\]"):
        site.run()


class Unsecured(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Warning", '299 Elasticsearch-7.17.0 "Security features are not enabled"')
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"name": "node"}')

    def log_message(self, *_):
        pass


def test_warning_headers_print_nothing(capsys):
    with HTTPServer(("127.0.0.1", 0), Unsecured) as server, warnings.catch_warnings():
        warnings.simplefilter("error")
        threading.Thread(target=server.handle_request).start()
        assert connect(f"http://127.0.0.1:{server.server_port}").info() == {"name": "node"}
    assert not capsys.readouterr().err
