"""Names in a taught space, with a made-up model that knows what a few words mean."""

import random
import zlib
from dataclasses import replace

import numpy as np
import pytest
from made_up_topics import topic_of, word

import unbury
from unbury import TopicSet
from unbury.core.groups import Group
from unbury.core.labels.meaning import vectors_of
from unbury.core.teaching import teachers
from unbury.core.topic_set.labelling import describe
from unbury.core.topic_set.model import Node
from unbury.core.topic_set.sample import Sample
from unbury.core.topic_set.subject_names import subject_names

THEMES = {
    "baseball": "pitcher hitter inning batting outfielder coach team",
    "hockey": "puck goalie rink playoff league referee stadium",
    "church": "prayer worship theology sin faith clergyman deity",
    "kidney": "sodium potassium calcium magnesium renin aldosterone tubule",
    "forge": "metal anvil hammer furnace tongs bellows ingot",
}
FIELD = {"baseball": "sport", "hockey": "sport"}
THEME_OF = {each: theme for theme, words in THEMES.items() for each in words.split()}


def direction(name):
    return np.random.default_rng(zlib.crc32(name.encode())).normal(size=64)


def model(texts):
    themes = [THEME_OF[text.split()[0].strip(".")] for text in texts]
    return [
        0.6 * direction(theme) + direction(f"all {FIELD.get(theme, theme)}") for theme in themes
    ]


def documents(themes=THEMES):
    """Each has three words of its theme, between fillers."""
    texts = []
    for theme in themes:
        draw = random.Random(theme)
        for _ in range(60):
            words = draw.sample(THEMES[theme].split(), 3)
            texts.append(
                " ".join(f"{w}. {word(draw.randrange(40), draw.randrange(10))}." for w in words)
            )
    return [{"id": text, "text": text} for text in texts]


@pytest.fixture(scope="module")
def space():
    return unbury.fit(documents(), model=model, language="english")


def topic_on(topic_set, theme):
    id_ = topic_of(topic_set, documents([theme]))
    return next(topic for topic in topic_set.topics if topic.id == id_)


def test_a_topic_has_one_phrase_or_the_subject_that_no_document_names(space):
    topic_set = unbury.learn(documents(), space=space, granularity=0.25)
    assert not any("," in topic.label for topic in topic_set.topics)
    church = topic_on(topic_set, "church")
    assert (church.label, church.coverage) == ("religion", 0)
    assert church.keywords
    assert {*church.keywords[:3]} <= {*THEMES["church"].split()}


def test_subjects_have_distinct_names_from_wordnet(space):
    subjects = unbury.learn(documents(), space=space, granularity=0.25).subjects
    assert (subjects[0].label, len(subjects[0].children)) == ("sport", 2)
    assert len({subject.label for subject in subjects}) == len(subjects)


def test_one_topics_keyword_does_not_name_a_subject(space):
    model = unbury.learn(documents(), space=space, wordnet=False)._model
    one, other = [*model.nodes][:2]
    topics = [Node(one, None, "pitcher", keywords=["inning"]), Node(other, None, "puck")]
    directions = vectors_of(space, ["inning", "inning"])
    assert "inning" not in subject_names(model, topics, directions)
    topics[1] = replace(topics[1], keywords=["inning"])
    assert "inning" in subject_names(model, topics, directions)


@pytest.mark.parametrize("options", [{"banned_labels": ["sport", "religion"]}, {"wordnet": False}])
def test_no_general_term_is_used_against_the_settings(space, options):
    topic_set = unbury.learn(documents(), space=space, granularity=0.25, **options)
    labels = " ".join(each.label for each in [*topic_set.subjects, *topic_set.topics])
    assert "sport" not in labels
    assert "religion" not in labels


def test_a_broader_term_must_agree_with_the_taught_space(space):
    untaught = unbury.learn(documents(), model=None, language="english", granularity=0.25)
    assert topic_on(untaught, "kidney").broader == "metal"
    assert topic_on(
        unbury.learn(documents(), space=space, granularity=0.25), "kidney"
    ).broader not in (
        "metal",
        "chemical element",
    )


