"""A job knows its own tags, also in a copy of the index, and leaves all others alone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from indexed import documents, unbury

from unbury.errors import UnburyError
from unbury.opensearch.store.indices import Store
from unbury.opensearch.tags.owners import set_owner
from unbury.opensearch.tags.targets import find_targets
from unbury.workflows.upkeep import forget

TEXT = {"title": {"type": "text"}, "text": {"type": "text"}}
COPIES = {
    "no mapping": {},
    "dynamic false": {"dynamic": False, "properties": TEXT},
    "keywords": {
        "dynamic_templates": [
            {"tags": {"path_match": "clusters.*", "mapping": {"type": "keyword"}}}
        ]
    },
}


@pytest.fixture
def rival(site):
    """The same job under another prefix."""
    return replace(site, store=Store(site.client, f"{site.index}-rival"))


def reindex(site, mappings):
    """Copies the index behind the alias, and swaps the alias."""
    old, new = f"{site.index}-1", f"{site.index}-2"
    site.create(new, {}, mappings=mappings)
    site.client.reindex(body={"source": {"index": old}, "dest": {"index": new}}, refresh=True)
    swap = [{"remove_index": {"index": old}}, {"add": {"index": new, "alias": site.index}}]
    site.client.indices.update_aliases(body={"actions": swap})


@pytest.fixture
def aliased(site):
    return site.create(f"{site.index}-1", aliases={site.index: {}})


def test_a_second_prefix_is_refused_until_the_first_forgets(site, rival):
    site.create(mappings={"_meta": {"team": "search"}}).run()
    before = site.versions()
    with pytest.raises(UnburyError, match=f"belong to the prefix {site.store.prefix}"):
        rival.run(query="sedan")
    assert site.versions() == before and not rival.recorded()
    rival.run(tag_field="topics"), rival.run(name="other")
    forget(rival.store, site.index), forget(rival.store, "other")
    assert site.tags() == site.members() != set()
    forget(site.store, site.index)
    mapping = site.client.indices.get_mapping(index=site.index)[site.index]["mappings"]
    assert mapping["_meta"] == {"team": "search"}
    assert rival.run()["tags"]["tagged"] == 30


def the_target(site):
    (target,), _ = find_targets(site.client, site.index, "clusters")
    return target


def test_jobs_that_start_together_are_all_on_record(site):
    target, prefix = the_target(site.create()), site.store.prefix
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda job: set_owner(site.store, target, job, prefix), "abcd"))
    assert the_target(site).owners == dict.fromkeys("abcd", prefix)


def test_a_record_that_another_prefix_overwrote_is_back_when_the_run_ends(site):
    theirs = {"_meta": {"unbury_tags": {"clusters": {"other": "rival"}}}}
    with site.before_tagging(
        lambda: site.client.indices.put_mapping(index=site.index, body=theirs)
    ):
        site.create().run()
    assert the_target(site).owners == {"other": "rival", site.index: site.store.prefix}


def test_a_failed_run_on_another_name_neither_blocks_the_job_nor_widens_it(site, rival):
    site.create().run()
    site.create(theirs := f"{site.index}-theirs")
    rival.run(index=theirs)
    site.client.indices.put_mapping(index=theirs, body={"_meta": {}})  # as in a copy
    before = site.sources(theirs)
    for wrong in ("_typo", f"{site.index}*"):
        with pytest.raises(UnburyError):
            site.run(index=wrong, query={"no_such_query": {}})
        site.run()
    forget(site.store, site.index)
    assert site.sources(theirs) == before


def test_adopted_tags_are_the_new_prefixs_alone(site, rival):
    site.create().run()
    rival.run(query="predator sedan", adopt_tags=True)
    with pytest.raises(UnburyError, match="belong to the prefix"):
        site.run()
    forget(site.store, site.index)
    assert rival.tags() == rival.members() and len(rival.tags()) == 20


@pytest.mark.parametrize("mappings", COPIES.values(), ids=COPIES)
def test_tags_in_a_copy_are_not_another_prefixs_to_take(aliased, rival, mappings):
    aliased.run()
    reindex(aliased, mappings)
    with pytest.raises(UnburyError, match="has no record of"):
        rival.run()


@pytest.mark.parametrize(
    "mappings",
    [*COPIES.values(), {"properties": {"clusters": {"type": "object", "enabled": False}}}],
    ids=[*COPIES, "disabled"],
)
def test_forget_clears_a_copy_however_it_is_mapped(aliased, mappings):
    aliased.run()
    reindex(aliased, mappings)
    assert forget(aliased.store, aliased.index).untagged == 30
    assert aliased.sources() == documents()


@pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])
@pytest.mark.parametrize("kind", COPIES)
def test_a_run_mends_its_tags_in_a_copy(aliased, kind, whole):
    first = aliased.run(all=whole)
    aliased.run(name=(other := f"{aliased.index}-other"))
    reindex(aliased, COPIES[kind])
    aliased.client.update(
        index=aliased.index, id="cat0", body={"doc": {"title": "x"}}, refresh=True
    )
    report = aliased.run(all=whole)
    assert {c["id"] for c in report["clusters"]} == {c["id"] for c in first["clusters"]}
    assert aliased.tags() == aliased.members() and report["tags"]["untagged"] == 1
    assert ("mapped as text" in str(report["warnings"])) == (kind == "no mapping")
    path = "clusters.ids.keyword" if kind == "no mapping" else "clusters.ids"
    assert len(aliased.hits({"prefix": {path: f"[{aliased.index}] "}})) == 29
    assert len(aliased.hits({"prefix": {path: f"[{other}] "}})) == 30
    versions = aliased.versions()
    assert aliased.run(all=whole)["warnings"] == [] and aliased.versions() == versions


def test_the_manuals_way_into_a_strict_mapping(aliased):
    aliased.run()
    old = aliased.client.indices.get_mapping(index=aliased.index)[f"{aliased.index}-1"]["mappings"]
    reindex(
        aliased,
        {"dynamic": "strict", "properties": TEXT | {"clusters": old["properties"]["clusters"]}},
    )
    assert aliased.run()["tags"]["unchanged"] == 30


@pytest.fixture
def cheap_queries_only(site):
    """The setting is the whole cluster's, so it is on only around the requests it concerns."""

    def allow(value):
        settings = {"transient": {"search.allow_expensive_queries": value}}
        site.client.cluster.put_settings(body=settings)

    def observe(url, body, send):
        if not any(word in body for word in (b'"prefix"', b'"composite"', b'"terms"')):
            return send()
        allow(False)
        try:
            return send()
        finally:
            allow(None)

    return site.watching(observe)


