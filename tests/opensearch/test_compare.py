"""A job's topics among a query's matches, and by a field."""

import csv
import io
import json
from collections import Counter

import pytest
from indexed import documents, unbury

import unbury as library
from unbury.opensearch.reading import breakdown
from unbury.workflows.compare import count_topics
from unbury.workflows.recorded import Recorded


@pytest.fixture
def shop(site):
    """Cars get one star, and the rest five. The region says nothing of the topic."""
    sources = documents(each=20)
    for n, (key, source) in enumerate(sources.items()):
        stars = 1 if key.startswith("car") else 5
        source |= {"stars": stars, "score": stars + 0.1, "region": f"=r{n % 2}", "price": n}
        source |= {"at": "2026-01-01", "order": f"o{n}", "parts": [{"kind": 1}]}
    mappings = {"properties": {"parts": {"type": "nested"}, "order": {"type": "keyword"}}}
    site.create(sources=sources, mappings=mappings, settings={"number_of_shards": 2})
    site.run(all=True, query="*", fields=["title", "text"])
    return site


def printed(site, *flags):
    return json.loads(unbury("topics", site.index, *flags, "--json").stdout)


def topic_of(site, key):
    topics = site.recorded()
    return next(tag for _, document, tag in site.tags() if document == key and tag in topics)


def each_level(found):
    return [*found["subjects"], *(t for top in found["topics"] for t in (top, *top["children"]))]


def assert_exact(site, found, field, query=None):
    for topic in each_level(found):
        hits = site.hits({"bool": {"filter": [topic["filter"], query or {"match_all": {}}]}})
        assert topic["size"] == len(hits) > 0
        assert topic["by"] == Counter(str(hit["_source"][field]) for hit in hits)


def test_by_a_keyword_or_a_number(shop):
    for field in ("region", "score", "stars"):
        assert_exact(shop, found := printed(shop, "--by", field), field)
    over = {topic["id"]: topic["over"] for topic in found["topics"]}
    assert over.pop(topic_of(shop, "car0")) == {"1": 3.0}
    assert [*over.values()] == [{"5": 1.5}] * 2
    assert not any(topic["over"] for topic in each_level(printed(shop, "--by", "region")))
    assert "1: 100% (3.0x)" in unbury("topics", shop.index, "--by", "stars").stdout
    table = unbury("topics", shop.index, "--by", "region", "--csv").stdout
    header, first, *_ = csv.reader(io.StringIO(table))
    assert header[3:] == ["size", "subject", "'=r0", "'=r1"]
    assert first[3:] == ["20", shop.recorded()[first[0]]["subject"]["label"], "10", "10"]

    for field in ("at", "parts", "parts.kind", "nope", ""):
        refusal = unbury("topics", shop.index, "--by", field, code=2).output
        assert f"no such field {field!r}" in refusal


def test_among_a_querys_matches_in_one_aggregation(shop):
    query, bodies = {"match": {"text": "engine prey"}}, []
    with shop.watching(lambda url, body, send: bodies.append(body) or send()):
        counts = count_topics(Recorded(shop.store, shop.index), {"query": query})
    assert sum(b'"aggs"' in body for body in bodies) == 1
    assert (counts.documents, counts.unplaced) == (len(shop.hits(query)), 0)
    assert counts.find(topic_of(shop, "guitar0")) is None
    assert_exact(shop, printed(shop, "--query", "engine prey", "--by", "stars"), "stars", query)
    assert printed(shop, "--query", "zebra", "--by", "stars")["topics"] == []


def test_from_python(shop):
    counts = library.count_topics(shop.client, shop.index, "engine", by="stars")
    (cars,) = counts.topics
    assert cars.by == {"1": len(shop.hits({"match": {"text": "engine"}}))}
    result = library.search(shop.client, shop.index, "engine", job=shop.index, size=3)
    assert [(t.id, t.size) for t in result.stored.topics] == [(cars.id, cars.size)]
    with pytest.raises(library.InputError, match="by cannot be 3"):
        library.count_topics(shop.client, shop.index, by=3)


