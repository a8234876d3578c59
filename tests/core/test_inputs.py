"""Odd lists and past-the-limit input, through the public call."""

import itertools
import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st
from samples import TOPICS, assert_topics_found, everything, shown_words, topic_hits, topics_of

import unbury
from unbury import limits

METHODS = ["topics", "cliques", "lingo"]
SPACE = unbury.fit(topic_hits(60, seed=1))
with_and_without_space = pytest.mark.parametrize("space", [None, SPACE], ids=["own", "stored"])


def assert_well_formed(result, hits):
    json.dumps(asdict(result), allow_nan=False)
    clusters = everything(result.clusters)
    assert (
        len({c.label.casefold() for c in clusters})
        == len({c.id for c in clusters})
        == len(clusters)
    )
    for cluster in clusters:
        assert cluster.label.strip()
        assert len(cluster.ids) == len(cluster.ranks) >= 2
        assert cluster.ranks == sorted(set(cluster.ranks))
        assert set(cluster.core_ranks) <= set(cluster.ranks) <= set(range(1, len(hits) + 1))
        assert all(set(child.ranks) <= set(cluster.ranks) for child in cluster.children)
    assert all(20 < rank <= len(hits) for rank in result.buried_ranks)
    if result.method == "topics":
        for one, other in itertools.combinations((set(c.ranks) for c in result.clusters), 2):
            assert len(one & other) <= 0.5 * len(one | other)


@with_and_without_space
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [0, 1, 2, 24])
def test_short_lists(size, method, space):
    hits = topic_hits()[:size]
    assert_well_formed(unbury.cluster(hits, method=method, space=space, explain=True), hits)


@with_and_without_space
@pytest.mark.parametrize("seed", range(10))
def test_three_plain_topics_of_eight_hits_are_found(seed, space):
    assert_topics_found(unbury.cluster(topic_hits(seed=seed), space=space))


FILLER = "Please subscribe to our newsletter. We value your privacy, and use cookies on this site."


@with_and_without_space
@pytest.mark.parametrize("numbered", [False, True])
def test_forty_copies_weigh_as_one(numbered, space):
    copies = [{"id": f"filler-{n}", "text": f"{FILLER} {n * numbered}"} for n in range(40)]
    result = unbury.cluster(copies + topic_hits(), space=space)
    assert_topics_found(result)
    assert [(topics_of(c), len(c.ids)) for c in result.clusters[3:]] == [({"filler"}, 40)]


def test_copies_with_titles_of_their_own_weigh_as_one():
    copies = [{"id": f"filler-{n}", "title": f"issue{n}", "text": FILLER} for n in range(40)]
    assert_topics_found(unbury.cluster(copies + topic_hits()))
    *topics, last = unbury.cluster(copies + topic_hits(), method="lingo").clusters
    assert topics_of(last) == {"filler"}
    assert {name for cluster in topics for name in topics_of(cluster)} == set(TOPICS)


@pytest.mark.parametrize("has_space", [False, True])
@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(
    "template",
    [
        "{}. " + FILLER,
        "{}. Copyright Acme Media. All rights reserved.",
        "Skip to main content Sign in Subscribe to our newsletter Search the site {}",
    ],
)
def test_a_repeated_header_or_footer_is_no_topic_and_no_label(template, every, has_space):
    hits, collection = topic_hits(), topic_hits(60, seed=1)
    for hit in hits[::every] + collection[::every]:
        hit["text"] = template.format(hit["text"])
    space = unbury.fit(collection) if has_space else None
    assert_topics_found(unbury.cluster(hits, space=space))
    for method in METHODS:
        result = unbury.cluster(hits, space=space, method=method, delta=0.6)
        assert not shown_words(result) & {"newsletter", "cookies", "privacy", "acme", "content"}


def test_the_text_after_a_large_inline_image_is_read():
    image = f'<img src="data:image/png;base64,{"A" * 300_000}">'
    assert_topics_found(
        unbury.cluster({**hit, "text": image + hit["text"]} for hit in topic_hits())
    )


def test_an_equal_id_or_text_never_mixes_hits_up():
    hits = [{"_id": "same", "_source": {"text": hit["text"]}} for hit in topic_hits()] * 2
    clusters = unbury.cluster(hits).clusters
    assert sorted(c.ranks for c in clusters) == [list(range(n, 49, 3)) for n in (1, 2, 3)]


@with_and_without_space
def test_unseen_words_pair_hits_only_if_they_share_them(space):
    strangers = [
        {"id": f"odd-{w}", "text": f"{w}ix {w}ox"} for w in ("qwer", "zxcv", "plok", "mnbv")
    ]
    named = [{"id": f"new-{w}", "text": f"Zorblax {w}"} for w in ("hjkl", "vbnm", "rtyu")]
    result = unbury.cluster(topic_hits() + strangers + named, space=space)
    assert "odd" not in {name for cluster in result.clusters for name in topics_of(cluster)}
    assert ("Zorblax", [hit["id"] for hit in named]) in [(c.label, c.ids) for c in result.clusters]
    assert all(math.isfinite(cluster.score) for cluster in result.clusters)
    assert unbury.cluster(strangers, space=space).clusters == []


