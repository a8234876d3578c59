from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import unbury
from unbury.core.analysis import analyse_hits
from unbury.core.groups import Group, Name
from unbury.core.hits.documents import read_texts
from unbury.core.labels.keywords import Groups, Keywords
from unbury.core.labels.namer import name_tree
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.classes import find_classes
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.core.tuning import TUNING
from unbury.settings import Settings

OTHERS = ["quarterly report is due", "new parking rules", "the meeting was moved"]
FISH = ["trout rise in the river", "salmon run up the river", "pike lurk in the river"]


def joined(text, language="english", **options):
    terms = analyse([text], bare(language))
    return len({*find_classes(terms, Settings(**options)).of_token[terms.content]}) == 1


def enriched(members, label, query="", **options):
    settings = Settings(explain=True, language="english", **options)
    read = read_texts([{"text": text} for text in [*members, *OTHERS]], None)
    analysed = analyse_hits(read, query, None, None, settings, TUNING)
    name = Name(label, analysed.terms.find([label])[0], {})
    group = Group(np.arange(len(members)), np.arange(2), 1, name)
    return name_tree(analysed, LabelRules(analysed, []), [group], settings)[0].extra


@pytest.mark.parametrize(
    "words", ["cars, automobile", "film, movies", "mouse, mice", "aluminium, aluminum"]
)
def test_words_with_one_main_sense_are_one(words):
    assert joined(words)
    assert not joined(words, wordnet=False)


@pytest.mark.parametrize(
    "words",
    ["painter, cougar", "car, machine", "java, coffee", "null, nothing", "a microphone for Mike"],
)
def test_other_words_are_not(words):
    assert not joined(words)


def test_wordnet_is_for_english_only():
    assert not joined("film, movie", language="german")


@pytest.mark.parametrize(
    ("members", "label", "broader"),
    [
        (FISH, "river", "fish"),
        (["oak woodland", "birch woodland", "woodland of pine and maple"], "woodland", "tree"),
        (["violin lessons", "flute lessons", "trumpet lessons"], "lessons", "musical instrument"),
        (["diabetes care", "care for asthma", "malaria care"], "care", "disease"),
        (["hockey tonight", "hockey scores", "more hockey"], "hockey", "sport"),
        (["a mouse nests", "mouse and rat", "the rat bit the mouse"], "mouse", "rodent"),
    ],
)
def test_members_that_share_a_kind_get_it(members, label, broader):
    assert enriched(members, label).broader == broader


@pytest.mark.parametrize(
    ("members", "label"),
    [
        (["the Sharks win", "a win for the Penguins", "the Panthers win"], "win"),
        (["wireless mouse", "mouse driver", "usb mouse"], "mouse"),
        (["decision trees", "deep decision trees", "pruned decision trees"], "decision trees"),
        (["hammer sale", "banana sale", "sale of ideas"], "sale"),
        (["trout news", "salmon news", "flood news", "tax news", "news of the day"], "news"),
    ],
)
def test_others_get_none(members, label):
    assert enriched(members, label).broader is None


def test_the_links_name_the_words_under_the_broader_term():
    assert set(enriched(FISH, "river").links) == {"trout → fish", "salmon → fish", "pike → fish"}


def test_the_broader_term_is_never_the_query_the_label_or_banned():
    assert enriched(FISH, "river", query="Fishes").broader is None
    films = ["Zodiac movie", "Zodiac documentary", "Zodiac, the new movie"]
    assert enriched(films, "Zodiac").broader == "movie"
    assert enriched(films, "Zodiac", query="film").broader is None
    assert enriched(FISH, "river", banned_labels=["fish"]).broader is None
    assert enriched([f"fish: {text}" for text in FISH], "fish").broader != "fish"


def test_synonyms_are_those_of_the_sense_in_use():
    assert enriched(["car sale", "car wash"], "car").synonyms == ["automobile", "auto", "motorcar"]
    assert "freeway" in enriched(["the pike is a toll road", "pike road jam"], "pike").synonyms
    assert enriched(["pike is a fish", "a fish like the pike"], "pike").synonyms == []
    assert "auto" not in enriched(["car sale", "car wash"], "car", banned_labels=["auto"]).synonyms


def test_every_method_is_enriched_and_threads_agree():
    texts = [*FISH, "river trout and salmon", *OTHERS, "parking rules change"]
    hits = [{"id": str(number), "text": text} for number, text in enumerate(texts)]

    def broader(method):
        result = unbury.cluster(hits, method=method, delta=0.3, language="english")
        return [cluster.broader for cluster in result.clusters if cluster.broader]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(broader, ["topics", "cliques", "lingo"] * 4)) == [["fish"]] * 12


def test_a_name_is_not_read_as_the_common_noun_without_a_clue():
    band = [f"a new record by the Mountain Goats, out in {month}" for month in ("May", "June")]
    found = enriched([*band, "a goat, and a second goat, led sheep"], "Mountain Goats")
    assert (found.broader, found.synonyms) == (None, [])
    herd = ["mountain goats climb", "mountain goats graze", "we saw mountain goats"]
    assert enriched(herd, "mountain goats").broader == "mammal"


def test_a_place_has_no_plural():
    members = ["sales in the Americas", "across the Americas", "the Americas and Asia"]
    found = enriched(members, "Americas")
    assert (found.broader, found.synonyms) == (None, [])


def test_a_word_is_read_in_the_form_that_the_members_use():
    fitted = unbury.fit([{"text": f"{word} news"} for word in ["trouting", "trout", "x", "y"] * 3])
    read = read_texts([{"text": text} for text in ["trouting", *FISH, *OTHERS]], None)
    settings = Settings(explain=True)
    for space in (None, fitted):
        analysed = analyse_hits(read, "", space, None, settings, TUNING)
        groups = Groups(analysed, [np.array([0, 4, 5]), np.array([1, 2, 3])])
        keywords = Keywords(analysed, LabelRules(analysed, []), groups, [-1, -1])
        [[trout]] = analysed.terms.find(["trout"])
        forms = keywords.form[keywords.word == trout]
        assert [analysed.terms.forms.words[form] for form in forms] == ["trouting", "trout"]


def test_members_that_hold_only_a_namesake_do_not_count_for_a_kind():
    scale = [f"from Celsius to degrees, table {letter}" for letter in "abcde"]
    members = [*scale, "a physicist made the scale"]
    assert enriched(members, "degrees", query="Fahrenheit").broader is None


def test_a_synonym_of_the_label_is_no_broader_term():
    words = ["actor", "comedy", "screenplay", "cinema", "actress", "documentary"]
    found = enriched([f"movies, and {word}" for word in words], "movies")
    assert "film" in found.synonyms
    assert found.broader == "entertainment"


def test_a_topic_of_both_film_and_music_is_entertainment():
    words = ["actor", "singer", "screenplay", "album", "actress", "concert", "comedy", "song"]
    assert enriched([f"{word} prizes" for word in words], "prizes").broader == "entertainment"
