"""Every list in a request is bounded, and its repeats count once."""

import pytest
from jaguars import request

from unbury.web import options as limits


def numbered(form, count):
    return [form.format(number) for number in range(count)]


def specs(role):
    return lambda n: {"field_mapping": {role: numbered("_source.f{}", n)}}


def words(name):
    return lambda n: {"attributes": {name: numbered("w{0}, v{0}", n)}}


def dictionaries(name, listed):
    return {"attributes": {"dictionaries": {name: listed}}}


BOUNDED = [
    *((limits.MAX_FIELD_SPECS, specs(role)) for role in ("title", "content", "language")),
    *((limits.MAX_LIST_ENTRIES, words(n)) for n in ("synonyms", "stop_words", "banned_labels")),
    (limits.MAX_LIST_CHARS, lambda n: {"attributes": {"synonyms": [("ab, " * n)[:n]]}}),
    (
        limits.MAX_LIST_ENTRIES,
        lambda n: dictionaries("wordFilters", [{"glob": numbered("w{}", n)}]),
    ),
    (limits.MAX_DICTIONARIES, lambda n: dictionaries("labelFilters", [{"regexp": []}] * n)),
    (limits.MAX_ATTRIBUTES, lambda n: {"attributes": {"a": dict.fromkeys(numbered("{}", n))}}),
    (limits.MAX_NAME_CHARS, lambda n: {"attributes": {"a" * (n - 2): {"b": 1}}}),
    (limits.MAX_NAME_CHARS, lambda n: {"field_mapping": {"title": ["_source.".ljust(n, "f")]}}),
]


@pytest.mark.parametrize(("limit", "keys"), BOUNDED)
def test_a_list_is_taken_up_to_its_limit_and_then_refused_by_it(http, index, limit, keys):
    route = f"/{index}/_search_with_clusters"
    assert http.post(route, json=request(**keys(limit))).status_code == 200
    refused = http.post(route, json=request(**keys(limit + 1))).json()
    assert refused["status"] == 400
    assert f"more than {limit:,} " in refused["error"]["reason"]


def test_repeats_change_nothing(http, index):
    def clusters(times):
        mapping = {"title": ["_source.title"] * times, "content": ["_source.text"] * times}
        lists = {"synonyms": ["cat, feline"] * times, "stop_words": ["the"] * times}
        body = request(field_mapping=mapping, attributes=lists)
        return http.post(f"/{index}/_search_with_clusters", json=body).json()["clusters"]

    assert clusters(15_000) == clusters(1) != []


def test_a_long_list_of_indices_is_refused(http):
    names = ",".join(numbered("i{}", limits.MAX_INDICES + 1))
    by_path = http.post(f"/{names}/_search_with_clusters", json=request())
    for reply in (by_path, http.get("/_unbury/view", params={"index": names})):
        assert "more than 1,000 names" in reply.json()["error"]["reason"]


def test_long_headers_are_refused(http):
    def reply(size):
        return http.get("/_algorithms", headers={"X-Padding": "x" * size})

    assert [reply(limits.MAX_HEAD_BYTES - 1000).status_code for _ in range(2)] == [200, 200]
    assert "limit of 65,536 bytes" in reply(limits.MAX_HEAD_BYTES).text
