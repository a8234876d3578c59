"""Splitting, moving and undoing in a job, and categories whose examples are its documents."""

import json

import pytest
from indexed import documents, unbury

from unbury import Corrections, InputError


def topic_of(site):
    """Document ID -> the topic that it is tagged with."""
    topics = site.recorded()
    return {document: key for _, document, key in site.tags() if key in topics}


def test_a_split_shows_at_once_and_lasts(site):
    site.create().run(all=True)
    cat, car = (topic_of(site)[key] for key in ("cat0", "car0"))
    unbury("merge", site.index, cat, car)
    site.run(all=True)
    said = unbury("split", site.index, cat).stdout
    sizes = site.sizes()
    assert cat not in sizes and [*sizes.values()] == [10, 10, 10]
    assert sum(key in said for key in sizes) == 2
    assert sum(f"10  {topic['label']}" in said for topic in site.recorded().values()) == 2
    for options in ({}, {"relearn": True}):
        assert site.run(all=True, **options)["changes"] == []
        tagged = topic_of(site)
        assert site.sizes() == sizes
        assert len({(document[:3], key) for document, key in tagged.items()}) == 3
    assert "no topic" in unbury("split", site.index, cat, code=2).output


def test_a_moved_document_stays_through_edits_and_relearning(site):
    site.create().run(all=True)
    car = topic_of(site)["car0"]
    assert "no document with the ID 'x'" in unbury("move", site.index, car, "x", code=2).output
    unbury("move", site.index, car, "cat0")
    sizes = site.sizes()
    site.run(all=True)
    assert site.sizes() == sizes and topic_of(site)["cat0"] == car
    site.put({"cat0": documents()["guitar1"]})
    for options in ({}, {"relearn": True}):
        site.run(all=True, **options)
        assert topic_of(site)["cat0"] == car


@pytest.mark.parametrize("runs_between", [False, True])
def test_each_correction_can_be_undone(site, runs_between):
    site.create().run(all=True)
    job = Corrections(site.client, site.index, prefix=site.store.prefix)
    cat, car, guitar = (topic_of(site)[key] for key in ("cat0", "car0", "guitar0"))
    job.merge(cat, car)
    site.run(all=True)
    tags = site.tags()
    for correct in (
        lambda: job.pin(cat, "Mine"),
        lambda: job.merge(guitar, cat),
        lambda: job.split(cat),
        lambda: job.hide(cat),
        lambda: job.move(["cat0", "cat1"], guitar, index=site.index),
    ):
        recorded = site.recorded()
        correct()
        assert site.recorded() != recorded
        if runs_between:
            site.run(all=True)
        job.undo()
        assert site.recorded() == recorded
        site.run(all=True, new_only=True)
        assert site.tags() == tags
        with pytest.raises(InputError, match="no correction to undo"):
            job.undo()

    job.hide(cat)
    site.put(documents(2, start=10))
    site.run(all=True)
    assert "until a run updates" in unbury("undo", site.index, code=2).output
    assert len(site.store.ids(site.store.spaces, name=f"sweep:{site.index}")) == 1


@pytest.mark.parametrize("correction", ["pin", "merge"])
def test_undoing_keeps_the_documents_that_were_counted_since(site, correction):
    site.create().run(all=True)
    cat, car = (topic_of(site)[key] for key in ("cat0", "car0"))
    labels = {key: topic["label"] for key, topic in site.recorded().items()}
    unbury(correction, site.index, cat, car if correction == "merge" else "Mine")
    site.put(documents(5, start=10))
    site.run(all=True, new_only=True)
    unbury("undo", site.index)
    assert {key: topic["label"] for key, topic in site.recorded().items()} == labels
    assert [*site.sizes().values()] == [15, 15, 15]
    assert "no correction to undo" in unbury("undo", site.index, code=2).output
    site.run(all=True, new_only=True)
    assert topic_of(site)["car12"] == car


def test_a_document_that_a_categorys_query_matches_is_not_moved(site):
    site.create().run(
        all=True, categories=[{"label": "Two", "query": {"ids": {"values": ["cat2"]}}}]
    )
    car = topic_of(site)["car0"]
    assert "'Two' matches" in unbury("move", site.index, car, "cat1", "cat2", code=2).output
    unbury("move", site.index, car, "cat1")


def test_a_field_is_filled_in_for_the_other_documents(site):
    sources, teams = documents(30), {"cat": "Wildlife", "car": "Motoring"}
    for kind, team in teams.items():
        for number in range(12):
            sources[f"{kind}{number}"]["team"] = team
    site.create(sources=sources)
    run = "run", site.index, "jaguar", "--job", site.index, "--all", "--category-field", "team"
    assert "Category Wildlife (precision 100%, recall 100%)" in unbury(*run).stdout
    assert "Motoring (precision 100%, recall 100%)" in unbury("topics", site.index).stdout
    site.put({"car20": sources["car20"] | {"team": "Wildlife"}})
    unbury(*run, "--tag-documents", "--new-only")
    topics = json.loads(unbury("topics", site.index, "--json").stdout)["topics"]
    assert {t["label"]: t["size"] for t in topics if t["recall"]} == {
        "Wildlife": 31,
        "Motoring": 29,
    }


def test_the_matches_of_a_query_are_examples(site):
    site.create(sources=documents(30))
    run = "run", site.index, "jaguar", "--job", site.index, "--all"
    said = unbury(*run, "--category", "Music=tremolo", "--category", "Space=rocket").output
    assert "'Space' is left out" in said
    assert [c["size"] for c in site.recorded().values() if c["label"] == "Music"] == [30]
    assert "LABEL=QUERY" in unbury(*run, "--category", "Music", code=2).output
