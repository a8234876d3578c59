"""Recognises a result list's topics from run to run, so that they keep their IDs and labels."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from msgspec import structs

from unbury.core.arrays import Flags
from unbury.core.hits.documents import read_texts
from unbury.core.labels.coverage import JOINT, hits_holding
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.lexicon.classes import SynonymClasses, find_classes
from unbury.core.matching import match
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.core.tuning import TUNING
from unbury.opensearch.store.records import TopicRecord
from unbury.results import Cluster
from unbury.settings import Settings
from unbury.workflows.changes import merged_into, topic_by_member
from unbury.workflows.report import Found

_SAME_TOPIC = 0.3  # the least similarity at which a cluster inherits an ID
_PHRASE_WEIGHT = 0.6  # beside 1 for the members, so phrases alone can carry a topic over
_REMEMBERED_RUNS = 10  # in which a topic that is gone can come back
_STILL_GOOD = 0.5  # an old label stays while it scores this share of the best one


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


def keep_labels(
    found: Found, former: Mapping[int, str], pinned: Mapping[int, str], same_rules: bool
) -> list[str]:
    """Each cluster's own label, given the former and pinned ones by the cluster's place.

    Labels stay unique: pinned ones come first, then kept ones, then the best one that is free.
    `same_rules` says that no ban, stop word or query has changed since the former labels.
    """
    clusters, checker = found.result.clusters, _LabelChecker(found, [*former.values()], same_rules)
    labels = [cluster.label for cluster in clusters]
    used = {label.casefold() for label in pinned.values()}
    settled = set(pinned)
    for place, label in sorted(former.items()):
        if label.casefold() not in used and checker.still_good(label, clusters[place]):
            labels[place] = label
            used.add(label.casefold())
            settled.add(place)
    waiting = [place for place in range(len(clusters)) if place not in settled]
    for place in sorted(waiting, key=lambda place: labels[place].casefold() in used):
        cluster = clusters[place]
        choices = (cluster.label, *sorted(cluster.phrases, key=lambda text: -cluster.phrases[text]))
        free = (label for label in choices if label.casefold() not in used)
        true = (
            label for label in free if label == cluster.label or checker.is_true(label, cluster)
        )
        labels[place] = next(true, f"{cluster.label} ({cluster.id})")
        used.add(labels[place].casefold())
    return labels


def coverages(found: Found, shown: Sequence[str]) -> list[float]:
    """Returns the coverage of each cluster's shown label, which may be a kept or pinned one."""
    checker, clusters = _LabelChecker(found, shown, same_rules=True), found.result.clusters
    return [round(checker.coverage(*pair), 3) for pair in zip(shown, clusters, strict=True)]


class _LabelChecker:
    def __init__(self, found: Found, labels: Sequence[str], same_rules: bool) -> None:
        self.found, self.labels, self.same_rules = found, labels, same_rules

    def still_good(self, label: str, cluster: Cluster) -> bool:
        """A cluster lists only its few best candidates. Any other label is tried on the hits."""
        if label == cluster.label:
            return True
        if not self.is_true(label, cluster):
            return False
        scores = {text.casefold(): score for text, score in cluster.phrases.items()}
        if scores.get(label.casefold(), 0) >= _STILL_GOOD:
            return True
        fit, best = self._fit(label, cluster), self._fit(cluster.label, cluster)
        return self.same_rules and fit >= _STILL_GOOD * best

    def is_true(self, label: str, cluster: Cluster) -> bool:
        """Whether most members contain it, and no part is rare or spelt as in one hit only."""
        parts, spellings = label.split(JOINT), SharedSpellings(self._classes.terms.tokens)
        least = max(2, TUNING.least_part_share / 2 * len(cluster.ranks))
        return self.coverage(label, cluster) >= TUNING.least_coverage and all(
            spellings.of(part) == part and self._inside(part, cluster) >= least for part in parts
        )

    def coverage(self, label: str, cluster: Cluster) -> float:
        if label == cluster.label and cluster.coverage is not None:
            return cluster.coverage
        return self._inside(label, cluster) / len(cluster.ranks)

    def _fit(self, label: str, cluster: Cluster) -> float:
        """How well the hits that contain the label coincide with the cluster: their F1."""
        containing = int(self._containing[label].sum())
        return 2 * self._inside(label, cluster) / (containing + len(cluster.ranks))

    def _inside(self, label: str, cluster: Cluster) -> int:
        return int(self._containing[label][[rank - 1 for rank in cluster.ranks]].sum())

    @cached_property
    def _classes(self) -> SynonymClasses:
        found = self.found
        terms = analyse(read_texts(found.hits, found.fields).texts, bare(found.result.language))
        return find_classes(terms, Settings(wordnet=False))

    @cached_property
    def _containing(self) -> dict[str, Flags]:
        labels = [*self.labels, *(part for label in self.labels for part in label.split(JOINT))]
        for cluster in self.found.result.clusters:
            labels += [cluster.label, *cluster.phrases]
        return dict(zip(labels, hits_holding(self._classes, labels), strict=True))
