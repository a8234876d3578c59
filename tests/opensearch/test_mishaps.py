"""What owners, gateways and failures do in the middle of a run leaves no false tag or report."""

import json

import pytest
from indexed import documents
from opensearchpy import TransportError

from unbury.errors import UnburyError
from unbury.workflows.upkeep import forget

LIST_AND_ALL = pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])


def edit(site, key, **fields):
    site.client.update(index=site.index, id=key, body={"doc": fields})


def topics_of(site, key):
    return {topic for _, member, topic in site.tags() if member == key}


@LIST_AND_ALL
def test_text_that_was_never_clustered_gets_no_tag_until_the_next_run(site, whole):
    def owner():
        edit(site, "cat1", **documents()["car1"])
        edit(site, "cat2", stock=7)
        edit(site, "cat3", clusters={"ids": ["[other] 1"], "labels": ["[other] Cats"]})

    site.create().run(all=whole, tag_documents=False)
    with site.before_tagging(owner):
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


def test_a_document_that_leaves_a_category_meanwhile_does_not_get_its_tag(site):
    site.create(sources={key: source | {"urgent": True} for key, source in documents().items()})
    categories = [{"label": "Urgent", "query": {"term": {"urgent": True}}}]
    site.put(documents(start=10))
    with site.before_tagging(lambda: edit(site, "cat1", urgent=False)):
        site.run(all=True, categories=categories)
    assert topics_of(site, "cat2") and not topics_of(site, "cat1")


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
