"""Log lines are grouped by their template."""

import random
import uuid

import pytest
from grouped_hits import groups_in, hits_of, labels_of
from hypothesis import given, settings, strategies as st

import unbury
from unbury.core.logs.detection import find_log
from unbury.core.text.words import tokenize_in

USERS = ["alice", "bob", "carol", "dave", "erin", "root"]
LINES = {  # a statement, and its label
    "slow": (
        "{time} ERROR Request {uuid} timed out after {n}ms",
        "error request … timed out after",
    ),
    "refused": ("Connection refused by {ip}:{n}", "connection refused by"),
    "reset": ("Connection reset by {ip}:{n}", "connection reset by"),
    "ssh": ("Failed password for {user} from {ip} port {n}", "failed password for … from … port"),
    "pay": ("Payment {n} failed with code {code}", "payment … failed with code"),
    "in": ("User {user} logged in", "user … logged in"),
    "out": ("User {user} logged out", "user … logged out"),
    "denied": (
        "Cannot open /home/{user}/a.txt: permission denied",
        "cannot open … permission denied",
    ),
    "absent": ("Cannot open /home/{user}/a.txt: no such file", "cannot open … no such file"),
    "trace": ("CartException: empty\n\tat shop.{user}.add(Cart.java:{n})", "cartexception: empty"),
    "web": (
        '{ip} - {user} [12/Mar/2026:10:01:02] "GET /{user}?q={user} HTTP/1.1" {status} {n}',
        "get",
    ),
    "oom": ("Mar  3 10:11:12 {user} kernel: Killed process {n} ({user})", "kernel: killed process"),
    "gate": ("Gateway returned 502 in {n} ms", "gateway returned 502 in"),
}


def is_log(texts):
    return find_log(texts, tokenize_in(texts, "english")) is not None


def printed(names=LINES, each=12, seed=0):
    draw = random.Random(seed)

    def line(statement, number):
        return statement.format(
            time=f"2026-03-14T09:{draw.randint(10, 59)}:{draw.randint(10, 59)}Z",
            uuid=uuid.UUID(int=draw.getrandbits(128)),
            n=draw.randint(1000, 60_000),
            ip=f"10.0.{draw.randint(0, 255)}.{draw.randint(1, 254)}",
            user=draw.choice(USERS),
            code=["E4012", "E7305"][number % 2],
            status=[200, 404, 503][number % 3],
        )

    return {name: [line(LINES[name][0], n) for n in range(each)] for name in names}


@pytest.mark.parametrize("seed", range(3))
def test_each_template_is_one_topic_named_by_its_words(seed):
    assert labels_of(printed(seed=seed), language="en") == {n: line[1] for n, line in LINES.items()}


def test_repeated_codes_are_the_sub_topics():
    clusters = unbury.cluster(hits_of(printed()), language="en").clusters
    children = {child.label: len(child.ids) for c in clusters for child in c.children}
    assert children == {
        "code E4012": 6,
        "code E7305": 6,
        "HTTP 200": 4,
        "HTTP 404": 4,
        "HTTP 503": 4,
    }


def test_a_line_that_occurs_once_is_rare():
    once = {"once": ["Kernel panic in module zfs", "Connection aborted by 10.0.0.1:80"]}
    hits = hits_of(printed(["refused", "reset"]) | once)
    result = unbury.cluster(hits, language="en")
    assert result.rare == result.to_dict()["rare"] == ["once-0", "once-1"]
    assert [hits[rank - 1]["id"] for rank in result.rare_ranks] == result.rare
    assert unbury.cluster(hits, language="en", top=1).rare == result.rare


def test_errors_that_differ_in_one_word_never_merge():
    verbs = ["open", "read", "parse", "lock", "move", "copy", "sign", "pack", "scan", "load"]
    groups = {verb: [f"Failed to {verb} the file {n}" for n in (17, 290)] for verb in verbs}
    assert labels_of(groups) == {verb: f"failed to {verb} the file" for verb in verbs}


def test_a_word_that_takes_many_values_is_a_variable_even_in_an_error():
    towns = [one + other for one in ("nor", "sou", "eas", "wes", "mid") for other in "abcd"]
    groups = {"a": [f"Sync of depot {town} failed at step {n}" for town in towns for n in (1, 20)]}
    assert labels_of(groups, language="en") == {"a": "sync of depot … failed at step"}


def test_fields_of_one_word_do_not_split_a_template():
    groups = {
        name: [{"message": t, "level": "ERROR", "host": USERS[n % 6]} for n, t in enumerate(texts)]
        for name, texts in printed(["refused", "reset"]).items()
    }
    assert labels_of(groups, language="en") == {name: LINES[name][1] for name in groups}


def test_prose_beside_log_lines_has_its_own_topics():
    prose = {
        "tea": ["Green tea leaves", "Iced green tea", "A pot full of green tea", "Green tea shops"],
        "kite": ["Box kite plans", "Flying a box kite", "Box kite string", "Red box kite"],
    }
    labels = labels_of(printed(["reset"]) | prose, language="en")
    assert labels == {"reset": "connection reset by", "tea": "green tea", "kite": "box kite"}


