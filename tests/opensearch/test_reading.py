"""Hits are read whole and in a repeatable order, from the indices that people have."""

import json

import pytest
from indexed import documents
from opensearchpy import ConnectionError

from unbury.errors import InputError, UnburyError
from unbury.opensearch.reading import ranked, scrolls
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.samples import sample, stable_sample
from unbury.opensearch.reading.scrolls import scan
from unbury.opensearch.reading.searches import Search
from unbury.workflows.search import search

ALL = {"query": {"match_all": {}}}


def ids(hits):
    return [hit["_id"] for hit in hits]


def tied(count):
    return {f"{number:05}": {"text": "same"} for number in reversed(range(count))}


def narrow_window(monkeypatch, hits):
    for module in (ranked, scrolls):
        monkeypatch.setattr(module, "WINDOW", hits)


def topics_in(found):
    groups = [{key.rstrip("0123456789") for key in c.ids} for c in found.result.clusters]
    return sorted(topic for group in groups for topic in group)


def test_ties_are_ordered_and_cut_by_id_however_documents_were_rewritten(site):
    site.create(
        sources=tied(300) | {"top": {"text": "same same"}}, settings={"number_of_shards": 3}
    )
    body = {"query": {"match": {"text": "same"}}}
    assert ids(top_hits(site.client, Search(site.index, ALL), 50)) == sorted(tied(50))
    site.put(tied(40))
    assert ids(top_hits(site.client, Search(site.index, ALL), 50)) == sorted(tied(50))
    hits = top_hits(site.client, Search(site.index, body), 50)
    assert hits == sorted(hits, key=lambda hit: (-hit["_score"], hit["_id"]))
    assert hits == top_hits(site.client, Search(site.index, body), 301)[:50]


def test_known_members_stay_in_a_tie_too_large_to_read(site, monkeypatch):
    narrow_window(monkeypatch, 100)
    first = ids(top_hits(site.create(sources=tied(300)).client, Search(site.index, ALL), 20))
    site.put({key: {"text": "same"} for key in first})
    assert ids(top_hits(site.client, Search(site.index, ALL), 20, known=first)) == first


def test_a_tie_is_settled_when_the_hits_fill_the_window(site, monkeypatch):
    narrow_window(monkeypatch, 60)
    site.create(sources=tied(40) | {f"top{n}": {"text": "same same"} for n in range(50)})
    hits = top_hits(site.client, Search(site.index, {"query": {"match": {"text": "same"}}}), 60)
    assert ids(hits[50:]) == sorted(tied(10))


def test_more_hits_than_the_result_window_come_by_scroll_without_loss(site):
    site.create(sources=tied(500), settings={"number_of_shards": 3, "max_result_window": 70})
    assert ids(top_hits(site.client, Search(site.index, ALL), 600)) == sorted(tied(500))
    assert len(top_hits(site.client, Search(site.index, ALL), 200)) == 200
    assert sorted(ids(scan(site.client, Search(site.index, ALL)))) == sorted(tied(500))


def test_a_lost_page_is_an_error_and_not_a_gap(site):
    site.create(sources=tied(200), settings={"max_result_window": 50})
    lost = []

    def observe(url, body, send):
        answer = send()
        if url == "/_search/scroll" and not lost:
            lost.append(answer)
            raise ConnectionError("N/A", "reset", ConnectionResetError())
        return answer

    with site.watching(observe), pytest.raises(ConnectionError):
        top_hits(site.client, Search(site.index, ALL), 120)


def test_samples_repeat_and_the_steady_one_outlasts_writes(site):
    site.create(sources=tied(1000))
    drawn = ids(sample(site.client, Search(site.index, ALL), 100))
    assert 60 < len(drawn) < 140 and drawn == ids(sample(site.client, Search(site.index, ALL), 100))
    steady = ids(stable_sample(site.client, Search(site.index, ALL), 100, 1))
    site.put(tied(1000))
    assert len(steady) == 100 and steady == ids(
        stable_sample(site.client, Search(site.index, ALL), 100, 1)
    )


def test_a_failed_shard_leaves_the_last_result(site):
    site.create(f"{site.index}-a", aliases={site.index: {}}).run()
    recorded, tags = site.recorded(), site.tags()
    numeric = {"properties": {"title": {"type": "long"}}}
    site.create(f"{site.index}-b", {"1": {"title": 1}}, mappings=numeric, aliases={site.index: {}})
    with pytest.raises(UnburyError, match="jaguar"):
        site.run(query={"match": {"title": "jaguar"}})
    assert site.recorded() == recorded and site.tags() == tags


def test_a_time_out_fails_the_run(site):
    busy = "double x = 0; for (int i = 0; i < 900000; i++) { x += Math.sqrt(i + x); } return x;"
    slow = {"script_score": {"query": {"match_all": {}}, "script": {"source": busy}}}
    site.create(sources={})
    for start in range(0, 40, 10):  # the server looks at its clock between segments
        site.put(documents(10, start))
    with pytest.raises(UnburyError, match=r"(?i)time"):
        site.run(query={"query": slow, "timeout": "1ms"})
    assert not site.recorded()


