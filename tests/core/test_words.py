"""What a word is: codes, acronyms, negations, compounds and affixes."""

import random
import re
import uuid

import pytest
from grouped_hits import hits_of, labels_of
from hypothesis import given, settings, strategies as st

import unbury
from unbury.core.hits.documents import read_texts
from unbury.core.text.collection import analyse_collection
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare

JETS = {
    "737": [
        "Boeing 737 grounded",
        "Airline orders Boeing 737 jets",
        "Boeing 737 door",
        "The 737 is back",
    ],
    "747": ["Last Boeing 747 built", "Boeing 747 becomes a hotel", "A Boeing 747 museum opens"],
    "787": [
        "Boeing 787 battery worry",
        "Boeing 787 deliveries resume",
        "Inside a Boeing 787 cabin",
    ],
}
SERIES = {
    "wan": ["Norda WAN28281GB", "Norda WAN24100", "Norda WAN28209", "Norda WAN282X1"],
    "z": ["Norda Z50", "Norda Z6", "Norda Z7", "Norda Z30"],
    "tk": ["Norda TK-10", "Norda TK-12", "Norda TK-15", "Norda TK-40"],
}
TAGS = {
    "friday": ["#blackfriday deals", "Black Friday queues", "#BlackFriday haul", "#black_friday"],
    "null": [
        "NullPointerException in parser",
        "null pointer exception at start",
        "a nullPointerException",
    ],
    "tube": ["YouTube ads", "youtube is slow", "New YouTube layout"],
}
HEBREW = {
    "garden": ["הגינה פורחת באביב", "ישבנו בגינה אתמול", "גינה קטנה מאוד", "יצאתי מהגינה מוקדם"],
    "computer": ["המחשב נתקע שוב", "עבדתי במחשב שעות", "מחשב נייד חדש", "כבל למחשב נקרע"],
}
KOREAN = {
    "car": ["차가 고장났어요", "차를 팔았습니다", "차는 빠릅니다", "새 차의 색상"],
    "cat": ["고양이가 잠을 잔다", "고양이를 키웁니다", "고양이 사료 추천", "고양이는 귀엽다"],
    "school": ["학교에서 공부했다", "학교에 갔습니다", "학교는 멀어요", "학교까지 걸었다"],
}


def content(*texts, vocabulary=None, language="english"):
    read = read_texts([{"text": text} for text in texts], None).texts
    terms = analyse(read, vocabulary) if vocabulary else analyse_collection(read, language)
    held = (
        terms.forms.of_token[terms.content & (terms.tokens.hit == n)] for n in range(len(texts))
    )
    return [[terms.forms.words[form] for form in forms] for forms in held]


def test_a_repeated_number_is_a_term():
    assert labels_of(JETS, query="boeing") == {name: f"boeing {name}" for name in JETS}


@pytest.mark.parametrize(
    "text",
    [
        "stalled 30013ms",
        "stalled 250 s",
        "stalled 1.25s",
        "stalled 2,048.5MB",
        "stalled 2026-03-14T09:26:53.123Z",
        "stalled 10:30:15",
        "stalled 10.0.0.17",
        "stalled 3.25",
        "stalled 0x7ffe5367e044",
        "stalled 9f86d081884c7d65",
        "stalled 3fa85f64-beef-4562-b3fc-2c963f66afa6",
        "stalled ab:cd:ef:12:fa:ce",
        "stalled 2026-03-14T09:26:53Z",
        "stalled 2019",
    ],
)
def test_a_measure_or_an_identifier_is_no_term_even_if_repeated(text):
    assert content(*[text] * 5)[0] == ["stalled"]


def test_counters_and_ports_are_no_terms():
    texts = [f"batch {n % 8 + 1} port 8080" for n in range(40)]
    assert {word for words in content(*texts) for word in words} == {"batch", "port"}


def test_no_varying_part_reaches_a_label():
    draw = random.Random(0)
    extras = iter(["old", "damp", "loud", "tiny", "grey", "odd", "warm", "slow"])
    groups = {
        name: [
            f"{next(extras)} {name} {uuid.UUID(int=draw.getrandbits(128))} in {n % 2 + 1}00ms"
            for n in range(4)
        ]
        for name in ("printer", "kettle")
    }
    assert labels_of(groups) == {"printer": "printer", "kettle": "kettle"}


