"""A label is true of most members and says something; a topic is as broad as people mean it."""

import random

import numpy as np
import pytest
from samples import everything, topic_hits

import unbury


def hits_of(texts):
    return [{"id": str(number), "text": text} for number, text in enumerate(texts)]


def holds(label, text):
    words = set(text.lower().split())
    return any(words.issuperset(part.split()) for part in label.lower().split(", "))


def overlapping_texts(seed):
    """Topics of made-up words, which share some, with a few texts copied many times."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("bcdfghklmnprtvz", k=6)) for _ in range(90)]
    topics = [rng.sample(words, rng.choice([6, 12, 30])) for _ in range(5)]
    texts = [" ".join(rng.sample(rng.choice(topics), 4)) for _ in range(rng.choice([30, 120, 400]))]
    return texts + [text for text in rng.sample(texts, 2) for _ in range(rng.choice([0, 3, 40]))]


@pytest.mark.parametrize("seed", range(20))
def test_most_members_hold_the_label_and_coverage_counts_them(seed):
    texts = overlapping_texts(seed)
    result = unbury.cluster(hits_of(texts), language="english")
    assert result.clusters
    for cluster in everything(result.clusters):
        held = [holds(cluster.label, texts[rank - 1]) for rank in cluster.ranks]
        assert cluster.coverage == pytest.approx(np.mean(held), abs=1e-3)
        assert cluster.coverage > 0.5
        assert {*cluster.core} <= {*cluster.ids}
        assert all({*child.ids} <= {*cluster.ids} for child in cluster.children)
    flat = unbury.cluster(hits_of(texts), language="english", subtopics=False)
    assert [(c.label, c.ids) for c in flat.clusters] == [(c.label, c.ids) for c in result.clusters]


def clustered_together(texts, **options):
    """The cluster of these texts, which their vectors put in one."""
    others = [hit["text"] for hit in topic_hits()]
    vectors = np.eye(4)[[0] * len(texts) + [1 + n * 3 // len(others) for n in range(len(others))]]
    result = unbury.cluster(hits_of(texts + others), vectors=vectors, **options)
    return next(cluster for cluster in result.clusters if "0" in cluster.ids)


def test_a_label_names_no_word_that_few_members_hold():
    models = ["Z2300 digital"] * 2 + [
        "pink",
        "blue",
        "retro",
        "mini",
        "wide",
        "square",
        "vintage",
        "pocket",
    ]
    texts = [f"{model} instant camera w{n}x" for n, model in enumerate(models)]
    assert clustered_together(texts).label == "instant camera"


def test_two_parts_cover_what_no_one_phrase_does():
    texts = [f"{word} w{n}x" for n, word in enumerate(["album"] * 6 + ["singer"] * 5)]
    cluster = clustered_together(texts)
    assert (cluster.label, cluster.coverage, len(cluster.ids)) == ("album, singer", 1, 11)


def test_copies_of_a_filler_do_not_take_a_topics_name():
    things = ["roof", "grid", "cost", "kit", "farm", "tax", "array service", "fitting service"]
    texts = [f"solar panels {thing}" for thing in things] + ["service unavailable"] * 40
    clusters = unbury.cluster(hits_of(texts) + topic_hits()).clusters
    by_label = {cluster.label: cluster.ranks for cluster in clusters}
    assert by_label["solar panels"] == [*range(1, 9)]
    assert by_label["service unavailable"] == [*range(9, 49)]


def test_copies_that_become_a_quarter_when_others_leave_must_hold_the_label_too():
    texts = ["solar roof", "solar farm", "solar grid"] * 16
    cluster = clustered_together(texts + ["anvil forge", "rocket launch", "violin bow"] * 28)
    assert (cluster.label, cluster.coverage, len(cluster.ids)) == ("solar", 1, 48)


@pytest.mark.parametrize("word", ["Friday", "information", "Solutions", "people"])
def test_a_word_shared_by_chance_makes_no_cluster(word):
    hits = hits_of([f"anvil forge {word}", f"{word} rocket launch"]) + topic_hits()
    assert all("0" not in cluster.ids for cluster in unbury.cluster(hits).clusters)


def test_a_vague_word_may_stand_in_a_name():
    hits = hits_of(["Black Friday deals", "queues on Black Friday"]) + topic_hits()
    assert "Black Friday" in [cluster.label for cluster in unbury.cluster(hits).clusters]


def test_a_reason_has_only_words_that_both_hits_write():
    texts = ["Executive linker symbols based on comments", *(f"w{n}x" for n in range(24))]
    texts.append("executables linker symbols based comments loader")
    reasons = unbury.cluster(hits_of(texts), explain=True).buried_reasons
    (reason,) = (reason for reason in reasons if reason.rank == len(texts))
    assert sorted(reason.words) == ["linker", "symbols"]


def test_an_explanation_does_not_count_another_word_of_the_same_stem():
    texts = [f"{word} w{n}x" for n, word in enumerate(["executives"] * 4 + ["executables"] * 2)]
    assert clustered_together(texts, explain=True).explanation.phrases == {"executives": 4}


SPORT = [
    "the striker scored and the coach praised his team",
    "rugby players lost the championship",
    "a tennis champion beat the referee's team",
    "the coach named players for the tournament",
    "athletes and their coach left the stadium",
    "the champion and his team won the tournament",
]


def test_a_broad_topic_gets_the_subject_that_no_hit_names():
    cluster = clustered_together(SPORT, explain=True)
    assert cluster.broader == "sport"
    assert "coach → sport" in cluster.explanation.wordnet
    assert clustered_together(SPORT, wordnet=False).broader is None
    assert clustered_together(SPORT, query="sports").broader is None


def test_embeddings_weigh_more_as_they_show_more_structure():
    generator = np.random.default_rng(0)
    hits, noise = topic_hits(20), generator.normal(size=(60, 384))
    truth = [hit["id"].split("-")[0] for hit in hits]
    for cluster in unbury.cluster(hits, vectors=noise).clusters:
        assert len({truth[rank - 1] for rank in cluster.ranks}) == 1
    halves = np.arange(60) // 30  # across the topics of the text
    clusters = unbury.cluster(hits, vectors=np.eye(2)[halves]).clusters
    assert all(len({halves[rank - 1] for rank in cluster.ranks}) == 1 for cluster in clusters)
