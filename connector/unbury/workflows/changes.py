"""What has changed between two runs' topics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median

from msgspec.structs import replace

from unbury.opensearch.store.records import Assignment, Change, TopicRecord

_RESIZED = 1.2  # the factor that counts as growth


def changes(
    before: Sequence[TopicRecord], after: Sequence[TopicRecord], pins: dict[str, str]
) -> list[Change]:
    were = {topic.id: topic for topic in before if not topic.absent}
    are = {topic.id: topic for topic in after if not topic.absent}
    topic_of = topic_by_member([*are.values()])
    noted = []
    for key, topic in (were | are).items():
        facts = key, pins.get(key, topic.label), topic.size
        if (old := were.get(key)) is None:
            if topic.parent in (None, *were):  # a new topic's parts are no further news
                noted.append(Change("new", *facts))
        elif key not in are:
            into = merged_into(topic, topic_of)
            noted.append(Change("merged" if into else "gone", *facts, into=into))
        else:
            if topic.label != old.label and key not in pins:
                noted.append(Change("renamed", *facts, was=old.label))
            if max(topic.size, old.size) >= _RESIZED * min(topic.size, old.size):
                grew = topic.size > old.size
                noted.append(Change("grown" if grew else "shrunk", *facts, old.size))
    return noted


def with_unreported(unreported: Sequence[Change], noted: Sequence[Change]) -> list[Change]:
    """Adds a stopped run's changes. It stored its topics, so no comparison would find them."""
    return list({(change.kind, change.id): change for change in (*unreported, *noted)}.values())


def arrivals(
    before: Mapping[str, int], after: Mapping[str, int], reshuffled: Mapping[str, int]
) -> dict[str, int]:
    """Returns each topic's gain or loss, less what the change of the topic set explains.

    `reshuffled` is only an estimate, so it may cancel a gain, but neither raise nor reverse it.
    """
    gains = {key: size - before.get(key, 0) for key, size in after.items()}
    agreed = {key: median([0, n, n - reshuffled.get(key, 0)]) for key, n in gains.items()}
    return {key: int(n) for key, n in agreed.items() if n}


def with_recent_arrivals(assigned: Assignment, last: Assignment) -> Assignment:
    """Keeps the last arrivals until half as many have followed, so that a rerun ends no trend."""
    stragglers = last.stragglers + (+Counter(assigned.arrived)).total()
    both = Counter(last.arrived) + Counter(assigned.arrived)
    if 3 * stragglers >= both.total():
        return assigned
    return replace(assigned, arrived=dict(both), stragglers=stragglers)


def topic_by_member(topics: Sequence[TopicRecord]) -> dict[str, str]:
    """Maps each member to the first topic that has it."""
    return {member: topic.id for topic in reversed(topics) for member in topic.members}


def merged_into(gone: TopicRecord, topic_of: dict[str, str]) -> str | None:
    """Returns the topic that now holds half of its members or more."""
    moved = Counter(topic_of[member] for member in gone.members if member in topic_of)
    into, share = max(moved.items(), key=lambda item: item[1], default=(None, 0))
    return into if 2 * share >= len(gone.members) else None
