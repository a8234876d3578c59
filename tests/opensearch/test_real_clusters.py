"""Zones, many indices, and an operator who deletes one of unbury's own."""

from dataclasses import replace

import pytest
from indexed import documents

from unbury.errors import UnburyError
from unbury.opensearch.reading import scrolls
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