def test_no_hits_after_some_fails_unless_allowed(site):
    assert site.create().run(query="nothing")["clusters"] == []
    site.run()
    with pytest.raises(UnburyError, match="--allow-empty"):
        site.run(query="nothing")
    assert site.tags() == site.members() != set()
    site.run(query="nothing", allow_empty=True)
    assert not site.recorded() and site.sources() == documents()


def test_a_wildcard_never_reads_unburys_own_indices(site):
    site.create().run()
    with pytest.raises(UnburyError, match="No index matches"):
        search(site.store, site.job(index=f"{site.store.prefix}*"))
    with pytest.raises(InputError, match="unbury's own"):
        search(site.store, site.job(index=site.store.clusters))


def test_a_filtered_alias_holds(site):
    cats = {"filter": {"match": {"title": "predator sedan"}}}
    site.create(f"{site.index}-all", aliases={site.index: cats})
    assert topics_in(search(site.store, site.job())) == ["car", "cat"]


@pytest.mark.parametrize(
    ("properties", "shape", "fields"),
    [
        (
            {"steps": {"type": "nested"}, "unused": {"type": "text"}},
            lambda title, text: {"steps": [{"note": title}, {"note": text}]},
            [],
        ),
        ({}, lambda title, text: {"a.b": title, "a": {"c": [text]}}, ["a"]),
        (
            {"body": {"type": "keyword", "fields": {"words": {"type": "text"}}}},
            lambda title, text: {"body": f"{title}. {text}", "url": "http://example.org/x"},
            [],
        ),
        (
            {"all": {"type": "text"}, "x": {"type": "keyword", "copy_to": "all"}},
            lambda title, text: {"x": [title, text]},
            ["all"],
        ),
        (
            {"all": {"type": "text"}, "x": {"type": "keyword", "copy_to": "all"}},
            lambda title, text: {"x": [title, text]},
            [],
        ),
    ],
    ids=["nested", "dotted", "multi-field", "copy_to named", "copy_to found"],
)
def test_text_is_searched_and_read_wherever_the_mapping_puts_it(site, properties, shape, fields):
    sources = {key: shape(**source) for key, source in documents().items()}
    site.create(sources=sources, mappings={"properties": properties})
    assert topics_in(search(site.store, site.job(fields=fields))) == ["car", "cat", "guitar"]


def test_words_are_never_operators_and_a_misspelt_field_is_named(site):
    site.create()
    assert search(site.store, site.job(query='-jaguar AND ("title:')).result.hits == 30
    with pytest.raises(InputError, match="Did you mean 'title'"):
        search(site.store, site.job(fields=["titel"]))


def test_a_search_body_keeps_its_size_and_sort(site, tmp_path):
    body = {"size": 12, "sort": [{"title.keyword": "asc"}], "_source": False, "query": ALL["query"]}
    (tmp_path / "body.json").write_text(json.dumps(body))
    found = search(site.create().store, site.job(query=f"@{tmp_path / 'body.json'}"))
    assert ids(found.hits) == [*(f"guitar{n}" for n in range(10)), "car0", "car1"]
    assert found.result.without_text == 0


def test_embeddings_come_from_the_vector_field(site):
    sources = {
        key: source | {"vector": [float(int(key[-1]) % 2), float(1 - int(key[-1]) % 2)]}
        for key, source in documents().items()
    }
    found = search(site.create(sources=sources).store, site.job(vector_field="vector"))
    assert all("vector" in hit["_source"] for hit in found.hits)
    assert found.result != search(site.store, site.job()).result


def test_a_post_filter_holds_in_a_tie_too_large_to_read(site, monkeypatch):
    narrow_window(monkeypatch, 100)
    site.create(sources={key: s | {"open": True} for key, s in tied(300).items()})
    only_open = Search(site.index, ALL | {"post_filter": {"term": {"open": True}}})
    first = ids(top_hits(site.client, only_open, 20))
    site.put({key: {"text": "same", "open": False} for key in first[:5]})
    kept = set(ids(top_hits(site.client, only_open, 20, known=first)))
    assert kept.isdisjoint(first[:5]) and kept > set(first[5:]) and len(kept) == 20


@pytest.mark.parametrize(
    ("part", "value", "found"),
    [
        ("collapse", {"field": "title.keyword"}, 3),
        ("rescore", {"query": {"rescore_query": {"match": {"text": "engine"}}}}, 30),
        ("from", 10, 20),
    ],
)
def test_what_cannot_scroll_is_read_in_one_page_or_refused_by_name(site, part, value, found):
    job = site.create().job(query=ALL | {part: value}, size=15_000)
    assert search(site.store, job).result.hits == found
    window = {"max_result_window": found + (value if part == "from" else 0) - 1}
    site.client.indices.put_settings(index=site.index, body=window)
    with pytest.raises(InputError, match=f"`{part}` cannot be read past"):
        search(site.store, job)


def test_another_clusters_index_is_refused_by_its_cause(site):
    with pytest.raises(InputError, match="eu:news names an index of another cluster"):
        search(site.store, site.job(index=f"{site.index},eu:news"))
