"""Learning, assigning and storing, on made-up collections whose topics are known."""

import pickle
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from made_up_topics import documents_on, flat, topic_of, word
from scipy.sparse import csr_array

import unbury
from unbury import InputError, TopicSet
from unbury.core.topic_set import storage

DOCUMENTS = documents_on(range(12), 40)


@pytest.fixture(scope="module")
def topic_set():
    return unbury.learn(DOCUMENTS)


def wrong_share(documents, paths):
    pairs = Counter((path[0], d["kind"]) for d, path in zip(documents, paths, strict=True) if path)
    best = Counter()
    for (topic, _), size in pairs.items():
        best[topic] = max(best[topic], size)
    return 1 - best.total() / pairs.total()


def test_300_topics_that_share_no_word_are_all_found():
    topic_set = unbury.learn(documents_on(range(300), 12))
    later = documents_on(range(300), 5, seed=1)
    paths = topic_set.assign(later)
    assert len(topic_set.topics) == 300
    assert wrong_share(later, paths) == 0
    assert sum(map(bool, paths)) > 0.97 * len(later)


def test_topics_are_plain_data_that_agrees_with_assigning(topic_set):
    paths = dict(zip((d["id"] for d in DOCUMENTS), topic_set.assign(DOCUMENTS), strict=True))
    sizes = Counter(id_ for path in paths.values() for id_ in path)
    topics = flat(topic_set.topics)
    assert {topic.id: topic.size for topic in topics} == sizes
    assert len(topics) == len(sizes)
    assert [t.size for t in topic_set.topics] == sorted(t.size for t in topic_set.topics)[::-1]
    texts = {d["id"]: d["text"].split() for d in DOCUMENTS}
    for topic in topics:
        assert re.fullmatch("[a-f][0-9a-f]{9}", topic.id)
        assert topic.keywords and topic.examples and len(topic.core) >= 2
        assert all(topic.id in paths[id_] for id_ in topic.examples + topic.core)
        parts = [set(part.split()) for part in topic.label.split(", ")]
        members = [texts[id_] for id_, path in paths.items() if topic.id in path]
        assert 2 * sum(any(p.issubset(text) for p in parts) for text in members) >= topic.size


def test_documents_like_no_topic_are_left_out(topic_set):
    strangers = documents_on(range(50, 60), 3)
    passing = [{"text": f"{d['text']} {word(0, 0)}"} for d in strangers]
    assert set(topic_set.assign([*strangers, *passing, {}, {"text": ""}, {"text": 5}])) == {()}
    assert topic_set.assign([]) == []


def test_a_path_does_not_depend_on_the_batch(topic_set):
    german = [{"text": f"der die und das ist nicht ein {d['text']}"} for d in DOCUMENTS[:20]]
    documents = documents_on(range(14), 4, seed=3) + german
    alone = [topic_set.assign([document])[0] for document in documents]
    assert topic_set.assign(documents) == alone
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(topic_set.assign, [documents[::-1]] * 4)] == [alone[::-1]] * 4


def log_lines(count, seed):
    draw = random.Random(seed)
    templates = [
        "Failed password for invalid user {} from host {} port {} while checking the session",
        "Disk quota exceeded by owner {} on volume {} after {} blocks were written to storage",
        "Payment gateway timed out for customer {} at {} after {} retries",
    ]
    kinds = [draw.randrange(3) for _ in range(count)]
    names = ((word(900, draw.randrange(60)), f"{draw.getrandbits(32):x}") for _ in kinds)
    return [
        {"kind": kind, "text": templates[kind].format(*name, draw.randrange(999))}
        for kind, name in zip(kinds, names, strict=True)
    ]


def test_near_copies_of_a_log_template_are_one_topic():
    topic_set, later = unbury.learn(log_lines(2000, 0)), log_lines(500, 1)
    paths = topic_set.assign(later)
    assert all(paths)
    assert len({path[0] for path in paths}) == len(topic_set.topics) == 3
    assert wrong_share(later, paths) == 0


