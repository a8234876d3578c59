"""What owners, gateways and failures do in the middle of a run leaves no false tag or report."""

import json

import pytest
from indexed import documents, unbury
from opensearchpy import TransportError
from tickets import BATTERY, tickets

from unbury.errors import UnburyError
from unbury.workflows.upkeep import forget

TAGS, CLUSTERS = b'{"update":', b'"cluster_id"'  # what marks a bulk of these


def edit(site, key, **fields):
    site.client.update(index=site.index, id=key, body={"doc": fields})


def topics_of(site, key):
    return {topic for _, member, topic in site.tags() if member == key}


@pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])
def test_text_that_was_never_clustered_gets_no_tag_until_the_next_run(site, whole):
    def owner():
        edit(site, "cat1", **documents()["car1"])
        edit(site, "cat2", stock=7)
        edit(site, "cat3", clusters={"ids": ["[other] 1"], "labels": ["[other] Cats"]})

    with site.create().before_tagging(owner):
        tags = site.run(all=whole)["tags"]
    assert (tags["tagged"], tags["edited"]) == (29, 1) and not topics_of(site, "cat1")
    assert topics_of(site, "cat2") == topics_of(site, "cat3") == topics_of(site, "cat4")
    site.run(all=whole, new_only=whole)
    assert topics_of(site, "cat1") == topics_of(site, "car1") != set()


def test_an_edit_right_after_the_search_takes_the_outdated_tag_away(site):
    def observe(url, body, send):
        answer = send()
        if url.endswith("/_search") and b"sedan" in body and b"seq_no_primary_term" in body:
            edit(site, "car1", text="A recipe for lemon cake")
        return answer

    site.create().run()
    edit(site, "car1", clusters={key: [f"[{site.index}] outdated"] for key in ("ids", "labels")})
    site.client.indices.refresh(index=site.index)
    with site.watching(observe):
        assert site.run(query="predator sedan")["tags"]["edited"] == 1
    assert not topics_of(site, "car1")


@pytest.mark.parametrize(
    "query", [{"term": {"state.urgent": True}}, {"query_string": {"query": "pressing:true"}}]
)
def test_a_document_that_leaves_a_category_meanwhile_does_not_get_its_tag(site, query):
    def owner():
        edit(site, "cat1", state={"urgent": False})
        edit(site, "cat2", state={"views": 2})

    state = {"properties": {"urgent": {"type": "boolean"}}}
    mappings = {
        "properties": {"state": state, "pressing": {"type": "alias", "path": "state.urgent"}}
    }
    urgent = {key: source | {"state": {"urgent": True}} for key, source in documents().items()}
    site.create(sources=urgent | documents(start=10), mappings=mappings)
    with site.before_tagging(owner):
        site.run(all=True, categories=[{"label": "Urgent", "query": query}])
    assert topics_of(site, "cat2") == topics_of(site, "cat3") != topics_of(site, "cat1") == set()


def test_a_number_beside_the_text_may_change_meanwhile(site):
    site.create(sources={key: {"post": source} for key, source in documents().items()})
    with site.before_tagging(lambda: edit(site, "cat1", post={"likes": 2})):
        assert site.run(fields=["post"])["tags"]["tagged"] == 30


def test_writes_whose_reply_was_lost_count_as_written(site):
    lost = []

    def observe(url, body, send):
        answer = send()
        if site.is_tagging(url, body) and body not in lost:
            lost.append(body)
            raise TransportError(504, "timeout", {})
        return answer

    with site.create().watching(observe):
        tags = site.run()["tags"]
        assert (tags["tagged"], tags["unchanged"]) == (30, 0)
        assert forget(site.store, site.index).untagged == 30


