"""Tags follow the clusters, and nothing else about a document changes."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from indexed import documents

from unbury.errors import UnburyError
from unbury.opensearch import bulk
from unbury.workflows.upkeep import Forgotten, forget, status


def without_tags(sources):
    return {key: {k: v for k, v in s.items() if k != "clusters"} for key, s in sources.items()}


def test_tags_equal_the_aggregation_index_and_can_be_filtered_and_counted(site):
    report = site.create().run()
    assert [{key.rstrip("0123456789") for key in c["ids"]} for c in report["clusters"]].count(
        {"cat"}
    ) == 1
    assert site.tags() == site.members() and len(site.tags()) == 30
    assert without_tags(site.sources()) == documents()
    first = report["clusters"][0]
    found = site.hits({"term": {"clusters.labels": f"[{site.index}] {first['label']}"}})
    assert {hit["_id"] for hit in found} == set(first["ids"])
    body = {"size": 0, "aggs": {"ids": {"terms": {"field": "clusters.ids"}}}}
    buckets = site.client.search(index=site.index, body=body)["aggregations"]["ids"]["buckets"]
    assert [bucket["doc_count"] for bucket in buckets] == [10, 10, 10]


def test_a_broader_term_joins_the_label_tags(site):
    topics = {"fish": ("river angler", "trout salmon pike perch carp herring mackerel tuna")}
    report = site.create(sources=documents() | documents(topics=topics)).run()
    (cluster,) = (cluster for cluster in report["clusters"] if "fish0" in cluster["ids"])
    assert "fish" in cluster["broader"]
    assert site.recorded()[cluster["id"]]["broader"] == cluster["broader"]
    assert f"[{site.index}] {cluster['broader']}" in site.sources()["fish0"]["clusters"]["labels"]


def test_a_rerun_writes_no_document(site):
    site.create().run()
    versions = site.versions()
    assert site.run()["tags"]["unchanged"] == 30
    assert site.versions() == versions


def test_a_dry_run_plans_what_the_run_does_and_writes_nothing(site):
    site.create()
    writes = []

    def observe(url, body, send):
        if url == "/_bulk" or "/_update" in url or (body and url.endswith("_mapping")):
            writes.append(url)
        return send()

    with site.watching(observe):
        plan = site.run(dry_run=True)
    assert not writes and not site.recorded()
    done = site.run()
    assert plan["tags"] == done["tags"] and plan["tags"]["tagged"] == 30
    assert [c["ids"] for c in plan["clusters"]] == [c["ids"] for c in done["clusters"]]


def test_hits_that_left_lose_their_tags_and_other_jobs_keep_theirs(site):
    site.create().run()
    other = f"{site.index}-other"
    site.run(name=other)
    theirs = site.tags(other)
    report = site.run(query={"bool": {"must_not": {"match": {"title": "guitar"}}}})
    assert report["tags"]["untagged"] == 10
    assert site.tags() == site.members() and len(site.tags()) == 20
    assert site.tags(other) == theirs


def test_tags_that_the_owner_wiped_come_back(site):
    site.create().run()
    site.put({"cat3": documents()["cat3"]})
    assert site.run()["tags"]["tagged"] == 1
    assert site.tags() == site.members()


def test_tags_match_no_query_over_all_fields(site):
    site.create().run(name="weekly")
    cluster = next(iter(site.recorded("weekly")))
    for words in ("weekly", "week*", "weekli~", cluster, '"weekly"'):
        assert not site.hits({"query_string": {"query": words}})
    assert len(site.hits({"multi_match": {"query": "luxury sedan", "fields": ["*"]}})) == 10
    forget(site.store, "weekly")


def test_forget_restores_every_source_and_leaves_other_jobs(site):
    odd = {"empty": {}, "none": None, "a.b": 1, "list": [3, [1, 1]], "big": 2**62, "price": 19.9}
    sources = {key: source | odd for key, source in documents().items()}
    site.create(sources=sources).run()
    site.run(name=(other := f"{site.index}-other"))
    assert forget(site.store, site.index) == Forgotten(site.index, 3, 30, [])
    assert not site.tags() and not site.recorded() and site.tags(other) == site.members(other)
    assert site.index not in [job.job for job in status(site.store)]
    forget(site.store, other)
    assert site.sources() == sources


def test_forget_keeps_the_job_while_a_block_keeps_its_tags(site):
    site.create().run()
    site.client.indices.put_settings(index=site.index, body={"index.blocks.write": True})
    with pytest.raises(UnburyError, match="write block"):
        forget(site.store, site.index)
    assert site.tags() == site.members()
    site.client.indices.put_settings(index=site.index, body={"index.blocks.write": False})
    forget(site.store, site.index)
    assert site.sources() == documents()


def test_a_job_that_moves_clears_its_former_index_and_field(site):
    site.create().create(new := f"{site.index}-new")
    site.run()
    site.run(tag_field="topics")
    assert not site.tags() and site.tags(field="topics") == site.members()
    site.run(index=new)
    assert site.sources() == documents()


def test_forget_finds_tags_that_a_reindex_copied(site):
    site.create(old := f"{site.index}-1", aliases={site.index: {}}).run()
    mappings = site.client.indices.get_mapping(index=old)[old]["mappings"]
    site.create(f"{site.index}-2", site.sources(), mappings=mappings, aliases={site.index: {}})
    site.client.indices.delete(index=old)
    forget(site.store, site.index)
    assert site.sources() == documents()


def test_equal_ids_behind_an_alias_are_tagged_in_their_own_index(site):
    made = documents()
    for topic in ("cat", "car", "guitar"):
        alias = {site.index: {"is_write_index": topic == "cat"}}
        sources = {str(n): made[f"{topic}{n}"] for n in range(10)}
        site.create(f"{site.index}-{topic}", sources, aliases=alias)
    report = site.run()
    assert [len(set(cluster["indices"])) for cluster in report["clusters"]] == [1, 1, 1]
    assert site.tags() == site.members() and len(site.tags()) == 30


def test_routed_documents_are_not_duplicated(site):
    site.create(sources={}, settings={"number_of_shards": 3})
    for number, (key, source) in enumerate(documents().items()):
        site.client.index(index=site.index, id=key, body=source, routing=f"user{number % 7}")
    site.client.indices.refresh(index=site.index)
    site.run()
    assert len(site.hits()) == len(site.tags()) == 30
    forget(site.store, site.index)
    assert site.sources() == documents()


def test_a_data_stream_is_tagged_through_its_backing_indices(site):
    template = {"index_patterns": [site.index], "data_stream": {}}
    site.client.indices.put_index_template(name=site.index, body=template)
    try:
        for start in (0, 5):
            made = documents(5, start)
            stamped = {key: s | {"@timestamp": "2026-01-01"} for key, s in made.items()}
            site.put(stamped, _op_type="create")
            site.client.indices.rollover(alias=site.index)
        site.run()
        assert site.tags() == site.members() and len({tag[0] for tag in site.tags()}) == 2
    finally:
        site.client.indices.delete_data_stream(name=site.index)
        site.client.indices.delete_index_template(name=site.index)


def test_ingest_pipelines_do_not_run_again(site):
    pipeline = {"processors": [{"append": {"field": "seen", "value": ["once"]}}]}
    site.client.ingest.put_pipeline(id=site.index, body=pipeline)
    try:
        site.create(settings={"default_pipeline": site.index, "final_pipeline": site.index})
        before = site.sources()
        site.run()
        assert without_tags(site.sources()) == before
        forget(site.store, site.index)
        assert site.sources() == before
    finally:
        site.client.indices.delete(index=site.index)
        site.client.ingest.delete_pipeline(id=site.index)


@pytest.mark.parametrize("dynamic", ["strict", False])
def test_tags_are_searchable_without_dynamic_mapping(site, dynamic):
    fields = {"title": {"type": "text"}, "text": {"type": "text"}}
    site.create(mappings={"dynamic": dynamic, "properties": fields}).run()
    assert len(site.hits({"exists": {"field": "clusters.ids"}})) == 30


def test_an_owners_write_during_the_run_is_kept_and_a_deleted_document_stays_deleted(site):
    def owner():
        site.put({"cat1": documents()["cat1"] | {"stock": 7}})
        site.client.delete(index=site.index, id="car2")

    with site.create().before_tagging(owner):
        tags = site.run()["tags"]
    assert (tags["tagged"], tags["deleted"]) == (29, 1)
    sources = site.sources()
    assert "car2" not in sources and sources["cat1"].keys() >= {"stock", "clusters"}


def test_an_index_deleted_during_the_run_is_not_created_again(site):
    def observe(url, body, send):
        answer = send()
        if url.endswith("/_mapping") and b'"labels"' in body:
            site.client.indices.delete(index=site.index)
        return answer

    with site.create().watching(observe), pytest.raises(UnburyError, match="deleted or rebuilt"):
        site.run()
    assert not site.client.indices.exists(index=site.index)


def test_racing_jobs_lose_none_of_each_others_tags(site):
    site.create().run()
    names = [f"{site.index}-{number}" for number in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: site.run(name=name), names))
    assert all(site.tags(name) == site.members(name) != set() for name in names)


def fill_disk(site, full):
    body = {"index.blocks.read_only_allow_delete": full}
    site.client.indices.put_settings(index=site.index, body=body)


def test_item_429s_are_retried(site):
    refusals = []

    def observe(url, body, send):
        if not site.is_tagging(url, body):
            return send()
        fill_disk(site, len(refusals) < 2)
        refusals.append('"status":429' in (answer := send())[2])
        return answer

    with site.create().watching(observe):
        assert site.run()["tags"]["tagged"] == 30
    assert refusals == [True, True, False]


def test_retries_of_429s_are_bounded(site, monkeypatch):
    monkeypatch.setattr(bulk, "_BACK_OFF", (0.01, 0.01))
    with (
        site.create().before_tagging(lambda: fill_disk(site, True)),
        pytest.raises(UnburyError, match=r"429.*disk usage"),
    ):
        site.run()
    fill_disk(site, False)
    site.run()
    assert site.tags() == site.members()


def test_a_document_that_its_mapping_now_rejects_does_not_stop_the_others(site):
    lenient = {"properties": {"year": {"type": "long", "ignore_malformed": True}}}
    site.create(mappings=lenient).put({"cat1": documents()["cat1"] | {"year": "secret"}})
    lenient["properties"]["year"]["ignore_malformed"] = False
    site.client.indices.put_mapping(index=site.index, body=lenient)
    with pytest.raises(UnburyError, match="1 documents no longer fit"):
        site.run()
    assert len(site.tags()) == 29


def test_two_bulks_go_at_once_and_none_starts_after_a_failure(site, monkeypatch):
    monkeypatch.setattr(bulk, "_ITEMS", 5)
    both, sent = Barrier(2, timeout=30), []

    def observe(url, body, send):
        if site.is_tagging(url, body):
            sent.append(body)
            answer = send()
            if both.wait():
                raise UnburyError("A bulk failed.")
            return answer
        return send()

    with site.create().watching(observe), pytest.raises(UnburyError, match="A bulk failed"):
        site.run()
    assert (len(sent), len(site.tags())) == (2, 10)
    assert site.run()["tags"]["tagged"] == 20
    assert site.tags() == site.members()


def test_writes_can_be_throttled(site, monkeypatch):
    pauses, sizes = [], []
    monkeypatch.setattr(time, "sleep", pauses.append)

    def observe(url, body, send):
        if site.is_tagging(url, body):
            sizes.append(body.count(b'{"update":'))
        return send()

    with site.create().watching(observe):
        site.run(writes_per_second=12)
    assert sizes == [12, 12, 6] and all(pause <= 1 for pause in pauses) and any(pauses)


def test_the_terms_lookup_filters_by_cluster_without_tags(site):
    site.create(settings={"number_of_shards": 2})
    site.client.indices.put_settings(index=site.index, body={"index.blocks.write": True})
    first = site.run(tag_documents=False)["clusters"][0]
    lookup = {"index": site.store.clusters, "id": f"{site.index}:{first['id']}", "path": "members"}
    assert {hit["_id"] for hit in site.hits({"terms": {"_id": lookup}})} == set(first["ids"])
