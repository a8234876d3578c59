"""An empty or poor result says why, in one line."""

import re

import pytest
from grouped_hits import hits_of
from samples import topic_hits

import unbury
from unbury.core.text.vocabulary import Vocabulary

GOOD = hits_of(
    {
        "tea": [
            "The green tea leaves",
            "An iced green tea",
            "A pot of green tea",
            "Green tea shops",
        ],
        "kite": ["The box kite plans", "Flying a box kite", "Box kite string", "A red box kite"],
    }
)
GERMAN = [
    {"text": f"Der Zug nach {town} ist heute nicht mit dem Gleis verbunden"}
    for town in ("Ulm", "Kiel", "Bonn", "Jena")
]
STRANGERS = [{"text": text} for text in ("Violin lessons", "Granite quarry", "Otter tracks")]


@pytest.mark.parametrize(
    ("hits", "options", "said"),
    [
        (STRANGERS, {}, "No clusters: no two hits share a word"),
        (GOOD[:1], {}, "needs 2 hits, and the list has 1"),
        (GOOD, {"min_size": 5}, "lower --min-size"),
        ([{"body": "", "n": 1}] * 3, {}, "3 of 3 hits have no text .* --field .*: body, n."),
        (GERMAN, {"language": "english"}, "seem to be in german.* --language german"),
        (GERMAN, {"space": unbury.fit(GOOD)}, "seem to be in german.* Fit a space"),
        (STRANGERS, {"space": unbury.fit(GOOD)}, "knows only 0% .*unbury fit"),
    ],
)
def test_the_cause_is_named(hits, options, said):
    [line] = unbury.cluster(hits, **options).warnings
    assert "\n" not in line and re.search(said, line)


@pytest.mark.parametrize("hits", [GOOD, GERMAN, []])
def test_a_good_result_and_an_empty_list_are_silent(hits):
    assert unbury.cluster(hits).warnings == []


def test_known_words_is_zero_if_none_is_known():
    assert unbury.cluster(STRANGERS, space=unbury.fit(GOOD)).known_words == 0


def test_a_language_code_may_have_a_region_and_an_unknown_one_is_explained():
    assert unbury.cluster(GERMAN, language="de-CH").language == "german"
    with pytest.raises(unbury.InputError, match="ISO 639-1 code, such as german or de"):
        unbury.cluster(GERMAN, language="xx")


def test_no_space_is_blamed_when_threads_each_made_the_bare_vocabulary(monkeypatch):
    monkeypatch.setattr("unbury.core.text.collection.bare", Vocabulary)
    result = unbury.cluster(topic_hits())
    assert (result.known_words, result.warnings) == (1.0, [])
