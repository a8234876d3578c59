"""Later documents, topics that die and return, and corrections whose subject is gone."""

import random

import pytest
from made_up_topics import documents_on, topic_of, word

import unbury
from unbury import Category, TopicSet


def on(kind):
    return documents_on([kind], 20, seed=9)


def untidy(kinds, each, seed):
    """Each has a few of its topic's many words, among words that all topics share."""
    draw = random.Random(seed)

    def text(kind):
        own = [word(kind, int(draw.expovariate(1 / 25))) for _ in range(5)]
        return " ".join(own + [word(99, int(draw.expovariate(1 / 150))) for _ in range(8)])

    return [{"id": f"{seed}n{k}n{n}", "text": text(k)} for n in range(each) for k in kinds]


def placed(topic_set, documents):
    return sum(map(bool, topic_set.assign(documents))) / len(documents)


def test_later_documents_are_placed_and_strangers_are_not():
    topic_set = unbury.learn(untidy(range(8), 100, seed=0))
    assert placed(topic_set, untidy(range(8), 50, seed=1)) > 0.85
    assert placed(topic_set, documents_on(range(50, 60), 10)) == 0


@pytest.mark.parametrize("top", [None, 6])
def test_a_moving_window_keeps_only_the_living_topics(top):
    nights = [documents_on([0, 1], 10, n) + documents_on([10 + n], 15, n) for n in range(12)]
    topic_set = unbury.learn([*nights[0], *nights[1], *nights[2]], top=top)
    first = topic_of(topic_set, on(10))
    topic_set = topic_set.pin(first, "Mine")
    for night in range(3, 12):
        window = [document for each in nights[night - 2 : night + 1] for document in each]
        topic_set = TopicSet.from_bytes(topic_set.update(window).to_bytes())
        assert topic_of(topic_set, on(10 + night))
    assert {path[0] for path in topic_set.assign(window)} == {t.id for t in topic_set.all_topics}
    assert topic_of(topic_set, on(10)) is None

    returned = topic_set.update(window + documents_on([10], 2, seed=50))
    assert topic_of(returned, on(10)) == first
    assert [topic.label for topic in returned.topics if topic.id == first] == ["Mine"]


def test_arrivals_alone_or_a_small_sample_retire_nothing():
    old = documents_on(range(5), 200) + documents_on([5], 8)
    topic_set = unbury.learn(old)
    rare = topic_of(topic_set, on(5))
    for night in range(1, 6):
        arrivals = documents_on(range(5), 10, seed=night)
        topic_set = topic_set.update(arrivals + old[:50] * (night % 2))
    assert topic_of(topic_set, on(5)) == rare


def test_the_caller_may_say_which_topics_have_documents():
    topic_set = unbury.learn(documents_on(range(4), 30))
    ids = [topic_of(topic_set, on(kind)) for kind in range(4)]
    updated = topic_set.hide(ids[3]).update(on(0), in_use=[ids[1]])
    assert {topic.id for topic in updated.all_topics} == {ids[0], ids[1], ids[3]}


def test_dead_log_templates_make_room():
    def lines(kinds, first=0):
        texts = ((k, n) for k in kinds for n in range(first, first + 30))
        return [
            {"id": f"{k}n{n}", "text": f"ERROR {word(k, 0)} {word(k, 1)} failed after {n} ms"}
            for k, n in texts
        ]

    topic_set = unbury.learn(lines([0, 1, 2]), top=3)
    assert "limit of 3" in topic_set.warnings[0]
    later = topic_set.update(lines([1, 2, 3]))
    assert topic_of(later, lines([3])) and not topic_of(later, lines([0]))
    returned = later.update(lines([2, 3]) + lines([0], first=30))
    assert topic_of(returned, lines([0])) == topic_of(topic_set, lines([0]))


def test_a_correction_does_not_pass_to_another_subject():
    topic_set = unbury.learn(documents_on(range(4), 40))
    pinned, hidden = topic_of(topic_set, on(0)), topic_of(topic_set, on(1))
    topic_set = topic_set.pin(pinned, "Mine").hide(hidden)

    def borrowing(kind, lender):
        documents = documents_on([kind], 40)
        borrowed = " ".join(word(lender, number) for number in range(3))
        return [d | {"text": f"{d['text'][:29]} {borrowed}"} for d in documents]

    others = borrowing(20, 0) + borrowing(21, 1) + documents_on([22, 23], 40)
    relearnt = topic_set.relearn(others)
    assert all(relearnt.assign(others))
    assert not {pinned, hidden} & {topic.id for topic in relearnt.all_topics}

    returned = relearnt.update(others + documents_on([0, 1], 30, seed=3))
    assert returned.assign(others) == relearnt.assign(others)
    assert sum(pinned in path for path in returned.assign(on(0))) > 10
    assert returned.assign(on(1)).count(()) > 10
    assert [topic.label for topic in returned.topics if topic.pinned] == ["Mine"]


def test_relearning_takes_vectors_of_a_new_length():
    def embedded(width):
        draw = random.Random(width)
        centres = [[draw.gauss(0, 1) for _ in range(width)] for _ in range(4)]
        return [
            d | {"v": [x + draw.gauss(0, 0.2) for x in centres[d["kind"]]]}
            for d in documents_on(range(4), 30)
        ]

    topic_set = unbury.learn(embedded(16), vectors="v")
    topic_set = topic_set.pin(topic_set.topics[0].id, "Mine")
    relearnt = topic_set.relearn(embedded(24), vectors="v")
    assert [p[0] for p in relearnt.assign(embedded(24))] == [
        p[0] for p in topic_set.assign(embedded(16))
    ]
    assert [topic.label for topic in relearnt.topics if topic.pinned] == ["Mine"]


def test_an_example_keeps_the_words_that_no_document_has():
    documents = documents_on(range(6), 40)
    example = f"The {word(0, 0)} holder has died"
    topic_set = unbury.learn(documents, categories=[Category("Bereavement", [example])])
    [category] = [topic for topic in topic_set.topics if topic.label == "Bereavement"]
    assert category.size == 0
    assert topic_set.assign([{"text": f"Sadly, the holder of this {word(0, 0)} died"}]) == [
        (category.id,)
    ]


def test_a_category_that_loses_its_example_is_named():
    first, second, third = (each["text"] for each in [*on(0)[:2], on(1)[0]])
    categories = [Category("First", [first, first, second]), Category("Second", [third, first])]
    documents = documents_on(range(6), 40)
    assert unbury.learn(documents, categories=categories).warnings == [
        "Example 2 of the category 'Second' goes to 'First'. Make their examples differ more."
    ]
    assert not unbury.learn(documents, categories=categories[:1]).warnings
