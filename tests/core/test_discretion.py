"""What is to be stored holds no spelling of a single document."""

import random
import re

import pytest
from samples import everything, topic_hits
from unbury.core.hits.holding import shared_spellings

import unbury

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
        taken += [*cluster.phrases, *cluster.explanation.phrases]
        taken += [cluster.label] * (not cluster.label.startswith("Group "))
        for link in cluster.explanation.wordnet:
            taken += re.split(" = | → ", link.removesuffix(f" → {cluster.broader}"))
        offered += cluster.synonyms
    return taken, offered


@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
def test_a_discreet_result_quotes_only_what_two_hits_spell_alike(method):
    def leaks(hits, discreet):
        def holding(phrase):
            return sum(f" {phrase} " in f" {hit['text']} " for hit in hits)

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


def test_a_spelling_is_whole_words_in_two_hits():
    hits = [{"text": "cat cat, big dogs"}, {"text": "category <b>big</b> dogs, Cat"}]
    asked = ["cat", "Cat", "dog", "dogs", "big dogs", "ig", ""]
    assert shared_spellings(asked, hits, None, "english") == {"dogs", "big dogs"}


@pytest.mark.parametrize("seed", range(5))
def test_a_space_holds_only_words_of_two_documents(seed):
    hits = [*respelt_hits(seed), {"text": "hunter2 one"}, {"text": "Hunter2s two"}]
    space = unbury.fit(hits, language="english")
    texts = [text.lower().split() for text in {hit["text"] for hit in hits}]
    assert space.forms
    assert all(sum(form in words for words in texts) >= 2 for form in space.forms)
    assert set(space.forms.values()) == set(range(len(space.terms)))
    assert b"hunter2" not in space.to_bytes()
