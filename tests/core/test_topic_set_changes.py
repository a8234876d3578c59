"""Updates, corrections and categories, and how they last."""

import random

import pytest
from made_up_topics import documents_on, flat, topic_of, word

import unbury
from unbury import Category, InputError, TopicSet


def on(kind):
    return documents_on([kind], 20, seed=9)


def nested(seed=0):
    """Topics 30 to 32 also draw on the words of topic 40, and so are its sub-topics."""
    common = documents_on([40], 180, seed)
    return [
        part | {"text": f"{word(40, 11)} {word(40, 12)} {shared['text']} {part['text'][:29]}"}
        for part, shared in zip(documents_on([30, 31, 32], 60, seed), common, strict=True)
    ]


DOCUMENTS = documents_on(range(10), 40) + nested()


@pytest.fixture(scope="module")
def topic_set():
    return unbury.learn(DOCUMENTS)


def labels(topic_set):
    return {topic.id: topic.label for topic in flat(topic_set.all_topics)}


@pytest.mark.parametrize("old", [DOCUMENTS, []], ids=["with the old", "only the new"])
def test_an_update_adds_a_new_topic_and_moves_nothing(topic_set, old):
    given = old + documents_on(range(10), 4, seed=1) + documents_on([20], 15, seed=1)
    updated = topic_set.update(given)
    assert labels(topic_set).items() < labels(updated).items()
    assert len(updated.topics) == len(topic_set.topics) + 1
    assert topic_of(topic_set, on(20)) is None
    assert topic_of(updated, on(20)) in labels(updated).keys() - labels(topic_set)
    assert updated.assign(DOCUMENTS) == topic_set.assign(DOCUMENTS)
    assert updated.update(given) == updated == TopicSet.from_bytes(updated.to_bytes())


def test_ordinary_nights_add_no_topic(topic_set):
    assert topic_set.update(DOCUMENTS[::-1]) == topic_set.update([]) == topic_set
    updated, documents = topic_set, list(DOCUMENTS)
    for night in range(1, 5):
        documents += documents_on(range(10), 10, seed=night)
        updated = updated.update(documents)
    assert labels(updated) == labels(topic_set)
    assert sum(t.size for t in updated.topics) == sum(map(bool, updated.assign(documents)))


def test_threads_that_are_mostly_recent_by_luck_are_no_new_topics():
    """There are more threads than a set has room for, as in a large index."""
    threads, broad = documents_on(range(100, 600), 12), documents_on(range(5), 1200)
    documents = [
        post | {"text": f"{shared['text']} {post['text']}"}
        for post, shared in zip(threads, broad, strict=True)
    ]
    random.Random(0).shuffle(documents)
    topic_set = unbury.learn(documents[:4000])
    updated = topic_set.update(documents + documents_on([20], 15))
    assert labels(updated).keys() - labels(topic_set) == {topic_of(updated, on(20))}


def test_a_topic_that_trickles_in_is_noticed(topic_set):
    documents = list(DOCUMENTS)
    for night in range(1, 5):
        documents += documents_on([20], 2, seed=night)
        topic_set = topic_set.update(documents)
    assert topic_of(topic_set, on(20))


def corrected(topic_set):
    first, second, hidden, pinned = (topic_of(topic_set, on(kind)) for kind in range(4))
    return topic_set.merge(first, second).hide(hidden).pin(pinned, "Mine"), first, hidden, pinned


@pytest.mark.parametrize(
    "later", ["same", "update", "relearn", "relearn without them", "without one"]
)
def test_corrections_last(topic_set, later):
    changed, first, hidden, pinned = corrected(topic_set)
    more = documents_on([*range(10), 20], 30, seed=2)
    if later == "update":
        changed = changed.update(DOCUMENTS + more)
    elif later == "relearn":
        changed = changed.relearn(more, granularity=2).relearn(DOCUMENTS)
    elif later == "relearn without them":
        changed = changed.relearn(documents_on(range(4, 10), 30, seed=2)).update(more)
    elif later == "without one":
        changed = changed.relearn(documents_on([0, *range(2, 10)], 30, seed=2)).update(more)
    changed = TopicSet.from_bytes(changed.to_bytes())
    assert [topic_of(changed, on(kind)) for kind in range(4)] == [first, first, None, pinned]
    assert [topic.id for topic in changed.all_topics if topic.hidden] == [hidden]
    assert hidden not in [topic.id for topic in changed.topics]
    assert [(t.id, t.label) for t in changed.topics if t.pinned] == [(pinned, "Mine")]
    assert topic_of(changed.hide(hidden, False), on(2)) == hidden
    with pytest.raises(InputError, match=f"merged into {first}"):
        changed.pin(topic_of(topic_set, on(1)), "Gone")


def test_a_merge_outlasts_the_absence_of_an_undivided_topic():
    topic_set = unbury.learn(DOCUMENTS, subtopics=False)
    first, second = topic_of(topic_set, on(0)), topic_of(topic_set, on(1))
    without = documents_on([0, *range(2, 10)], 30, seed=2)
    changed = topic_set.merge(first, second).relearn(without).relearn(without)
    assert topic_of(changed.update(without + documents_on([1], 30, seed=3)), on(1)) == first


def test_sub_topics_are_corrected_too(topic_set):
    documents, topic = nested(), topic_set.topics[0]
    one, two, three = (child.id for child in topic.children[:3])
    changed = topic_set.merge(one, two).hide(three)
    becomes = {(topic.id, two): (topic.id, one), (topic.id, three): (topic.id,)}
    wanted = [becomes.get(path, path) for path in topic_set.assign(documents)]
    assert changed.assign(documents) == wanted
    assert changed.topics[0].size == topic.size
    again = changed.relearn(DOCUMENTS).assign(documents)
    assert sum(a == b for a, b in zip(again, wanted, strict=True)) > 0.95 * len(wanted)


