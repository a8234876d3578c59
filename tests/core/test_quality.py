"""A floor on quality, on real text whose topics overlap: docstrings, by their module.

The text follows the installed libraries, so floors and gains are well under those measured.
"""

import random
from collections import defaultdict
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

import pytest
from sklearn.metrics import adjusted_rand_score

import unbury
from unbury.core.clustering import cluster
from unbury.core.lexicon.wordnet import SHIPPED, Lexicon
from unbury.core.tuning import SWITCHED_OFF, TUNING
from unbury.demo.documents import docstrings

SETTINGS = unbury.Settings(language="english", subtopics=False)


@pytest.fixture(scope="module")
def documents():
    return [{"id": name, **document} for name, document in docstrings().items()]


@pytest.fixture(scope="module")
def space(documents):
    return unbury.fit(documents, language="english")


def lists(documents, modules, each, depth=2, titles_only=False, library=""):
    """Forty shuffled lists, each with this many docstrings from each of so many modules."""
    by_module = defaultdict(list)
    for document in documents:
        module = ".".join(document["id"].split(".")[:depth])
        text = "" if titles_only else document["text"]
        if module.startswith(library):
            by_module[module].append({**document, "text": text or " ", "module": module})
    large = [members for members in by_module.values() if len(members) >= each]
    rng = random.Random(0)
    for _ in range(40):
        hits = [hit for members in rng.sample(large, modules) for hit in rng.sample(members, each)]
        yield rng.sample(hits, len(hits))


def clusters(hits, space, *off):
    tuning = TUNING
    for stage in off:
        tuning = replace(tuning, **SWITCHED_OFF[stage])
    with patch("unbury.core.clustering.TUNING", tuning):
        return cluster(hits, space=space, **vars(SETTINGS)).clusters


def ari(hits, found):
    first = {rank: n for n, cluster in reversed([*enumerate(found)]) for rank in cluster.ranks}
    ours = [first.get(rank, -rank) for rank in range(1, len(hits) + 1)]
    return adjusted_rand_score([hit["module"] for hit in hits], ours)


TITLES = {"modules": 6, "each": 20, "titles_only": True}
NARROW = {"modules": 10, "each": 8, "depth": 3, "library": "nltk"}
SHORT = {"modules": 2, "each": 10}
BROAD = {"modules": 4, "each": 30}


@pytest.mark.parametrize(
    ("stage", "shape", "with_space", "also_off", "floor", "gain"),
    [
        ("themes", TITLES, True, [], 0.4, 0.01),
        ("LSI", TITLES, True, ["themes"], 0.3, 0.04),  # which would make up for it
        ("LSI", BROAD, False, [], 0.38, 0.06),
        ("binding words", NARROW, True, [], 0.4, 0.015),
        ("the topic-count adjustment", SHORT, True, [], 0.36, 0.025),
    ],
)
def test_each_stage_of_grouping_earns_its_place(
    documents, space, stage, shape, with_space, also_off, floor, gain
):
    space, every = space if with_space else None, [*lists(documents, **shape)]
    with_it = fmean(ari(hits, clusters(hits, space, *also_off)) for hits in every)
    without = fmean(ari(hits, clusters(hits, space, *also_off, stage)) for hits in every)
    print(f"ari {with_it:.3f}, and {without:.3f} without {stage}")
    assert with_it >= floor
    assert with_it - without >= gain


def test_grammar_makes_labels_end_in_nouns(documents, space):
    lexicon = Lexicon.load(SHIPPED)

    def ends_in_noun(label):
        senses = lexicon.senses(label.split()[-1].lower())
        return sum(sense.share for sense in senses if sense.part_of_speech != "n") <= 0.5

    def share(*off):
        found = (c for hits in lists(documents, 6, 20) for c in clusters(hits, space, *off))
        return fmean(ends_in_noun(cluster.label) for cluster in found)

    assert share() >= max(0.78, share("label grammar") + 0.05)


def test_few_documents_follow_a_move_of_unrelated_ones(documents, space):
    topic_set = unbury.learn(documents, space=space)
    before, followers = topic_set.assign(documents), 0
    for seed, topic in enumerate(topic_set.topics[:10]):
        after = topic_set.move(random.Random(seed).sample(documents, 2), topic.id).assign(documents)
        followers += sum(old[:1] != new[:1] for old, new in zip(before, after, strict=True)) - 2
    assert followers < 50
