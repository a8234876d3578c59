"""The jobs that commit 7c4f999 ran stay usable. tests/released/7c4f999/make.py made them."""

import gzip
import json
import re
from pathlib import Path

import pytest
from indexed import unbury
from opensearchpy import helpers

RELEASED = Path(__file__).parents[1] / "released" / "7c4f999"
STORED = json.loads(gzip.decompress((RELEASED / "jobs.json.gz").read_bytes()))
PREFIX, INDEX = "shop", "shop-tickets"  # stored digests depend on these names, so they are fixed
INDICES, OVERVIEW = STORED["indices"], STORED["overview"]
TICKETS = INDICES[INDEX]["documents"]
PINS = {"parcels": "Lost in the post", "tickets": "Signing in"}


@pytest.fixture(autouse=True)
def restored(client, opensearch_url, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("UNBURY_PREFIX", PREFIX)
    client.indices.delete(index=list(INDICES), ignore_unavailable=True)
    for index, stored in INDICES.items():
        client.indices.create(index=index, body={k: stored[k] for k in ("settings", "mappings")})
        actions = ({"_id": key, "_source": source} for key, source in stored["documents"].items())
        helpers.bulk(client, actions, index=index, refresh=True)
    yield
    client.indices.delete(index=list(INDICES), ignore_unavailable=True)


def printed(*arguments):
    return json.loads(unbury(*arguments, "--json").stdout)


def run(job, *flags):
    chosen = "--jobs", RELEASED / "jobs.toml", "--job", job, "--workers=1"
    return printed("run", *chosen, *flags)["jobs"][0]


def sources(client, index=INDEX):
    client.indices.refresh(index=index)
    return {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=index)}


def tags(job, documents):
    """Each (document, ID of its topic or sub-topic) under this job."""
    return {
        (key, tag.removeprefix(f"[{job}] "))
        for key, source in documents.items()
        for tag in source.get("clusters", {}).get("ids", ())
        if tag.startswith(f"[{job}] ")
    }


def facts(topics, *names):
    return {each["id"]: [each[n] for n in names] for t in topics for each in (t, *t["children"])}


def test_the_jobs_are_listed_as_they_were(client):
    jobs = {job["job"]: job for job in printed("status")["jobs"]}
    assert {
        name: [cluster["label"] for cluster in job["clusters"] if cluster["pinned"]]
        for name, job in jobs.items()
    } == {name: [label] for name, label in PINS.items()}

    overview = printed("topics", "tickets")
    for name in ("documents", "unplaced", "period", "periods", "totals", "hidden"):
        assert overview[name] == OVERVIEW[name]
    names = "label", "size", "pinned", "counts", "trend"
    assert facts(overview["topics"], *names) == facts(OVERVIEW["topics"], *names)
    for topic in overview["topics"]:
        shown = {(each["id"], topic["id"]) for each in topic["examples"] if each["title"]}
        assert shown and shown <= tags("tickets", TICKETS)
    assert [t["id"] for t in jobs["tickets"]["trends"]][:1] == [OVERVIEW["topics"][0]["id"]]
    assert all(sources(client, index) == stored["documents"] for index, stored in INDICES.items())


@pytest.mark.parametrize("job", PINS)
def test_a_report_has_each_topics_documents(job, tmp_path):
    unbury("topics", job, "--html", file := tmp_path / "report.html")
    saved = json.loads(re.search('type="application/json">(.*)</script>', file.read_text())[1])
    assert PINS[job] in [topic["label"] for topic in saved["job"]["topics"]]
    for topic in saved["job"]["topics"]:
        assert saved["documents"][topic["id"]]["total"] == topic["size"]


