"""What commit d90ac6b stored stays usable. tests/released/make.py says how it was written."""

import json
from pathlib import Path

import pytest
from indexed import TOPICS, documents
from opensearchpy import helpers
from typer.testing import CliRunner

from unbury.cli.commands import app

RELEASED = Path(__file__).parents[1] / "released"
STORED = {path.stem: json.loads(path.read_text()) for path in RELEASED.glob("*.json")}
PREFIX, INDEX = "released", "released-jaguars"  # stored bytes hold these names, so they are fixed
CLUSTERS, JOBS, SPACES = (f"{PREFIX}-{part}" for part in ("clusters", "jobs", "spaces"))
PINS = {"top": "Big cats", "whole": "Wild cats"}
BY_TOPIC = sorted(sorted(documents(topics={name: TOPICS[name]})) for name in TOPICS)


@pytest.fixture(autouse=True)
def restored(client, opensearch_url, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("UNBURY_PREFIX", PREFIX)
    client.indices.delete(index=list(STORED), ignore_unavailable=True)
    for index, stored in STORED.items():
        client.indices.create(index=index, body={k: stored[k] for k in ("settings", "mappings")})
        actions = ({"_id": key, "_source": source} for key, source in stored["documents"].items())
        helpers.bulk(client, actions, index=index, refresh=True)
    yield
    client.indices.delete(index=list(STORED), ignore_unavailable=True)


def unbury(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def run(job):
    (report,) = unbury("run", "--jobs", RELEASED / "jobs.toml", "--job", job, "--workers=1")["jobs"]
    return report


def sources(client, index):
    client.indices.refresh(index=index)
    return {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=index)}


def tagged(job, sources, kind="ids"):
    """Each of the job's tags, with the documents that hold it."""
    holders = {}
    for key, source in sorted(sources.items()):
        for tag in source.get("clusters", {}).get(kind, ()):
            if tag.startswith(f"[{job}] "):
                holders.setdefault(tag.removeprefix(f"[{job}] "), []).append(key)
    return holders


def stored_labels(job):
    clusters = STORED[CLUSTERS]["documents"].values()
    return {found["cluster_id"]: found["label"] for found in clusters if found["job"] == job}


def groups(report):
    return sorted(sorted(cluster["ids"]) for cluster in report["clusters"])


def ids_in(clusters):
    return {found["id"] for top in clusters for found in (top, *top.get("children", ()))}


def test_status_spaces_and_search_open_it_and_change_nothing(client):
    jobs = {job["job"]: job for job in unbury("status")["jobs"]}
    assert jobs.keys() == {"top", "whole", "stopped"}
    for job, pin in PINS.items():
        clusters = jobs[job]["clusters"]
        assert {found["id"]: found["label"] for found in clusters} == stored_labels(job)
        assert [found["label"] for found in clusters if found["pinned"]] == [pin]
        assert [run["outcome"] for run in jobs[job]["runs"]] == ["ok", "ok"]
    assert jobs["stopped"]["last_success"] is None
    assert [run["outcome"] for run in jobs["stopped"]["runs"]] == ["unfinished"]

    (space,) = unbury("spaces", "list")["spaces"]
    assert (space["index"], space["documents"]) == (INDEX, 30)
    report = unbury("search", INDEX, "jaguar")
    assert report["space"] and groups(report) == BY_TOPIC
    assert all(sources(client, index) == stored["documents"] for index, stored in STORED.items())


def test_the_space_file_works():
    report = unbury("search", INDEX, "jaguar", "--space", RELEASED / "jaguars.space")
    assert report["space"] and report["known_words"] == 1 and groups(report) == BY_TOPIC


@pytest.mark.parametrize("job", PINS)
def test_a_run_keeps_the_ids_and_the_pin(client, job):
    before = STORED[INDEX]["documents"]
    (cats,) = (key for key, label in stored_labels(job).items() if label == PINS[job])
    for _ in range(2):  # the second run reads what the first made of the old data
        clusters = run(job)["clusters"]
        assert {found["id"] for found in clusters} == stored_labels(job).keys()
        assert [(c["id"], c["label"]) for c in clusters if c["pinned"]] == [(cats, PINS[job])]
        after = sources(client, INDEX)
        assert tagged(job, before).items() <= tagged(job, after).items()
        assert tagged(job, after).keys() <= ids_in(clusters)
        assert tagged(job, after, "labels")[PINS[job]] == tagged(job, before)[cats]
        found = client.count(index=INDEX, q=f'clusters.topics:"[{job}] {PINS[job]}"')
        assert found["count"] == len(tagged(job, before)[cats])
    for other in {"top", "whole", "stopped"} - {job}:
        assert tagged(other, after) == tagged(other, before)


def test_the_stopped_run_is_finished_with_only_its_current_tags(client):
    begun = [key for keys in tagged("stopped", STORED[INDEX]["documents"]).values() for key in keys]
    assert 0 < len(begun) < 30
    left = begun[0]
    client.update(index=INDEX, id=left, body={"doc": {"title": "lynx"}}, refresh=True)

    clusters = run("stopped")["clusters"]
    holders = tagged("stopped", sources(client, INDEX))
    assert holders.keys() <= ids_in(clusters)
    expected = [[key for key in keys if key != left] for keys in BY_TOPIC]
    assert sorted(holders[found["id"]] for found in clusters) == expected
    assert all(left not in keys for keys in holders.values())
    labels = tagged("stopped", sources(client, INDEX), "labels")
    assert all(set(holders[found["id"]]) <= set(labels[found["label"]]) for found in clusters)
    assert all(left not in keys for keys in labels.values())


def test_the_stopped_run_is_forgotten_without_expensive_queries(client):
    setting = "search.allow_expensive_queries"
    client.cluster.put_settings(body={"transient": {setting: False}})
    try:
        assert unbury("forget", "stopped")["untagged"]
    finally:
        client.cluster.put_settings(body={"transient": {setting: None}})
    assert tagged("stopped", sources(client, INDEX)) == {}


@pytest.mark.parametrize("order", [("stopped", "top", "whole"), ("whole", "top", "stopped")])
def test_forgetting_each_job_leaves_the_documents_as_they_were(client, order):
    for done, job in enumerate(order, 1):
        unbury("forget", job)
        after = sources(client, INDEX)
        assert tagged(job, after) == tagged(job, after, "labels") == {}
        for other in order[done:]:
            assert tagged(other, after) == tagged(other, STORED[INDEX]["documents"])
    assert after == documents()
    assert sources(client, CLUSTERS) == sources(client, JOBS) == {}
    spaces = STORED[SPACES]["documents"].items()
    assert sources(client, SPACES) == {k: v for k, v in spaces if not k.startswith("sweep:")}
