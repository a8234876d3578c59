"""Random sequences of updates and corrections keep a topic set's promises."""

import gzip
import json
import os
import random
from collections import Counter
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from made_up_topics import documents_on, flat, word
from test_topic_set_changes import nested

import unbury
from unbury import Category, InputError, TopicSet

RELEASED = Path(__file__).parents[1] / "released" / "7c4f999"
SEEDS = range(int(os.environ.get("UNBURY_TEST_SEEDS", "2")))


def embed(texts):
    """Stands in for a model: the words of one made-up topic mean the same."""

    def meaning(each):
        return np.random.default_rng(crc32(each[:4].encode())).normal(size=24)

    return [sum(map(meaning, text.split())) for text in texts]


def arrivals(kind, kinds, each, seed):
    documents = documents_on(kinds, each, seed)
    if kind == "log":
        form = "ERROR {} {} failed with status {} after {} ms"
        return [
            d | {"text": form.format(word(d["kind"], 0), word(d["kind"], 1), 500 + n % 2, n)}
            for n, d in enumerate(documents)
        ]
    if kind == "field":
        team = [{"team": f"Team {d['kind'] % 2}"} if d["kind"] < 2 else {} for d in documents]
        documents = [d | team[n] if n % 2 else d for n, d in enumerate(documents)]
    if kind == "vectors":
        documents = [d | {"v": embed([d["text"]])[0]} for d in documents]
    return [d | {"text": f"{d['text']} secret{d['id']}x"} for d in documents]


class User:
    """Changes a set at random, and remembers what must last."""

    def __init__(self, kind, seed):
        self.kind, self.draw, self.night = kind, random.Random(f"{kind}{seed}"), 0
        self.moved, self.pins = {}, {}
        self.options = {"fields": ["text"], "model": embed if kind == "taught" else None}
        self.options["vectors"] = "v" if kind == "vectors" else None
        self.options["category_field"] = "team" if kind == "field" else None
        self.options["top"] = self.draw.choice([None, None, 8])
        self.is_whole = True  # whether `documents` are all that the set has counted
        if kind == "released":
            stored = json.loads(gzip.decompress((RELEASED / "tickets.json.gz").read_bytes()))
            self.documents = stored["documents"]
            self.set = unbury.load_topics(RELEASED / "tickets.topics")
        else:
            self.documents = arrivals(kind, range(6), 25, 0) + (nested() if kind != "log" else [])
            self.set = unbury.learn(self.documents, **self.options)

    def any_id(self):
        return self.draw.choice(flat(self.set.all_topics)).id

    def update(self):
        self.night += 1
        old, before = self.documents, self.set
        self.documents = old + arrivals(self.kind, [0, 1, 10 + self.night], 12, self.night)
        self.set = before.update(self.documents)
        known = {topic.id for topic in flat(before.awake().all_topics)}
        for was, now in zip(before.assign(old), self.set.assign(old), strict=True):
            assert now[: len(was)] == was or now[-1] not in known
        self.check_sizes()

    def move_the_window(self):
        self.night += 1
        kinds = [*self.draw.sample(range(6), 2), 10 + self.night]
        self.documents = self.documents[-60:] + arrivals(self.kind, kinds, 12, self.night)
        self.set, self.is_whole = self.set.update(self.documents, in_use=[]), False

    def relearn(self):
        self.set = self.set.relearn(self.documents, **self.options)
        self.is_whole = True
        self.check_sizes()

    def relearn_from_some(self):
        self.documents = self.documents[: len(self.documents) * 2 // 3]
        self.relearn()

    def categories(self):
        kinds = self.draw.sample(range(4), self.draw.randrange(3))
        wanted = [Category(f"Own {n}", arrivals(self.kind, [n], 4, 77)) for n in kinds]
        own = self.set._model.category_ids
        self.set = self.set.update(self.documents, categories=wanted)
        self.forget(own - self.ids().keys())
        if own != self.set._model.category_ids:
            self.check_sizes()

    def merge(self):
        kept, gone = self.any_id(), self.any_id()
        before, self.set = self.ids(), self.set.merge(kept, gone)
        lost = before.keys() - self.ids().keys()
        self.moved = {key: (d, kept if to in lost else to) for key, (d, to) in self.moved.items()}
        self.forget(lost)

    def split(self):
        before, self.set = self.ids(), self.set.split(self.any_id(), self.documents)
        lost = before.keys() - self.ids().keys()
        self.moved = {key: (d, to) for key, (d, to) in self.moved.items() if to not in lost}
        self.forget(lost)

    def move(self):
        chosen, to = self.draw.sample(self.documents, self.draw.choice([1, 8])), self.any_id()
        self.set = self.set.move(chosen, to)
        self.moved |= {each["text"]: (each, to) for each in chosen}

    def hide(self):
        self.set = self.set.hide(self.any_id(), self.draw.random() < 0.7)

    def pin(self):
        id_, label = self.any_id(), f"Pin {self.draw.random()}"
        self.set, self.pins[id_] = self.set.pin(id_, label), label

    def reload(self):
        data = self.set.to_bytes()
        again = TopicSet.from_bytes(data)
        assert again.to_bytes() == data and b"secret" not in data
        assert again.assign(self.documents) == self.set.assign(self.documents)
        self.set = again

    def ids(self):
        return {topic.id: topic for topic in flat(self.set.awake().all_topics)}

    def forget(self, ids):
        self.pins = {id_: label for id_, label in self.pins.items() if id_ not in ids}

    def check_sizes(self):
        sizes = Counter(id_ for path in self.set.assign(self.documents) for id_ in path)
        stated = Counter({topic.id: topic.size for topic in flat(self.set.topics)})
        assert stated == sizes or not self.is_whole

    def check(self):
        topics = self.set.topics
        paths = {
            (),
            *((t.id,) for t in topics),
            *((t.id, c.id) for t in topics for c in t.children),
        }
        assert set(self.set.assign(self.documents)) <= paths
        in_subjects = [topic.id for subject in self.set.subjects for topic in subject.children]
        assert sorted(in_subjects) == sorted(topic.id for topic in topics)
        for family in (topics, self.set.subjects, *(topic.children for topic in topics)):
            assert len({topic.label for topic in family}) == len(family)
        shown, known = {topic.id for topic in flat(topics)}, self.ids()
        assert {id_: known[id_].label for id_ in self.pins} == self.pins
        moved = self.moved.values()
        for (_, to), path in zip(moved, self.set.assign(d for d, _ in moved), strict=True):
            assert to in known and to not in self.set.retired
            assert path[-1:] == (to,) or to not in shown


STEPS = {"update": 3, "move_the_window": 2, "relearn": 1, "relearn_from_some": 1, "categories": 2}
STEPS |= {"merge": 3, "split": 3, "move": 3, "hide": 1, "pin": 2, "reload": 1}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["untaught", "taught", "vectors", "log", "field", "released"])
def test_any_sequence_of_changes_keeps_the_promises(kind, seed):
    user = User(kind, seed)
    for step in [*user.draw.choices([*STEPS], STEPS.values(), k=16), "reload"]:
        print(step)
        try:
            getattr(user, step)()
        except InputError:
            assert step in ("merge", "split")  # these refuse some topics
        user.check()
