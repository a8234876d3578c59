"""A language model's names: what is asked, and which replies are believed."""

import re

import pytest
from made_up_topics import documents_on, flat, topic_of, word

import unbury
from unbury.core.topic_set.replies import read_reply

PRIVATE = "Ask Zyxwort und Co about order 48213377, or write to @kimvale at qv9@example.org"
DOCUMENTS = documents_on(range(6), 30)
DOCUMENTS[0] |= {"text": f"{DOCUMENTS[0]['text']} {PRIVATE}"}


class Namer:
    """Numbers its replies, in words that no document has."""

    def __init__(self, fails=lambda call, prompt: False):
        self.prompts, self.fails = [], fails

    def __call__(self, prompt):
        self.prompts.append(prompt)
        if self.fails(len(self.prompts), prompt):
            raise TimeoutError("with a secret")
        return f"Topic: Theme {word(99, len(self.prompts))}\nDescription: All of it."


@pytest.fixture(scope="module")
def plain():
    return unbury.learn(DOCUMENTS, language="english")


def everything(topic_set):
    return [*topic_set.subjects, *flat(topic_set.topics)]


def are_named(topic_set):
    return [each.label.startswith("Theme") for each in everything(topic_set)]


def after_reply(topic_set, reply):
    """The first topic, which is asked about first."""
    replies = iter([reply])
    return topic_set.name(DOCUMENTS, lambda _: next(replies, "")).topics[0]


def test_each_level_is_asked_once_and_the_names_are_stored(plain):
    named = unbury.learn(DOCUMENTS, language="english", namer=(ask := Namer()))
    assert all(are_named(named))
    assert {(t.description, t.coverage) for t in everything(named)} == {("All of it.", None)}
    assert len(ask.prompts) == len(everything(plain)) == len(plain.prompts(DOCUMENTS))
    assert ask.prompts[0] == plain.prompts(DOCUMENTS)[0]
    assert named.assign(DOCUMENTS) == plain.assign(DOCUMENTS)

    stored = unbury.TopicSet.from_bytes(named.to_bytes())
    assert stored.update(DOCUMENTS, namer=ask).subjects == named.subjects
    assert len(ask.prompts) == len(everything(plain))
    grown = stored.update(documents_on([20], 40), namer=ask)
    assert all(are_named(grown))
    assert len(ask.prompts) == len(everything(grown)) > len(everything(plain))


def test_a_prompt_has_phrases_own_texts_and_neighbours(plain):
    first, prompt = plain.topics[0], plain.prompts(DOCUMENTS)[0]
    assert all(phrase in prompt for phrase in first.keywords)
    assert all(other.label in prompt for other in plain.topics[1:6])
    texts = [{"text": text} for text in re.findall("^- (.*)", prompt, re.M)]
    assert len(texts) == 5
    assert topic_of(plain, texts) == first.id


def test_the_language_is_kept_and_another_asks_again(plain):
    named = plain.name(DOCUMENTS, ask := Namer(), "German")
    named.update(documents_on([20], 40), namer=ask).relearn(DOCUMENTS, namer=ask)
    assert all("Write in German." in prompt for prompt in ask.prompts)
    assert named.unasked() == named.unasked("German") == []
    assert named.unasked("French") == plain.unasked()
    with pytest.raises(unbury.InputError, match="needs a namer"):
        plain.update(DOCUMENTS, namer_language="German")
    with pytest.raises(unbury.InputError, match="must be a function"):
        plain.update(DOCUMENTS, namer="gpt")


def test_pins_and_categories_win_and_hidden_texts_are_not_sent():
    category = unbury.Category("Own", documents_on([5], 4, seed=3))
    topic_set = unbury.learn(DOCUMENTS, categories=[category])
    pinned, hidden = (topic_of(topic_set, documents_on([kind], 10)) for kind in (0, 1))
    named = topic_set.pin(pinned, "Mine").hide(hidden).name(DOCUMENTS, ask := Namer())
    assert {t.label for t in named.topics if not t.label.startswith("Theme")} == {"Mine", "Own"}
    assert not any(word(1, n) in line for n in range(10) for line in texts_in(ask.prompts))
    other = next(t for t in named.topics if t.description)
    assert other in named.pin(other.id, "Later").pin(other.id, None).topics
    assert pinned in named.pin(pinned, None).unasked()


