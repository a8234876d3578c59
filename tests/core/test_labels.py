import pytest
from samples import everything, nested_hits, shown_words, topic_hits

import unbury

TREES = [
    "Decision trees for credit scoring",
    "Pruning of Decision trees with entropy",
    "Decision trees. Gini impurity explained",
    "Why a decision tree overfits",
    "Parse trees in compilers",
    "Drawing parse trees from a grammar",
    "Ambiguous grammar: parse trees differ",
    "From tokens to parse trees",
]
HITS = [{"id": str(n), "text": text} for n, text in enumerate(TREES)] + topic_hits()


def labels(hits=HITS, **options):
    return [cluster.label for cluster in unbury.cluster(hits, **options).clusters]


def test_a_label_is_the_shared_phrase_as_most_hits_spell_it():
    assert {"Decision trees", "parse trees"} <= set(labels(query="tree"))


@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
def test_no_label_is_only_the_query_stop_words_or_digits(method):
    hits = [{**hit, "title": "All of the Jaguars in 2024"} for hit in topic_hits()]
    result = unbury.cluster(hits, query="jaguar", method=method, delta=0.6)
    assert result.clusters
    for cluster in everything(result.clusters):
        assert set(cluster.label.split()) - {*hits[0]["title"].split()}
        assert len(cluster.label.split()) <= 4


def test_a_banned_phrase_is_in_no_label():
    result = unbury.cluster(HITS, banned_labels=["SEDANS", "parse tree"])
    assert "sedan" not in shown_words(result)
    assert "parse trees" not in [cluster.label for cluster in result.clusters]
    assert any("car-0" in cluster.ids for cluster in result.clusters)


def test_the_users_stop_words_group_nothing():
    hits = [{"id": w, "text": f"Acme {w}"} for w in ("anvil", "rocket", "magnet")] + topic_hits()
    assert "Acme" in labels(hits)
    assert len(labels(hits, stop_words=["acme"])) == 3


def test_synonyms_of_several_words_are_one_idea_and_are_never_cut():
    hits = [{"text": "NYC subway"}, {"text": "hotels in New York"}, *topic_hits()]
    assert "NYC" in labels(hits, synonyms=["nyc, new york"])


def test_an_explanation_counts_the_members_that_hold_each_phrase():
    hits = topic_hits(100)
    result = unbury.cluster(hits, explain=True)
    for cluster in result.clusters:
        assert cluster.explanation.phrases
        for phrase, count in cluster.explanation.phrases.items():
            assert count == sum(phrase in hits[rank - 1]["text"] for rank in cluster.ranks)
    assert labels(hits) == [cluster.label for cluster in result.clusters]


def test_a_discreet_explanation_names_no_word_of_a_single_hit():
    catches = ["trout", "trout", "salmon", "salmon", "pike", "carp"]
    texts = [
        f"river angling: {fish} {other}" for fish, other in zip(catches, "uvwxyz", strict=True)
    ]
    hits = [{"text": f"{text}{text[-1] * 3}"} for text in texts] + topic_hits()

    def links(**options):
        clusters = unbury.cluster(hits, explain=True, **options).clusters
        return {link for cluster in clusters for link in cluster.explanation.wordnet}

    assert {"trout → fish", "pike → fish"} <= links()
    assert "trout → fish" in links(discreet=True)
    assert "pike → fish" not in links(discreet=True)


def test_a_placeholder_is_never_another_clusters_label():
    hits = [{"text": text} for text in ("Group 2 won", "Group 2 lost", "anvil", "rocket")]
    clusters = unbury.cluster(
        hits, method="cliques", vectors=[[1, 0], [1, 0], [0, 1], [0, 1]], language="english"
    ).clusters
    assert [cluster.label for cluster in clusters] == ["Group 2", "Group 3"]


def test_ids_differ_even_where_hashes_do_not(monkeypatch):
    monkeypatch.setattr("unbury.core.labels.clusters._ID_LENGTH", 1)
    clusters = everything(unbury.cluster(nested_hits()).clusters)
    assert len({cluster.id for cluster in clusters}) == len(clusters) > 9


@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
def test_a_lone_thai_vowel_makes_no_empty_label(method):
    hits = [{"text": f"เ {number}"} for number in range(4)] + topic_hits()
    assert all(labels(hits, method=method))