@pytest.mark.parametrize(
    ("status", "kind", "reason"),
    [
        (400, "index_closed_exception", "closed"),
        (400, "illegal_argument_exception", "failed to execute script"),
        (404, "index_not_found_exception", "no such index"),
    ],
)
def test_a_refusal_that_is_not_about_the_document_is_named(site, status, kind, reason):
    item = {"_index": site.index, "status": status, "error": {"type": kind, "reason": reason}}

    def observe(url, body, send):
        if site.is_tagging(url, body):
            return 200, {}, json.dumps({"items": [{"update": item}] * 30})
        return send()

    with site.create().watching(observe), pytest.raises(UnburyError, match=kind):
        site.run()


@pytest.mark.parametrize("shards", [1, 2])
def test_new_only_misses_no_edit_that_a_deletion_cancels_out(site, shards):
    def observe(url, body, send):
        if not site.is_tagging(url, body):
            return send()
        site.put({"cat1": documents()["car1"]})
        answer = send()
        site.client.delete(index=site.index, id="late")
        return answer

    site.create(settings={"number_of_shards": shards}).run(all=True)
    site.put({"late": documents()["guitar1"]})
    # These top each shard, so that the deletion uncovers no gap among the earlier numbers.
    site.put({f"blank{n}": {"title": "other"} for n in range(6)})
    with site.watching(observe):
        site.run(all=True, new_only=True)
    site.run(all=True, new_only=True)
    assert topics_of(site, "cat1") == topics_of(site, "car1") != set()


def fail_at(site, marker, **options):
    """Fails the run at its first bulk that holds these bytes."""

    def observe(url, body, send):
        if url == "/_bulk" and marker in body:
            raise TransportError(500, "failed", {})
        return send()

    with site.watching(observe), pytest.raises(UnburyError, match="500"):
        site.run(**options)


@pytest.mark.parametrize(
    ("whole", "marker"),
    [(False, TAGS), (True, TAGS), (True, CLUSTERS)],
    ids=["list", "all, tagging", "all, recording"],
)
def test_the_run_that_finishes_a_failed_one_reports_its_new_topic(site, whole, marker):
    options = {"query": "*", "all": whole, "size": 200}
    site.create(sources=tickets(20)).run(**options)
    site.put(tickets(15, 2, BATTERY))
    fail_at(site, marker, **options)
    changes = site.run(**options, new_only=whole)["changes"]
    assert [(change["kind"], change["size"]) for change in changes] == [("new", 15)]
    assert site.status()["changes"] == changes and not site.run(**options)["changes"]


def test_corrections_wait_for_the_run_that_finishes_a_stopped_relearning(site):
    site.create().run(all=True)
    first, second, _ = recorded = site.recorded()
    site.put(documents(topics={"os": ("apple release", "mac kernel update desktop finder unix")}))
    fail_at(site, TAGS, all=True, relearn=True)
    for command, *rest in (("pin", "Mine"), ("merge", second), ("hide",)):
        assert "Run the job again" in unbury(command, site.index, first, *rest, code=1).stderr
    assert site.recorded() == recorded
    assert "new" in [change["kind"] for change in site.run(all=True, new_only=True)["changes"]]
    unbury("pin", site.index, first, "Mine")
    assert site.recorded()[first]["label"] == "Mine"


def test_a_stopped_relearning_keeps_no_periods_of_the_former_topics(site):
    def window(day):
        query = {"range": {"at": {"gte": f"2026-03-{day:02}"}}}
        return {"query": query, "all": True, "keep_tags": True, "time_field": "at"}

    site.create(sources=tickets(10)).run(**window(1))
    site.put(tickets(10, 2))
    fail_at(site, TAGS, **window(2), relearn=True)
    assert list(site.run(**window(2))["clusters"][0]["periods"]) == ["2026-03-02"]


def test_a_failed_run_leaves_the_job_its_index_and_query(site):
    site.create().run(all=True, tag_documents=False)
    with pytest.raises(UnburyError, match="no such index"):
        site.run(all=True, index=f"{site.index}-typo", query="other words")
    fail_at(site, TAGS, all=True, query="predator sedan")
    assert (site.status()["index"], site.status()["query"]) == (site.index, "jaguar")
    site.run(all=True, query="predator sedan")
    assert site.status()["query"] == "predator sedan"
