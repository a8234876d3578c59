"""Labels read as headings, and the clearest topics come first."""

import random

import pytest
from grouped_hits import hits_of, labels_of
from samples import everything, topic_hits

import unbury

FILLERS = ["anvil", "rocket", "magnet", "pylon", "tulip", "walrus", "zebra", "yacht", "quilt"]
OTHERS = [f"sourdough bread {word}s" for word in ("crumb", "oven", "yeast", "bakery")]


def label_of(*texts, **options):
    clusters = unbury.cluster(hits_of({"own": texts, "other": OTHERS}), **options).clusters
    [label] = [cluster.label for cluster in clusters if "own-0" in cluster.ids]
    return label


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("Department of Housing and Urban Development", "hud"),
        ("Bausch & Lomb", "bausch"),
        ("Rubik's Cube", "cube"),
    ],
)
def test_a_name_stays_whole(name, query):
    assert label_of(*(f"{word}: {name}" for word in FILLERS[:5]), query=query) == name


def test_a_word_of_few_senses_beats_one_of_many():
    texts = [f"field, {word}, hockey" for word in FILLERS[:6]]
    assert label_of(*texts) == "hockey"


def test_a_further_part_is_a_noun():
    texts = [f"telescope, galaxy, {word}" for word in FILLERS[:6]]
    texts += [f"observed, {word}" for word in FILLERS[6:8]]
    texts += [f"observed, nebula, {word}" for word in ("dust", "gas", "ring")]
    hits = hits_of({"own": texts, "other": OTHERS})
    vectors = [[1, 0] if hit["id"].startswith("own") else [0, 1] for hit in hits]
    [own, _] = unbury.cluster(hits, vectors=vectors, granularity=0.1).clusters
    assert own.label.split(", ")[1:] == ["nebula"]


def test_shouted_words_get_their_usual_case_and_acronyms_stay():
    texts = [
        {"title": "SCSI DISKS", "text": f"My {word} has two disks. Is the SCSI cable {word}?"}
        for word in FILLERS[:5]
    ]
    assert label_of(*texts) == "SCSI disks"
    assert label_of(*(f"WASHINGTON DC: {word}" for word in FILLERS[:5])) == "Washington DC"


def test_a_few_hits_are_not_named_by_a_word_that_may_mean_anything():
    def pair(word):
        texts = [f"{word}, {FILLERS[n]}, {FILLERS[n + 2]}" for n in range(2)]
        return [c.label for c in unbury.cluster(hits_of({"own": texts, "other": OTHERS})).clusters]

    assert "hockey" in pair("hockey")
    assert "field" not in pair("field")


def test_no_label_ends_in_a_small_word_of_another_language():
    texts = [f"Reisen für {word}" for word in FILLERS[:4]]
    assert labels_of({"own": texts, "other": OTHERS}, language="english")["own"] == "reisen"


@pytest.mark.parametrize("seed", range(20))
def test_topics_come_by_score_and_each_label_covers_over_half(seed):
    chance = random.Random(seed)
    words = [*FILLERS, "the", "of", "field", "NOT", "up", "&", "Lomb", "DISKS", "2007", "e-mail"]
    hits = topic_hits(30, seed=seed)
    hits += [{"text": " ".join(chance.choices(words, k=chance.randint(1, 9)))} for _ in range(40)]
    clusters = unbury.cluster(hits, discreet=seed % 2 == 0).clusters
    scores = [cluster.score for cluster in clusters]
    assert scores == sorted(scores, reverse=True)
    assert all(cluster.coverage > 0.5 for cluster in everything(clusters))
    assert all(len(part.split()) <= 8 for c in clusters for part in c.label.split(", "))
