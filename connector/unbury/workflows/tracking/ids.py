"""Recognises a result list's topic from run to run, so that it keeps its ID and its label."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from unbury.core.matching import match
from unbury.opensearch.store.records import TopicRecord
from unbury.results import Cluster
from unbury.workflows.report import Found
from unbury.workflows.tracking.changes import merged_into, topic_by_member
from unbury.workflows.tracking.labels import coverages, keep_labels

_SAME_TOPIC = 0.3  # the least similarity at which a cluster inherits an ID
_PHRASE_WEIGHT = 0.6  # beside 1 for the members, so phrases alone can carry a topic over
_REMEMBERED_RUNS = 10  # in which a topic that is gone can come back


def carry_over(
    found: Found,
    before: Sequence[TopicRecord],
    pins: dict[str, str],
    moment: datetime,
    same_rules: bool = True,
) -> tuple[Found, list[TopicRecord]]:
    """Returns the result under the IDs and labels of earlier runs, and the topics to remember."""
    clusters = found.result.clusters
    fresh = [record_of(cluster, moment) for cluster in clusters]
    matched = _matching_topics(before, fresh)
    taken = {old.id for old in before}
    ids = [matched[n].id if n in matched else _unused(new.id, taken) for n, new in enumerate(fresh)]
    former = {place: old.label for place, old in matched.items()}
    pinned = {place: pins[key] for place, key in enumerate(ids) if key in pins}
    labels = keep_labels(found, former, pinned, same_rules)

    topics, renamed = [], []
    for place, (cluster, key, label) in enumerate(zip(clusters, ids, labels, strict=True)):
        first_seen = matched.get(place, fresh[place]).first_seen
        topics.append(structs.replace(fresh[place], id=key, label=label, first_seen=first_seen))
        children = [replace(child, id=_unused(child.id, taken)) for child in cluster.children]
        renamed.append(replace(cluster, id=key, label=pins.get(key, label), children=children))
    shares = coverages(found, [cluster.label for cluster in renamed])
    renamed = [replace(c, coverage=share) for c, share in zip(renamed, shares, strict=True)]
    result = replace(found.result, clusters=renamed)
    return replace(found, result=result), topics + _remembered(before, topics, pins)


def record_of(cluster: Cluster, first_seen: datetime) -> TopicRecord:
    return TopicRecord(
        id=cluster.id,
        label=cluster.label,
        size=len(cluster.ids),
        members=cluster.ids,
        indices=[index or "" for index in cluster.indices],
        phrases={text.casefold(): round(score, 3) for text, score in cluster.phrases.items()},
        first_seen=first_seen,
    )


def _unused(key: str, taken: set[str]) -> str:
    """Returns an ID that no topic or sub-topic has or had, and adds it to `taken`."""
    while key in taken:
        key = hashlib.sha256(key.encode()).hexdigest()[: len(key)]
    taken.add(key)
    return key


def _remembered(
    before: Sequence[TopicRecord], topics: Sequence[TopicRecord], pins: dict[str, str]
) -> list[TopicRecord]:
    """Returns the topics that are gone, but may come back."""
    present, topic_of = {topic.id for topic in topics}, topic_by_member(topics)
    return [
        structs.replace(old, absent=old.absent + 1, merged_into=merged_into(old, topic_of))
        for old in before
        if old.id not in present and (old.absent < _REMEMBERED_RUNS or old.id in pins)
    ]


def _matching_topics(
    before: Sequence[TopicRecord], topics: Sequence[TopicRecord]
) -> dict[int, TopicRecord]:
    """Finds each new topic's old one. An ID that is in use goes before one that is absent."""
    postings: defaultdict[object, list[tuple[int, float]]] = defaultdict(list)
    for old, topic in enumerate(before):
        for feature, weight in _features(topic):
            postings[feature].append((old, weight))
    similarity: defaultdict[tuple[int, int], float] = defaultdict(float)
    for new, topic in enumerate(topics if before else ()):
        for feature, weight in _features(topic):
            for old, other in postings.get(feature, ()):
                similarity[old, new] += weight * other
    matched = match(similarity, _SAME_TOPIC, lambda old, _: before[old].absent > 0)
    return {new: before[old] for new, old in matched.items()}


def _features(topic: TopicRecord) -> Iterator[tuple[object, float]]:
    """Yields a vector whose dot product is the cosine of the members plus that of the phrases.

    A member counts mostly by its _id alone, which outlives a reindex behind an alias.
    """
    for member, index in zip(topic.members, topic.indices, strict=True):
        yield ("id", member), math.sqrt(0.8 / len(topic.members))
        yield ("document", member, index), math.sqrt(0.2 / len(topic.members))
    length = math.hypot(*topic.phrases.values()) or 1
    for phrase, score in topic.phrases.items():
        yield ("phrase", phrase), math.sqrt(_PHRASE_WEIGHT) * score / length
