"""Subjects, topics and sub-topics each have a field of their own, which corrections keep right."""

import json

from indexed import unbury

from unbury.core.hits.fields import TAG_ARRAYS
from unbury.opensearch.tags.values import Tags

FIRST_FORMAT = {"ids": {"type": "keyword"}, "labels": {"type": "keyword"}}


def facet(site, level, index=None):
    body = {"size": 0, "aggs": {"it": {"terms": {"field": f"clusters.{level}", "size": 99}}}}
    buckets = site.client.search(index=index or site.index, body=body)["aggregations"]["it"]
    return {b["key"].removeprefix(f"[{site.index}] "): b["doc_count"] for b in buckets["buckets"]}


def listed(site):
    """Runs the job, and checks each level's facet against the listing."""
    site.run(all=True, new_only=True)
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