def test_the_share_of_known_words_shows_a_stale_space():
    fresh = topic_hits(topics={"a": "kelp reef coral tide", "b": "oak elm birch maple"}, words=3)
    assert unbury.cluster(topic_hits(), space=SPACE).known_words == 1
    assert unbury.cluster(fresh, space=SPACE).known_words == 0
    assert unbury.cluster(fresh, space=unbury.fit([])).known_words == 0


SCRIPT = f"""
import samples, unbury
space = unbury.fit(samples.topic_hits(300, seed=2, words=5))
for method in {METHODS}:
    hits = samples.topic_hits(150)
    print(space.checksum, unbury.cluster(hits, space=space, method=method, explain=True))
"""


def test_the_hash_seed_and_thread_count_change_nothing():
    def output(number):
        env = os.environ | {"PYTHONHASHSEED": number, "OPENBLAS_NUM_THREADS": number}
        command = [sys.executable, "-c", SCRIPT]
        return subprocess.check_output(command, env=env, cwd=Path(__file__).parent)

    assert output("1") == output("2")


def test_threads_get_the_answers_given_alone():
    lists = [topic_hits(30, seed) for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda hits: unbury.cluster(hits, space=SPACE), lists))
    assert together == [unbury.cluster(hits, space=SPACE) for hits in lists]


@pytest.mark.parametrize("text", ["word ", "<p>word</p>", "<b ", "x", "a@", "&amp;"])
def test_a_huge_field_is_cut_and_counted(text):
    result = unbury.cluster(
        [{"id": "huge-0", "text": text * (30_000_000 // len(text))}, *topic_hits()]
    )
    assert result.truncated == 1
    assert_topics_found(result)


def test_a_list_with_too_much_text_shares_the_limit(monkeypatch):
    monkeypatch.setattr("unbury.core.hits.documents.MAX_LIST_CHARS", 24 * 100)
    result = unbury.cluster({**hit, "text": hit["text"] + " of" * 100} for hit in topic_hits())
    assert result.truncated == 24
    assert_topics_found(result)


def test_eighty_thousand_hits_are_clustered():
    topics = {
        name: f"{words} " + " ".join(f"{name}{n}" for n in range(30))
        for name, words in TOPICS.items()
    }
    result = unbury.cluster(topic_hits(26_667, topics=topics), space=SPACE)
    assert_topics_found(result, each=26_667)


def test_input_past_a_limit_is_refused():
    with pytest.raises(unbury.InputError, match="more than 100,000 hits"):
        unbury.cluster(itertools.repeat({"text": "endless"}))
    with pytest.raises(unbury.InputError, match="at most 20,000 hits"):
        unbury.cluster([{"text": "pair"}] * (limits.MAX_GRAPH_HITS + 1), method="cliques")
    deep = "text"
    for _ in range(5000):
        deep = {"a": [deep]}
    with pytest.raises(unbury.InputError, match="nested more than 100"):
        unbury.cluster([deep])


@pytest.mark.parametrize(
    ("hits", "options", "message"),
    [
        ("text", {}, "list of objects"),
        ([{}, "text"], {}, "Hit 2 is a str"),
        ([], {"metod": "lingo"}, "Did you mean 'method'"),
        ([], {"method": "stc"}, "Choose from: cliques, lingo, topics"),
        ([], {"tau": 0}, "tau must be above 0"),
        ([], {"stop_words": "the"}, "a list of words"),
        ([], {"space": "file"}, "unbury.fit"),
        ([{}], {"vectors": [[1], [2]]}, "one vector for each of the 1 hits"),
        ([{}, {}], {"vectors": [[1], [2, 3]]}, "all of one length"),
        ([{}], {"vectors": [[math.nan]]}, "vector of hit 1"),
        ([{}], {"vectors": "v"}, "No hit has the vector field 'v'"),
    ],
)
def test_a_wrong_call_names_its_cause(hits, options, message):
    with pytest.raises(unbury.InputError, match=message):
        unbury.cluster(hits, **options)


WORDS = ["the", "sedan", "Engine", "cubs", "atari", "trout", "salmon", "C++", "7", "漢字", "の"]
WORDS += ["<b>", "&amp;", "a@b.io", ".", "é", "\ud800", "\0"]
prose = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text()
leaves = st.none() | st.booleans() | st.integers() | st.floats() | prose
names = st.sampled_from(["id", "_id", "title", "text", "_source", "a.b", "score"]) | st.text(
    max_size=2
)
trees = st.recursive(leaves, lambda x: st.lists(x) | st.dictionaries(names, x), max_leaves=5)
documents = st.dictionaries(names, trees, max_size=3) | st.fixed_dictionaries({"text": prose})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(documents, max_size=30),
    prose,
    st.sampled_from(METHODS),
    st.sampled_from([None, SPACE]),
)
def test_any_list_of_json_documents_gives_a_well_formed_result(hits, query, method, space):
    result = unbury.cluster(hits, query=query, method=method, space=space, explain=True)
    assert_well_formed(result, hits)
