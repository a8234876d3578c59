"""Zones, templates, many indices, snapshots, replicas, and the loss of an index of unbury's."""

import json
from dataclasses import replace

import pytest
from indexed import documents
from tickets import tickets

from unbury.errors import UnburyError
from unbury.opensearch.reading import scrolls
from unbury.opensearch.reading.changes import shards_of
from unbury.opensearch.store import indices
from unbury.opensearch.store.indices import Store
from unbury.workflows.upkeep import forget


@pytest.fixture
def own(site):
    """A site with a store of its own."""
    return replace(site, store=Store(site.client, f"{site.index}-own"))


def test_the_indices_are_created_where_zones_must_balance(own):
    zones = {"attributes": "zone", "force.zone.values": "a,b,c", "balance": True}
    settings = {f"cluster.routing.allocation.awareness.{k}": v for k, v in zones.items()}

    def observe(url, body, send):
        if b'"hidden"' not in body:
            return send()
        own.client.cluster.put_settings(body={"transient": settings})
        try:  # this node is in no zone, so no shard starts while the setting is on
            return perform("PUT", url, {"wait_for_active_shards": 0}, body)
        finally:
            own.client.cluster.put_settings(body={"transient": dict.fromkeys(settings)})

    perform = own.client.transport.get_connection().perform_request
    with own.create().watching(observe):
        own.store.prepare()
    found = own.client.indices.get_settings(index=own.store.jobs)[own.store.jobs]["settings"]
    assert found["index"]["auto_expand_replicas"] == "0-all"
    own.client.cluster.health(
        index=f"{own.store.prefix}-*", expand_wildcards="all", wait_for_status="green"
    )
    assert len(own.run()["clusters"]) == 3


def test_a_shard_that_cannot_be_placed_fails_the_run_by_name(own, monkeypatch):
    monkeypatch.setattr(indices, "_START_SECONDS", 0.5)
    monkeypatch.setitem(indices._SETTINGS, "routing.allocation.require._name", "no such node")
    with pytest.raises(UnburyError, match=f"shard of {own.store.clusters} has not started"):
        own.create().run()


def test_a_template_gives_our_indices_neither_aliases_nor_pipelines(own):
    name, client = own.index, own.client
    client.ingest.put_pipeline(id=name, body={"processors": []})
    template = {"aliases": {f"{name}-all": {}}, "settings": {"default_pipeline": name}}
    body = {"index_patterns": [f"{name}*"], "template": template}
    client.indices.put_index_template(name=name, body=body)
    try:
        assert own.create().run(index=f"{name}-all")["tags"]["tagged"] == 30
    finally:
        client.indices.delete_index_template(name=name)
        client.indices.put_settings(index=name, body={"default_pipeline": None})
        client.ingest.delete_pipeline(id=name)
    assert [*client.indices.get_alias(name=f"{name}-all", expand_wildcards="all")] == [name]
    assert len(own.run(tag_documents=False)["clusters"]) == 3


def test_long_names_in_another_script_fit_the_request_line(site):
    names = [f"{site.index}-{'новости' * 14}-{number}" for number in range(8)]
    for number, name in enumerate(names):
        site.create(name, documents(2, 2 * number))
    assert site.run(index=f"{site.index}-*", all=True)["tags"]["tagged"] == 48
    assert forget(site.store, site.index).untagged == 48


@pytest.mark.parametrize("tag_documents", [False, True])
def test_an_index_with_no_mapping_yet_stops_no_run(site, tag_documents):
    site.create(f"{site.index}-1", tickets(6), aliases={site.index: {}})
    site.create(f"{site.index}-2", {}, aliases={site.index: {}})
    options = {"all": True, "query": "*", "slice_size": 10, "time_field": "at"}
    options["tag_documents"] = tag_documents
    assert site.run(**options)["hits"] == site.run(**options, new_only=True)["hits"] == 30
    site.put(tickets(1, 2), f"{site.index}-2")
    assert site.run(**options, new_only=True)["hits"] == 35
    assert len({member for _, member, _ in site.tags()}) == 35 * tag_documents


