"""Subjects, topics and sub-topics each have a field of their own, which corrections keep right."""

import json
from types import SimpleNamespace

from indexed import unbury

from unbury import Change
from unbury.cli.tables import show_topics
from unbury.core.hits.fields import TAG_ARRAYS
from unbury.opensearch.tags.values import Tags

FIRST_FORMAT = {"ids": {"type": "keyword"}, "labels": {"type": "keyword"}}


def facet(site, level, index=None):
    body = {"size": 0, "aggs": {"it": {"terms": {"field": f"clusters.{level}", "size": 99}}}}
    buckets = site.client.search(index=index or site.index, body=body)["aggregations"]["it"]
    return {b["key"].removeprefix(f"[{site.index}] "): b["doc_count"] for b in buckets["buckets"]}


def listed(site, **options):
    """Runs the job, and checks each level's facet against the listing."""
    site.run(all=True, new_only=True, **options)
    found = json.loads(unbury("topics", site.index, "--json").stdout)
    found["subtopics"] = [child for topic in found["topics"] for child in topic["children"]]
    for level in ("subjects", "topics", "subtopics"):
        assert facet(site, level) == {each["label"]: each["size"] for each in found[level]}
    assert facet(site, "ids").keys() == {t["id"] for t in found["topics"] + found["subtopics"]}
    return found


def test_corrections_reach_each_level(site):
    first = listed(site.create())
    subject, (one, two, three) = first["subjects"][0], first["topics"]
    unbury("pin", site.index, one["id"], "Things")
    unbury("pin", site.index, subject["id"], "Things")
    shown = {"id": subject["id"], "label": "Things", "pinned": True}
    assert site.recorded()[subject["topics"][0]]["subject"] == shown
    assert f"{subject['id']}" in unbury("topics", site.index).stdout
    assert listed(site)["subjects"][0] == subject | shown
    assert "only be pinned" in unbury("hide", site.index, subject["id"], code=2).output

    unbury("merge", site.index, one["id"], two["id"])
    unbury("hide", site.index, three["id"])
    last = listed(site)
    assert facet(site, "topics") == {"Things": 20}
    assert [each["topics"] for each in last["subjects"]] == [[one["id"]]]


def test_a_category_that_a_query_defines_is_its_own_subject(site):
    found = listed(site.create(), categories=[{"label": "Cars", "query": "sedan"}])
    assert facet(site, "subjects")["Cars"] == 10
    assert sum(subject["size"] for subject in found["subjects"]) == 30


def test_a_wrong_call_exports_nothing(site, tmp_path):
    unbury("topics", site.index, "--export", tmp_path / "set", "--json", "--csv", code=2)
    assert not (tmp_path / "set").exists()


def test_status_lists_growth_last_and_not_without_end(capsys):
    grown = [Change("grown", f"g{n}", "old", 20, 10) for n in range(40)]
    job = SimpleNamespace(clusters=[], trends=[], changes=[*grown, Change("new", "n", "fresh", 9)])
    show_topics(job)
    lines = capsys.readouterr().out.splitlines()
    assert lines[3].startswith("new") and lines[-1].startswith("and 11 more")


def test_levels_that_were_copied_under_the_older_mapping_become_searchable(site):
    site.create().run()
    copy, tags = f"{site.index}-copy", {"dynamic": False, "properties": FIRST_FORMAT}
    site.create(copy, site.sources(), mappings={"properties": {"clusters": tags}})
    expected = facet(site, "topics")
    assert facet(site, "topics", copy) == {} != expected
    site.run(index=copy)
    assert facet(site, "topics", copy) == expected
    mapping = site.client.indices.get_mapping(index=copy)[copy]["mappings"]
    parts = mapping["properties"]["clusters"]["properties"]
    assert {name: part["meta"]["unbury_format"] for name, part in parts.items()} == dict.fromkeys(
        TAG_ARRAYS, "2"
    )
    assert Tags._fields == TAG_ARRAYS
