"""Whether a hit holds a phrase, and so whether a former label is still true."""

from types import SimpleNamespace

import pytest
from samples import everything, topic_hits

import unbury
from unbury.core.hits.documents import read_texts
from unbury.core.labels.coverage import hits_holding
from unbury.core.lexicon.classes import find_classes
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.workflows.recognising import coverages, keep_labels


def ranks_holding(labels, hits, language="english", **options):
    terms = analyse(read_texts(hits, None).texts, bare(language))
    found = hits_holding(find_classes(terms, unbury.Settings(**options)), labels)
    return {label: {*held.nonzero()[0] + 1} for label, held in zip(labels, found, strict=True)}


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
    ("big cat", "the cat is big", True),
    ("big cat", "a cat", False),
    ("dog, big cat", "a dog", True),
    ("Bank of England", "England's bank", True),
    ("film", "a movie, a film", True),
    ("not waterproof", "isn't waterproof", True),
    ("not waterproof", "fully waterproof", False),
    ("Windows 95", "Windows 98", False),
    ("C++", "C", False),
    ("кот", "который", False),
    ("", "anything", False),
]


@pytest.mark.parametrize(("phrase", "text", "holds"), CASES)
def test_a_phrase_is_held_in_whole_words_of_the_visible_text(phrase, text, holds):
    hits = [{"text": "other"}, {"text": text}]
    assert ranks_holding([phrase], hits) == {phrase: {2} if holds else set()}


@pytest.mark.parametrize(
    ("language", "phrase", "text"),
    [("chinese", "人工智能", "发展人工智能技术"), ("german", "Häuser", "das Haus")],
)
def test_in_other_languages(language, phrase, text):
    assert ranks_holding([phrase], [{"text": text}], language) == {phrase: {1}}


def test_two_members_hold_every_phrase_of_a_cluster():
    hits = topic_hits(20)
    for cluster in everything(unbury.cluster(hits).clusters):
        for ranks in ranks_holding([*cluster.phrases], hits).values():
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


def test_users_synonyms_of_several_words_hold_each_other():
    hits = [{"text": text} for text in ("NYC subway", "New York subway", "York is new")]
    held = ranks_holding(["NYC", "New York subway"], hits, synonyms=["nyc, new york"])
    assert held == {"NYC": {1, 2}, "New York subway": {1, 2}}


@pytest.mark.parametrize(
    ("former", "coverage", "stays"),
    [("red", 0.4, False), ("red, blue", 0.8, True), ("red, blue, pink", 0.9, False)],
)
def test_a_former_label_must_be_true_of_most_members_and_each_part_of_several(
    former, coverage, stays
):
    colours = ["red"] * 4 + ["blue"] * 4 + ["pink", "grey"]
    hits = [{"text": f"sedan {colour}"} for colour in colours]
    cluster = unbury.Cluster("id", "sedan", 1, [*"abcdefghij"], [*range(1, 11)], [], [])
    result = SimpleNamespace(clusters=[cluster], language="english")
    found = SimpleNamespace(hits=hits, fields=["text"], result=result)
    assert keep_labels(found, {0: former}, {}, same_rules=True) == [former if stays else "sedan"]
    assert coverages(found, [former]) == [coverage]
