"""Lists that are many copies of a few texts."""

import pytest
from samples import topic_hits

import unbury

OTHER_SPACE = unbury.fit(topic_hits(60))
TEXTS = {
    "unknown words": ["solar panels on roofs", "deep sea fishing boats", "violin concerto"],
    "known words": ["sedan engine dealer", "rainforest predator prey", "atari joystick"],
    "one word": ["sedan", "rainforest", "atari"],
}


def copied(texts, copies):
    hits = [{"text": text} for _ in range(copies) for text in texts]
    return hits, [[*range(n + 1, len(hits) + 1, len(texts))] for n in range(len(texts))]


@pytest.mark.parametrize("method", ["topics", "cliques", "lingo"])
@pytest.mark.parametrize("kind", TEXTS)
def test_each_text_is_a_cluster_named_by_its_words(method, kind):
    for distinct, copies in ((1, 10), (2, 2), (2, 10), (3, 80)):
        hits, expected = copied(TEXTS[kind][:distinct], copies)
        for space in (None, unbury.fit(hits, language="english"), OTHER_SPACE):
            clusters = unbury.cluster(hits, method=method, space=space).clusters
            assert sorted(cluster.ranks for cluster in clusters) == expected
            assert all(c.label in hits[c.ranks[0] - 1]["text"] for c in clusters)


def test_cliques_keeps_apart_copied_texts_that_share_one_word():
    hits, expected = copied(["apple pie recipe cinnamon", "apple phone repair screen"], 10)
    assert sorted(c.ranks for c in unbury.cluster(hits, method="cliques").clusters) == expected


def test_copies_outlive_a_topic_that_shares_no_word():
    hits, expected = copied(["sedan", "gearbox"], 10)
    clusters = unbury.cluster(hits, space=OTHER_SPACE).clusters
    assert [(c.label, c.ranks) for c in clusters] == [
        *zip(["sedan", "gearbox"], expected, strict=True)
    ]
