import random

import pytest

import unbury

PAPER = [
    "Theory Of Architecture.",
    "Designers are Innovators.",
    "Painters bring your imagination to life.",
    "Artist works from soul.",
    "Introduction to modern data retrieval.",
    "Professional Architect.",
    "Designers are new Rockstar.",
    "Software for sparse singular value decomposition",
    "Matrix Computation",
    "Creature driven by daemons.",
]
OTHERS = ["Matrix computation", "Garden furniture sale", "Weekend weather forecast"]
WORDS = "car auto film movie painter artist the of to 12 new york nyc , . café tree"
TOPICS = [
    "Decision trees split on one feature",
    "Pruning decision trees stops overfitting",
    "How deep decision trees grow",
    "Stock market falls again",
    "Traders watch the stock market",
    "The stock market opens late",
    "Solar panels on a roof",
    "Cheap solar panels from a shop",
]


def lingo(titles, **options):
    hits = [{"id": str(number), "title": title} for number, title in enumerate(titles)]
    options.setdefault("language", "english")
    return unbury.cluster(hits, method="lingo", **options).clusters


def groups(titles, **options):
    return {c.label.lower(): [int(each) for each in c.ids] for c in lingo(titles, **options)}


def together(first, second, **options):
    found = groups([*first, *second, *OTHERS], **options).values()
    return any(0 in members and len(first) in members for members in found)


def test_without_wordnet_only_the_two_designers_meet():
    assert groups(PAPER, wordnet=False) == {"designers": [1, 6]}


def test_with_wordnet_the_architect_and_the_painter_join():
    designers, artist = lingo(PAPER, explain=True)
    assert (designers.label, designers.ids, designers.core) == ("Designers", [*"156"], [*"16"])
    assert (artist.label, artist.ids) == ("Artist", ["2", "3"])
    assert designers.explanation.wordnet == ["architect = designer"]
    assert artist.explanation.wordnet == ["painter → artist"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Find a doctor nearby", "Physician salaries rise"),
        ("Cheap car insurance", "History of the automobile"),
        ("Ask a lawyer", "Attorney fees explained"),
        ("Leather sofa on offer", "Couch cleaning tips"),
        ("Poet wins prize", "Writer in residence"),
        ("Surgeon honoured", "Ask the doctor"),
    ],
)
def test_synonyms_and_direct_hypernyms_meet_only_through_wordnet(first, second):
    assert together([first], [second])
    assert not together([first], [second], wordnet=False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Painter of landscapes", "Cougar seen on trail"),
        ("Bank raises interest", "Steep slope ahead"),
        ("Learn Java today", "Fresh coffee beans"),
        ("Nuclear plant closes", "Alpine flora guide"),
        ("Repair your car", "Sewing machine manual"),
    ],
)
def test_false_friends_stay_apart(first, second):
    assert not together([first], [second])


def test_context_overrules_a_words_commonest_sense():
    rodents = ["Rodent traps and bait for barns", "Bait against a rodent in barns"]
    assert together(["A mouse took the bait", "Traps for a mouse in barns"], rodents)
    assert not together(["Wireless mouse with usb cable", "Plug the usb mouse cable in"], rodents)


def test_part_of_speech_decides_the_sense():
    assert together(["Visit the cook"], ["Famous chef retires"]) is True
    assert together(["Learn to cook"], ["Famous chef retires"]) is False


def test_hits_reached_through_synonyms_raise_the_score():
    titles = ["lawyer wanted", "attorney fees", "volcano erupts", "volcano sleeps"]
    lawyer, volcano = lingo(titles)
    assert (lawyer.ids, volcano.label) == (["0", "1"], "volcano")
    assert lawyer.score / volcano.score == pytest.approx(1.693, abs=0.01)  # 1 + log(1 + 1)


def test_labels_are_whole_phrases():
    expected = {"decision trees": [0, 1, 2], "stock market": [3, 4, 5], "solar panels": [6, 7]}
    assert groups(TOPICS) == expected


def test_no_label_is_part_of_a_phrase_or_crosses_a_sentence():
    titles = ["Singular value decomposition. Solver", "Fast singular value decomposition. Solver"]
    (cluster,) = lingo([*titles, *OTHERS])
    assert cluster.label.lower() == "singular value decomposition"
    assert not {"singular value", "value decomposition"} & {*map(str.lower, cluster.phrases)}


def test_settings_apply():
    assert len(groups(TOPICS, top=1)) == 1
    assert set(groups(TOPICS, min_size=3)) == {"decision trees", "stock market"}
    assert len(groups(TOPICS, granularity=0.1)) == 1
    assert groups(TOPICS, banned_labels=["stock"])["market"] == [3, 4, 5]
    assert not {"solar", "panels", "solar panels"} & {*groups(TOPICS, query="solar panel")}


def test_a_users_phrase_becomes_the_label():
    titles = ["Heart attack signs", "After a myocardial infarction", *OTHERS]
    synonyms = ["heart attack, myocardial infarction"]
    assert groups(titles, synonyms=synonyms) == {"heart attack": [0, 1]}


@pytest.mark.parametrize("titles", [[], [""], ["cat"], ["the", "the"], ["cat", "tax"], ["1", "1"]])
def test_nothing_to_label_gives_no_clusters(titles):
    assert lingo(titles) == []


def test_hits_outside_the_sample_are_assigned_too():
    found = groups([f"{TOPICS[number % 8]} x{number}" for number in range(5_000)])
    assert {hit for members in found.values() for hit in members} == set(range(5_000))


@pytest.mark.parametrize("seed", range(30))
def test_random_lists_keep_the_label_rules(seed):
    draw = random.Random(seed)
    words = WORDS.split()
    titles = [" ".join(draw.choices(words, k=draw.randrange(9))) for _ in range(draw.randrange(40))]
    options = {"query": "tree", "synonyms": ["nyc, new york"], "explain": True}
    clusters = lingo(titles, **options)
    assert clusters == lingo(titles, **options)
    assert len({c.label for c in clusters}) == len(clusters)
    assert [c.score for c in clusters] == sorted((c.score for c in clusters), reverse=True)
    for cluster in clusters:
        label = cluster.label.split()
        assert any(cluster.label in title for title in titles)
        assert len(label) <= 4 and label != ["tree"]
        assert not {label[0], label[-1]} & {"the", "of", "to"} and not {*label} & {",", "."}
        assert len(cluster.ids) >= 2 and {*cluster.core} <= {*cluster.ids}
