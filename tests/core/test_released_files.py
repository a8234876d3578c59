"""The files that commit 7c4f999 wrote stay usable. tests/released/7c4f999/make.py made them."""

import gzip
import json
from pathlib import Path

import pytest

import unbury

RELEASED = Path(__file__).parents[1] / "released" / "7c4f999"
each_set = pytest.mark.parametrize("name", ["tickets", "manual", "log"])


def opened(name):
    """The set, and what the release said of it."""
    expected = json.loads(gzip.decompress((RELEASED / f"{name}.json.gz").read_bytes()))
    return unbury.load_topics(RELEASED / f"{name}.topics"), expected


def described(topic_set):
    topics = (each for top in topic_set.all_topics for each in (top, *top.children))
    return {topic.id: [topic.label, topic.size, topic.pinned, topic.hidden] for topic in topics}


@each_set
def test_a_set_opens_with_its_topics_and_corrections(name):
    topic_set, expected = opened(name)
    found = described(topic_set)
    assert found.keys() == expected["topics"].keys()
    for id_, (label, size, *corrections) in expected["topics"].items():
        # A size now includes the few documents that the release kept from a label.
        assert found[id_] == [label, pytest.approx(size, abs=3), *corrections]


@each_set
def test_documents_keep_their_topic(name):
    topic_set, expected = opened(name)
    paths = topic_set.assign(expected["documents"])
    pairs = [(old, list(new)) for old, new in zip(expected["paths"], paths, strict=True) if old]
    assert sum(old[:1] == new[:1] for old, new in pairs) >= 0.97 * len(pairs)
    assert sum(old == new for old, new in pairs) >= 0.95 * len(pairs)


def test_the_hidden_topic_still_takes_its_documents_out():
    topic_set, expected = opened("tickets")
    spam = [each for each in expected["documents"] if each["id"].startswith("spam")]
    assert set(topic_set.assign(spam)) == {()}


@each_set
def test_a_set_is_saved_again_without_loss(name):
    topic_set, expected = opened(name)
    again = unbury.TopicSet.from_bytes(topic_set.to_bytes())
    assert described(again) == described(topic_set)
    assert again.assign(expected["documents"]) == topic_set.assign(expected["documents"])


@each_set
def test_an_update_calibrates_the_set_and_moves_no_placed_document(name):
    topic_set, expected = opened(name)
    documents, known = expected["documents"], described(topic_set)
    updated = topic_set.update(documents)
    before, after = topic_set.assign(documents), updated.assign(documents)
    for old, new in zip(before, after, strict=True):
        assert new[: len(old)] == old or (new[0] == old[0] and new[1] not in known)
    if name == "manual":
        assert sum(map(bool, after)) > sum(map(bool, before))


@each_set
def test_an_update_counts_no_document_twice(name):
    """The release cut greetings and sign-offs from a mail before it took the fingerprint."""
    topic_set, expected = opened(name)
    documents = expected["documents"]
    updated = topic_set.update(documents)
    assert len(updated._model.seen) == len(documents)
    assert sum(topic.size for topic in updated.all_topics) <= len(documents)


def test_relearning_keeps_the_corrections():
    topic_set, expected = opened("tickets")
    documents = expected["documents"]
    relearnt = topic_set.relearn(documents, fields=["text"])
    ids = {topic.label: topic.id for topic in topic_set.all_topics}
    found = {}
    for document, path in zip(documents, relearnt.assign(documents), strict=True):
        found.setdefault(document["id"].split("-")[0], set()).update(path[:1])
    assert found["login"] == {ids["Signing in"]} and found["invoice"] == {ids["Invoices"]}
    assert found["late"] == found["damaged"] == {ids["courier"]}
    assert found["spam"] == set()
    assert described(relearnt)[ids["Signing in"]][0] == "Signing in"


def test_the_space_clusters_the_tickets_by_their_problem():
    space = unbury.load_space(RELEASED / "tickets.space")
    assert (space.documents, space.dimensions) == (219, 24)
    problems = ("login", "refund", "screen", "sync")
    hits = [each for each in opened("tickets")[1]["documents"] if each["id"].startswith(problems)]
    result = unbury.cluster(hits, space=space, fields=["text"])
    assert result.known_words > 0.95
    found = [{key.split("-")[0] for key in cluster.ids} for cluster in result.clusters]
    assert all(len(each) == 1 for each in found) and set().union(*found) == set(problems)


def test_a_stored_category_keeps_its_documents_when_another_is_added():
    topic_set, expected = opened("tickets")
    documents = expected["documents"]
    [invoices] = [(topic.id,) for topic in topic_set.topics if topic.label == "Invoices"]
    stored = ["Please send a copy of the invoice", "The VAT number on the invoice is wrong"]
    rival = unbury.Category("Rival", [d for d in documents if d["id"].startswith("invoice")][:20])
    updated = topic_set.update(documents, categories=[rival, unbury.Category("Invoices", stored)])
    before, after = ([p == invoices for p in s.assign(documents)] for s in (topic_set, updated))
    assert any(before) and after == before
