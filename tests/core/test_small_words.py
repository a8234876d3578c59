"""Negations stay in labels, and no list of function words takes a topic away."""

import pytest

import unbury
from unbury.core.labels.negations import denies
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import Vocabulary

OTHERS = [f"{thing} {kind}{n}" for thing in ("Nokia", "Lego") for n, kind in enumerate("abc")]


def topics(texts, language, **options):
    """Each label's texts, by number."""
    hits = [{"id": str(n), "text": text} for n, text in enumerate([*texts, *OTHERS])]
    result = unbury.cluster(hits, language=language, **options)
    return {c.label.lower(): sorted(map(int, c.ids)) for c in result.clusters}


DENIALS = [
    ("es", "no me funciona", "La app no me funciona|El cargador no me funciona|Ya no se funciona"),
    ("it", "non si accende", "Il forno non si accende|La luce non si accende|Non mi accende"),
    (
        "de",
        "lädt gar nicht",
        "App lädt leider nicht|Akku lädt gar nicht|Es lädt bei mir nicht",
    ),
    ("fr", "ne marche plus", "Le four ne marche plus|La lampe ne marche plus|Ça ne marche pas"),
    ("ru", "нельзя оплатить", "Нельзя оплатить картой|Нельзя оплатить заказ|Не могу оплатить"),
    ("tr", "stokta yok", "Kalem stokta yok|Defter stokta yok|Silgi stokta değil"),
    ("id", "tidak bisa login", "Saya tidak bisa login|Akun tidak bisa login|Belum bisa login"),
    ("ar", "لا يعمل", "الجهاز لا يعمل|الشاحن لا يعمل|الرابط لم يعمل"),
    ("hi", "नहीं मिला", "पैसा नहीं मिला|रिफंड नहीं मिला|ऑर्डर नहीं मिला"),
    ("zh", "没收到货", "没有收到货|一直没收到货|还未收到货物"),
    ("ja", "ログインできない", "朝ログインできない|昼ログインできなかった|夜ログインできない"),
    (
        "en",
        "free of parabens",
        "Oil free of parabens|Wax free from parabens|Gel free of parabens",
    ),
    ("en", "no signs of edema", "No evidence of edema|No signs of edema|Leg negative for edema"),
]


@pytest.mark.parametrize(("language", "label", "texts"), DENIALS)
def test_a_negation_that_all_members_have_stays_in_the_label(language, label, texts):
    assert topics(texts.split("|"), language).get(label) == [0, 1, 2]
    assert denies(label)


@pytest.mark.parametrize(
    ("language", "label", "texts"),
    [
        ("zh", "收到货", "有没有收到货|请问有没收到货物|你有沒有收到货啊"),
        ("fr", "coûte", "Il ne coûte que dix|Ça ne coûte que trois|Elle ne coûte qu'un euro"),
    ],
)
def test_half_a_negation_denies_nothing(language, label, texts):
    assert label in topics(texts.split("|"), language)


@pytest.mark.parametrize(
    ("language", "noun"),
    [
        ("de", "uhr"),
        ("es", "trabajo"),
        ("es", "té"),
        ("fr", "état"),
        ("fr", "maïs"),
        ("fr", "thé"),
        ("hi", "घर"),
        ("it", "lavoro"),
        ("pl", "las"),
        ("pt", "viagem"),
        ("ru", "дом"),
        ("ru", "москва"),
        ("sv", "hår"),
        ("tr", "para"),
        ("tr", "su"),
    ],
)
def test_a_noun_on_a_list_of_function_words_names_its_topic(language, noun):
    texts = [f"{noun} {brand}" for brand in ("Casio", "Bosch", "Miele")]
    assert topics(texts, language).get(noun) == [0, 1, 2]


def test_a_hit_in_another_language_takes_no_noun_away():
    texts = ["Thé vert", "Thé noir", "Thé blanc", "When they were about to leave with their bags"]
    assert topics(texts, "fr").get("thé") == [0, 1, 2]


def test_a_text_read_alone_has_the_twin_that_it_spells():
    vocabulary = Vocabulary("french", ["mais"], {"mais": 0})
    terms = analyse(["mais", "maïs", "the", "thé"], vocabulary)
    assert terms.content.tolist() == [False, True, False, True]
    assert terms.row[terms.term[1]] == 0


def test_a_noun_that_a_space_lacks_counts_as_a_new_word():
    terms = analyse(["Die Uhr und der Ring"], Vocabulary("german", ["ring"], {"ring": 0}))
    assert terms.content.tolist() == [False, True, False, False, True] and "uhr" in terms.new_stems
