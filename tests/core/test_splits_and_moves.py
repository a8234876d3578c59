"""Splitting topics, moving documents, and categories that are learnt from documents."""

import random

import pytest
from made_up_topics import documents_on, flat, topic_of, word
from test_topic_set_changes import DOCUMENTS, on

import unbury
from unbury import Category, InputError, TopicSet


@pytest.fixture(scope="module")
def topic_set():
    return unbury.learn(DOCUMENTS)


def later(topic_set):
    """The set as it is, once stored, after an update, and after learning afresh twice."""
    updated = topic_set.update(DOCUMENTS + documents_on([20], 30))
    relearnt = updated.relearn(DOCUMENTS)
    stored = TopicSet.from_bytes(topic_set.to_bytes())
    return topic_set, stored, updated, relearnt, relearnt.relearn(DOCUMENTS)


def with_secrets(documents):
    return [d | {"text": f"{d['text']} secret{d['id']}x"} for d in documents]


def test_a_split_makes_topics_of_the_sub_topics(topic_set):
    whole = max(topic_set.topics, key=lambda topic: len(topic.children))
    wanted = [path[1:] if path[:1] == (whole.id,) else path for path in topic_set.assign(DOCUMENTS)]
    split, parts = topic_set.split(whole.id, []), {child.id for child in whole.children}
    assert split.assign(DOCUMENTS) == wanted
    for each in later(split):
        assert parts <= {topic.id for topic in each.topics}
        assert whole.id not in {topic.id for topic in flat(each.topics)}


def test_a_split_finds_the_groups_in_a_topic_and_leaves_the_others_alone(topic_set):
    one, two, three = (topic_of(topic_set, on(kind)) for kind in range(3))
    merged = topic_set.merge(one, two)
    split = merged.split(one, DOCUMENTS)
    parts = [topic_of(split, on(kind)) for kind in (0, 1)]
    assert [t.size for t in split.topics if t.id in parts] == [40, 40]
    others = [d for d in DOCUMENTS if d["kind"] > 1]
    assert split.assign(others) == topic_set.assign(others)
    for each in later(split):
        assert [topic_of(each, on(kind)) for kind in (0, 1)] == parts
    again = split.merge(three, parts[0]).split(three, DOCUMENTS)
    assert len({topic_of(again, on(kind)) for kind in range(3)}) == 3


def test_bad_splits_and_moves_are_refused(topic_set):
    topic = topic_of(topic_set, on(0))
    own = topic_set.update(DOCUMENTS, categories=[Category("Mine", on(0))])
    for change, message in [
        (lambda: topic_set.split(topic, on(1)), "does not divide"),
        (lambda: topic_set.split(topic, [on(0)[0] | {"id": n} for n in range(30)]), "too alike"),
        (lambda: own.split(topic_of(own, on(0)), DOCUMENTS), "is a category"),
        (lambda: topic_set.split("nothing", DOCUMENTS), "no topic"),
        (lambda: topic_set.move(on(0), "nothing"), "no topic"),
        (lambda: topic_set.move([], topic), "at least one"),
    ]:
        with pytest.raises(InputError, match=message):
            change()


def test_moved_documents_stay_and_their_like_follow(topic_set):
    target = max(topic_set.topics, key=lambda topic: len(topic.children)).id
    moved = with_secrets(documents_on([0], 15, seed=5))
    after = topic_set.move(moved, target)
    others = [d for d in DOCUMENTS if d["kind"]]
    assert after.assign(others) == topic_set.assign(others)  # with their sub-topics
    for each in later(after):
        assert each.assign(moved) == [(target,)] * 15
        assert topic_of(each, on(0)) == target != topic_of(each, on(1))
        assert b"secret" not in each.to_bytes()


def test_a_moved_document_is_known_after_an_edit_and_can_be_moved_again(topic_set):
    one, two, three = (topic_of(topic_set, on(kind)) for kind in range(3))
    hit, edited = ({"_index": "a", "_id": "1", "_source": on(kind)[0]} for kind in (0, 3))
    moved = topic_set.move([hit], two)
    assert moved.assign([hit, edited, edited | {"_index": "b"}])[:2] == [(two,)] * 2
    assert moved.assign([edited | {"_index": "b"}]) == topic_set.assign([edited])
    assert moved.assign(on(2)) == topic_set.assign(on(2))
    assert moved.move([hit], three).assign([hit]) == [(three,)]
    assert moved.merge(three, two).relearn(DOCUMENTS).assign([hit]) == [(three,)]
    assert moved.hide(two).assign([hit]) == [()]
    unknown = {"text": word(99, 0)}
    assert topic_set.move([unknown], one).assign([unknown, {"text": ""}]) == [(one,), ()]


def test_documents_as_examples_keep_their_private_words(topic_set):
    categories = [Category("Mine", with_secrets(on(0))), Category("Few", on(1)[:3])]
    own = topic_set.update(DOCUMENTS, categories=categories)
    for each in later(own):
        found = {topic.label: topic for topic in each.topics}
        assert topic_of(each, on(0)) == found["Mine"].id and found["Few"].size == 40
        assert (found["Mine"].recall, found["Few"].recall) == (1, None)
        assert found["Mine"].precision is None  # chosen examples cannot show it
        assert b"secret" not in each.to_bytes()


