import random
import re
from itertools import pairwise

import pytest

import unbury
from unbury.core.lexicon.classes import find_classes
from unbury.core.lexicon.own import own_classes
from unbury.core.lexicon.synonyms import Rule, parse_synonyms
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.settings import Settings


def classes_of(texts, lines, language="english"):
    """The set of ideas in each text."""
    terms = analyse(texts, bare(language))
    of_token = find_classes(terms, Settings(synonyms=lines)).of_token
    return [{*of_token[terms.content & (terms.tokens.hit == n)]} for n in range(len(texts))]


def test_the_solr_format():
    lines = ["# a comment", "", " tv ,telly, ", "i-pod, i pod => ipod", r"1\,000 => a\=>b, \#1"]
    assert parse_synonyms(lines) == [
        Rule(["tv", "telly"], ["tv", "telly"]),
        Rule(["i-pod", "i pod"], ["ipod"]),
        Rule(["1,000"], ["a=>b", "#1"]),
    ]


@pytest.mark.parametrize("line", ["a => b => c", "a =>", "=> b", "a; b", "a\tb", "a -> b"])
def test_an_error_names_the_line(line):
    with pytest.raises(unbury.InputError, match=r"words\.txt, line 3: " + re.escape(repr(line))):
        parse_synonyms(["# a comment", "a, b", line], source="words.txt")


@pytest.mark.parametrize("seed", range(20))
def test_any_escaped_entry_is_read_back(seed):
    draw = random.Random(seed)
    entries = ["".join(draw.choices("ab\\,=>#é", k=draw.randrange(1, 6))) for _ in range(3)]
    line = ", ".join(re.sub(r"[\\,=#]", r"\\\g<0>", entry) for entry in entries)
    assert parse_synonyms([line]) == [Rule(entries, entries)]


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        (["laptops", "Notebook"], ["laptop, notebook"]),
        (["NYC", "New York", "the Big Apple"], ["nyc, new york, big apple"]),
        (["heart attacks", "myocardial infarction"], ["heart attack, myocardial infarction"]),
        (["USA", "United States of America"], ["united states of america => usa"]),
        (["k8s", "kube"], ["k8s => kubernetes", "kube => kubernetes"]),
        (["tv", "telly", "television"], ["tv, television", "telly, television"]),
        (["tv", "telly"], ["tv, television", "telly, television"]),
        (["C#", "csharp"], [":-), smile", "c#, csharp"]),
    ],
)
def test_entries_become_one_idea(texts, lines):
    first, *others = classes_of(texts, lines)
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        (["NYC", "new. York"], ["nyc, new york"]),
        (["NYC", "York"], ["nyc, new york"]),
        (["cat", "car", "jaguar"], ["jaguar => cat, car"]),
        (["information technology", "it rains"], ["it, information technology"]),
        (["film", "movie", "foil"], ["film, foil"]),
    ],
)
def test_nothing_else_does(texts, lines):
    first, second, *_ = classes_of(texts, lines)
    assert first.isdisjoint(second)


@pytest.mark.parametrize(
    ("language", "texts", "line"),
    [
        ("german", ["Ärzte", "Doktoren"], "Arzt, Doktor"),
        ("russian", ["врачи", "доктора"], "врач, доктор"),
        ("chinese", ["电脑", "计算机"], "电脑, 计算机"),
    ],
)
def test_in_any_language(language, texts, line):
    first, second = classes_of(texts, [line], language)
    assert first == second


def test_a_cluster_carries_and_explains_them():
    texts = ["k8s upgrade", "kube outage", "k8s pricing", "garden tools", "tax return"]
    hits = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    options = {"synonyms": ["k8s, kube, kubernetes"], "wordnet": False, "explain": True}
    (cluster,) = unbury.cluster(hits, language="english", **options).clusters
    assert (cluster.label, cluster.ids) == ("k8s", ["0", "1", "2"])
    assert cluster.synonyms == ["kube", "kubernetes"]
    assert cluster.explanation.wordnet == ["k8s = kube"]


def test_a_phrase_longer_than_all_the_text_is_not_found():
    first, second = classes_of(["tea tea", "chai"], ["chai, tea tea tea tea tea"])
    assert first.isdisjoint(second)


@pytest.mark.parametrize("shape", ["one rule", "a chain", "repeats"])
def test_long_rules_make_one_idea_and_offer_a_bounded_list(shape):
    words = [f"w{number}x" for number in range(3000)]
    lines = {
        "one rule": [", ".join(words)],
        "a chain": [f"{later}, {earlier}" for earlier, later in pairwise(words)],
        "repeats": [f"w0x, {word}" for word in words] * 2,
    }[shape]
    (idea,) = own_classes(analyse([" ".join(words)], bare("english")), lines)
    assert sorted(entry.text for entry in idea) == sorted(words)
    assert all(0 < len(entry.synonyms) == len({*entry.synonyms}) < 50 for entry in idea)