def test_exact_copies_are_topics():
    lines = ["disk is full", "password was wrong", "payment failed"]
    documents = [{"id": n, "text": lines[n % 3]} for n in range(300)]
    assert [topic.size for topic in unbury.learn(documents).topics] == [100] * 3


@pytest.mark.parametrize("size", [0, 1, 2, 3, 6, 15, 50])
def test_tiny_collections(size):
    documents = documents_on(range(3), 17)[:size]
    topic_set = TopicSet.from_bytes(unbury.learn(documents).to_bytes())
    paths = topic_set.assign(documents)
    if size >= 15:
        assert len(topic_set.topics) == 3 and wrong_share(documents, paths) == 0
    more = documents_on(range(3), 30, seed=1)
    assert len(topic_set.update(more).topics) >= 3
    assert len(topic_set.relearn(more).topics) == 3


def test_synonyms_hold_for_words_that_the_sample_lacked():
    synonyms = [f"{word(0, 0)}, motorcar", f"horseless carriage => {word(0, 1)}"]
    topic_set = TopicSet.from_bytes(unbury.learn(DOCUMENTS, synonyms=synonyms).to_bytes())
    texts = [f"{word(0, 0)} {word(0, 1)}", "motorcars horseless carriage", "carriage horseless"]
    own, same, other = topic_set.assign([{"text": text} for text in texts])
    assert own and same == own and not other


