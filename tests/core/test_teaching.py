"""A taught space, with a made-up model whose meanings are known, and with the real one."""

import logging
import random
import zlib

import numpy as np
import pytest
from made_up_topics import documents_on, topic_of, word
from scipy.sparse import random_array

import unbury
from unbury import InputError, Space, TopicSet, UnburyError
from unbury.core.teaching.table import ridge
from unbury.core.teaching.teachers import DEFAULT_MODEL, load

KINDS = range(12)
DOCUMENTS = documents_on(KINDS, 30)
KIND_OF = {word(kind, number): kind for kind in range(60) for number in range(10)}


def direction(name):
    return np.random.default_rng(zlib.crc32(name.encode())).normal(size=48)


def three_subjects(texts):
    """To this model, the kinds 0, 3, 6… mean much the same, though they share no word."""
    kinds = [KIND_OF[text.split()[0].strip(".")] for text in texts]
    return [direction(f"subject {kind % 3}") + 0.7 * direction(f"kind {kind}") for kind in kinds]


@pytest.fixture(scope="module")
def space():
    return unbury.fit(DOCUMENTS, model=three_subjects)


@pytest.fixture(scope="module")
def topic_set(space):
    return unbury.learn(DOCUMENTS, space=space)


def subject_of(topic_set, documents):
    topic = topic_of(topic_set, documents)
    return next(s.id for s in topic_set.subjects if topic in [child.id for child in s.children])


def families(topic_set, kinds=KINDS):
    found = {}
    for kind in kinds:
        subject = subject_of(topic_set, documents_on([kind], 20, seed=1))
        found.setdefault(subject, set()).add(kind)
    return found


def test_subjects_gather_topics_by_meaning(topic_set):
    assert sorted(map(sorted, families(topic_set).values())) == [[*KINDS[n::3]] for n in range(3)]
    assert sum(s.size for s in topic_set.subjects) == sum(t.size for t in topic_set.topics)
    assert len({subject.label for subject in topic_set.subjects}) == 3


def test_subjects_keep_their_ids_and_pins(topic_set):
    pinned = topic_set.pin(topic_set.subjects[0].id, "Mine")
    more = DOCUMENTS + documents_on(KINDS, 5, seed=2)
    for later in pinned.update(more), pinned.relearn(more, model=three_subjects):
        assert families(later) == families(topic_set)
        assert [s.id for s in later.subjects if s.label == "Mine"] == [topic_set.subjects[0].id]
    with pytest.raises(InputError, match="is a subject"):
        topic_set.hide(topic_set.subjects[0].id)


def test_a_new_topic_joins_the_nearest_subject(space):
    before = unbury.learn([d for d in DOCUMENTS if d["kind"] != 7], space=space)
    after = before.update(DOCUMENTS)
    assert {s.id for s in after.subjects} == {s.id for s in before.subjects}
    assert {1, 4, 7, 10} in families(after).values()


def test_there_are_at_most_15_subjects_and_each_topic_is_in_one():
    topic_set = unbury.learn(documents_on(range(40), 12), model=None)
    inside = [topic.id for subject in topic_set.subjects for topic in subject.children]
    assert len(topic_set.subjects) <= 15
    assert sorted(inside) == sorted(topic.id for topic in topic_set.topics)


def test_words_that_came_after_the_teaching_still_make_a_topic(topic_set):
    later = topic_set.update(DOCUMENTS + documents_on([50], 30))
    assert topic_set.assign(documents_on([50], 5, seed=1)) == [()] * 5
    assert topic_of(later, documents_on([50], 20, seed=1))


def test_a_taught_space_is_stored_whole_and_needs_no_model(space, topic_set):
    copy = Space.from_bytes(space.to_bytes())
    assert copy.model == space.model == "three_subjects"
    assert unbury.cluster(DOCUMENTS[:99], space=copy) == unbury.cluster(DOCUMENTS[:99], space=space)
    assert TopicSet.from_bytes(topic_set.to_bytes()).subjects == topic_set.subjects
    assert unbury.fit(DOCUMENTS, model=three_subjects).checksum == space.checksum
    assert unbury.fit(DOCUMENTS, model=None).model is None


def test_the_table_has_no_word_of_a_single_document():
    private = {"text": f"{word(0, 0)} {word(0, 1)} swordfish"}
    space = unbury.fit([*DOCUMENTS, private, private], model=three_subjects)
    assert b"swordfish" not in space.to_bytes()
    assert len(space.meanings.table.steps) == len(space.terms)


def test_the_documents_own_vectors_teach_and_later_ones_need_none():
    vectors = three_subjects([d["text"] for d in DOCUMENTS])
    some = [d | {"v": v.tolist()} for d, v in zip(DOCUMENTS[:300], vectors, strict=False)]
    space = unbury.fit(some + DOCUMENTS[300:], vectors="v")
    assert space.model == "the field v"
    assert len(families(unbury.learn(DOCUMENTS, space=space))) == 3


def test_the_model_reads_no_markup():
    read = []

    def spy(texts):
        read.extend(texts)
        return np.random.default_rng(0).normal(size=(len(texts), 4))

    texts = [
        f"RT @lark_{n}: <b>My</b> boiler, sadly, leaks{'!' * n} https://a.example" for n in (1, 2)
    ]
    unbury.fit([{"text": text} for text in [*texts, "A boiler leaks"]], model=spy)
    assert {text.strip("!") for text in read} == {"My boiler, sadly, leaks", "A boiler leaks"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": 3}, "model must be"),
        ({"model": ""}, "model must be"),
        ({"model": lambda texts: [[1.0]]}, "one vector for each of the"),
        ({"model": lambda texts: [[np.nan]] * len(texts)}, "not a number"),
        ({"model": three_subjects, "vectors": "v"}, "cannot go with a model"),
        ({"vectors": "v"}, "No hit has the vector field"),
    ],
)
def test_a_wrong_model_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        unbury.fit(DOCUMENTS, **arguments)


