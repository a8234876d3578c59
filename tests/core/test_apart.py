"""Hits that share their words but differ in a code, a model number or a negation."""

import random

import pytest
from grouped_hits import hits_of, labels_of

import unbury

ASKED = [
    ["Seeing {} in the monthly report", "Why does my view raise {}?", "{} since the upgrade"],
    ["{} from a new laptop", "Cannot get past {} in the client", "Our app shows {} at startup"],
]
TEA = {"tea": ["Green tea leaves", "Green tea pot", "Iced green tea"]}
LAPTOPS = {"a": ["Dell 5520", "Dell 5530"], "b": ["Dell 7420", "Dell 7430", "Dell 7410"]}
DRY = [
    "Boots are waterproof and light",
    "Fully waterproof boots",
    "Great boots, waterproof on hikes",
    "Waterproof boots kept me dry",
    "Warm waterproof boots",
]
WET = [
    "Boots are not waterproof at all",
    "Sadly not waterproof, these boots",
    "The boots aren't waterproof in drizzle",
    "Nice colour but boots not waterproof",
    "Boots leak, not waterproof",
]


@pytest.mark.parametrize("lead", ["", "database error "])
@pytest.mark.parametrize(
    "codes",
    [
        ("ORA-00942", "ORA-01017"),
        ("ERR_4012", "ERR_7305"),
        ("HTTP-503", "HTTP-404"),
        ("CVE-2024-1234", "CVE-2024-5678"),
        ("E4012", "E7305"),
        ("0x80070005", "0xC000021A"),
    ],
)
def test_different_codes_are_apart_and_named(codes, lead):
    groups = {
        name: [text.format(lead + code) for text in texts]
        for name, code, texts in zip("ab", codes, ASKED, strict=True)
    }
    labels = labels_of(groups | TEA)
    assert codes[0].lower() in labels["a"] and codes[1].lower() in labels["b"]


@pytest.mark.parametrize("seed", range(20))
def test_no_hit_stands_under_the_code_of_others(seed):
    draw = random.Random(seed)
    codes = ["ORA-00942", "ORA-01017", "ORA-12154"]
    held = [code for code in codes for _ in range(draw.randint(2, 6))]
    hits = [{"text": f"{draw.choice(ASKED[0] + ASKED[1])}".format(code)} for code in held]
    for cluster in unbury.cluster(hits + hits_of(TEA), explain=True).clusters:
        if named := {code for code in codes if code in cluster.label}:
            assert {held[rank - 1] for rank in cluster.ranks} == named


@pytest.mark.parametrize("query", ["", "dell"])
def test_numbers_alone_make_a_series(query):
    assert labels_of(LAPTOPS, query=query, explain=True) == {"a": "dell 55xx", "b": "dell 74xx"}


def test_a_brand_with_one_series_stays_whole_unless_it_is_the_query():
    phones = {"n": ["Nokia 3310", "Nokia 3210", "Nokia 3510"]}
    assert labels_of(phones | LAPTOPS)["n"] == "nokia"
    assert labels_of(phones, query="nokia") == {"n": "nokia 3xxx"}


def test_years_pages_and_banned_brands_make_no_series():
    for word, first, second in (("Budget", 1990, 2010), ("Page", 110, 220)):
        hits = [{"title": f"{word} {n}"} for n in (first, first + 1, second, second + 1)]
        assert not unbury.cluster(hits, query=word).clusters
    assert not unbury.cluster(hits_of(LAPTOPS), banned_labels=["dell"]).clusters


@pytest.mark.parametrize(("dry", "wet"), [(4, 4), (5, 2), (2, 5)])
def test_hits_that_deny_a_word_are_apart_from_those_that_affirm_it(dry, wet):
    laces = ["Boots laces snapped", "Short laces on boots", "boots laces fray"]
    labels = labels_of({"dry": DRY[:dry], "wet": WET[:wet], "laces": laces}, query="boots")
    assert "waterproof" in labels["dry"] and "not" not in labels["dry"]
    assert labels["wet"] == "not waterproof"


def test_a_text_and_its_denial_are_apart_though_they_have_the_same_content_words():
    groups = {"yes": ["Would recommend"] * 3, "no": ["Would not recommend"] * 9}
    assert labels_of(groups | TEA) == {
        "yes": "recommend",
        "no": "not recommend",
        "tea": "green tea",
    }


def test_a_few_that_deny_the_label_do_not_stand_under_it():
    weathers = ["rain", "snow", "sleet", "hail", "fog", "storms", "mist", "showers", "spray"]
    groups = {"dry": [f"Boots stay waterproof in {w}" for w in weathers], "wet": WET[:2]}
    assert labels_of(groups | TEA, query="boots")["wet"] == "not waterproof"


def test_a_question_does_not_deny_its_subject():
    asked = ["Why isn't my parcel here", "Why hasn't my parcel moved"]
    groups = {"parcel": [*asked, "Parcel is late", "Lost parcel", "Where is the parcel"]}
    assert labels_of(groups | TEA)["parcel"] == "parcel"


def test_hits_that_are_free_of_something_are_apart_from_those_that_have_it():
    groups = {
        "free": [f"{kind} free of parabens" for kind in ("shampoo", "lotion", "cream", "soap")],
        "with": [f"{kind} with parabens" for kind in ("gel", "balm")],
    }
    labels = labels_of(groups | TEA)
    assert (labels["free"], labels["with"]) == ("free of parabens", "parabens")
