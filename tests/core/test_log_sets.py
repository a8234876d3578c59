"""A topic set of log lines has a topic for each template."""

from grouped_hits import hits_of
from test_logs import LINES, printed

import unbury

PROSE = {
    name: [f"{name} {one} {other}" for one in words[:4] for other in words[4:]]
    for name, words in {
        "tea": ["green", "black", "iced", "mint", "leaves", "pot", "cup"],
        "kite": ["box", "stunt", "paper", "delta", "string", "tail", "wind"],
    }.items()
}


def learnt(groups, **options):
    return unbury.learn(hits_of(groups), language="en", **options)


def labels(topic_set, *texts):
    named = {n.id: n.label for topic in topic_set.all_topics for n in (topic, *topic.children)}
    return [[named[id_] for id_ in path] for path in topic_set.assign([{"text": t} for t in texts])]


def id_of(topic_set, label):
    return next(topic.id for topic in topic_set.topics if topic.label == label)


def test_later_lines_get_their_templates_topic_and_their_codes_sub_topic():
    topic_set = unbury.TopicSet.from_bytes(learnt(printed()).to_bytes())
    assert [topic.size for topic in topic_set.topics] == [12] * len(LINES)
    assert labels(
        topic_set,
        "User zoe logged out",
        "Payment 5 failed with code E7305",
        "Payment 5 failed with code E9999",
        "Gateway returned 503 in 8 ms",
        "Connection aborted by 10.0.0.1:80",
    ) == [
        ["User … logged out"],
        ["Payment … failed with code", "code E7305"],
        ["Payment … failed with code"],
        ["Gateway returned … in"],
        [],
    ]


def test_an_update_adds_templates_and_codes_and_moves_nothing():
    before = printed(["refused", "pay"])
    old = learnt(before)
    codes = {"new": [f"Payment {n} failed with code E1111" for n in range(3)]}
    new = old.update(hits_of(before | printed(["reset", "in"]) | codes))
    assert new.assign(hits_of(before)) == old.assign(hits_of(before))
    assert sorted(topic.size for topic in new.topics) == [12, 12, 12, 15]
    assert labels(new, "User zoe logged in", "Connection reset by 1.2.3.4:5", codes["new"][0]) == [
        ["User … logged in"],
        ["Connection reset by"],
        ["Payment … failed with code", "code E1111"],
    ]


def test_corrections_and_ids_outlast_learning_afresh():
    old = learnt(printed(["refused", "reset", "in", "out"]))
    refused, reset = id_of(old, "Connection refused by"), id_of(old, "Connection reset by")
    old = old.merge(refused, reset).pin(refused, "Network").hide(id_of(old, "User … logged in"))
    later = hits_of(printed(["reset", "in", "out"], seed=1))
    new = old.relearn(later, language="en")
    assert new.assign(later) == old.assign(later)
    assert labels(new, "Connection refused by 1.2.3.4:5", "User bob logged in") == [["Network"], []]


def test_categories_come_before_templates():
    category = unbury.Category("Network", ["Connection refused", "Connection reset"])
    topic_set = learnt(printed(["refused", "reset", "pay"]), categories=[category])
    assert labels(topic_set, "Connection reset by 1.2.3.4:5") == [["Network"]]


def test_prose_beside_log_lines_has_its_own_topics():
    topic_set = learnt(printed(["refused", "reset"]) | PROSE)
    found = labels(topic_set, "Connection reset by 1.2.3.4:5", "tea mint pot", "kite box tail")
    assert [path[0] for path in found] == ["Connection reset by", "tea", "kite"]


def test_no_variable_is_stored():
    data = learnt(printed(["ssh"]) | {"once": ["Failed password for quillon from 10.9.8.7 port 1"]})
    assert b"quillon" not in data.to_bytes()