def test_any_corrections_leave_a_consistent_set(topic_set):
    draw = random.Random(0)
    for step in range(24):
        one, other = draw.sample(flat(topic_set.all_topics), 2)
        if step % 3 == 0 and one not in other.children:
            topic_set = topic_set.merge(one.id, other.id)
        topic_set = topic_set.hide(one.id, step % 4 == 1).pin(
            one.id, f"P{step}" if step % 2 else None
        )
        topic_set = topic_set.relearn(DOCUMENTS) if step % 8 == 7 else topic_set
        paths = topic_set.assign(DOCUMENTS)
        shown = {t.id: t.size for t in flat(topic_set.topics)}
        assert {id_ for path in paths for id_ in path} <= shown.keys()
        assert all(sum(id_ in path for path in paths) == size for id_, size in shown.items())


def test_a_topic_may_take_the_label_of_its_own_part(topic_set):
    topic = topic_set.topics[0]
    assert (
        topic_set.pin(topic.id, topic.children[0].label).topics[0].label == topic.children[0].label
    )


def test_wrong_corrections_name_their_cause(topic_set):
    topic, other = topic_set.topics[:2]
    for change, message in [
        (lambda: topic_set.hide("0123456789"), "no topic with the ID"),
        (lambda: topic_set.merge(topic.id), "at least two"),
        (lambda: topic_set.merge(topic.id, topic.id), "with itself"),
        (lambda: topic_set.merge(topic.children[0].id, topic.id), "is a sub-topic of"),
        (lambda: topic_set.pin(other.id, topic.children[0].label.upper()), "already has"),
        (lambda: topic_set.pin(other.id, " "), "must be some text"),
        (lambda: topic_set.with_ids({topic.id: other.id}), "Two topics would have"),
        (lambda: Category("Empty", []), "needs 1 to"),
        (lambda: Category("Text", "an example"), "list of texts"),
    ]:
        with pytest.raises(InputError, match=message):
            change()


def test_relearning_carries_ids_over_and_reuses_none(topic_set):
    kinds = [*range(1, 10), 20]
    relearnt = topic_set.relearn(documents_on(kinds, 30, seed=4))
    assert all(topic_of(relearnt, on(n)) == topic_of(topic_set, on(n)) for n in kinds[:-1])
    assert topic_of(relearnt, on(20)) not in labels(topic_set)


def test_ids_can_be_swapped(topic_set):
    one, other = topic_of(topic_set, on(0)), topic_of(topic_set, on(1))
    swapped = topic_set.with_ids({one: other, other: one})
    assert (topic_of(swapped, on(0)), topic_of(swapped, on(1))) == (other, one)


def category(label, kind):
    return Category(label, [document["text"] for document in documents_on([kind], 3, seed=7)])


def test_a_category_takes_its_like_and_follows_the_list(topic_set):
    learnt = unbury.learn(DOCUMENTS, categories=[category("Mine", 0)])
    added = topic_set.update(DOCUMENTS, categories=[category("Mine", 0)])
    mine = topic_of(learnt, on(0))
    for each in (learnt, added, added.update(on(1)), learnt.relearn(DOCUMENTS)):
        assert topic_of(each, on(0)) == mine != topic_of(each, on(1))
        assert [(t.label, t.size) for t in each.topics if t.id == mine] == [("Mine", 40)]
    assert added.update(DOCUMENTS, categories=[category("Mine", 0)]) == added
    assert topic_of(added.update(DOCUMENTS, categories=[category("Mine", 1)]), on(1)) == mine
    dropped = learnt.update(DOCUMENTS, categories=[])
    assert mine not in labels(dropped) and topic_of(dropped, on(0))


def test_a_dropped_category_stays_for_an_absent_topic_that_was_merged_into_it(topic_set):
    own = topic_set.update(DOCUMENTS, categories=[category("Mine", 0)])
    mine, others = topic_of(own, on(0)), documents_on([0, *range(2, 10)], 30, seed=2)
    absent = own.merge(mine, topic_of(own, on(1))).relearn(others)
    assert topic_of(absent.update(others, categories=[]).relearn(DOCUMENTS), on(1)) == mine


def test_a_category_waits_for_its_documents(topic_set):
    categories = [category("Later", 20)]
    waiting = topic_set.update(DOCUMENTS, categories=categories)
    assert (waiting.topics[-1].label, waiting.topics[-1].size) == ("Later", 0)
    arrived = waiting.update(documents_on([20], 20), categories=categories)
    assert topic_of(arrived, on(20)) == waiting.topics[-1].id


def test_a_category_keeps_its_label_from_a_learnt_topic(topic_set):
    label = topic_set.topics[0].label
    updated = topic_set.update(DOCUMENTS, categories=[category(label, 0)])
    assert labels(updated)[topic_of(updated, on(0))] == label
    assert len({topic.label for topic in updated.topics}) == len(updated.topics)


def test_a_flood_of_an_old_problem_makes_its_topic_rise():
    old = documents_on(range(8), 30)
    before = unbury.learn(old)
    variants = [
        d | {"text": f"{d['text']} {word(50 + n % 5, 0)} {word(50 + n % 5, 1)}"}
        for n, d in enumerate(documents_on([0], 400, seed=5))
    ]
    after = before.update(old + variants)
    assert {topic.id for topic in after.topics} == {topic.id for topic in before.topics}
    assert topic_of(after, variants) == topic_of(before, documents_on([0], 20, seed=6))
    assert after.topics[0].size > 400