def test_a_field_that_is_partly_filled_in_gives_categories():
    teams = {0: "Billing", 1: "Billing", 2: "Delivery"}
    documents = [
        d | {"team": teams[d["kind"]]} if d["kind"] in teams and n % 2 else d
        for n, d in enumerate(with_secrets(DOCUMENTS))
    ]
    documents.append(on(5)[0] | {"team": "secret of one document"})
    learnt = unbury.learn(documents, category_field="team")
    for each in later(learnt):
        found = {topic.label: topic for topic in each.topics}
        billing, delivery = found["Billing"], found["Delivery"]
        assert [topic_of(each, on(kind)) for kind in teams] == [billing.id] * 2 + [delivery.id]
        assert topic_of(each, on(3)) not in (None, billing.id, delivery.id)
        assert each.assign([on(0)[0] | {"team": ["delivery"]}]) == [(delivery.id,)]
        assert (billing.precision, billing.recall) == (1, 1)
        assert b"secret" not in each.to_bytes()
    assert learnt.update(documents) == learnt
    added = learnt.update([d | {"team": 7} for d in documents_on([3], 12, seed=3)])
    assert [t.label for t in added.topics if t.id == topic_of(added, on(3))] == ["7"]
    assert unbury.learn(DOCUMENTS, category_field="taem").warnings == [
        "No two documents have the same 'taem'."
    ]


def test_a_fields_rare_value_takes_few_documents_and_goes_once_it_is_corrected():
    routed = [d | {"team": "Billing"} if d["kind"] == 0 else d for d in DOCUMENTS]
    routed += documents_on([1], 300, seed=4)  # a large topic that has no category
    mistyped = [d | {"team": "Bililng"} for d in documents_on([1], 2, seed=5)]
    learnt = unbury.learn(routed + mistyped, category_field="team")
    assert 2 <= {topic.label: topic.size for topic in learnt.topics}["Bililng"] < 60
    labels = [topic.label for topic in learnt.relearn(routed).topics]
    assert "Billing" in labels and "Bililng" not in labels


def test_precision_allows_for_documents_of_no_category():
    """Topic 2 has no category, and shares some of the words of topic 0."""
    draw = random.Random(0)

    def text(kind):
        kinds = (0 if kind == 2 and draw.random() < 0.35 else kind for _ in range(4))
        own = [word(each if draw.random() < 0.7 else 99, draw.randrange(30)) for each in kinds]
        return " ".join([*own, word(99, draw.randrange(30))])

    documents = [{"id": n, "kind": min(n % 8, 2), "text": text(min(n % 8, 2))} for n in range(1600)]
    given = [
        d | {"team": f"Team {d['kind']}"} if d["kind"] < 2 and n % 3 == 0 else d
        for n, d in enumerate(documents)
    ]
    learnt = unbury.learn(given, category_field="team")
    [team] = [topic for topic in learnt.topics if topic.label == "Team 0"]
    unlabelled = [d for d in given if "team" not in d]
    paths = learnt.assign(unlabelled)
    taken = [d["kind"] for d, path in zip(unlabelled, paths, strict=True) if team.id in path]
    true = taken.count(0) / len(taken)
    assert true < 0.7 and team.precision == pytest.approx(true, abs=0.2)


def test_a_value_that_only_copies_have_is_no_category():
    copies = [on(0)[0] | {"id": n, "team": "secret of one document"} for n in range(2)]
    assert b"secret" not in unbury.learn(DOCUMENTS + copies, category_field="team").to_bytes()


def test_a_move_takes_along_neither_a_moved_copy_nor_other_documents_without_text(topic_set):
    one, two = (topic_of(topic_set, on(kind)) for kind in (1, 2))
    copies = [{"_index": "a", "_id": id_, "_source": on(0)[0]} for id_ in "12"]
    assert topic_set.move(copies[:1], one).move(copies[1:], two).assign(copies) == [(one,), (two,)]
    empty = [{"id": id_, "text": ""} for id_ in "12"]
    assert topic_set.move(empty[:1], one).assign(empty) == [(one,), ()]


def test_a_document_that_is_moved_before_it_is_seen_counts_once(topic_set):
    one, arrival = topic_of(topic_set, on(1)), {"id": "new", "text": word(99, 0)}
    updated = topic_set.move([arrival], one).update([arrival])
    assert [topic.size for topic in updated.topics if topic.id == one] == [41]


def test_held_out_figures_show_categories_that_cannot_be_told_apart():
    categories = [Category(name, documents_on([0], 30, seed)) for seed, name in enumerate("AB")]
    found = [t for t in unbury.learn(DOCUMENTS, categories=categories).topics if t.label in "AB"]
    assert len(found) == 2 and sum(topic.recall for topic in found) < 1.3
