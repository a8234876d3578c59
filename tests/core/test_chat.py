"""Handles, speakers, masks, fillers and polite formulas are no text, and compounds are split."""

import random
from dataclasses import replace

import pytest

import unbury
from unbury.core.text.collection import analyse_collection
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import Conventions, Vocabulary

FAULTS = {
    "printer": "jams on thick paper|prints grey stripes|is offline|smells hot|eats toner|beeps",
    "badge": "opens no door|snapped in half|shows an old photo|expired early|got lost|is faint",
    "salary": "came late|lacks the bonus|was taxed twice|went astray|is too low|needs a slip",
}
AGENTS = ["Ingrid", "Tomasz", "Wanjiru", "Paolo"]
WRAPPERS = {
    "handles": lambda text, draw: f"@{draw.choice(['HelpCo', 'it_desk', 'boss99'])} {text}",
    "retweets": lambda text, draw: draw.choice([f"RT @fan_{draw.randrange(9)}: {text}", text]),
    "transcripts": lambda text, draw: "{0}: Hi, this is {0}.\nCaller: {1}\n{0}: OK".format(
        draw.choice(AGENTS), text
    ),
    "crosses": lambda text, draw: f"{text} {draw.choice(['on XX/XX/2024', 'XXXX', 'xxxx-1234'])}",
    "brackets": lambda text, draw: (
        f"{draw.choice(['<EMAIL_ADDRESS>', '[NAME]', '{{url}}'])} {text}"
    ),
    "fillers": lambda text, draw: f"{draw.choice(['ugh', 'OMG', 'hey'])} {text} pls lol"[
        : draw.choice([-4, None])
    ],
}


def content(*texts, language="english", vocabulary=None):
    terms = analyse(texts, vocabulary) if vocabulary else analyse_collection(texts, language)
    tokens = terms.tokens
    kept = (terms.content & (tokens.hit == n) for n in range(len(texts)))
    return [" ".join(tokens.slices(tokens.text, flags.nonzero()[0])) for flags in kept]


def assert_topics(groups, **options):
    """In a list and in a topic set, each group is one topic that has its name."""
    hits = [{"id": f"{name}/{n}", "text": t} for name in groups for n, t in enumerate(groups[name])]
    clusters = unbury.cluster(hits, **options).clusters
    found = {c.label: sorted(name.partition("/")[0] for name in c.ids) for c in clusters}
    assert found == {name: [name] * len(texts) for name, texts in groups.items()}
    assert {topic.label for topic in unbury.learn(hits, **options).topics} == {*groups}


@pytest.mark.parametrize("kind", WRAPPERS)
def test_markup_makes_no_topic_and_no_label(kind):
    draw = random.Random(0)
    assert_topics(
        {
            name: [WRAPPERS[kind](f"my {name} {fault}", draw) for fault in faults.split("|")]
            for name, faults in FAULTS.items()
        }
    )


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("RT @ann_b: snow ahead, says @Met_Office", "snow ahead says"),
        (".@ann snow", "snow"),
        ("ART @ann", "ART"),
        ("Agent: good day. Customer: lamp broke", "good day lamp broke"),
        ("[10:02] Ann Lee: tea\n[10:03] Bo: cake, Ann\n[10:04] Ann Lee: fine", "tea cake Ann fine"),
        ("Ann: tea\nBo: cake, Ann\nAnn: fine", "tea cake fine"),
        ("Speaker 1: tea\nSpeaker 2: cake", "tea cake"),
        ("card XXXX-XXXX-1234 of <PERSON_2> [stuff deleted]", "card"),
    ],
)
def test_what_is_markup(text, read):
    assert content(text) == [read]


@pytest.mark.parametrize(
    "text",
    [
        "Python: sorting lists",
        "Error: disk full\nWarning: fan slow\nError: disk gone\nWarning: fan hot",
        "Colour: red\nSize: large\nWeight: low",
        "@Override ignored",
        "@lru_cache(maxsize) slow",
        "Windows RT tablet",
        "Super Bowl XXX",
        "XX chromosome",
        "[SOLVED] List<Person> crash",
        "[USER_NOT_FOUND] shown",
    ],
)
def test_what_only_looks_like_markup(text):
    assert content(text) == content(text, vocabulary=Vocabulary("english"))


def test_a_collection_of_code_keeps_all_its_at_words():
    assert content("@Override fails", "@Retryable loops")[1] == "Retryable loops"


