"""What the namer promises of a result list and of a topic set alike."""

import random

import numpy as np
import pytest
from samples import everything, topic_hits

import unbury
from unbury.core.labels.loops import bitsets, hits_with_all, majority_shares

SECRET = "Ottoline Brackenbury owes hospital bills after divorce"


def with_vectors(*groups):
    """Documents whose vectors put each group of texts in one topic."""
    noise = np.random.default_rng(0)
    axes = np.eye(len(groups) + 5)
    return [
        {
            "id": f"{n}-{place}",
            "text": text,
            "vector": (axes[n] + noise.normal(0, 0.02, len(axes))).tolist(),
        }
        for n, texts in enumerate(groups)
        for place, text in enumerate(texts)
    ]


def topic_of_first(kind, texts):
    """The topic of these texts, beside two others."""
    others = [[f"{word} {word[0]}{n}x" for n in range(20)] for word in ("violin", "glacier")]
    documents = with_vectors(texts, *others)
    options = {"vectors": "vector", "fields": ["text"], "language": "english"}
    if kind == "list":
        clusters = unbury.cluster(documents, granularity=0.25, **options).clusters
        return max(clusters, key=lambda cluster: sum(id_[0] == "0" for id_ in cluster.ids))
    return unbury.learn(documents, granularity=0.25, **options).topics[0]


@pytest.mark.parametrize("kind", ["list", "set"])
@pytest.mark.parametrize(
    ("usual", "other", "shown"),
    [("not waterproof", "waterproof", "not"), ("iPhone 15", "iPhone 12", "15")],
)
@pytest.mark.parametrize(("others", "is_shown"), [(0, True), (4, True), (14, False)])
def test_a_label_has_a_negation_or_a_number_only_if_nearly_all_members_do(
    kind, usual, other, shown, others, is_shown
):
    texts = [f"w{n}x: {other if n < others else usual}" for n in range(40)]
    label = topic_of_first(kind, texts).label
    assert (shown in label.split()) == is_shown
    assert "waterproof" in label or "iPhone" in label


def test_lingo_keeps_no_hit_of_another_number_under_a_label():
    texts = [f"Type 2 diabetes {on}" for on in ("in children", "and diet", "risks", "medication")]
    texts += [f"Type 1 diabetes {on}" for on in ("in children", "insulin pumps")]
    hits = [{"text": text} for text in texts] + topic_hits()
    clusters = everything(unbury.cluster(hits, method="lingo").clusters)
    assert [c.ranks for c in clusters if "Type 2" in c.label] == [[1, 2, 3, 4]]


@pytest.mark.parametrize("kind", ["list", "set"])
def test_each_part_is_judged_on_all_members_and_not_on_the_distinct_ones(kind):
    rare = [f"Facebook w{n}x" for n in range(12)]
    texts = rare + [f"smooth playback v{n}x" for n in range(6)] + ["smooth playback"] * 280
    topic = topic_of_first(kind, texts)
    assert topic.label == "smooth playback"
    assert topic.coverage >= 286 / 298 - 1e-3


@pytest.mark.parametrize("kind", ["list", "set"])
def test_a_topic_of_vague_words_is_named_by_them_and_not_by_a_number(kind):
    texts = [f"{word} w{n}x" for n, word in enumerate(["good", "good", "great", "best"] * 30)]
    assert topic_of_first(kind, texts).label.startswith("good")


def test_a_topic_set_keeps_a_topic_whose_only_shared_word_is_vague():
    kinds = ("thanks", "violin", "glacier")
    documents = [{"text": f"{word} {word[0]}{n % 20}x"} for word in kinds for n in range(60)]
    topics = unbury.learn(documents, language="english", granularity=0.25).topics
    assert "thanks" in [topic.label for topic in topics]


@pytest.mark.parametrize("copies", [2, 5])
@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
def test_a_discreet_list_does_not_quote_a_sentence_that_was_sent_again(method, copies):
    hits = topic_hits() + [{"text": SECRET}] * copies
    assert "Brackenbury" in repr(unbury.cluster(hits, method=method, explain=True).clusters)
    stored = repr(unbury.cluster(hits, method=method, explain=True, discreet=True).clusters)
    assert not any(word in stored for word in SECRET.split())


@pytest.mark.parametrize("copies", [2, 30])
def test_a_topic_set_does_not_quote_a_sentence_that_was_sent_again(copies):
    others = [[f"{word} {word[0]}{n}x" for n in range(40)] for word in ("violin", "glacier")]
    documents = with_vectors([SECRET] * copies, *others)
    topics = unbury.learn(documents, vectors="vector", fields=["text"], min_size=2).topics
    shown = repr([(topic.label, topic.keywords) for topic in everything(topics)])
    assert "violin" in shown
    assert not any(word in shown for word in SECRET.split())


@pytest.mark.parametrize("seed", range(10))
def test_the_bitsets_of_phrases_agree_with_sets(seed):
    draw = random.Random(seed)
    hits = [draw.choices(range(8), k=draw.randrange(6)) for _ in range(draw.choice([1, 64, 130]))]
    phrases = [draw.choices(range(-1, 9), k=draw.randrange(4)) for _ in range(30)]

    def flat(lists):
        values = np.array([value for each in lists for value in each], np.intp)
        return values, np.cumsum([0, *map(len, lists)])

    expected = [[n for n, hit in enumerate(hits) if p and {*p} <= {*hit}] for p in phrases]
    found = hits_with_all(*flat(hits), 9, *flat(phrases))
    assert np.array_equal(found, bitsets(*flat(expected), len(hits)))


def test_a_majority_needs_two_votes_and_the_missing_do_not_vote():
    values = np.array([4, -1, -1, 4, 7, -1, -1, -1, 2, 3, 3, 3])
    assert majority_shares(values, np.array([0, 4, 6, 8, 12])).tolist() == [0.5, 0, 0, 0.75]