def test_a_folder_without_a_model_is_an_error(tmp_path):
    with pytest.raises(UnburyError, match=r"could not be loaded.*tokenizer\.json"):
        unbury.fit(DOCUMENTS, model=tmp_path)


@pytest.mark.parametrize("texts", [[], [""], ["boiler"], ["the", "and the"], ["a boiler"] * 3])
def test_too_little_text_leaves_a_space_untaught(texts):
    documents = [{"text": text} for text in texts]
    assert unbury.fit(documents, model=lambda texts: np.ones((len(texts), 4))).model is None


@pytest.mark.parametrize("seed", range(5))
def test_the_solver_agrees_with_the_exact_ridge(seed):
    draw = np.random.default_rng(seed)
    words = random_array((200, 80), density=0.05, format="csr", dtype=np.float32, rng=draw)
    targets = draw.normal(size=(200, 6)).astype(np.float32)
    exact = np.linalg.solve((words.T @ words).toarray() + 0.5 * np.eye(80), words.T @ targets)
    assert np.linalg.norm(ridge(words, targets, 0.5) - exact) < 0.03 * np.linalg.norm(exact)


def sentences(frames, topics):
    draw = random.Random(0)
    return [
        {"kind": kind, "text": draw.choice(frames).format(*draw.sample(words.split(), 3))}
        for kind, words in enumerate(topics)
        for _ in range(25)
    ]


ENGLISH = ["The {} and the {} are with the {}", "This is about a {}, a {} and that {}"]
GERMAN = ["Das ist nicht nur {} und {}, sondern auch {}", "Wir haben {} mit {} und auch eine {}"]


def test_a_mixed_index_says_that_it_is_untaught_and_a_model_joins_its_languages(caplog):
    topics = ["boiler radiator heating valve pipe", "invoice payment refund charge bill"]
    translated = ["Kessel Heizkörper Heizung Ventil Rohr", "Rechnung Zahlung Geld Gebühr Betrag"]
    documents = sentences(ENGLISH, topics) + sentences(GERMAN, translated)
    heating = {*topics[0].split(), *translated[0].split()}

    def bilingual(texts):
        return [direction(str(heating.isdisjoint(t.replace(",", "").split()))) for t in texts]

    with caplog.at_level(logging.WARNING):
        assert unbury.fit(documents).model is None
    assert "several languages" in caplog.text
    topic_set = unbury.learn(documents, model=bilingual)
    kinds = [[d for d in documents if d["kind"] == kind] for kind in range(2)]
    assert len({topic_of(topic_set, each) for each in kinds} - {None}) == 2


def test_the_default_model_teaches_english_and_nothing_else(monkeypatch):
    monkeypatch.delenv("UNBURY_MODEL")
    documents = sentences(
        ENGLISH,
        [
            "dog puppy terrier kennel leash",
            "cat kitten tabby whiskers litter",
            "mortgage loan lender interest repayment",
            "bank deposit savings account overdraft",
            "football goalkeeper striker penalty referee",
            "soccer midfielder league stadium coach",
        ],
    )
    topic_set = unbury.learn(documents)
    assert topic_set.space.model == DEFAULT_MODEL
    subjects = [subject_of(topic_set, [d for d in documents if d["kind"] == n]) for n in range(6)]
    assert subjects[::2] == subjects[1::2] and len(set(subjects)) == 3
    assert unbury.fit(sentences(GERMAN, ["Kessel Heizung Ventil Rohr"])).model is None


def test_the_real_model_returns_each_text_its_own_row():
    texts = ["A dog barks " * length for length in (1, 90, 7)] + ["Interest rates rose"]
    together = load(DEFAULT_MODEL)(texts)
    alone = np.vstack([load(DEFAULT_MODEL)([text]) for text in texts])
    distances = np.linalg.norm(together[:, None] - alone, axis=2)
    assert distances.argmin(axis=1).tolist() == [0, 1, 2, 3]


def test_small_topics_beside_a_large_one_are_their_own():
    draw = random.Random(0)
    common = [word(0, number) for number in range(80)]
    large = [{"text": " ".join(draw.sample(common, 6))} for _ in range(1000)]
    small = [
        d | {"text": f"{d['text']} {draw.choice(common)}"} for d in documents_on(range(1, 6), 15)
    ]
    topic_set = unbury.learn(large + small, model=None)
    ids = {topic_of(topic_set, [d for d in small if d["kind"] == kind]) for kind in range(1, 6)}
    assert len(ids - {None}) == 5
    assert all(topic.size < 25 for topic in topic_set.topics if topic.id in ids)


def test_a_new_topic_is_named_by_its_new_words(topic_set):
    draw = random.Random(0)
    words = [(word(50, draw.randrange(2, 10)), word(51, n % 20)) for n in range(60)]
    new = [{"text": f"{word(50, 0)} {word(50, 1)} {own} {other}"} for own, other in words]
    for document in new[::8]:  # a few also have a word that the space knows
        document["text"] = f"{word(0, 0)}. {document['text']}"
    later = topic_set.update(DOCUMENTS + new)
    [topic] = [each for each in later.topics if each.id == topic_of(later, new)]
    assert {*topic.label.split()} <= {word(50, 0), word(50, 1)}