def test_settings_are_obeyed(topic_set):
    assert len(unbury.learn(DOCUMENTS, top=4).topics) == 4
    assert not unbury.learn(DOCUMENTS, min_size=41).topics
    assert not any(topic.children for topic in unbury.learn(DOCUMENTS, subtopics=False).topics)
    banned = topic_set.topics[0].label.split()[0].strip(",")
    for option in ({"banned_labels": [banned]}, {"stop_words": [banned]}, {"query": banned}):
        topics = flat(unbury.learn(DOCUMENTS, **option).topics)
        assert not any(banned in (topic.label, *topic.keywords) for topic in topics)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "lingo"}, "'method' is for result lists"),
        ({"granularty": 2}, "Did you mean 'granularity'"),
        ({"vectors": [[1.0]]}, "name of a field"),
        ({"vectors": "embedding"}, "No hit has the vector field"),
        ({"fields": ["body"]}, "No document has the field"),
        ({"categories": ["billing"]}, "unbury.Category"),
        ({"space": "space.bin"}, "unbury.fit"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        unbury.learn(DOCUMENTS[:20], **arguments)


def test_embeddings_count_unless_they_are_noise(topic_set):
    draw = np.random.default_rng(0)
    centres = draw.normal(size=(6, 32))
    paired = [d | {"v": centres[d["kind"] // 2] + draw.normal(0, 0.2, 32)} for d in DOCUMENTS]
    with_vectors = unbury.learn(paired, vectors="v")
    by_vector = with_vectors.assign([{"v": d["v"]} for d in paired])
    halves = [{"kind": d["kind"] // 2} for d in paired]
    assert sum(map(bool, by_vector)) > 200 and wrong_share(halves, by_vector) == 0
    assert sum(map(bool, with_vectors.assign(DOCUMENTS))) > 0.9 * len(DOCUMENTS)
    with pytest.raises(InputError, match="32 numbers"):
        with_vectors.assign([{"v": [1, 2]}])
    noisy = [d | {"v": draw.normal(size=32)} for d in DOCUMENTS]
    assert unbury.learn(noisy, vectors="v").assign(noisy) == topic_set.assign(DOCUMENTS)
    alike = [d | {"v": [1, 2]} for d in DOCUMENTS]
    assert wrong_share(alike, unbury.learn(alike, vectors="v").assign(alike)) == 0


def test_a_saved_set_is_the_same_set(topic_set, tmp_path):
    unbury.save_topics(topic_set, tmp_path / "topics")
    for twin in (unbury.load_topics(tmp_path / "topics"), pickle.loads(pickle.dumps(topic_set))):
        assert twin.to_bytes() == topic_set.to_bytes() == unbury.learn(DOCUMENTS).to_bytes()
        assert twin.topics == topic_set.topics
        assert twin.assign(DOCUMENTS) == topic_set.assign(DOCUMENTS)


def test_damaged_and_newer_sets_are_refused(topic_set):
    data = topic_set.to_bytes()
    for broken, message in [
        (data[:-1], "checksum"),
        (data.replace(b"\n\x02", b"\n\x03", 1), "format version 3"),
        (topic_set.space.to_bytes(), "not a topic set"),
    ]:
        with pytest.raises(InputError, match=message):
            TopicSet.from_bytes(broken)


def test_a_set_whose_indices_are_out_of_range_is_refused(monkeypatch):
    def shifted(value):
        if isinstance(value, csr_array):
            value = value.copy()
            value.indices += value.shape[1]
        return plain(value)

    plain = storage._plain
    monkeypatch.setattr(storage, "_plain", shifted)
    with pytest.raises(InputError, match="topic set is damaged"):
        TopicSet.from_bytes(unbury.learn(DOCUMENTS).to_bytes())


def test_a_limit_of_any_size_can_be_stored(topic_set):
    stored = unbury.learn(DOCUMENTS, top=10**30).to_bytes()
    assert len(TopicSet.from_bytes(stored).topics) == len(topic_set.topics)


def test_no_word_of_a_single_document_is_stored():
    def with_secrets(documents):
        documents = [d | {"text": f"{d['text']} secret{d['id']}x"} for d in documents]
        return documents + documents[:50]  # given twice, a document is still one

    category = unbury.Category("Mine", [f"{word(0, 0)} {word(0, 1)}"])
    topic_set = unbury.learn(with_secrets(DOCUMENTS), categories=[category])
    arrivals = with_secrets(documents_on([20], 40))
    updated = topic_set.update(arrivals)
    assert topic_of(updated, arrivals)
    assert b"secret" not in updated.to_bytes() + updated.relearn(arrivals).to_bytes()


@pytest.mark.parametrize("with_space", [False, True])
def test_a_long_list_puts_no_hit_in_a_strangers_topic(with_space):
    hits = documents_on(range(250), 6)
    result = unbury.cluster(hits, space=unbury.fit(hits) if with_space else None)
    kinds = [{hits[rank - 1]["kind"] for rank in cluster.ranks} for cluster in result.clusters]
    assert all(len(each) == 1 for each in kinds)
    assert len(kinds) > 150  # about three in four have a hit in the sample


def test_a_signature_makes_no_topic():
    signature = (
        "This message and its attachments are confidential and meant for the addressee alone"
    )
    documents = documents_on(range(12), 40, seed=5)
    signed = [d | {"text": f"{d['text']}. {signature}"} for d in documents]
    topic_set = TopicSet.from_bytes(unbury.learn(signed[:200] + documents[200:]).to_bytes())
    assert len(topic_set.topics) == 12
    assert topic_set.assign(signed) == topic_set.assign(documents)
    assert topic_set.assign([{"text": signature}]) == [()]


def test_copies_of_a_text_stay_inside_its_topic():
    draw = random.Random(0)
    documents = [
        {"text": " ".join([word(kind, 0), *(word(kind, n) for n in draw.sample(range(1, 8), 2))])}
        for _ in range(12)
        for kind in range(4)
    ]
    copies = [documents[n % 8] | {"id": f"copy{n}"} for n in range(96)]
    topic_set = unbury.learn(documents + copies)
    assert len(topic_set.topics) == 4
    assert topic_set.assign(copies[:3]) == topic_set.assign(documents[:3])