def test_stale_tags_are_found_without_expensive_queries(site, cheap_queries_only):
    site.create().run()
    with cheap_queries_only:
        assert site.run(query="predator sedan")["tags"]["untagged"] == 10


def test_a_stopped_first_run_of_all_is_forgotten_without_expensive_queries(
    site, cheap_queries_only
):
    def observe(url, body, send):
        answer = send()
        if site.is_tagging(url, body):
            raise KeyboardInterrupt
        return answer

    with site.create().watching(observe), pytest.raises(KeyboardInterrupt):
        site.run(all=True)
    assert site.tags()
    with cheap_queries_only:
        forget(site.store, site.index)
    assert site.sources() == documents()


@pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])
@pytest.mark.parametrize("name", ["{0}", "{0}-*", "{0}-1,{0}-2"], ids=["alias", "pattern", "names"])
def test_a_closed_index_is_named_and_blocks_nothing(aliased, name, whole):
    index, closed = name.format(aliased.index), f"{aliased.index}-2"
    aliased.create(closed, documents(start=10), aliases={aliased.index: {}})
    aliased.run(index=index, all=whole)
    aliased.client.indices.close(index=closed)
    assert closed in unbury("search", index, "jaguar").stderr
    report = aliased.run(index=index, all=whole)
    assert report["hits"] == 30 and [closed in each for each in report["warnings"]] == [True]

    assert closed in unbury("forget", aliased.index, code=1).stderr
    assert aliased.sources(f"{aliased.index}-1") == documents() and not aliased.recorded()
    assert "forgotten" in unbury("status", aliased.index, "--max-age", "1s").stdout
    aliased.client.indices.open(index=closed)
    unbury("forget", aliased.index)
    assert aliased.sources() == documents(20)


def test_a_closed_index_that_was_never_tagged_does_not_keep_the_job(aliased):
    aliased.create(closed := f"{aliased.index}-2", aliases={aliased.index: {}})
    aliased.client.indices.close(index=closed)
    aliased.run()
    assert closed in unbury("forget", aliased.index).stderr
    unbury("status", aliased.index, code=1)


def test_forgetting_a_job_that_never_tagged_does_not_touch_its_index(site):
    site.create().run(tag_documents=False)
    paths = []
    with site.watching(lambda url, body, send: paths.append(url) or send()):
        forget(site.store, site.index)
    assert not [path for path in paths if path.startswith(f"/{site.index}")]