def test_new_only_reads_an_index_again_once_a_snapshot_has_rewound_it(site):
    def as_restored(url, body, send):
        status, headers, text = send()
        if "/_settings/" in url and "index.history.uuid" in url:
            reply = json.loads(text)
            reply[site.index]["settings"]["index.history.uuid"] = "restored"
            text = json.dumps(reply)
        return status, headers, text

    site.create().run(all=True)
    uuid = site.client.indices.get_settings(index=site.index)[site.index]["settings"]["index"][
        "uuid"
    ]
    assert shards_of(site.client, [site.index])[0].history == uuid  # the key of older checkpoints
    assert site.run(all=True, new_only=True)["tags"]["unchanged"] == 0
    with site.watching(as_restored):
        assert site.run(all=True, new_only=True)["tags"]["unchanged"] == 30
        assert site.run(all=True, new_only=True)["tags"]["unchanged"] == 0


def test_new_only_reads_and_counts_on_primaries(site, monkeypatch):
    site.create(settings={"replication.type": "SEGMENT"}).run(all=True)
    site.put(documents(2, 10))
    connection = site.client.transport.get_connection()
    perform, preferences = connection.perform_request, set()

    def record(method, url, params=None, body=b"", **rest):
        if url.endswith("/_search") and (b'"_seq_no"' in body or b'"aggs"' in body):
            preferences.add(params["preference"].removeprefix("_shards:0|"))
        return perform(method, url, params, body, **rest)

    monkeypatch.setattr(connection, "perform_request", record)
    assert site.run(all=True, new_only=True)["tags"]["tagged"] == 6
    assert preferences == {"_primary", "_primary_first"}


def test_many_indices_are_scrolled_a_few_at_a_time(site, monkeypatch):
    monkeypatch.setattr(scrolls, "SHARDS_A_SCROLL", 3)
    no_guitars = {"filter": {"bool": {"must_not": {"match": {"title": "guitar"}}}}}
    for n in range(8):
        site.create(f"{site.index}-{n}", documents(3, 3 * n), aliases={site.index: no_guitars})
    contexts = []

    def observe(url, body, send):
        answer = send()
        if '"_scroll_id"' in answer[2]:
            stats = site.client.indices.stats(index=f"{site.index}-*", metric="search")
            contexts.append(stats["_all"]["total"]["search"]["scroll_current"])
        return answer

    with site.watching(observe):
        report = site.run(all=True, slice_size=20)
    assert report["hits"] == report["tags"]["tagged"] == 48 and 0 < max(contexts) <= 3
    forget(site.store, site.index)
    assert site.sources(f"{site.index}-*") == documents(24)


@pytest.mark.parametrize("part", ["jobs", "clusters"])
@pytest.mark.parametrize("moment", [b'"kind":"job"', b'"cluster_id"', b"ctx._source.holder"])
def test_deleting_an_own_index_during_a_run_fails_it_and_blocks_no_other(own, part, moment):
    own.create().run()
    pending = [name := getattr(own.store, part)]

    def observe(url, body, send):
        if moment in body and pending:
            own.client.indices.delete(index=pending.pop())
        return send()

    with own.watching(observe), pytest.raises(UnburyError, match=name):
        own.run()
    assert not own.client.indices.exists(index=name)
    own.run()
    assert own.tags() == own.members() != set()


def test_a_bare_index_that_an_earlier_run_left_is_replaced_but_a_strangers_is_not(own):
    own.create().run()
    own.client.indices.delete(index=own.store.jobs)
    own.client.update(index=own.store.jobs, id="lock", body={"doc": {}}, ignore=404)
    own.run()
    own.client.indices.delete(index=own.store.jobs)
    own.put({"1": {"format": "A4", "title": "Printer"}}, own.store.jobs)
    with pytest.raises(UnburyError, match="unbury did not create it"):
        own.run()
    assert len(own.sources(own.store.jobs)) == 1
