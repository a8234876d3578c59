"""Wherever an update would do harm, tagging is refused and nothing is written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from indexed import documents

from unbury.errors import UnburyError
from unbury.opensearch.tags.numbers import _Serializer, survives_update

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
    part = {"type": "keyword", "meta": {"unbury_format": "2"}}
    field = {"properties": {"ids": part, "labels": part}}
    refused(site.create(mappings={"properties": {"clusters": field}}), "format version 2")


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
    assert survives_update(_Serializer().loads(json.dumps({"a": [double]})), set())
    assert not survives_update(_Serializer().loads(f'{{"a": {{"b": 0.{digits}1}}}}'), set())
