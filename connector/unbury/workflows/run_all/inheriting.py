"""Gives a first topic set the IDs and pins of the clusters that its job had before."""

from collections import Counter

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError
from unbury.opensearch.reading.scrolls import WINDOW, batches, scan
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.workflows.run_all.scope import Scope

_SAME_TOPIC = 0.4  # the least F1 between a cluster's members and a topic's


def inherit(
    store: Store, scope: Scope, state: JobState, topic_set: TopicSet
) -> tuple[TopicSet, tuple[str, ...]]:
    """Also gives a warning for each pinned label that no topic takes over."""
    former = [old for old in state.topics if not old.absent or old.id in state.pins]
    paths: dict[str, tuple[str, ...]] = {}
    for ids in batches(sorted({member for old in former for member in old.members}), WINDOW):
        hits = list(scan(store.client, scope.to_learn.among(ids)))
        paths |= zip((hit["_id"] for hit in hits), topic_set.assign(hits), strict=True)
    sizes = Counter(key for path in paths.values() for key in path)

    likeness = {}
    for old in former:
        members = [paths[member] for member in set(old.members) if member in paths]
        for key, shared in Counter(key for path in members for key in path).items():
            likeness[key, old.id] = 2 * shared / (len(members) + sizes[key])
    heirs: dict[str, str] = {}
    for key, old_id in sorted(likeness, key=lambda pair: -likeness[pair]):
        is_free = key not in heirs and old_id not in heirs.values()
        if is_free and likeness[key, old_id] >= _SAME_TOPIC:
            heirs[key] = old_id

    topic_set, warnings = topic_set.with_ids(heirs), []
    for key, label in state.pins.items():
        try:
            topic_set = topic_set.pin(key, label)
        except InputError as error:
            cause = str(error) if key in heirs.values() else "No topic matches its cluster."
            warnings.append(f"The pinned label {label!r} could not be carried over. {cause}")
    return topic_set, tuple(warnings)
