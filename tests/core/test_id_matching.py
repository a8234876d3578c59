import random

import pytest

from unbury.core.matching import match, member_f1


def test_the_most_similar_pair_wins_and_the_loser_takes_its_next_best():
    similarity = {("a", 1): 0.6, ("a", 2): 0.9, ("b", 1): 0.5, ("b", 2): 0.8, ("c", 3): 0.49}
    assert match(similarity, 0.5) == {2: "a", 1: "b"}


def test_a_second_choice_gets_only_what_is_left():
    similarity = {("gone", 1): 0.9, ("shown", 1): 0.5, ("gone", 2): 0.6}
    assert match(similarity, 0.5, lambda old, new: old == "gone") == {1: "shown", 2: "gone"}


def test_a_document_counts_for_its_topic_and_its_sub_topic():
    documents = [(("a",), ("x", "x1"))] * 2 + [(("a",), ("x",)), ((), ("x",)), (("b",), ())]
    assert member_f1(documents) == {("a", "x"): pytest.approx(6 / 7), ("a", "x1"): 0.8}


@pytest.mark.parametrize("seed", range(20))
def test_no_unmatched_pair_would_rather_have_each_other(seed):
    draw = random.Random(seed)
    similarity = {(draw.randrange(8), draw.randrange(8)): draw.random() for _ in range(30)}
    matched = match(similarity, 0.3)
    assert len(set(matched.values())) == len(matched)
    of_new = {new: similarity[old, new] for new, old in matched.items()}
    of_old = {old: similarity[old, new] for new, old in matched.items()}
    assert min(of_new.values()) >= 0.3
    for (old, new), value in similarity.items():
        assert value < 0.3 or value <= max(of_old.get(old, 0), of_new.get(new, 0))