def test_an_update_mends_a_false_label_of_format_1_and_keeps_the_others():
    learnt = unbury.learn(documents(), model=None, language="english", granularity=0.25)
    forge, church = topic_on(learnt, "forge"), topic_on(learnt, "church")
    nodes = learnt._model.nodes
    stored = [
        replace(nodes[forge.id], label="Facebook, anvil"),
        replace(nodes[church.id], label="faith"),
    ]
    old = TopicSet(replace(learnt._model.with_nodes(stored), has_old_fingerprints=True))
    updated = old.update(documents())
    assert topic_on(updated, "forge").id == forge.id
    assert topic_on(updated, "forge").label == forge.label
    assert topic_on(updated, "church").label == "faith"


def by_things(texts):
    things = "delay", "parcel", "passport", "luggage", "seat", "coffee", "package", "signature"
    return [sum((direction(t) for t in things if t in text), np.zeros(64)) for text in texts]


def names_of(wordings, parts=()):
    """Names a topic for each list of wordings. `parts` are members of the first, as sub-topics."""
    texts = [each[n % len(each)].format(n + 2) for each in wordings for n in range(40)]
    hits = [{"id": str(n), "text": f"{t}. {word(n % 40, n // 40)}"} for n, t in enumerate(texts)]
    model = unbury.learn(hits, model=by_things, language="english")._model
    topics = np.arange(len(hits)).reshape(-1, 40)
    groups = [Group(each, each[:2], 0, None) for each in topics]
    groups += [Group(each, each[:2], 0, None, parent=0) for each in parts]
    described = describe(model, Sample.to_learn(hits, model.reader), groups, [])
    return {number: each.label for number, each in described.items()}


OTHERS = [[thing, f"{thing}. min", f"{thing}. arrive"] for thing in ("luggage", "seat", "coffee")]


def test_a_name_is_not_what_follows_a_number():
    wordings = ["a {} min delay"] * 3 + ["a delay"]
    assert names_of([wordings, *OTHERS])[0] == "delay"


def test_a_name_does_not_end_in_an_infinitive():
    wordings = ["when will the parcel arrive", "did the parcel arrive", "the parcel"]
    assert names_of([wordings, *OTHERS])[0] == "parcel"


def test_a_word_that_many_topics_have_names_none():
    wordings = ["spare passport", "my passport", "the passport"]
    others = [[f"{kind} passport"] for kind in ("foreign", "expired", "blocked", "torn", "new")]
    assert names_of([wordings, *others, *OTHERS])[0] == "spare passport"


@pytest.mark.parametrize(("singulars", "name"), [(3, "parcels"), (19, "parcel")])
def test_a_lone_noun_is_a_plural_if_enough_members_write_one(singulars, name):
    assert names_of([["the parcel"] * singulars + ["the parcels"], *OTHERS])[0] == name


def test_a_subtopic_adds_a_word_to_its_topics_name():
    wordings = ["Debian package builder"] * 3 + ["Debian package. signature"]
    members = np.arange(40)
    names = names_of([wordings, *OTHERS], [members[members % 4 < 3], members[3::4]])
    above = {*names[0].split()}
    assert 5 in names
    assert not any({*names[n].split()} <= above for n in (4, 5) if n in names)


def test_the_model_reads_a_phrase_whole_where_the_table_adds_up_its_words():
    def name_without(idiom):
        def model(texts):
            return by_things(["coffee" if text == idiom else text for text in texts])

        wordings = [["parcel dog. parcel van"], *OTHERS]
        texts = [each[n % len(each)] for each in wordings for n in range(40)]
        hits = [{"text": f"{text}. {word(n % 40, n // 40)}"} for n, text in enumerate(texts)]
        topic_set = unbury.learn(hits, model=model, language="english", granularity=0.25)
        return next(t.label for t in topic_set.topics if t.id == topic_of(topic_set, hits[:40]))

    assert name_without("parcel dog") == "parcel van"
    assert name_without("parcel van") == "parcel dog"


def test_the_name_of_a_model_in_a_stored_space_loads_nothing(space, monkeypatch):
    monkeypatch.delenv("UNBURY_MODEL")
    monkeypatch.setattr(teachers, "load", pytest.fail)
    named = replace(space, model="someone/else")
    assert unbury.learn(documents(), space=named, granularity=0.25).topics
