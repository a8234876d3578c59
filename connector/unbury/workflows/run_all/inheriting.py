"""Gives a new topic set the IDs and pins that its job had in a result list, or in a lost set."""

import re
from collections import defaultdict
from collections.abc import Iterable

from unbury.core.matching import match, member_f1
from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError
from unbury.opensearch.reading.scrolls import WINDOW, batches, scan
from unbury.opensearch.store.records import TopicRecord
from unbury.topics import Topic
from unbury.workflows.context import RunContext
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy

Member = tuple[str, str]  # its index and ID

_SAME_TOPIC = 0.4  # the least F1 between a cluster's members and a topic's


def with_former_ids(run: RunContext, scope: Scope, topic_set: TopicSet) -> TopicSet:
    """Matches by the recorded members. Those that are gone count against a match."""
    topics, pins = Taxonomy(topic_set, {}).topics, run.state.pins
    former = {old.id: old for old in run.state.topics if not old.absent or old.id in pins}
    were: defaultdict[Member, tuple[str, ...]] = defaultdict(tuple)
    for old in former.values():
        for member in zip(old.indices, old.members, strict=True):
            were[member] += (old.id,)
    are = _paths(run, scope, topic_set, [*were])

    def may_inherit(old: TopicRecord, new: Topic) -> bool:
        if old.id in topics or new.id in former:  # an equal label has given an equal ID already
            return False
        if old.id not in pins:
            return True
        # A few leftover documents, or IDs that now name other texts, must not pass a pin on.
        held = sum(new.id in are[member] for member in zip(old.indices, old.members, strict=True))
        shares_words = not old.phrases or _words(old.phrases) & _words([new.label, *new.keywords])
        return 2 * held > len(old.members) and bool(shares_words)

    f1 = member_f1((were[member], are[member]) for member in were)
    allowed = {(a, b): score for (a, b), score in f1.items() if may_inherit(former[a], topics[b])}
    return topic_set.with_ids(match(allowed, _SAME_TOPIC))


def with_pins(run: RunContext, topic_set: TopicSet) -> TopicSet:
    """Returns the set with just the job's pins, and warns of each that no topic can take."""
    topics, pins = Taxonomy(topic_set, {}).topics, run.state.pins
    for topic in topics.values():
        if topic.pinned and topic.id not in pins:
            topic_set = topic_set.pin(topic.id, None)
    for key, label in pins.items():
        try:
            topic_set = topic_set.pin(key, label)
        except InputError as error:
            cause = str(error) if key in topics else "No topic matches its cluster."
            run.warnings.append(f"The pinned label {label!r} could not be carried over. {cause}")
    return topic_set


def _paths(
    run: RunContext, scope: Scope, topic_set: TopicSet, members: list[Member]
) -> dict[Member, tuple[str, ...]]:
    """Returns each member's topic and sub-topic in the new set, or () if it is gone."""
    found: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)  # by ID, then index
    for ids in batches(sorted({key for _, key in members}), WINDOW):
        hits = list(scan(run.store.client, scope.to_learn.among(ids)))
        for hit, path in zip(hits, topic_set.assign(hits), strict=True):
            found[hit["_id"]][hit["_index"]] = path
    # After a reindex a member is in another index. That is certain if only one index has its ID.
    moved = {
        key: path for key, paths in found.items() if len(paths) == 1 for path in paths.values()
    }
    return {(index, key): found[key].get(index, moved.get(key, ())) for index, key in members}


def _words(phrases: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(phrases).casefold()))