def test_a_name_that_is_mostly_a_handle_is_always_one():
    texts = ["@Acme @help lamp"] * 5 + ["Acme lamp", *["help"] * 6]
    assert content(*texts)[5:7] == ["lamp", "help"]
    space = unbury.fit([{"text": f"{text} {n}"} for n, text in enumerate(texts)], language="en")
    stored = unbury.Space.from_bytes(space.to_bytes())
    assert content("acme lamp", vocabulary=stored.vocabulary) == ["lamp"]


def test_no_phrase_runs_across_markup():
    assert not analyse_collection(["late XXXX refund"], "english").tokens.joined.any()


def test_a_space_reads_later_texts_by_its_collection():
    space = unbury.fit([{"text": f"{name} broke"} for name in [*FAULTS, *FAULTS]], language="en")
    space = unbury.Space.from_bytes(space.to_bytes())
    assert content("@ann lol badge XXXX", vocabulary=space.vocabulary) == ["badge"]


def test_a_space_without_conventions_reads_as_it_was_fitted():
    vocabulary = Vocabulary("german", ["acme", "bitt", "dach"], {"acme": 0, "bitte": 1, "dach": 2})
    assert content("@acme bitte Dachziegel", vocabulary=vocabulary) == ["acme bitte Dachziegel"]
    vocabulary.conventions = Conventions(closed_compounds=True)
    assert content("Dachziegel Acmedach", vocabulary=vocabulary) == ["Dachziegel Acme dach"]
    vocabulary.conventions = replace(vocabulary.conventions, new_parts=True)
    assert content("Dachziegel", vocabulary=vocabulary) == ["Dach ziegel"]


def test_german_compounds_join_the_topic_of_their_part():
    groups = {
        "Fenster": "Fenster klemmt|Das Fenster zieht|Fenstergriff locker|Küchenfenster blind"
        "|Fensterrahmen morsch|Kellerfenster undicht",
        "Rechnung": "Rechnung fehlt|Rechnung doppelt|Rechnungsadresse ändern|Stromrechnung hoch"
        "|Rechnungsbetrag unklar|Schlussrechnung erbeten",
        "Schule": "Schule geschlossen|Die Schule brennt|Schulbus verspätet|Grundschule voll"
        "|Schulhof gefährlich|Musikschule teuer",
    }
    assert_topics({name: texts.split("|") for name, texts in groups.items()}, language="german")


def test_a_derived_word_and_a_common_name_stay_whole():
    words = "Freund freundlich Freundschaft Freundes Burg" + " Hamburg" * 9
    assert content(words, language="german") == [words]
    words = "Java script" + " JavaScript" * 9
    assert content(words) == [words]


def test_a_compound_is_split_in_every_spelling():
    texts = ["rail strike", "RailStrike today", "railstrike ends", "railstrike called"]
    vocabulary = unbury.fit([{"text": text} for text in texts], language="en").vocabulary
    assert content("RailStrike railstrike", vocabulary=vocabulary) == ["Rail Strike rail strike"]


def test_a_space_keeps_no_compound_of_a_single_text():
    texts = ["rail strike", "RailStrike or railstrike", "RailStrike or railstrike!"]
    assert not unbury.fit([{"text": text} for text in texts]).vocabulary.conventions.compounds


def test_a_query_is_split_as_the_hits_are():
    terms = analyse_collection(["Rechnung", "Rechnungsadresse", "Adresse"], "german")
    assert terms.find(["rechnungsadresse"]) == [terms.term[1:3].tolist()]


POLITE = {
    "japanese": (
        ["パスワード", "返品", "領収書"],
        "{}について教えてください|{}をご確認いただけますでしょうか|{}についてですが"
        "|すみません、{}の件です|{}をお願いいたします|{}はありますでしょうか",
    ),
    "thai": (
        ["รหัสผ่าน", "คูปอง", "ตู้เย็น"],
        "รบกวนช่วยดู{}ให้หน่อยค่ะ|สอบถาม{}ครับ|{}ต้องทำอย่างไรครับ|อยากทราบ{}ค่ะ|{}ได้ไหมคะ|สวัสดีครับ {}",
    ),
}


@pytest.mark.parametrize("language", [*POLITE, "japanese-morphological"])
def test_polite_formulas_make_no_topic(language):
    names, forms = POLITE[language.partition("-")[0]]
    extras = iter("春夏秋冬東西南北赤青白黒金銀山川海空")
    groups = {n: [f"{form.format(n)} {next(extras)}" for form in forms.split("|")] for n in names}
    assert_topics(groups, language=language)
