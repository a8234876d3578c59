"""Names in a taught space, with a made-up model that knows what a few words mean."""

import random
import zlib
from dataclasses import replace

import numpy as np
import pytest
from made_up_topics import topic_of, word

import unbury
from unbury import TopicSet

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
