"""The compiled loops that group hits, each against its formula on random input."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from threadpoolctl import threadpool_info, threadpool_limits

from unbury.core import threads
from unbury.core.methods.lingo.matrices import with_linked_terms
from unbury.core.methods.topics.assignments import (
    means_to_groups,
    renumbered,
    totals_to_groups,
    word_sums_by_group,
    word_totals,
)
from unbury.core.methods.topics.binding import with_binding_words
from unbury.core.methods.topics.cores import find_cores
from unbury.core.methods.topics.linkage import merge
from unbury.core.methods.topics.thresholds import broad_z, spread_of, topic_count_z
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


def test_sums_by_group(random, counts, similarity):
    assignments = renumbered(random.integers(-1, 5, len(counts)))
    members = assignments[:, None] == np.arange(assignments.max() + 1)
    assert (members.sum(axis=0) >= 2).all()
    means = means_to_groups(totals_to_groups(similarity, assignments), assignments)
    assert means == close(similarity @ members / (members.sum(axis=0) - members))
    sums, hits = word_sums_by_group(csr_array(counts), assignments), np.arange(0, len(counts), 2)
    assert sums == close(counts.T @ members)
    assert word_totals(csr_array(counts), hits, sums) == close(counts[hits] @ counts.T @ members)


def test_the_spread_counts_the_strangers(similarity):
    values = [*similarity[~np.eye(len(similarity), dtype=bool)], 0, 0, 0, 0]
    mean, deviation = np.mean(values), np.std(values)
    skew = np.mean(((similarity - mean) / deviation) ** 3)
    assert spread_of(similarity, 4) == close((mean, deviation, skew))


@pytest.mark.parametrize("hits", [1, 16, 40, 500, 1000, 5000])
@pytest.mark.parametrize("skew", [-1, 0.5, 1, 2, 3, 9])
def test_the_topic_count_adjustment_is_the_lower_of_two_lines(hits, skew):
    by_length = np.interp(math.log(hits), np.log(TUNING.list_lengths), TUNING.merge_z_by_length)
    by_skew = np.interp(skew, TUNING.skews, TUNING.merge_z_by_skew)
    assert topic_count_z(hits, skew, TUNING) == close(min(by_length, by_skew))


def test_groups_join_less_readily_only_where_very_few_pairs_are_alike():
    low, usual, high = (broad_z(True, 0.5, skew, TUNING) for skew in (1, 3.5, 6))
    assert low == usual < high


def test_binding_words_follow_the_manual(random, counts, similarity):
    idf, spread = random.random(counts.shape[1], np.float32) + 1, spread_of(similarity, 4)
    holds, df = (counts > 0) * 1.0, (counts > 0).sum(axis=0)
    alike = without_diagonal(similarity > spread.mean + spread.deviation)
    pairs = np.einsum("it,ij,jt->t", holds, alike, holds)
    words = unit(holds * (df >= 2) * idf * (pairs + 2) / (df * (df - 1) + 8))
    binding = without_diagonal(words @ words.T).astype(np.float32)
    weight = 0.4 * spread.deviation / (spread_of(binding, 4).deviation + 1e-6)
    found = with_binding_words(similarity, spread, all_postings(counts), idf, TUNING)
    assert found == close(similarity + weight * binding)


def test_the_cores_hold_just_the_hits_that_are_among_each_others_nearest(similarity):
    nth = np.sort(similarity, axis=1)[:, max(len(similarity) - TUNING.neighbours, 0)].clip(2)
    linked = similarity >= np.maximum.outer(nth, nth)
    for core in find_cores(similarity, 2, 1, TUNING):
        assert (linked[np.ix_(core.members, core.members)].sum(axis=1) == len(core.core) - 1).all()
        assert core.weight == close((similarity * linked)[list(core.members)].sum())
    assert bool(find_cores(similarity, 2, 1, TUNING)) == linked.any()


def test_merging_ends_when_no_two_groups_are_alike_enough(random, similarity):
    cores = renumbered(random.integers(-20, 4, len(similarity)).clip(-1))
    merged = merge(similarity, cores, 0.5, TUNING)
    assert all(len({*merged[cores == core]}) == 1 for core in range(cores.max() + 1))
    shares = merged[:, None] == np.unique(merged)
    shares = shares / shares.sum(axis=0)
    excess = shares.T @ (similarity - 0.5) @ shares
    tightness = np.sqrt(excess.diagonal().clip(0))
    gains = excess - TUNING.merge_tightness * np.outer(tightness, tightness)
    assert (without_diagonal(gains) < 1e-5).all()


def test_links_lead_a_hit_to_further_terms(random, counts):
    terms = counts.shape[1]
    quality = random.choice([0, 0, 0, 0.3, 0.6], (terms, terms + 2)).astype(np.float32)
    cells = with_linked_terms(csr_array(counts), all_postings(quality.T))
    found, strength = (
        csr_array((values, cells.terms, cells.starts), (len(counts), terms + 2)).toarray()
        for values in (cells.counts, cells.strengths)
    )
    own, reached = np.pad(counts, ((0, 0), (0, 2))), ((counts > 0) @ quality).clip(max=1)
    assert found == close(np.maximum(own, reached > 0))
    assert strength == close(np.maximum(own > 0, reached))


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
