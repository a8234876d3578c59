"""Gives a topic set the IDs and pins of the clusters that its job had as a result list."""

from collections import Counter, defaultdict

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError
from unbury.opensearch.reading.scrolls import WINDOW, batches, scan
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.workflows.run_all.scope import Scope

_SAME_TOPIC = 0.4  # the least F1 between a cluster's members and a topic's


def with_former_ids(store: Store, scope: Scope, state: JobState, topic_set: TopicSet) -> TopicSet:
    former = [old for old in state.topics if not old.absent or old.id in state.pins]
    found: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)  # by ID, then index
    for ids in batches(sorted({member for old in former for member in old.members}), WINDOW):
        hits = list(scan(store.client, scope.to_learn.among(ids)))
        for hit, path in zip(hits, topic_set.assign(hits), strict=True):
            found[hit["_id"]][hit["_index"]] = path

    paths: dict[str, dict[tuple[str, str], tuple[str, ...]]] = {old.id: {} for old in former}
    for old in former:
        for member, index in zip(old.members, old.indices, strict=True):
            # After a reindex a member is in another index, which is plain if only one has it.
            if len(places := found[member]) == 1 or index in places:
                paths[old.id][index, member] = places.get(index, next(iter(places.values())))
    every = {member: path for members in paths.values() for member, path in members.items()}
    sizes = Counter(key for path in every.values() for key in path)
    likeness = {
        (key, old_id): 2 * shared / (len(members) + sizes[key])
        for old_id, members in paths.items()
        for key, shared in Counter(key for path in members.values() for key in path).items()
    }
    heirs: dict[str, str] = {}
    for key, old_id in sorted(likeness, key=lambda pair: -likeness[pair]):
        is_free = key not in heirs and old_id not in heirs.values()
        if is_free and likeness[key, old_id] >= _SAME_TOPIC:
            heirs[key] = old_id
    return topic_set.with_ids(heirs)


def with_pins(topic_set: TopicSet, pins: dict[str, str]) -> tuple[TopicSet, tuple[str, ...]]:
    """With just these pins. Also gives a warning for each that no topic can take."""
    topics = {each.id: each for top in topic_set.all_topics for each in (top, *top.children)}
    for topic in topics.values():
        if topic.pinned and topic.id not in pins:
            topic_set = topic_set.pin(topic.id, None)
    warnings = []
    for key, label in pins.items():
        try:
            topic_set = topic_set.pin(key, label)
        except InputError as error:
            cause = str(error) if key in topics else "No topic matches its cluster."
            warnings.append(f"The pinned label {label!r} could not be carried over. {cause}")
    return topic_set, tuple(warnings)
