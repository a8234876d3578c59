"""Copies count as one document wherever two are asked for, so a private text is never stored."""

import random

import pytest
from grouped_hits import groups_in, hits_of
from made_up_topics import word
from samples import topic_hits

import unbury

PRIVATE = "Marguerite Okonkwo was diagnosed with leukaemia at the Fairholme clinic"
SECRETS = ["marguerit", "okonkwo", "leukaemia", "fairholm"]
SENT_AGAIN = {
    "as it was": [PRIVATE] * 2,
    "five times": [PRIVATE] * 5,
    "in capitals": [PRIVATE, PRIVATE.upper()],
    "as a page": [PRIVATE, f"<p>{PRIVATE}.</p>"],
    "with a number": [f"{PRIVATE}, case 48213", f"{PRIVATE}, case 90417"],
    "with a word more": [PRIVATE, f"Urgent: {PRIVATE}"],
    "as a retweet": [PRIVATE, f"RT @kestrel_71: {PRIVATE}", f"RT @plover_8: {PRIVATE}"],
}
each_way = pytest.mark.parametrize("way", SENT_AGAIN)
with_and_without_notices = pytest.mark.parametrize("notices", [0, 60])


def queue(copies, notices):
    """With 60 notices, over a third of it is automatic."""
    texts = [f"Backup job {1000 + 37 * n} finished in {200 + n} ms" for n in range(notices)]
    return topic_hits(25) + hits_of({"notice": texts, "private": copies})


def secrets_in(stored):
    stored = stored if isinstance(stored, bytes) else repr(stored).encode()
    return [secret for secret in SECRETS if secret.encode() in stored.lower()]


@each_way
def test_a_space_keeps_no_word_of_it(way):
    assert not secrets_in(unbury.fit(queue(SENT_AGAIN[way], 60)).to_bytes())


@each_way
@with_and_without_notices
def test_a_topic_set_keeps_no_word_of_it(way, notices):
    documents = queue(SENT_AGAIN[way], notices)
    learnt, updated = unbury.learn(documents), unbury.learn(queue([], notices)).update(documents)
    for topic_set in learnt, updated:
        assert not secrets_in(topic_set.to_bytes())
        assert any("Backup job" in topic.label for topic in topic_set.topics) == bool(notices)


@each_way
@with_and_without_notices
def test_a_discreet_result_quotes_no_word_of_it(way, notices):
    result = unbury.cluster(queue(SENT_AGAIN[way], notices), discreet=True, explain=True)
    assert result.clusters
    assert not secrets_in(result.to_dict())


def test_a_space_keeps_no_code_of_it():
    copies = [f"Fairholme 42 is where the key lies{end}" for end in ("", "!", "?")]
    assert not secrets_in(unbury.fit(queue(copies, 0)).to_bytes())


def test_two_documents_of_their_own_make_a_word_public():
    space = unbury.fit(queue([PRIVATE, "The Fairholme clinic opens a new wing for children"], 0))
    assert secrets_in(space.to_bytes()) == ["fairholm"]


def test_a_log_of_nothing_else_shows_its_copies_unless_they_are_to_be_stored():
    hits = queue(["Cache is warm"] * 3, 60)[-63:]
    for discreet in False, True:
        labels = {each.label for each in unbury.cluster(hits, discreet=discreet).clusters}
        assert ("Cache is warm" in labels) != discreet


TWEETS = {
    "tram": ["The tram to the docks is late", "Tram doors would not open", "No seat on the tram"],
    "pool": ["The pool is far too cold", "Pool lockers are broken", "Is the pool open on Sunday"],
    "bins": ["Bins were not emptied", "Foxes got into the bins", "When do the new bins come"],
}


@pytest.mark.parametrize("seed", range(3))
def test_retweets_stay_inside_their_topic(seed):
    draw = random.Random(seed)
    groups = {
        name: texts + [f"RT @tern_{draw.randrange(9999)}: {text}" for text in texts[:2] * 5]
        for name, texts in TWEETS.items()
    }
    clusters = unbury.cluster(hits_of(groups), language="en").clusters
    found = sorted((*groups_in(each.ids), len(each.ids), each.label.lower()) for each in clusters)
    assert found == [(name, 13, name) for name in sorted(TWEETS)]


def test_a_log_of_many_equally_common_templates_is_a_log():
    draw = random.Random(0)
    statements = [f"{word(n, 0)} {word(n, 1)} {word(n, 2)} took {{}} ms" for n in range(300)]
    groups = {
        f"t{n}": [statement.format(draw.randrange(1000, 9999)) for _ in range(6)]
        for n, statement in enumerate(statements)
    }
    hits, space = hits_of(groups), unbury.fit(hits_of(groups), language="en")
    draw.shuffle(hits)
    for given in None, space:
        clusters = unbury.cluster(hits, space=given, language="en", top=300).clusters
        assert [(len(groups_in(each.ids)), len(each.ids)) for each in clusters] == [(1, 6)] * 300
    assert [topic.size for topic in unbury.learn(hits, space=space).topics] == [6] * 300