def test_a_code_that_most_members_lack_is_in_no_label():
    things = ["door", "drum", "hose", "pump", "seal", "valve", "filter"]
    texts = [f"Washer fault {code} near the {t}" for code, t in zip("1112345", things, strict=True)]
    hits = hits_of(
        {"washer": texts, "tea": ["Green tea leaves", "Green tea pot", "Iced green tea"]}
    )
    clusters = unbury.cluster(hits).clusters
    assert clusters
    for cluster in clusters:
        for code in re.findall(r"\d", cluster.label):
            assert 2 * sum(code in hits[rank - 1]["text"] for rank in cluster.ranks) > len(
                cluster.ids
            )


def test_a_space_keeps_codes_and_series_for_a_text_that_is_read_alone():
    space = unbury.fit(hits_of(JETS | SERIES | TAGS), language="english")
    texts = ["Boeing 747 lands", "Boeing 999", "Norda WAN555", "#BlackFriday"]
    read = content(*texts, vocabulary=space.vocabulary)
    assert read == [["boeing", "747", "lands"], ["boeing"], ["norda", "WAN"], ["black", "friday"]]
    assert read == [content(text, vocabulary=space.vocabulary)[0] for text in texts]


def test_acronyms_are_no_stop_words():
    groups = {
        "us": [
            "US tariffs rise",
            "Talks with the US stall",
            "US senate votes",
            "Visitors to US drop",
        ],
        "lunch": ["Join us for lunch", "Tell us about lunch", "Lunch is on us"],
        "it": ["IT budget cut", "Careers in IT", "School IT audit"],
    }
    assert labels_of(groups) == {name: name for name in groups}
    clusters = unbury.cluster(hits_of(groups), query="IT").clusters
    assert {cluster.label for cluster in clusters} == {"US", "lunch"}


def test_stress_and_shouting_make_no_acronyms():
    assert content("do NOT touch", "WHO BROKE IT THIS TIME") == [["touch"], ["broke", "time"]]


def test_negations_and_particles_stay_in_labels():
    groups = {
        "parcel": [
            "Parcel never arrived",
            "It never arrived",
            "Gift never arrived",
            "Has not arrived",
        ],
        "login": ["I can't log in", "Cannot log in since Monday", "can't log in on a phone"],
        "top": ["Top up is pending", "How do I top up", "top up by cheque", "my top-up vanished"],
        "work": [
            "Fan is not working",
            "Lamp not working",
            "not working today",
            "Bell isn't working",
        ],
    }
    expected = ["never arrived", "can't log in", "top up", "not working"]
    assert labels_of(groups) == dict(zip(groups, expected, strict=True))


def test_a_negation_may_follow_its_verb():
    groups = {
        "a": [
            "Der Drucker funktioniert nicht",
            "Die App funktioniert nicht",
            "Es funktioniert nicht",
        ],
        "b": [
            "Wochen und keine Erstattung",
            "Bis heute keine Erstattung",
            "Es gab keine Erstattung",
        ],
    }
    assert labels_of(groups, language="de") == {"a": "funktioniert nicht", "b": "keine erstattung"}


def test_a_denied_label_has_no_synonyms():
    texts = ["Sadly no car came", "Still no car", "There was no car", "Paid but no car"]
    [cluster] = unbury.cluster(hits_of({"a": texts})).clusters
    assert (cluster.label, cluster.synonyms, cluster.broader) == ("no car", [], None)


def test_camel_case_and_hashtags_match_their_words():
    expected = {"friday": "black friday", "null": "null pointer exception", "tube": "youtube"}
    assert labels_of(TAGS) == expected


def test_model_numbers_group_by_series():
    assert labels_of(SERIES, query="norda") == {name: f"norda {name}" for name in SERIES}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("evapo-\nration", ["evaporation"]),
        ("evapo- \r\n  ration", ["evaporation"]),
        ("evapo\xad\nration", ["evaporation"]),
        ("eﬃcient ﬂow", ["efficient", "flow"]),
        ("pre-\nand post-war", ["pre", "post", "war"]),
        ("Anglo-\nSaxon", ["anglo", "saxon"]),
        ("long-\nterm or long-term", ["long", "term", "long", "term"]),
    ],
)
def test_typesetting_is_undone(text, words):
    assert content(text) == [words]


