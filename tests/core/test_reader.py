"""Result lists and topic sets read alike, and leave out only what many documents repeat."""

import random

import pytest
from grouped_hits import hits_of
from samples import topic_hits
from test_mail import ORDINARY

import unbury
from unbury.core.analysis import analyse_hits
from unbury.core.hits.documents import read_texts
from unbury.core.text.terms import analyse
from unbury.core.tuning import TUNING
from unbury.settings import Settings

FOOTER = "This message is confidential and meant only for the person to whom it is addressed"
KINDS = [
    "Otter - river mammal | Field Guide ... Otters hunt eels at dusk. Read more",
    "Ferry fares rise\n\nFares go up in May, the harbour board said.\n\nPhoto: Ida Thorn",
    "Has anyone flashed this modem?\n\nMine hangs.\n\nNed Varley\nDept. of Physics, Room 12",
    "How to sort a map by value in Kotlin?",
    "Hello, my transfer has not arrived. Thank you, Priya",
    "libquill: font shaping library\n\nThis package contains:\n * headers\n * manual pages",
    "the boundary layer on a swept wing .\nsummary\ntransition was delayed by suction .",
    *ORDINARY,
]


def words_read(hits, space=None):
    """Each hit's content words, and what they would be if nothing were left out."""
    read = read_texts(hits, None)
    terms = analyse_hits(read, "", space, None, Settings(), TUNING).terms
    whole = analyse([hit["text"] for hit in hits], terms.vocabulary)
    return words_of(terms), words_of(whole)


def words_of(terms):
    stems, hit = terms.stems_from(0), terms.tokens.hit
    words = (terms.term[terms.content & (hit == n)] for n in range(terms.shape[0]))
    return [{stems[term] for term in each if stems[term].isalpha()} for each in words]


@pytest.mark.parametrize("has_space", [False, True])
@pytest.mark.parametrize("copies", [1, 12])
def test_ordinary_documents_lose_no_word_even_if_they_are_sent_often(copies, has_space):
    hits = hits_of({"a": KINDS * copies})
    read, whole = words_read(hits, unbury.fit(hits) if has_space else None)
    assert all(whole) and read == whole


def test_a_line_that_belongs_to_one_subject_stays():
    hits = topic_hits(20)
    subject = hits[0]["id"].split("-")[0]
    for hit in hits:
        hit["text"] += "\nSafety Recall" * hit["id"].startswith(subject)
    read, whole = words_read(hits)
    assert read == whole


def signed(hits):
    return [{**hit, "text": f"{hit['text']}\n\n{FOOTER}"} for hit in hits]


def test_a_space_knows_the_footer_in_a_list_too_short_to_show_it():
    space = unbury.Space.from_bytes(unbury.fit(signed(topic_hits(30))).to_bytes())
    hits = topic_hits(seed=1)[:2]
    assert words_read(signed(hits), space)[0] == words_read(hits, space)[1]
    assert all("confidenti" in words for words in words_read(signed(hits))[0])
    assert b"confidenti" not in space.to_bytes()


@pytest.mark.parametrize("seed", range(3))
def test_with_a_space_a_hit_is_read_as_it_is_alone_and_in_a_topic_set(seed):
    collection = signed(topic_hits(30)) + hits_of({"a": KINDS})
    space, hits = unbury.fit(collection), random.Random(seed).sample(collection, 40)
    listed = words_read(hits, space)[0]
    assert listed == [words_read([hit], space)[0][0] for hit in hits]
    reader = unbury.learn(collection, space=space)._model.reader
    assert listed == words_of(reader.text_reader.read([*reader.texts(hits)]))


def test_the_space_decides_whether_its_hits_are_a_log():
    lines = hits_of({"a": [f"Disk {100 + n} was mounted in {n + 200} ms" for n in range(30)]})
    [cluster] = unbury.cluster(lines[:2], space=unbury.fit(lines, language="en")).clusters
    assert cluster.label == "Disk … was mounted in"
    prose = unbury.cluster(lines, space=unbury.fit(topic_hits()))
    assert "Disk … was mounted in" not in [cluster.label for cluster in prose.clusters]


def test_prose_hits_have_topics_in_a_space_of_mostly_log_lines():
    lines = hits_of({"a": [f"Disk {100 + n} was mounted in {n + 200} ms" for n in range(200)]})
    result = unbury.cluster(topic_hits(), space=unbury.fit(lines + topic_hits(20, seed=1)))
    assert len(result.clusters) == len({hit["id"].split("-")[0] for hit in topic_hits()})
    assert not result.rare
