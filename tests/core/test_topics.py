import numpy as np
import pytest
from samples import assert_topics_found, nested_hits, topic_hits, topics_of

import unbury
from unbury.core.methods.topics import extension

SPACE = unbury.fit(topic_hits(60, seed=1))


def test_topics_grow_from_cores_that_the_search_found():
    result = unbury.cluster(topic_hits(), space=SPACE)
    assert result.search.finished
    assert result.search.examined > 0
    assert all(2 <= len(c.core) < len(c.ids) and set(c.core) < set(c.ids) for c in result.clusters)


def test_the_space_joins_a_hit_that_shares_no_word():
    hits = [hit for hit in topic_hits(20) if "gearbox" not in hit["text"]]
    hits.append({"id": "car-lone", "text": "gearbox"})
    assert [
        topics_of(c) for c in unbury.cluster(hits, space=SPACE).clusters if "car-lone" in c.ids
    ] == [{"car"}]
    assert not any("car-lone" in cluster.ids for cluster in unbury.cluster(hits).clusters)


def test_buried_hits_belong_with_the_top_ones_and_say_why():
    hits = sorted(topic_hits(15), key=lambda hit: hit["id"])
    hits.append({"id": "car-low", "text": "coupe engine chassis"})
    result = unbury.cluster(hits, space=SPACE, explain=True)
    assert (result.buried, result.buried_ranks) == ([hits[-1]["id"]], [46])
    (reason,) = result.buried_reasons
    assert hits[reason.like_rank - 1]["id"] == reason.like_id
    assert set(reason.words) == {*hits[-1]["text"].split()} & {
        *hits[reason.like_rank - 1]["text"].split()
    }
    assert unbury.cluster(hits, space=SPACE).buried_reasons is None


def test_a_large_topic_has_labelled_sub_topics():
    sea = next(c for c in unbury.cluster(nested_hits()).clusters if "sea.a" in topics_of(c))
    assert topics_of(sea) == {"sea.a", "sea.b"}
    assert sorted(sorted(topics_of(child)) for child in sea.children) == [["sea.a"], ["sea.b"]]
    assert sorted(child.label.split()[0] for child in sea.children) == ["diving", "sailing"]


def test_granularity_makes_clusters_coarser_or_finer():
    counts = [len(unbury.cluster(nested_hits(), granularity=g).clusters) for g in (0.1, 1, 10)]
    assert counts[0] <= counts[1] < counts[2]


def test_top_and_min_size_limit_the_clusters():
    hits = topic_hits()[:-1]
    assert len(unbury.cluster(hits, top=1).clusters) == 1
    assert [len(cluster.ids) for cluster in unbury.cluster(hits, min_size=8).clusters] == [8, 8]


def test_a_hit_on_two_topics_is_in_both():
    both = {"id": "both", "text": "sedan engine dealer rainforest predator prey"}
    clusters = unbury.cluster([*topic_hits(20), both]).clusters
    assert sum("both" in cluster.ids for cluster in clusters) == 2


@pytest.mark.parametrize("method", ["topics", "cliques"])
def test_the_users_vectors_group_hits_that_words_do_not(method):
    rng = np.random.default_rng(0)
    vectors = np.tile(np.eye(3, 16), (8, 1)) + rng.normal(0, 0.02, (24, 16))
    hits = [
        {"id": hit["id"], "text": "", "v": v}
        for hit, v in zip(topic_hits(), vectors.tolist(), strict=True)
    ]
    result = unbury.cluster(hits, vectors=vectors, method=method)
    assert_topics_found(result)
    assert (
        unbury.cluster([*hits, {"id": "none"}], vectors="v", method=method).clusters
        == result.clusters
    )


def test_the_cliques_method_follows_the_paper():
    """Pages 1 and 22 are unlike, but each forms a clique with the same four pages."""
    corpus = [
        {"text": text} for text in ("hotel", "hotel inn", "food", "food inn", "ski", "ski 1 lift")
    ]
    texts = {
        1: "hotel hotel food",
        22: "hotel food food",
        **dict.fromkeys((5, 9, 13, 17), "hotel food"),
    }
    hits = [{"id": str(rank), "text": texts.get(rank, ""), "score": rank} for rank in range(1, 23)]
    options = {"method": "cliques", "space": unbury.fit(corpus), "delta": 0.9}
    (joined,) = unbury.cluster(hits, tau=0.8, **options).clusters
    assert (joined.ranks, joined.core_ranks, joined.buried_ranks) == (
        sorted(texts),
        [5, 9, 13, 17],
        [22],
    )
    assert joined.score == pytest.approx(sum(rank**-2 for rank in texts), rel=1e-4)
    assert len(unbury.cluster(hits, tau=1, **options).clusters) == 2
    for weighting, weight in (
        ("rank", sum(1 / r for r in texts)),
        ("score", sum(texts)),
        ("uniform", 6),
    ):
        (found,) = unbury.cluster(hits, weighting=weighting, terms="tfidf", **options).clusters
        assert found.score == pytest.approx(weight, rel=1e-4)


def test_weighting_by_score_needs_scores():
    with pytest.raises(unbury.InputError, match="hit 1 has None"):
        unbury.cluster(topic_hits(), method="cliques", weighting="score")


def test_hits_outside_the_sample_are_assigned_to_topics_and_sub_topics_too(monkeypatch):
    monkeypatch.setattr(extension, "_SAMPLE", 90)
    monkeypatch.setattr(extension, "_HEAD", 10)
    hits = nested_hits()
    result = unbury.cluster(hits)
    for topic in result.clusters:
        parts = [topics_of(child) for child in topic.children if "." in child.ids[0]]
        assert all(len(part) == 1 for part in parts)
        assert all({*child.ids} <= {*topic.ids} for child in topic.children)
    smallest = [each for topic in result.clusters for each in topic.children or [topic]]
    assert {"sea.a", "sea.b"} <= {*map("".join, map(topics_of, smallest))}
    assert len({id_ for topic in result.clusters for id_ in topic.ids}) == len(hits)