def texts_in(prompts):
    return re.findall("^- (.*)", "\n".join(prompts), re.M)


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Name: Late flights\nDescription: They are late.", ("Late flights", "They are late.")),
        (
            'Sure!\n\n**Name:** "Late flights".\n**Description:** Late. Very.',
            ("Late flights", "Late."),
        ),
        ('```json\n{"name": "C++ tools", "description": "A, b."}\n```', ("C++ tools", "A, b.")),
        (
            "<think>Name: No</think>\nLate flights\nThey are late.",
            ("Late flights", "They are late."),
        ),
        ("U.S. politics", ("U.S. politics", None)),
        ("I/O errors", ("I/O errors", None)),
        ("उड़ान में देरी", ("उड़ान में देरी", None)),
        ("Name：航班延误\nDescription：航班晚点。很久。", ("航班延误", "航班晚点。")),
        ("Late flights\nSee https://example.org now.", ("Late flights", None)),
        ("Late flights\n" + "very " * 80, ("Late flights", None)),
    ],
)
def test_usual_shapes_of_reply_are_read(reply, read):
    assert read_reply(reply) == read


@pytest.mark.parametrize(
    "reply",
    [
        *(None, 7, "", "...", "123", "N/A", "Topic 3", "Name: <name>", "Name:\nDescription: Late."),
        *("x" * 61, "a b c d e f g h i", "Fine\n" + "x" * 2000, "one\ntwo\nthree", "a, b, c, d"),
        *("I can't help with that.", "Sorry, no.", "Here it is: flights", "What do you mean?"),
        *("<b>Bold</b>", "=SUM(A1)", "www.example.org", "red\x1b(B", "up\u202edown", "half\ud800"),
        *("Zyxwort", "zyxworts again", "Order 48213377", "Kimvale", "Mail of qv9"),
    ],
    ids=lambda reply: ascii(reply)[:30],
)
def test_a_bad_reply_keeps_the_default_name(plain, reply):
    assert after_reply(plain, reply) == plain.topics[0]


def test_a_name_must_be_its_own_topics(plain):
    first, second, *_ = plain.topics
    assert after_reply(plain, f"More on {second.keywords[0]}") == first
    assert after_reply(plain, f"More on {first.keywords[0]}").label.startswith("More on")
    replies = iter(["Late flights", "FLIGHT late"])
    named = plain.name(DOCUMENTS, lambda _: next(replies, ""))
    assert [topic.label for topic in named.topics[:2]] == ["Late flights", second.label]
    assert named.unasked() == []
    strict = unbury.learn(DOCUMENTS, language="english", banned_labels=["flight"])
    assert after_reply(strict, "Late flights") == strict.topics[0]


@pytest.mark.parametrize("secret", ["Zyxwort", "48213377", "kimvale"])
def test_a_description_that_quotes_one_documents_word_is_dropped(plain, secret):
    own = [each for each in DOCUMENTS[1:] if plain.assign([each])[0][0] == plain.topics[0].id]
    few = [own[0] | {"text": f"{PRIVATE} {own[0]['text']}"}, *own[1:3]]
    copies = [few[0] | {"id": "copy"}, *few]
    assert secret in plain.prompts(copies)[0]
    named = plain.name(copies, lambda _: f"Late flights\nAs with {secret}.")
    assert (named.topics[0].label, named.topics[0].description) == ("Late flights", None)
    assert secret.lower().encode() not in named.to_bytes().lower()


def test_a_description_may_have_a_rare_word_that_the_prompt_never_showed(plain):
    assert "order" not in plain.prompts(DOCUMENTS)[0]
    assert after_reply(plain, "Late flights\nOut of order.").description == "Out of order."
    assert after_reply(plain, "Out of order") == plain.topics[0]


def test_one_documents_stop_words_are_no_secret(plain):
    named = plain.name(DOCUMENTS, lambda _: "Flug und Zug\nAll about it.", "German").topics[0]
    assert (named.label, named.description) == ("Flug und Zug", "All about it.")


def test_failures_end_the_asking_and_the_rest_are_named_later(plain):
    partly = plain.name(DOCUMENTS, ask := Namer(lambda call, _: call > 2))
    assert (len(ask.prompts), sum(are_named(partly))) == (5, 2)
    left = len(everything(plain)) - 2
    assert partly.warnings == [
        f"The namer failed (TimeoutError), so {left} topics are left for the next run."
    ]
    ask.fails = lambda *_: False
    whole = partly.update(DOCUMENTS, namer=ask)
    assert (all(are_named(whole)), whole.warnings, len(ask.prompts)) == (True, [], 5 + left)