def test_what_people_often_repeat_is_no_log():
    groups = {
        "printer": ["Printer not printing", "The printer is not on", "My printer 2 failed"] * 4,
        "badge": ["Badge not accepted", "No badge for the gate", "I lost badge 17"] * 4,
    }
    assert labels_of(groups) == {"printer": "printer", "badge": "badge"}


def test_settings_hold_for_templates():
    hits = hits_of(printed(["pay", "reset"]) | printed(["refused"], each=3))
    options = {"banned_labels": ["payments"], "subtopics": False, "min_size": 4}
    result = unbury.cluster(hits, language="en", **options)
    assert [(c.label, c.children) for c in result.clusters] == [
        ("failed with code", []),
        ("Connection reset by", []),
    ]
    assert groups_in(result.rare) == {"refused"}


def test_the_boilerplate_rule_leaves_a_template_to_the_other_methods():
    long = "Replica {} could not catch up with its primary and was taken out of the set"
    hits = hits_of({"a": [long.format(f"r{n}x{n}") for n in range(20)]} | printed(["reset"]))
    clusters = unbury.cluster(hits, language="en", method="lingo").clusters
    assert any(groups_in(c.ids) == {"a"} and len(c.ids) == 20 for c in clusters)


WORDS = st.sampled_from(
    ["error", "user", "bob", "eve", "ann", "7", "404", "a=b", "[x]", "ms", ":", "Mar"]
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=5).map(" ".join), max_size=15))
def test_every_line_is_in_one_template_or_rare(texts):
    hits = hits_of(printed(["reset"], each=200) | {"any": texts})
    result = unbury.cluster(hits, language="en")
    placed = [id_ for cluster in result.clusters for id_ in cluster.ids] + result.rare
    assert sorted(placed) == sorted(hit["id"] for hit in hits if hit["text"].strip(": "))
    both = [each for cluster in result.clusters for each in (cluster, *cluster.children)]
    assert len({c.label for c in both}) == len({c.id for c in both}) == len(both)


@pytest.mark.parametrize("line", ["region=us took {}ms to reply", "us\x1ereply took {}ms in all"])
def test_a_value_that_looks_like_a_pronoun_hides_no_log(line):
    assert is_log([line.format(number) for number in range(20)])


@pytest.mark.parametrize(
    "statement",
    [
        "Solid oak {thing} in natural finish, {n}0 cm",
        "Used {thing} for sale in Leeds, up to £{n}00",
        "{n} drawer {thing} for rent in York",
        "Antique {thing} from 19{n}0 in good order",
    ],
)
def test_listings_with_a_size_or_a_price_are_no_log(statement):
    things = ["sofa", "table", "chair", "lamp", "desk", "bed", "rug", "shelf"]
    texts = [statement.format(thing=t, n=n) for t in things for n in range(4, 9)]
    assert not is_log(texts)


def numbered(*statements):
    return [{"text": each.format(1000 + 37 * n)} for n in range(12) for each in statements]


def labels_both_ways(hits):
    listed = {cluster.label for cluster in unbury.cluster(hits, language="en").clusters}
    assert listed == {topic.label for topic in unbury.learn(hits, language="en").topics}
    return listed


@pytest.mark.parametrize(
    "statement",
    [
        "डिस्क {} में त्रुटि हुई है",
        "ผู้ใช้ {} เข้าสู่ระบบ สำเร็จ",
        "பயனர் {} உள்நுழைவு தோல்வி அடைந்தது",
    ],
)
def test_combining_marks_are_part_of_a_word(statement):
    assert labels_both_ways(numbered(statement)) == {statement.format("…")}


@pytest.mark.parametrize("codes", [(1, -1), (-32601, -32700)])
def test_a_code_keeps_its_sign(codes):
    hits = numbered(*(f"Process {{}} exited with code {code}" for code in codes))
    for [topic] in unbury.cluster(hits).clusters, unbury.learn(hits).topics:
        assert topic.label == "Process … exited with code"
        assert {child.label for child in topic.children} == {f"code {code}" for code in codes}


@pytest.mark.parametrize("end", ["but could not be recorded", "with errors in some tables"])
def test_a_shortened_label_keeps_what_went_wrong(end):
    start = "Nightly backup {0} of the customer database to remote storage in Dublin completed"
    [label] = labels_both_ways(numbered(f"{start} {end} after {{0}} ms"))
    assert label.startswith("Nightly backup") and " ".join(end.split()[:3]) in label


@pytest.mark.parametrize(
    "form", ["\n  Job {{}} stopped: {}\n", '{{{{\n  "job": {{}},\n  "msg": "{}"\n}}}}']
)
def test_a_line_that_is_all_indented_is_no_stack_trace(form):
    causes = ["disk is full", "cannot reach database"]
    labels = labels_both_ways(numbered("Connection {} closed", *map(form.format, causes)))
    assert len(labels) == 3 and all(any(cause in label for label in labels) for cause in causes)
