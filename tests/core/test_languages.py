import subprocess
import sys
from dataclasses import replace

import pytest
from samples import topic_hits

import unbury
from unbury.core.text.identify import by_stop_words, main_language
from unbury.core.text.language import named

SENTENCES = {
    "english": "The train to the coast was late because of the snow",
    "dutch": "De trein naar de kust was te laat, want er lag sneeuw op het spoor",
    "portuguese": "O comboio para a costa atrasou-se por causa da neve no caminho",
    "irish": "Bhí an traein go dtí an cósta déanach mar gheall ar an sneachta",
    "russian": "Поезд к морю сильно опоздал, потому что всю ночь шёл снег",
    "hebrew": "הרכבת אל החוף איחרה בגלל השלג",
    "japanese": "海岸行きの電車は雪のために遅れました",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_the_commonest_language_of_a_mixed_list_wins(language):
    other = SENTENCES["dutch" if language == "english" else "english"]
    assert main_language([SENTENCES[language]]) == language
    texts = [other] * 6 + [SENTENCES[language]] * 12
    assert main_language([f"{n}. {text}" for n, text in enumerate(texts)]) == language


@pytest.mark.parametrize("texts", [[], [""], ["12 34", "?"], ["\ud800\0"], ["sedan"] * 9])
def test_too_little_to_tell_counts_as_english(texts):
    assert main_language(texts) == "english"


def test_one_foreign_stop_word_tells_no_language():
    assert by_stop_words(["der", "hund", "und", "die", "katze"], "english") == "german"
    assert by_stop_words(["die", "hard"], "english") is None


@pytest.mark.parametrize(
    ("word", "extra"),
    [
        ("China", "Air China bank opens"),
        ("war", "Soldiers die, war widens"),
        ("war", "Der Zug ist nicht in die Stadt gekommen und war spät"),
    ],
)
def test_an_english_word_stays_one_though_another_language_stops_it(word, extra):
    titles = [f"Fresh {word} {news}" for news in ("talks", "protest", "toll", "report", "photos")]
    result = unbury.cluster([{"text": text} for text in (*titles, extra)] + topic_hits())
    [topic] = [cluster for cluster in result.clusters if 1 in cluster.ranks]
    assert word in topic.label and {*range(1, 6)} <= {*topic.ranks} and not result.warnings


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("iw", "hebrew"),
        ("HE", "hebrew"),
        ("nb", "norwegian"),
        ("ChineseT", "chinese"),
        ("jw", "javanese"),
        ("Scots_Gaelic", "scots_gaelic"),
        ("tlh", "x_klingon"),
        ("x_runic", "x_runic"),
    ],
)
def test_names_and_codes(given, name):
    assert named(given) == name


@pytest.mark.parametrize("language", ["norwegian_n", "x_runic", "x_pig_latin", "afar"])
def test_a_space_in_any_language_that_was_ever_stored_works(language):
    space = replace(unbury.fit(topic_hits(), language="afar"), language=language)
    assert len(unbury.cluster(topic_hits(), space=space).clusters) == 3


def test_clustering_in_a_known_language_loads_no_model_and_no_scikit_learn():
    code = f"""
import sys, unbury, unbury.cli.commands, unbury.workflows.clustering
hits = [{{"text": text}} for text in {[*SENTENCES.values()]!r}]
unbury.cluster(hits, language="dutch")
unbury.cluster(hits[:1])
assert not {{"py3langid", "sklearn"}} & {{*sys.modules}}
"""
    subprocess.run([sys.executable, "-c", code], check=True)
