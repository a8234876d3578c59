"""Whether a hit holds a phrase, and so whether a former label is still true."""

from types import SimpleNamespace

import pytest
from samples import everything, topic_hits
from unbury.core.hits.holding import ranks_holding

import unbury
from unbury.workflows.tracking.labels import keep_labels

CASES = [
    ("cat", "Two CATS", True),
    ("big cat", "the <em>big</em> cats", True),
    ("café", "CAFE", True),
    ("Windows 95", "for windows 95", True),
    ("cat", "a category", False),
    ("cat", "a bobcat", False),
    ("cat", '<p class="cat">a dog</p>', False),
    ("cat", "<script>cat</script> a dog", False),
    ("cat", "see https://example.com/cat", False),
    ("big cat", "big. Cat", False),
    ("C++", "C", False),
    ("кот", "который", False),
    ("", "anything", False),
]


@pytest.mark.parametrize(("phrase", "text", "holds"), CASES)
def test_a_phrase_is_held_in_whole_words_of_the_visible_text(phrase, text, holds):
    hits = [{"text": "other"}, {"text": text}]
    assert ranks_holding([phrase], hits, None, "english") == {phrase: {2} if holds else set()}


@pytest.mark.parametrize(
    ("language", "phrase", "text"),
    [("chinese", "人工智能", "发展人工智能技术"), ("german", "Häuser", "das Haus")],
)
def test_in_other_languages(language, phrase, text):
    assert ranks_holding([phrase], [{"text": text}], None, language) == {phrase: {1}}


def test_two_members_hold_every_phrase_of_a_cluster():
    hits = topic_hits(20)
    for cluster in everything(unbury.cluster(hits).clusters):
        for ranks in ranks_holding([*cluster.phrases], hits, None, "english").values():
            assert len(ranks.intersection(cluster.ranks)) >= 2


@pytest.mark.parametrize(
    ("beside", "stays"),
    [("cat", True), ("category", False), ('<a class="cat" href="/cat">see</a>', False)],
)
def test_a_former_label_stays_only_while_the_hits_hold_it(beside, stays):
    hits = [
        {"text": f"{hit['text']}. {beside * hit['id'].startswith('car')}"} for hit in topic_hits()
    ]
    result = unbury.cluster(hits, stop_words=["cat", "category", "see"])
    place = next(n for n, cluster in enumerate(result.clusters) if 1 in cluster.ranks)
    found = SimpleNamespace(hits=hits, fields=["text"], result=result)
    assert (keep_labels(found, {place: "cat"}, {}, same_rules=True)[place] == "cat") == stays


def test_a_former_label_goes_when_only_one_hit_spells_it_so():
    hits = topic_hits()
    hits[0]["text"] = hits[0]["text"].replace("sedan", "SEDAN")
    result = unbury.cluster(hits, discreet=True)
    place = next(n for n, cluster in enumerate(result.clusters) if 1 in cluster.ranks)
    found = SimpleNamespace(hits=hits, fields=["text"], result=result)
    assert keep_labels(found, {place: "sedan"}, {}, same_rules=True)[place] == "sedan"
    assert keep_labels(found, {place: "SEDAN"}, {}, same_rules=True)[place] != "SEDAN"
