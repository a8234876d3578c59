"""The rules by which clusters inherit IDs and labels."""

from dataclasses import replace

from hypothesis import given, settings, strategies as st

from unbury.opensearch.store.indices import now
from unbury.results import Cluster, Result
from unbury.workflows.changes import changes
from unbury.workflows.recognising import carry_over
from unbury.workflows.report import Found, Subject

TEXTS = 5 * ["NHL playoffs: games"] + 8 * ["games"] + 27 * ["other. Solar"]
HITS = [{"_index": "i", "_id": str(n), "_source": {"text": t}} for n, t in enumerate(TEXTS, 1)]


def carried(before, *groups, pins=None, same_rules=True, children=()):
    """Each group is its ranks and its label candidates, the best first."""
    clusters = []
    for ranks, phrases in groups:
        label, ids = next(iter(phrases)), list(map(str, ranks))
        cluster = Cluster(f"id-{label}", label, 1, ids, list(ranks), [], [], phrases)
        clusters.append(replace(cluster, indices=["i"] * len(ids), children=list(children)))
    result = Result(clusters, [], [], "topics", "english", len(HITS), 0, 0, 1)
    return carry_over(
        Found(Subject("j", "i", ""), result, HITS, ["text"]), before, pins or {}, now(), same_rules
    )


def step(before, *groups, **options):
    found, topics = carried(before, *groups, **options)
    return [(cluster.id, cluster.label) for cluster in found.result.clusters], topics


def test_a_label_gives_way_only_to_a_clearly_better_one():
    _, topics = step([], (range(1, 9), {"NHL": 1}))
    close, far = ({"games": 1, "nhl": score} for score in (0.7, 0.2))
    assert step(topics, (range(2, 9), close), same_rules=False)[0] == [("id-NHL", "NHL")]
    named, after = step(topics, (range(2, 9), far), same_rules=False)
    assert named == [("id-NHL", "games")]
    assert [(change.kind, change.was) for change in changes(topics, after, {})] == [
        ("renamed", "NHL")
    ]


def test_a_label_outside_the_candidates_stays_while_it_is_true_and_allowed():
    _, topics = step([], (range(1, 9), {"NHL playoffs": 1}))
    (kept,) = carried(topics, (range(2, 9), {"games": 1}))[0].result.clusters
    assert (kept.label, kept.coverage) == ("NHL playoffs", 0.571)
    assert step(topics, (range(2, 9), {"games": 1}), same_rules=False)[0][0][1] == "games"
    assert step(topics, (range(2, 10), {"games": 1}))[0][0][1] == "games"


def test_the_coverage_is_that_of_a_pinned_label():
    found, _ = carried([], (range(1, 11), {"games": 1}), pins={"id-games": "NHL"})
    assert [(c.label, c.coverage) for c in found.result.clusters] == [("NHL", 0.5)]


def test_the_larger_part_keeps_the_id_in_a_merge_and_both_return_after_a_split():
    groups = (range(1, 11), {"a": 1}), (range(11, 15), {"b": 1})
    named, topics = step([], *groups)
    merged, after = step(topics, (range(1, 15), {"c": 1}))
    assert merged[0][0] == "id-a"
    assert ("merged", "id-b", "id-a") in [
        (c.kind, c.id, c.into) for c in changes(topics, after, {})
    ]
    assert step(after, *groups)[0] == named


def test_an_unrelated_cluster_gets_no_old_id_and_only_pinned_topics_are_kept_for_good():
    _, topics = step([], (range(1, 9), {"a": 1}), (range(9, 15), {"b": 1}))
    for _ in range(12):
        named, topics = step(topics, ([8, *range(20, 28)], {"c": 1}), pins={"id-b": "Mine"})
    assert named == [("id-c", "c")] and [topic.id for topic in topics] == ["id-c", "id-b"]


GROUP = st.tuples(
    st.sets(st.integers(1, 12), min_size=2).map(sorted),
    st.dictionaries(st.sampled_from("abcde"), st.floats(0.1, 1), min_size=1),
)
GROUPS = st.lists(GROUP, max_size=5, unique_by=lambda group: next(iter(group[1])))


@settings(derandomize=True, deadline=None)
@given(st.lists(GROUPS, max_size=4))
def test_ids_and_labels_stay_unique(runs):
    topics = []
    for groups in runs:
        named, topics = step(topics, *groups, pins={"id-a": "b"})
        assert len({label for _, label in named}) == len(groups)
        assert len({topic.id for topic in topics}) == len(topics)


def test_a_child_never_gets_the_id_that_its_grown_parent_keeps():
    _, topics = step([], (range(1, 9), {"a": 1}))
    child = Cluster("id-a", "a", 1, ["1", "2"], [1, 2], [], [])
    found, _ = carried(topics, (range(1, 13), {"b": 1}), children=[child])
    (parent,) = found.result.clusters
    assert parent.id == "id-a" != parent.children[0].id
