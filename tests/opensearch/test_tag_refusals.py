"""Wherever an update would do harm, tagging is refused and nothing is written."""

import json
import random

import pytest
from hypothesis import given, settings, strategies as st
from indexed import documents, unbury

from unbury.errors import UnburyError
from unbury.opensearch.tags import safety
from unbury.opensearch.tags.numbers import NumberRules, parse_marking_numbers
from unbury.workflows.upkeep import forget

TEXT = {"title": {"type": "text"}, "text": {"type": "text"}}


def refused(site, cause, **options):
    before = site.versions(), site.client.indices.get_mapping(index=site.index)
    with pytest.raises(UnburyError, match=cause):
        site.run(**options)
    assert (site.versions(), site.client.indices.get_mapping(index=site.index)) == before
    assert not site.recorded()


@pytest.mark.parametrize(
    ("mappings", "cause"),
    [
        ({"_source": {"excludes": ["vector"]}}, "trimmed"),
        ({"_source": {"includes": ["title", "text"]}}, "trimmed"),
        ({"_source": {"enabled": False}}, "disabled"),
        ({"properties": {"clusters": {"type": "keyword"}}}, "'clusters' is not unbury's"),
    ],
)
def test_unsafe_mappings(site, mappings, cause):
    refused(site.create(mappings=mappings), cause)


@pytest.mark.parametrize("block", ["write", "read_only", "read_only_allow_delete"])
def test_blocks(site, block):
    site.create().client.indices.put_settings(index=site.index, body={f"blocks.{block}": True})
    with pytest.raises(UnburyError, match=f"write block .index.blocks.{block}"):
        site.run()
    assert len(site.run(tag_documents=False)["clusters"]) == len(site.recorded()) == 3


@pytest.mark.parametrize(
    ("setting", "cause"), [("append_only", "append-only"), ("derived_source", "derived")]
)
def test_kinds_of_index_that_newer_servers_have(site, setting, cause):
    defaults = site.client.indices.get_settings(
        index=site.store.jobs, include_defaults=True, flat_settings=True
    )[site.store.jobs]["defaults"]
    body = {"settings": {f"{setting}.enabled": True}, "mappings": {"properties": TEXT}}
    if f"index.{setting}.enabled" in defaults:
        refused(site.create(sources={}, **body), cause)
    else:
        with pytest.raises(Exception, match="unknown setting"):
            site.create(sources={}, **body)


def test_one_unsafe_index_behind_an_alias_stops_all_tagging(site):
    site.create(f"{site.index}-a", aliases={site.index: {}})
    trimmed = {"_source": {"excludes": ["x"]}}
    site.create(f"{site.index}-b", {}, mappings=trimmed, aliases={site.index: {}})
    refused(site, f"{site.index}-b.*trimmed")


@pytest.mark.parametrize("value", ["east", {"ids": ["7"], "labels": ["own"]}, None])
def test_an_owners_field_that_only_the_source_of_another_document_shows(site, value):
    site.create(mappings={"dynamic": False, "properties": TEXT})
    site.put({"no-hit": {"title": "unrelated", "clusters": value}})
    refused(site, "document no-hit has a field 'clusters'")
    site.run(tag_field="topics")
    assert site.tags(field="topics") == site.members()
    assert site.sources()["no-hit"] == {"title": "unrelated", "clusters": value}


def test_an_owners_field_that_appears_during_the_run(site):
    theirs = documents()["cat1"] | {"clusters": {"ids": ["mine"]}}
    with (
        site.create().before_tagging(lambda: site.put({"cat1": theirs})),
        pytest.raises(UnburyError, match="document cat1 has a field"),
    ):
        site.run()
    assert site.sources()["cat1"] == theirs


def test_external_versions(site):
    site.create(sources={}).put(documents(), _version=1_700_000_000, _version_type="external")
    refused(site, "external version")


def test_tags_of_a_newer_format(site):
    part = {"type": "keyword", "meta": {"unbury_format": "3"}}
    field = {"properties": {"ids": part, "labels": part}}
    refused(site.create(mappings={"properties": {"clusters": field}}), "format version 3")