def test_many_values_and_few_buckets(shop, monkeypatch):
    monkeypatch.setattr(breakdown, "MOST_VALUES", 10)
    ranges, orders = printed(shop, "--by", "price"), printed(shop, "--by", "order")
    assert len(ranges["by"]) == len(orders["by"]) == 10
    assert all(sum(topic["by"].values()) == topic["size"] for topic in each_level(ranges))
    assert sum((Counter(topic["by"]) for topic in orders["topics"]), Counter()) == orders["by"]
    shop.client.cluster.put_settings(body={"transient": {"search.max_buckets": 12}})
    try:
        assert printed(shop, "--by", "order") == orders
    finally:
        shop.client.cluster.put_settings(body={"transient": {"search.max_buckets": None}})


def test_merged_and_hidden_topics_before_and_after_a_run(shop):
    car, cat, guitar = (topic_of(shop, f"{name}0") for name in ("car", "cat", "guitar"))
    unbury("merge", shop.index, car, cat)
    unbury("hide", shop.index, guitar)
    for n, new_only in enumerate((False, True, True)):
        counts = count_topics(Recorded(shop.store, shop.index), by="stars")
        assert [(t.id, t.size, t.by) for t in counts.topics] == [(car, 40, {"1": 20, "5": 20})]
        assert (counts.hidden, counts.unplaced) == (20, n)
        shop.put({f"odd{n}": {"text": "zebra"}})
        shop.run(all=True, query="*", fields=["title", "text"], new_only=new_only)


def test_a_result_list_is_counted_once_it_has_tags(site):
    site.create().run(tag_documents=False)
    assert "--tag-documents" in unbury("topics", site.index, "--query", "*", code=2).output
    site.run()
    found = printed(site, "--query", "*")
    assert {t["id"]: t["size"] for t in found["topics"]} == Counter(t for *_, t in site.tags())
    assert found["unplaced"] == 0


def test_a_list_job_is_read_back_in_the_fields_that_it_was_given(site):
    sources = {key: each | {"note": "private remark"} for key, each in documents().items()}
    site.create(sources=sources).run(query="*", fields=["text"])
    assert printed(site, "--query", "remark")["documents"] == 0
    page = Recorded(site.store, site.index).page("", 0, 30, rest=False, chars=100)
    assert len(page["documents"]) == 30 and "remark" not in str([page, printed(site)])


@pytest.mark.parametrize("whole_index", [False, True])
def test_a_job_is_searched_again_in_the_multi_field_that_it_was_given(site, whole_index):
    text = {"type": "text", "fields": {"en": {"type": "text", "analyzer": "english"}}}
    site.create(mappings={"properties": {"text": text}})
    site.put({key: {"text": f"jaguar {each['text']}"} for key, each in documents().items()})
    site.run(query="jaguars", fields=["text.en"], all=whole_index)
    assert count_topics(Recorded(site.store, site.index)).documents == 30


def test_text_that_is_not_indexed_is_searched_in_its_copy(site):
    text = {"type": "text", "index": False}
    properties = {"title": text, "text": text | {"copy_to": "whole"}, "whole": {"type": "text"}}
    sources = {key: each | {"text": f"jaguar {each['text']}"} for key, each in documents().items()}
    site.create(sources=sources, mappings={"properties": properties})
    assert library.search(site.client, site.index, "jaguar", fields=["text"]).hits == 30
    with pytest.raises(library.InputError, match="does not index title"):
        library.search(site.client, site.index, "jaguar", fields=["title"])


@pytest.mark.parametrize("whole_index", [False, True])
def test_a_topics_words_leave_out_the_stop_words_of_the_jobs_language(site, whole_index):
    site.create().run(query="*", language="german", all=whole_index)
    unbury("pin", site.index, key := next(iter(site.recorded())), "Ärger mit dem Akku")
    words = Recorded(site.store, site.index).page(key, 0, 1, rest=False, chars=0)["words"]
    assert "akku" in words and "mit" not in words


def test_a_dated_job_with_no_topic_is_listed(shop):
    shop.run(name=f"{shop.index}-none", all=True, query="unheard", time_field="at")
    assert "0 topics" in unbury("topics", f"{shop.index}-none").stdout
