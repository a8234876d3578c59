"""Knows a topic again from run to run, so that it keeps its ID and its label."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from unbury.opensearch.store.records import Change, Topic
from unbury.results import Cluster
from unbury.workflows.report import Found
from unbury.workflows.tracking.labels import keep_labels

_SAME_TOPIC = 0.3  # the least likeness at which a cluster inherits an ID
_PHRASE_WEIGHT = 0.6  # beside 1 for the members, so phrases alone can carry a topic over
_REMEMBERED_RUNS = 10  # in which a topic that is gone can come back
_RESIZED = 1.2  # the factor that counts as growth


def carry_over(
    found: Found,
    before: Sequence[Topic],
    pins: dict[str, str],
    moment: datetime,
    same_rules: bool = True,
) -> tuple[Found, list[Topic]]:
    """The result under the IDs and labels of earlier runs, and the topics to remember."""
    clusters = found.result.clusters
    topics = [_as_topic(found, cluster, moment) for cluster in clusters]
    heirs = _match(before, topics)
    taken = {old.id for old in before}
    for number, topic in enumerate(topics):
        if old := heirs.get(number):
            topic.id, topic.first_seen = old.id, old.first_seen
        else:
            while topic.id in taken:
                topic.id = hashlib.sha256(topic.id.encode()).hexdigest()[: len(topic.id)]
            taken.add(topic.id)
    former = {place: old.label for place, old in heirs.items()}
    pinned = {place: pins[topic.id] for place, topic in enumerate(topics) if topic.id in pins}
    for topic, label in zip(topics, keep_labels(found, former, pinned, same_rules), strict=True):
        topic.label = label

    present = {topic.id for topic in topics}
    absent = [
        structs.replace(old, absent=old.absent + 1)
        for old in before
        if old.id not in present and (old.absent < _REMEMBERED_RUNS or old.id in pins)
    ]
    renamed = [
        replace(cluster, id=topic.id, label=pins.get(topic.id, topic.label))
        for cluster, topic in zip(clusters, topics, strict=True)
    ]
    return replace(found, result=replace(found.result, clusters=renamed)), topics + absent


def changes(before: Sequence[Topic], after: Sequence[Topic], pins: dict[str, str]) -> list[Change]:
    were = {topic.id: topic for topic in before if not topic.absent}
    are = {topic.id: topic for topic in after if not topic.absent}
    home = {member: topic.id for topic in reversed(are.values()) for member in topic.members}

    def noted() -> Iterator[Change]:
        for key, topic in (were | are).items():
            facts = key, pins.get(key, topic.label), topic.size
            if key not in were:
                yield Change("new", *facts)
            elif key not in are:
                moved = Counter(home[member] for member in topic.members if member in home)
                into, share = max(moved.items(), key=lambda item: item[1], default=("", 0))
                merged = 2 * share >= len(topic.members)
                yield Change("merged", *facts, into=into) if merged else Change("gone", *facts)
            else:
                old = were[key]
                if topic.label != old.label and key not in pins:
                    yield Change("renamed", *facts, was=old.label)
                if max(topic.size, old.size) >= _RESIZED * min(topic.size, old.size):
                    yield Change("grown" if topic.size > old.size else "shrunk", *facts, old.size)

    return list(noted())


def _as_topic(found: Found, cluster: Cluster, moment: datetime) -> Topic:
    return Topic(
        id=cluster.id,
        label=cluster.label,
        size=len(cluster.ids),
        members=cluster.ids,
        indices=[found.hits[rank - 1]["_index"] for rank in cluster.ranks],
        phrases={text.casefold(): round(score, 3) for text, score in cluster.phrases.items()},
        first_seen=moment,
    )


def _match(before: Sequence[Topic], topics: Sequence[Topic]) -> dict[int, Topic]:
    """Pairs new clusters with old topics, the most alike first."""
    holders: defaultdict[object, list[tuple[int, float]]] = defaultdict(list)
    for earlier, old in enumerate(before):
        for feature, weight in _features(old):
            holders[feature].append((earlier, weight))
    likeness: defaultdict[tuple[int, int], float] = defaultdict(float)
    for number, topic in enumerate(topics):
        for feature, weight in _features(topic):
            for earlier, other in holders.get(feature, ()):
                likeness[number, earlier] += weight * other

    def precedence(pair: tuple[int, int]) -> tuple[object, ...]:
        # The last run's topics choose first: an ID that is in use matters most.
        return before[pair[1]].absent > 0, -likeness[pair], pair

    heirs: dict[int, Topic] = {}
    bequeathed = set()
    for number, earlier in sorted(
        (p for p in likeness if likeness[p] >= _SAME_TOPIC), key=precedence
    ):
        if number not in heirs and earlier not in bequeathed:
            heirs[number] = before[earlier]
            bequeathed.add(earlier)
    return heirs


def _features(topic: Topic) -> Iterator[tuple[object, float]]:
    """A vector whose dot product is the cosine of the members plus that of the phrases.

    A member counts mostly by its _id alone, which outlives a reindex behind an alias.
    """
    for member, index in zip(topic.members, topic.indices, strict=True):
        yield ("id", member), math.sqrt(0.8 / len(topic.members))
        yield ("document", member, index), math.sqrt(0.2 / len(topic.members))
    length = math.hypot(*topic.phrases.values()) or 1
    for phrase, score in topic.phrases.items():
        yield ("phrase", phrase), math.sqrt(_PHRASE_WEIGHT) * score / length