def test_documents_whose_numbers_would_change_are_skipped_and_counted(site):
    numbers = {
        "cat0": '"amount": 0.12345678901234567890123',
        "cat1": '"deep": [{"amount": 12345678901234567.5}]',
        "cat2": '"release": 1.10',  # a keyword, which would be found as 1.1 from then on
        "cat3": '"amount": 19.90',
        "cat4": '"amount": 123456789012345678901234567890',
    }
    site.create(mappings={"properties": {"release": {"type": "keyword"}}})
    for key, number in numbers.items():
        body = f"{json.dumps(documents()[key])[:-1]}, {number}}}"
        site.client.index(index=site.index, id=key, body=body, refresh=True)
    versions = site.versions()
    assert site.run()["tags"]["unsafe_numbers"] == 3
    untouched = {key for key, version in site.versions().items() if version == versions[key]}
    assert untouched == {"cat0", "cat1", "cat2"}
    assert site.sources()["cat4"]["amount"] == 123456789012345678901234567890


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(10**24, 10**25))
def test_every_double_survives_and_no_longer_decimal_does(double, digits):
    rules = NumberRules({})
    assert rules.to_restore(parse_marking_numbers(json.dumps({"a": [double]}))) == []
    assert rules.to_restore(parse_marking_numbers(f'{{"a": {{"b": 0.{digits}1}}}}')) is None


def with_numbers(site, properties, numbers):
    site.create(mappings={"properties": properties})
    for key, number in numbers.items():
        body = f"{json.dumps(documents()[key])[:-1]}, {number}}}"
        site.client.index(index=site.index, id=key, body=body, refresh=True)


def spelt(site, key):
    path = f"/{site.index}/_source/{key}"
    return site.client.transport.get_connection().perform_request("GET", path)[2].replace(" ", "")


def test_only_numbers_that_would_really_change_are_skipped(site):
    date = {"type": "date", "format": "epoch_second"}
    properties = {"code": {"type": "keyword"}, "weights": {"type": "rank_features"}, "at": date}
    properties |= {"log": {"properties": {"at": date}}, "span": date | {"type": "date_range"}}
    numbers = {
        "cat0": '"code":-0',
        "cat1": '"at":1700000000.25',
        "cat2": '"log":[{"at":[1700000000.0,1700000000.123456789]}]',
        "cat3": '"span":{"gte":1700000000.50}',
        "cat4": '"code":1.0E-4',
        "cat5": '"weights":{"a":0.0001}',
        "cat6": '"count":-0',
    }
    with_numbers(site, properties, numbers)
    tags = site.run()["tags"]
    assert (tags["unsafe_numbers"], tags["tagged"]) == (1, 29)
    assert "clusters" not in site.sources()["cat0"]
    for _ in range(2):
        assert all(numbers[key] in spelt(site, key) for key in list(numbers)[:5])
        assert site.sources()["cat5"]["weights"] == {"a": 0.0001}
        if site.tags():
            forget(site.store, site.index)
    assert not site.tags()


def test_a_job_that_leaves_documents_out_says_so_everywhere(site, tmp_path):
    with_numbers(
        site, {"release": {"type": "keyword"}}, dict.fromkeys(documents(), '"release":1.10')
    )
    job = f'name = "{site.index}"\nindex = "{site.index}"\nquery = "jaguar"\ntag_documents = true'
    (file := tmp_path / "jobs.toml").write_text(f"[[job]]\n{job}")
    assert "Left out 30 documents" in unbury("run", "--jobs", file).stderr
    assert "30 LEFT OUT" in unbury("status", site.index).stdout
    assert "left out" in unbury("status", site.index, "--max-age", "1d", code=1).stderr
    site.put(documents())
    assert unbury("run", "--jobs", file).output == ""
    unbury("status", site.index, "--max-age", "1d")


@pytest.mark.parametrize("shards", [1, 3])
@pytest.mark.parametrize("first_revised", [0, 60])
def test_revision_counters_that_each_pass_alone(site, monkeypatch, shards, first_revised):
    site.create(sources={}, settings={"number_of_shards": shards})
    site.put({f"other{n}": {"title": "x"} for n in range(12 + first_revised)})
    for number, (key, source) in enumerate(documents().items()):
        site.put({key: source}, _version=1 + number % 3, _version_type="external")
    monkeypatch.setattr(safety, "_VERSIONS_READ", 5 if first_revised else 1000)
    refused(site, "external versions")


def test_no_history_of_ordinary_writes_passes_for_external_versions(site, monkeypatch):
    monkeypatch.setattr(safety, "_VERSIONS_READ", 4)
    site.create(settings={"number_of_shards": 2})
    draw, made = random.Random(0), documents()
    for _ in range(4):
        site.put({key: made[key] for key in draw.choices(list(made), k=20)})
        site.client.delete(index=site.index, id=draw.choice(list(made)), ignore=404, refresh=True)
        site.run()
        assert site.tags() == site.members()
