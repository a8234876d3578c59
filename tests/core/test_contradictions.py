"""No hit or document gets a label that it contradicts."""

import itertools
import random

import numpy as np
import pytest
from samples import everything

import unbury
from unbury.core.labels.claims import claims_of
from unbury.core.labels.contradictions import Contradictions
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.settings import Settings

# A label, texts that contradict it, and texts that do not.
ENGLISH = [
    (
        "jacket is not waterproof",
        ["Great jacket, fully waterproof", "It is waterproof, no leaks"],
        ["It isn't waterproof", "A wet jacket", "Is it waterproof", "Waterproof? Not waterproof"],
    ),
    (
        "didn't work",
        ["It works now"],
        ["It stopped working", "I don't think it works", "I got it to work?", "I need it to work"],
    ),
    ("parcel never arrived", ["My parcel arrived"], ["Tell me when it arrives", "Yet to arrive"]),
    (
        "zip works well",
        ["The zip does not work well", "Doesn't work, can you help?"],
        ["The zip works, the hood does not work", "The zip does not work?", "If it does not work"],
    ),
    ("battery charges quickly", ["It won't charge"], ["No charge for the battery"]),
    ("card was declined", ["My card wasn't declined"], ["My card should not be declined"]),
    ("lost card", ["My card is not lost"], ["Not my card"]),
    ("waterproof jacket", ["The jacket is not waterproof"], ["I have no waterproof jacket"]),
    ("card", [], ["My card does not work", "No card"]),
    ("refund", [], ["No refund yet", "They did not refund me"]),
    ("activate my card", [], ["I cannot activate my card"]),
    ("complete a transfer", [], ["I could not complete a transfer"]),
    ("bank transfers", [], ["I can't transfer"]),
    ("stopped working", [], ["It is not working"]),
    ("get a card", [], ["Get 2 cards"]),
    (
        "Type 2 diabetes",
        ["Type 1 diabetes", "type-1 diabetes of a rare type"],
        ["Type 1 and 2 diabetes", "Type 1 or type 2", "Diabetes of any type", "The type I have"],
    ),
    (
        "iPhone 15 case",
        ["iPhone 12 case for $15", "iPhone X case", "iPhone 6s case", "iPhone 150"],
        ["iPhone 14/15 case", "I got my iPhone 2 days ago", "My iPhone's case", "iPhone e-mail"],
    ),
    (
        "Vitamin D tablets",
        ["Vitamin C", "Vitamin A", "vitamin B12"],
        ["Vitamin D3", "A vitamin a day"],
    ),
    ("Python 3.11", ["Python 3.12", "Python v2"], ["Python 3", "Python 3.11.2", "Python 64-bit"]),
    ("OS X", ["OS 9"], ["OS 10.6"]),
    ("Windows 11, Windows 10", ["Windows 7"], ["Windows 10", "Windows 11"]),
]
GERMAN = [
    ("nicht wasserdicht", ["Die Jacke ist wasserdicht"], ["Wasserdicht ist sie leider nicht"])
]


@pytest.mark.parametrize(
    ("language", "label", "against", "others"),
    [*(("english", *case) for case in ENGLISH), *(("german", *case) for case in GERMAN)],
)
def test_what_contradicts_a_label(language, label, against, others):
    texts, vocabulary = against + others, bare(language)
    [claims] = claims_of([label], vocabulary, Settings())
    flags = Contradictions(analyse(texts, vocabulary)).of(claims, np.arange(len(texts)))
    assert [*itertools.compress(texts, flags)] == against


def documents_of(texts, prefix=""):
    return [{"id": f"{prefix}{number}", "text": text} for number, text in enumerate(texts)]


DIABETES = [
    *(f"Type 2 diabetes {on}" for on in ("in children", "and diet", "risk factors", "medication")),
    *(f"Type 1 diabetes {on}" for on in ("in children", "insulin pumps")),
    *(f"Asthma {on}" for on in ("inhalers", "attack signs", "and pollen")),
]


@pytest.mark.parametrize("method", ["topics", "lingo"])
def test_a_cluster_loses_the_hits_of_another_number(method):
    clusters = unbury.cluster(documents_of(DIABETES), method=method).clusters
    [named] = [each for each in everything(clusters) if "Type 2" in each.label]
    assert (named.ids, named.coverage) == (["0", "1", "2", "3"], 1)


def about(phrases, each, seed=1):
    draw = random.Random(seed)
    kinds, ends = "blue red green black small large", "offer stock deal sale today"
    return [
        f"{draw.choice(kinds.split())} {phrase} {draw.choice(ends.split())}"
        for phrase in phrases
        for _ in range(each)
    ]


LABELS = ["jacket is not waterproof", "zip works well", "iPhone 15 case", "Vitamin D tablets"]
OPPOSITES = [
    "jacket is waterproof",
    "zip does not work well",
    "iPhone 12 case",
    "Vitamin C tablets",
]
MIXED = documents_of(about(LABELS, 25) + about(OPPOSITES, 2))


def test_the_hits_that_leave_a_cluster_may_form_their_own():
    result = unbury.cluster(documents_of(about(LABELS, 14) + about(["Vitamin C tablets"], 5)))
    sizes = {cluster.label: len(cluster.ids) for cluster in result.clusters}
    assert (sizes["Vitamin D tablets"], sizes["Vitamin C tablets"]) == (14, 5)


def test_a_pseudo_clique_stays_whole_and_loses_a_contradicted_label():
    texts = about(LABELS, 14) + about(["zip does not work well"], 2)
    clusters = unbury.cluster(documents_of(texts), method="cliques", delta=0.5).clusters
    labels = [cluster.label for cluster in clusters if {"14", "56"} <= {*cluster.ids}]
    assert labels
    assert not any("works" in label for label in labels)
