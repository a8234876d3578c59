"""The Carrot2 plugin's protocol, against a real node."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings, strategies as st
from jaguars import SENSES, request, senses
from pydantic import TypeAdapter

from unbury.web.carrot2.filter_path import filtered
from unbury.web.carrot2.schema import ErrorReply, Reply

GET = {"q": "text:jaguar", "size": 100, "query_hint": "jaguar"}
GET |= {"field_mapping_title": "_source.title", "field_mapping_content": "_source.text"}


@pytest.fixture
def post(http, index):
    def send(status=200, params=None, **changes):
        reply = http.post(f"/{index}/_search_with_clusters", params=params, json=request(**changes))
        assert reply.status_code == status, reply.text
        return reply.json()

    return send


def assert_finds_the_senses(reply):
    found = [senses(cluster) for cluster in reply["clusters"]]
    assert all(len(each) == 1 for each in found)
    assert set().union(*found) == set(SENSES)


def walk(clusters):
    for cluster in clusters:
        yield cluster
        yield from walk(cluster.get("clusters", []))


def test_the_reply_is_the_search_response_with_clusters(post, client, index):
    reply = post()
    assert reply["hits"] == client.search(index=index, body=request()["search_request"])["hits"]
    assert_finds_the_senses(reply)
    ids = [hit["_id"] for hit in reply["hits"]["hits"]]
    for number, cluster in enumerate(walk(reply["clusters"]), 1):
        assert cluster["id"] == number
        assert cluster["label"] == ", ".join(cluster["phrases"]) != "jaguar"
        assert cluster["documents"] == [ids[rank - 1] for rank in cluster["ranks"]]
        assert cluster["explanation"]["phrases"]
        assert all(cluster.values()) or not cluster["score"]
    assert reply["buried"] == [ids[why["rank"] - 1] for why in reply["buried_reasons"]] != []
    assert reply["info"].items() >= {"max-hits": "", "languages": "English"}.items()
    assert TypeAdapter(Reply).validate_python(reply, strict=False)
    assert all(isinstance(value, str) for value in reply["info"].values())


@pytest.mark.parametrize("path", ["/{0}", "/{0}/_doc", "/{0},{0}", "/%3C{0}%3E"])
def test_get_and_post_agree_on_every_route(http, index, post, path):
    route = path.format(index) + "/_search_with_clusters"
    by_get, by_post = http.get(route, params=GET).json(), http.post(route, json=request()).json()
    assert by_get["clusters"] == by_post["clusters"]
    assert_finds_the_senses(by_get)


def test_no_index_means_all_and_date_math_works(http, index, client):
    dated = f"%3C{index}-%7Bnow%2FM%7Byyyy%7D%7D%3E"
    reply = http.post(f"/{dated}/_search_with_clusters", json=request()).json()
    assert reply["error"]["reason"].startswith(f"no such index [{index}-2")
    only = {"bool": {"must": {"match": {"text": "jaguar"}}, "filter": {"term": {"_index": index}}}}
    body = request(search_request={"query": only, "size": 100})
    assert_finds_the_senses(http.post("/_search_with_clusters", json=body).json())


def test_hits_of_several_indices_are_told_apart(http, client, index, unique):
    client.reindex(body={"source": {"index": index}, "dest": {"index": unique}}, refresh=True)
    reply = http.post(f"/{index},{unique}/_search_with_clusters", json=request()).json()
    hits = reply["hits"]["hits"]
    for cluster in reply["clusters"]:
        assert cluster["indices"] == [hits[rank - 1]["_index"] for rank in cluster["ranks"]]


@pytest.mark.parametrize(
    ("asked", "ran"),
    [(None, "topics"), ("lINGO", "Lingo"), ("stc", "topics"), ("Bisecting K-Means", "topics")],
)
def test_algorithms(http, post, asked, ran):
    reply = post(algorithm=asked)
    assert reply["info"]["algorithm"] == ran
    assert reply["clusters"]
    for listed in (http.get("/_algorithms").json(), http.post("/_algorithms").json()):
        assert listed["algorithms"][:4] == ["topics", "Lingo", "STC", "Bisecting K-Means"]


@pytest.mark.parametrize(
    ("spec", "extra"),
    [
        ("_source.parts.a.b", {}),
        ("fields.text", {"fields": ["text"], "_source": False}),
        ("highlight.text", {"highlight": {"fields": {"text": {}}}, "_source": False}),
    ],
)
def test_field_specs(post, spec, extra):
    search = request()["search_request"] | extra
    mapping = {"CONTENT": [spec, "_source.missing"], "url": "dropped"}
    assert_finds_the_senses(post(search_request=search, field_mapping=mapping))


def test_a_missing_field_or_no_hit_gives_no_clusters(post):
    assert post(field_mapping={"title": ["_source.missing"]})["clusters"] == []
    assert post(search_request={"query": {"match_none": {}}})["clusters"] == []
    assert len(post(search_request=None)["hits"]["hits"]) == 10


def test_max_hits_trims_after_clustering(post):
    reply = post(max_hits="0")
    assert (reply["hits"]["hits"], reply["hits"]["total"]["value"]) == ([], 90)
    assert reply["clusters"] == post(max_hits="")["clusters"]
    assert reply["info"]["max-hits"] == "0"


def test_leftovers_come_last_and_even_when_empty(post):
    *topics, rest = post(create_ungrouped=True, attributes={"maxClusters": 1})["clusters"]
    assert len(topics) == 1
    assert (rest["label"], rest["other_topics"], rest["score"]) == ("Ungrouped documents", True, 0)
    assert sorted(topics[0]["ranks"] + rest["ranks"]) == list(range(1, 91))
    (empty,) = post(create_ungrouped=True, search_request={"size": 0})["clusters"]
    assert empty["id"] == 1
    assert "documents" not in empty


def test_each_language_is_clustered_apart(post):
    search = {"query": {"query_string": {"query": "title:(jaguar panthera)"}}, "size": 200}
    mapping = request()["field_mapping"] | {"language": ["_source.missing", "_source.lang"]}
    reply = post(search_request=search, field_mapping=mapping, create_ungrouped=True)
    *topics, rest = reply["clusters"]
    assert sorted(reply["info"]["languages"].split(", ")) == ["English", "German"]
    assert {"de"} in map(senses, topics)
    assert "odd" in rest["documents"]
    sizes = [len(topic["documents"]) for topic in topics]
    assert sizes == sorted(sizes, reverse=True)
    german = post(language="German")["info"]
    assert (german["languages"], german["space"]) == ("German", "")


def test_attributes_take_effect_or_are_listed(post):
    label = post()["clusters"][0]["label"]
    filters = [{"glob": [f"* {label} *"], "regexp": ["x+"]}]
    attributes = {"scoreWeight": 1, "lexicon": "x", "dictionaries": {"labelFilters": filters}}
    reply = post(attributes=attributes)
    assert label not in [cluster["label"] for cluster in reply["clusters"]]
    ignored = "dictionaries.labelFilters.regexp, lexicon, scoreWeight"
    assert reply["info"]["ignored-attributes"] == ignored
    assert len(post(attributes={"desiredClusterCount": 2})["clusters"]) == 2
    large = {"preprocessing": {"documentAssigner": {"minClusterSize": 50}}}
    assert post(attributes=large)["clusters"] == []


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"query_hint": None}, "action_request_validation_exception", "query_hint"),
        ({"field_mapping": {"url": ["x"]}}, "action_request_validation_exception", "field spec"),
        ({"field_mapping": {"title": "_source.a"}}, "illegal_argument_exception", "mapping.title"),
        ({"field_mapping": {"title": ["title"]}}, "illegal_argument_exception", "'_source.'"),
        ({"algorithm": "byurl"}, "illegal_argument_exception", "No such algorithm: byurl"),
        ({"max_hits": -1}, "illegal_argument_exception", "max_hits"),
        ({"language": "Elvish"}, "illegal_argument_exception", "Elvish"),
        ({"attributes": {"desiredClusterCount": 1}}, "illegal_argument_exception", "2 to 100"),
        ({"attributes": {"granularity": "fine"}}, "illegal_argument_exception", "granularity"),
        ({"search_request": {"size": "501"}}, "illegal_argument_exception", "limit of 500"),
        ({"search_request": {"query": {"mach": {}}}}, "parsing_exception", "mach"),
        ({"params": {"size": 5}}, "illegal_argument_exception", "[size]"),
    ],
)
def test_errors_come_in_the_engines_envelope(post, changes, kind, words):
    reply = TypeAdapter(ErrorReply).validate_python(post(400, **changes))
    assert (reply["status"], reply["error"]["type"]) == (400, kind)
    assert words in reply["error"]["root_cause"][0]["reason"]


@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        ("POST", {}, "body was expected"),
        ("POST", {"content": b"{"}, "not JSON"),
        ("POST", {"content": b"[" * 100_000}, "not JSON"),
        ("POST", {"content": b"[]"}, "object"),
        ("GET", {"params": GET, "content": b"{}"}, "unexpected"),
        ("GET", {"params": {"field_mapping_title": "_source.title"}}, "query_hint"),
        ("GET", {"params": GET | {"include_hits": "false"}}, "include_hits"),
        ("GET", {"params": GET | {"scroll": "1m"}}, "scroll"),
        ("GET", {"params": GET | {"size": 501}}, "limit of 500"),
        ("GET", {"params": GET | {"filter_path": "**." * 99}}, "filter_path is limited"),
    ],
)
def test_malformed_requests(http, index, method, options, words):
    reply = http.request(method, f"/{index}/_search_with_clusters", **options)
    assert reply.status_code == 400
    assert words in reply.json()["error"]["reason"]


def test_the_engines_errors_pass_through(http, unique):
    reply = http.post(f"/{unique}/_search_with_clusters", json=request())
    assert (reply.status_code, reply.json()["error"]["index"]) == (404, unique)


@pytest.mark.parametrize(
    "paths", ["hits.hits._id", "**._sc*", "hits.total,-hits.total.value", "-took,-**.title", "x"]
)
def test_filter_path_acts_as_the_engines(client, index, paths):
    search = {"index": index, "body": request()["search_request"]}
    assert filtered(client.search(**search), paths) == client.search(**search, filter_path=paths)


def test_filter_path_applies_after_clustering(post):
    labels = [{"label": cluster["label"]} for cluster in post()["clusters"]]
    assert post(params={"filter_path": "clusters.label", "pretty": ""}) == {"clusters": labels}


def test_concurrent_answers_equal_those_given_alone(post):
    def clusters(size, spaces=0):
        """Spaces after the hint make a request one that the server does not remember."""
        search = request()["search_request"] | {"size": size}
        return post(search_request=search, query_hint="jaguar" + " " * spaces)["clusters"]

    sizes = range(20, 100, 10)
    with ThreadPoolExecutor(8) as clients:
        assert (
            list(clients.map(clusters, [*sizes] * 4, range(1, 33))) == [*map(clusters, sizes)] * 4
        )


def test_openapi_describes_the_added_keys(http):
    described = http.get("/openapi.json").json()
    assert set(described["paths"]["/{index}/_search_with_clusters"]) == {"get", "post"}
    assert "buried" in described["components"]["schemas"]["Reply"]["properties"]
    assert "synonyms" in described["components"]["schemas"]["ReplyCluster"]["properties"]


NAMES = ["top", "tau", "method", "synonyms", "dictionaries", "wordFilters", "glob", "title", "size"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 10**30) | st.floats(-9, 9) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=4,
)
KEYS = [*request(), "algorithm", "max_hits", "create_ungrouped", "language", "attributes"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=1))
def test_no_request_is_a_server_error(http, index, changes):
    reply = http.post(f"/{index}/_search_with_clusters", json=request(**changes))
    assert reply.status_code in (200, 400)


def test_a_cluster_has_a_filter_and_on_request_its_count(http, client, index):
    query = {"match": {"text": "jaguar"}}
    asked = request(search_request={"query": query, "size": 60, "from": 1, "_source": True})
    path = f"/{index}/_search_with_clusters"
    assert "count" not in http.post(path, json=asked).json()["clusters"][0]
    params = {
        "q": "text:jaguar",
        "size": 60,
        "field_mapping_content": "_source.text",
        "count": "true",
    }
    for reply in (http.post(path, json=asked | {"count": True}), http.get(path, params=params)):
        clusters = reply.json()["clusters"]
        for found in clusters:
            body = {"query": {"bool": {"filter": [query, found["filter"]]}}}
            assert found["count"] == client.count(index=index, body=body)["count"]
        assert sum(found["count"] for found in clusters) > 60
    assert "count" in http.get(path, params=params | {"filter_path": "clusters.count"}).text
    partial = http.get(path, params=params | {"terminate_after": 30})
    assert partial.status_code == 400 and "terminate_after" in partial.text


@pytest.mark.parametrize("odd", [r'"\ud83d"', str(10**30), '"süß 🐆"'])
def test_any_json_of_a_document_reaches_the_caller(http, client, unique, odd):
    client.indices.create(index=unique, body={"mappings": {"dynamic": False}})
    source = f'{{"title": "jaguar", "odd": {odd}}}'
    client.index(index=unique, body=source, refresh=True)
    reply = http.post(f"/{unique}/_search_with_clusters", json=request(search_request={}))
    assert [hit["_source"] for hit in reply.json()["hits"]["hits"]] == [json.loads(source)]