@pytest.mark.parametrize("with_space", [False, True])
def test_affixes_hide_no_word(with_space):
    for groups, language, labels in (
        (HEBREW, "hebrew", ["גינה", "מחשב"]),
        (KOREAN, "korean", ["차", "고양이", "학교"]),
    ):
        space = unbury.fit(hits_of(groups), language=language) if with_space else None
        found = labels_of(groups, language=language, space=space)
        assert found == dict(zip(groups, labels, strict=True))


PIECES = [
    "RailStrike",
    "rail",
    "strike",
    "#railstrike",
    "IT",
    "error",
    "404",
    "AB12",
    "AB13",
    "AB14",
]
PIECES += [
    "not",
    "up",
    "İß",
    "ǅx",
    "차가",
    "ברכבת",
    "-\n",
    ".",
    "#",
    "\n--\n",
    "²",
    "٤٠٤",
    " ",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), max_size=8),
    st.sampled_from(["english", "korean", "hebrew"]),
)
def test_tokens_stay_in_order_inside_their_hits(texts, language):
    tokens = analyse_collection(texts, language).tokens
    assert len(tokens.folded) == len(tokens.text)
    assert (tokens.start < tokens.end).all() and (tokens.start[1:] > tokens.start[:-1]).all()
    assert (tokens.offsets[tokens.hit] <= tokens.start).all()
    assert (tokens.end < tokens.offsets[tokens.hit + 1]).all()
    result = unbury.cluster([{"text": text} for text in texts], language=language)
    assert all(cluster.label for cluster in result.clusters)


SPELT = ["BlackFriday", "blackfriday", "#blackfriday", "BlackfriDay", "black", "friday", "WAN77"]
SPELT += ["wan77", "a b c d e f", "Boeing", "747", "12", "IT", "it", "error"]
SPELT += ["גינה", "בגינה", "차가", "remboursées", "remboursees", "remboursé"]
SPELT += ["@ann", "RT", "XXXX", "<PERSON>", "\nAgent:", "\nBoeing:", "Boeingtür", "Kaltfriday"]
STOP_CODES = {"code": [f"error 5 en {place}" for place in ("casa", "red", "caja", "web", "sala")]}


@pytest.mark.parametrize("language", ["english", "hebrew", "korean", "french", "spanish", "german"])
def test_a_text_read_alone_is_read_the_same_in_any_batch(language):
    known = hits_of(JETS | SERIES | TAGS | HEBREW | KOREAN | STOP_CODES)
    space = unbury.fit(known, language=language)
    draw = random.Random(0)
    texts = [" ".join(draw.choices(SPELT, k=draw.randint(1, 4))) for _ in range(150)]

    def stems(batch):
        terms = analyse(batch, space.vocabulary)
        names, hit = terms.stems_from(0), terms.tokens.hit
        return [
            [names[t] for t in terms.term[terms.content & (hit == n)]] for n in range(len(batch))
        ]

    assert stems(texts) == [stems([text])[0] for text in texts]


def test_a_new_word_has_its_own_stem_where_a_code_is_a_stop_word_too():
    space = unbury.fit(hits_of(STOP_CODES | JETS), language="spanish")
    assert "5" in space.forms
    terms = analyse(["zorblax quux frobnik"], space.vocabulary)
    assert [terms.stems_from(0)[term] for term in terms.term] == ["zorblax", "quux", "frobnik"]


@pytest.mark.parametrize("mark", ['"', "\N{HEBREW PUNCTUATION GERSHAYIM}"])
def test_a_hebrew_acronym_is_one_word(mark):
    assert content(f'מנכ{mark}ל "חברה"', vocabulary=bare("hebrew")) == [['מנכ"ל', "חברה"]]


def test_a_percent_sign_in_the_next_field_is_no_unit():
    assert content(*[["Boeing 747", "% full"]] * 3) == [["boeing", "747", "full"]] * 3


@pytest.mark.parametrize("amount", ["2.5mg", "2,5mg", "2.4GHz", "10,000mAh", "1/2in", "802.11ac"])
def test_a_number_with_a_unit_stays_whole(amount):
    groups = {"a": [f"{brand} {amount} kit" for brand in ("Norda", "Orrow", "Tarn")]}
    assert labels_of(groups | JETS, query="boeing")["a"] == f"{amount} kit".lower()