def test_the_topic_set_runs_on_and_no_tagged_document_moves(client):
    arrivals = {
        f"{key}-again": {"text": f"{source['text']} Any news?", "at": "2026-03-08T09:00:00Z"}
        for key, source in TICKETS.items()
        if key.endswith("-7-0")
    }
    helpers.bulk(client, ({"_id": k, "_source": s} for k, s in arrivals.items()), index=INDEX)
    for flags in (["--new-only"], [], []):  # the last reads what this version has stored
        run("tickets", *flags)
        assert tags("tickets", TICKETS) <= tags("tickets", sources(client))

    overview, now = printed("topics", "tickets"), tags("tickets", sources(client))
    before = facts(OVERVIEW["topics"], "label", "pinned")
    assert before.items() <= facts(overview["topics"], "label", "pinned").items()
    assert overview["hidden"] == OVERVIEW["hidden"]
    assert overview["totals"] == [*OVERVIEW["totals"], len(arrivals)]
    topics = {topic["id"]: topic["label"] for topic in overview["topics"]}
    label_of = {key: topics[topic] for key, topic in now if topic in topics}
    assert label_of["login-7-0-again"] == PINS["tickets"]
    assert label_of["late-7-0-again"] == label_of["damaged-7-0-again"]
    assert label_of["invoice-7-0-again"] in ("Invoices", "Wholesale")
    assert not any(key.startswith("spam") for key in label_of)
    assert tags("parcels", sources(client)) == tags("parcels", TICKETS)


def test_the_result_list_runs_on_under_its_pin(client):
    (pinned,) = (each for each in printed("topics", "parcels")["topics"] if each["pinned"])
    clusters = run("parcels")["clusters"]
    shown = [(cluster["id"], cluster["label"]) for cluster in clusters if cluster["pinned"]]
    assert shown == [(pinned["id"], PINS["parcels"])]
    assert tags("tickets", sources(client)) == tags("tickets", TICKETS)


def test_the_first_run_adds_the_levels_and_leaves_the_older_fields_as_they_were(client):
    def facet(level):
        body = {"size": 0, "aggs": {"it": {"terms": {"field": f"clusters.{level}", "size": 99}}}}
        buckets = client.search(index=INDEX, body=body)["aggregations"]["it"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def sizes(listed):
        return {f"[tickets] {each['label']}": each["size"] for each in listed}

    before = facet("ids").keys(), facet("labels").keys()
    run("tickets", "--new-only")
    overview = printed("topics", "tickets")
    assert (facet("ids").keys(), facet("labels").keys()) == before
    assert facet("topics") == sizes(overview["topics"])
    assert facet("subjects") == sizes(overview["subjects"]) != {}
    assert run("tickets", "--new-only")["tags"]["tagged"] == 0

    index = f"{PREFIX}-clusters"
    mapping = client.indices.get_mapping(index=index)[index]["mappings"]
    assert mapping["_meta"] == {"unbury": {"format": 2}}
    assert sources(client, index).keys() == INDICES[index]["documents"].keys()
    subject = overview["subjects"][0]
    found = client.count(index=index, body={"query": {"term": {"subject.id": subject["id"]}}})
    assert found["count"] == len(subject["topics"])
    assert printed("topics", "parcels")["topics"]  # which are still of version 1


def test_forgetting_the_jobs_leaves_the_documents_as_they_were(client):
    unbury("forget", "tickets")
    assert tags("tickets", sources(client)) == set()
    assert tags("parcels", sources(client)) == tags("parcels", TICKETS)
    unbury("forget", "parcels")
    assert sources(client) == {k: {"text": s["text"], "at": s["at"]} for k, s in TICKETS.items()}
    assert sources(client, f"{PREFIX}-clusters") == sources(client, f"{PREFIX}-jobs") == {}
    assert not any("tickets:" in key for key in sources(client, f"{PREFIX}-spaces"))


def test_with_a_model_at_hand_the_topics_stay_until_relearn(client, monkeypatch):
    monkeypatch.delenv("UNBURY_MODEL")
    spaces = printed("spaces", "list")
    for flags in (["--new-only"], []):
        assert run("tickets", *flags)["warnings"] == []
    assert tags("tickets", TICKETS) <= tags("tickets", sources(client))
    assert printed("spaces", "list") == spaces
    assert printed("status", "tickets")["jobs"][0]["model"] is None

    pinned = [each["label"] for each in run("tickets", "--relearn")["clusters"] if each["pinned"]]
    assert pinned == [PINS["tickets"]]
    assert printed("status", "tickets")["jobs"][0]["model"] == "Xenova/all-MiniLM-L6-v2"
