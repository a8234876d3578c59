"""What is to be stored holds no spelling of a single document."""

import random
import re

import pytest
from samples import everything, topic_hits

import unbury
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text.words import tokenize_in

TOPICS = {
    "fish": "river trout salmon pike carp angler",
    "car": "car automobile dealer engine gearbox motorcar",
    "art": "painter artist designer architect gallery canvas",
    "city": "nyc gotham subway borough skyline ferry",
}
SYNONYMS = ["nyc, gotham", "gotham, metropolis", "ferry, boat"]


def respelt_hits(seed):
    """Each word comes in many cases and inflections, and some hits are respelt copies."""
    rng = random.Random(seed)

    def respell(word):
        word += rng.choice(["", "", "s"])
        return "".join(c.upper() if rng.random() < 0.15 else c for c in word)

    texts = [hit["text"] for hit in topic_hits(rng.choice([2, 4, 9]), seed, TOPICS)]
    texts += [*rng.sample(texts, 4), "lonely secret", "lonely secret"]
    return [{"text": " ".join(map(respell, text.split()))} for text in texts]


def quoted(result):
    """What the result takes from the hits, and the synonyms that it offers."""
    taken = [word for reason in result.buried_reasons for word in reason.words]
    offered = []
    for cluster in everything(result.clusters):
        taken += [part for phrase in cluster.phrases for part in phrase.split(", ")]
        taken += cluster.explanation.phrases
        for link in cluster.explanation.wordnet:
            taken += re.split(" = | → ", link.removesuffix(f" → {cluster.broader}"))
        offered += cluster.synonyms
    return taken, offered


@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
def test_a_discreet_result_quotes_only_what_two_hits_spell_alike(method):
    def leaks(hits, discreet):
        def holding(phrase):
            return sum(f" {phrase} ".lower() in f" {hit['text']} ".lower() for hit in hits)

        options = {"explain": True, "synonyms": SYNONYMS, "delta": 0.7, "language": "english"}
        taken, offered = quoted(unbury.cluster(hits, method=method, discreet=discreet, **options))
        assert taken
        return [p for p in taken if holding(p) < 2] + [p for p in offered if holding(p) == 1]

    lists = [*map(respelt_hits, range(25))]
    assert any(leaks(hits, discreet=False) for hits in lists)
    assert [leak for hits in lists for leak in leaks(hits, discreet=True)] == []


def test_the_shared_spelling_is_taken_where_there_is_one():
    hits = [{"text": text} for text in ("ZeBRAS graze", "zebra herd", "zebra foal")] + topic_hits()
    assert "zebra" in [c.label for c in unbury.cluster(hits, discreet=True).clusters]


def test_a_spelling_is_whole_words_in_two_hits_with_the_capitals_that_they_agree_on():
    texts = ["cat cat, big dogs, iPhone ZeBRA café", "category big dogs, Cat IPHONE ZebrA cafe"]
    spellings = SharedSpellings(tokenize_in(texts, "english"))
    shown = {"Cat": "cat", "big dogs": "big dogs", "IPHONE": "iPhone", "ZeBRA": "ZebrA"}
    assert {asked: spellings.of(asked) for asked in shown} == shown
    assert not any(map(spellings.of, ["dog", "ig", "category", "café", ""]))


@pytest.mark.parametrize("seed", range(10))
def test_a_discreet_result_has_the_labels_of_any_other(seed):
    texts = {frozenset(hit["text"].split()): hit for hit in topic_hits(9, seed, TOPICS)}
    hits = [*texts.values()]  # without copies, which only a discreet result counts once
    rng = random.Random(seed)
    for hit in hits:
        hit["text"] = "".join(c.upper() if rng.random() < 0.3 else c for c in hit["text"])
    plain, discreet = (unbury.cluster(hits, discreet=each).clusters for each in (False, True))
    assert plain
    assert [(c.label, c.ids) for c in discreet] == [(c.label, c.ids) for c in plain]


@pytest.mark.parametrize("seed", range(5))
def test_a_space_holds_only_words_of_two_documents(seed):
    hits = [*respelt_hits(seed), {"text": "hunter2 one"}, {"text": "Hunter2s two"}]
    space = unbury.fit(hits, language="english")
    texts = [text.lower().split() for text in {hit["text"] for hit in hits}]
    assert space.forms
    assert all(sum(form in words for words in texts) >= 2 for form in space.forms)
    assert set(space.forms.values()) == set(range(len(space.terms)))
    assert b"hunter2" not in space.to_bytes()


def test_a_hit_that_repeats_itself_shares_nothing():
    dry = [f"waterproof boots {use}" for use in ("light", "hiking", "warm", "winter", "leather")]
    wet = ["boots never waterproofed, never waterproofed", "boots not waterproof"]
    hits = [{"text": text} for text in dry + wet] + topic_hits()
    assert "waterproofed" not in repr(unbury.cluster(hits, discreet=True, explain=True))
