"""The compiled loops that group hits, against numpy, scipy and small cases."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.stats import skew
from threadpoolctl import threadpool_info, threadpool_limits

from unbury.core import threads
from unbury.core.loops import best_in_each, count_terms
from unbury.core.methods.topics.growth import broad_topics
from unbury.core.methods.topics.loops import (
    average_linkage,
    binding_weights,
    group_sizes,
    means_to_groups,
    memberships,
    mutual_neighbours,
    renumbered,
    totals_between_groups,
)
from unbury.core.methods.topics.thresholds import Spread, spread_of, thresholds_for
from unbury.core.similarity.encoder import View, encode
from unbury.core.similarity.loops import postings_of, products_among, products_with
from unbury.core.space.loops import weigh
from unbury.core.space.model import QuantisedMatrix
from unbury.core.space.themes import softmax
from unbury.core.tuning import TUNING


@pytest.fixture(params=range(12))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def counts(random):
    """With some empty rows and columns."""
    shape = random.choice([2, 3, 17, 40]), random.choice([1, 9, 50])
    return (random.integers(1, 4, shape) * (random.random(shape) < 0.2)).astype(np.float32)


@pytest.fixture
def similarity(random, counts):
    points = random.normal(size=(len(counts), 5)).astype(np.float32)
    return without_diagonal(points @ points.T)


def without_diagonal(matrix):
    return matrix * ~np.eye(len(matrix), dtype=bool)


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def close(expected):
    return pytest.approx(expected, rel=1e-4, abs=1e-4)


def all_postings(counts):
    return postings_of(csr_array(counts), np.arange(len(counts)))


def test_terms_weigh_their_log_frequency_in_unit_rows(random, counts):
    weights = random.choice([0, 0.5, 3], counts.shape[1])
    expected = unit((counts > 0) * (1 + np.log(counts.clip(1))) * weights)
    assert weigh(csr_array(counts), weights).toarray() == close(expected)


def test_a_term_past_the_end_of_a_quantised_matrix_adds_nothing(random, counts):
    matrix = QuantisedMatrix.of(random.normal(size=(30, random.choice([0, 1, 37]))))
    rows = random.permutation(60)[: counts.shape[1]]
    padded = np.pad(matrix.steps * matrix.scales[:, None], ((0, 30), (0, 0)))
    assert matrix.project(csr_array(counts), rows) == close(counts @ padded[rows])


def test_each_run_of_a_softmax_adds_up_to_the_total(random):
    scores = random.normal(size=(4, 9)).astype(np.float32)
    scores[0, 0] = 1e6
    powers = np.exp((2 * scores.astype(float)).clip(max=80))
    runs = [run / run.sum(axis=1, keepdims=True) for run in np.split(powers, [2], axis=1)]
    assert softmax(scores, (2, 7), 2, 3) == close(3 * np.hstack(runs))


def test_a_view_keeps_its_direction_and_takes_its_weight_as_its_length(random, counts):
    rows, dimensions = random.normal(size=(len(counts), 7)), random.random(7) + 0.1
    rows[0], weights, scale = 0, random.random(len(counts)), random.random(len(counts))
    views = View(rows.copy(), weights, dimensions), View(rows.copy(), 2)
    vectors = encode(csr_array(counts), views, scale)
    expected = np.hstack([counts, unit(rows * dimensions) * weights[:, None], 2 * unit(rows)])
    assert np.hstack([vectors.words.toarray(), *vectors.dense]) == close(expected * scale[:, None])


def test_postings_give_the_products_of_words(random, counts):
    hits = random.permutation(len(counts))[1:]
    postings = postings_of(csr_array(counts), hits)
    assert products_among(postings) == close(without_diagonal(counts[hits] @ counts[hits].T))
    with_later_words = csr_array(np.hstack([counts, counts]))
    assert products_with(with_later_words, postings) == close(counts @ counts[hits].T)


def test_only_the_flagged_tokens_are_counted(random):
    text, term = np.sort(random.integers(0, 9, 60)), random.integers(0, 7, 60)
    is_counted, expected = random.random(60) < 0.7, np.zeros((9, 7))
    np.add.at(expected, (text, term), is_counted)
    counts = count_terms(text.searchsorted(np.arange(10)), term, is_counted, 7)
    assert (counts.toarray() == expected).all() and counts.data.all()


@pytest.mark.parametrize("most", [0, 1, 3])
def test_the_best_in_each_group_are_those_that_sorting_gives(random, most):
    groups, scores = random.integers(0, 6, 30), random.integers(0, 5, 30) * 1.0
    order = np.lexsort((-scores, groups))
    expected = [at for group in range(6) for at in order[groups[order] == group][:most]]
    assert best_in_each(groups, scores, most).tolist() == expected


def test_a_hit_is_left_out_of_its_mean_with_its_own_group(random, similarity):
    assignments = renumbered(random.integers(-1, 5, len(similarity)))
    members = assignments[:, None] == np.arange(assignments.max() + 1)
    assert (members.sum(axis=0) >= 2).all()
    expected = similarity @ members / (members.sum(axis=0) - members)
    assert means_to_groups(similarity, assignments) == close(expected)


def test_the_spread_counts_the_unrelated_pairs(similarity):
    values = [*similarity[np.triu_indices(len(similarity), 1)], 0, 0]
    assert spread_of(similarity) == close((np.mean(values), np.std(values), skew(values)))


def thresholds(hits=100, skewed=1, granularity=1):
    return thresholds_for(Spread(0.2, 0.1, skewed), hits, True, granularity, TUNING)


def test_groups_merge_more_readily_in_a_short_list_and_less_in_a_long_one():
    short, usual, longer, long, longest = (thresholds(n).merge for n in (10, 64, 200, 1000, 9000))
    assert short < usual == longer < long == longest


def test_groups_join_less_readily_only_where_very_few_pairs_are_alike():
    low, usual, high = (thresholds(skewed=each).broad for each in (1, 3.5, 6))
    assert low == usual < high


def test_a_finer_granularity_asks_more_of_all_but_the_links():
    rises = np.subtract(thresholds(granularity=2), thresholds())
    assert rises[0] == 0 < rises[1:].min()


def test_a_word_binds_if_its_hits_are_alike():
    similarity = np.zeros((4, 4), np.float32)
    similarity[0, 1] = similarity[1, 0] = 1
    words = np.array([[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 0]], np.float32)
    postings = all_postings(words)
    weights = binding_weights(similarity, 0.5, postings, np.ones(3, np.float32), (1, 4))
    binding, idle, unshared = weights[postings.hits == 0]
    assert binding > idle > unshared == 0
    assert np.bincount(postings.hits, weights**2) == close([1, 1, 1])


def test_hits_are_linked_if_they_are_among_each_others_nearest(similarity):
    nth = np.sort(similarity, axis=1)[:, max(len(similarity) - 6, 0)].clip(2)
    linked = similarity >= np.maximum.outer(nth, nth)
    edges, weights = mutual_neighbours(similarity, 6, 2)
    assert sorted(edges.tolist()) == np.argwhere(np.triu(linked)).tolist()
    assert weights == close((similarity * linked).sum(axis=1))


def merged(similarity, groups, *rest):
    sizes = group_sizes(groups)
    return average_linkage(totals_between_groups(similarity, groups, len(sizes)), sizes, *rest)


def test_average_linkage_agrees_with_scipy(similarity):
    tree = linkage(100 - squareform(similarity, checks=False).astype(float), "average")
    expected = fcluster(tree, 100 - 0.5, "distance")
    found = merged(similarity, np.arange(len(similarity)), 0.5)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


@pytest.mark.parametrize(("within", "topics"), [(0.4, [0, 0]), (1, [0, 1])])
def test_tight_groups_must_be_more_alike_to_merge(within, topics):
    groups = np.arange(2).repeat(10)
    similarity = without_diagonal(np.where(groups == groups[:, None], within, 0.35).astype("f"))
    assert merged(similarity, groups, 0.3, TUNING.merge_tightness).tolist() == topics


@pytest.mark.parametrize(("common", "topics"), [(3, [0, 0, 2]), (0, [0, 1, 2])])
def test_alike_groups_join_only_if_they_share_words(common, topics):
    narrow = np.arange(3).repeat(10)
    similarity = np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]], np.float32)
    words = np.column_stack([common * (narrow < 2), np.eye(3)[narrow]])
    by_words = products_among(all_postings(words))
    found = broad_topics(similarity[np.ix_(narrow, narrow)], by_words, narrow, 0.3, TUNING)
    assert found[::10].tolist() == topics


def test_the_room_for_secondary_members_goes_to_the_earliest_that_are_close():
    means = np.array([[1, 0.5], [1, 0.9], [1, 0.9], [0.9, 1]], np.float32)
    found = memberships(means, np.array([0, 0, 0, 1]), np.array([0, 1]), 0.8, 0.1)
    assert found.tolist() == [[True, True, True, False], [False, True, False, True]]


def test_the_last_caller_out_gives_the_threads_back(monkeypatch):
    def counted():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    monkeypatch.setattr(threads, "_STARTED_WITH_ONE", False)
    with threadpool_limits(2, "blas"):
        before = counted()
        with threads.one_thread():
            with threads.one_thread():
                pass
            assert counted() <= {1}
        assert counted() == before
