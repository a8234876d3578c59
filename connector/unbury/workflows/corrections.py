"""People's corrections of a job's topics. Documents follow at the job's next run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise

import msgspec
from msgspec.structs import replace

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.collection import open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.samples import sample
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import Search, identity
from unbury.opensearch.store.blobs import read_blob, write_blob
from unbury.opensearch.store.clusters import read_clusters, write_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import (
    NO_TOPIC,
    Assignment,
    Counts,
    JobState,
    Progress,
    SetRecord,
    Undo,
)
from unbury.results import BuriedReason
from unbury.workflows.jobs.categories import checked_label
from unbury.workflows.jobs.queries import parse_query
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.journal import Journal
from unbury.workflows.report import Subject, cluster_documents
from unbury.workflows.reuse import stored_taxonomy
from unbury.workflows.run_all.describing import describe
from unbury.workflows.run_all.filtering import recorded_filters
from unbury.workflows.run_all.taxonomy import Taxonomy
from unbury.workflows.upkeep import locked_journal

_SAMPLE = 10_000  # of the job's documents, and as many of a topic that is split


def pin(store: Store, job: str, cluster_id: str, label: str | None) -> None:
    """Fixes a cluster's label, or with None frees it."""
    label = None if label is None else checked_label(label)
    with locked_journal(store, job) as journal:
        # A subject may share a topic's label, and the set itself tells subjects apart.
        if label and any(topic.id == cluster_id for topic in journal.state.topics):
            _check_label_is_free(journal.state, cluster_id, label)
        if journal.state.assigned:
            _correct(journal, [cluster_id], lambda topics: topics.pin(cluster_id, label))
        else:
            _pin_in_list(journal, cluster_id, label)


def merge(store: Store, job: str, survivor: str, others: Sequence[str]) -> None:
    with locked_journal(store, job) as journal:
        _correct(journal, [survivor, *others], lambda topics: topics.merge(survivor, *others))


def hide(store: Store, job: str, topic_id: str, hidden: bool = True) -> None:
    with locked_journal(store, job) as journal:
        _correct(journal, [topic_id], lambda topics: topics.hide(topic_id, hidden))


def split(store: Store, job: str, topic_id: str) -> list[str]:
    """Makes topics of a topic's parts, and returns their IDs."""
    with locked_journal(store, job) as journal:
        topics = read_clusters(store, job)
        own = [
            t for t in topics if topic_id in (t["cluster_id"], *(c["id"] for c in t["children"]))
        ]
        hits = _with_sample(journal, [], [topic["filter"] for topic in own if topic.get("filter")])
        was = {topic.id for topic in journal.state.topics if not topic.parent}
        _correct(journal, [topic_id], lambda topics: topics.split(topic_id, hits), hits)
        return [t.id for t in journal.state.topics if not (t.parent or t.absent or t.id in was)]


def move(
    store: Store, job: str, topic_id: str, document_ids: Sequence[str], index: str | None = None
) -> None:
    """Puts documents into a topic for good. `index` says which are meant, if IDs repeat."""
    with locked_journal(store, job) as journal:
        index = index or journal.state.index
        search = Search.plain(journal.state.index, {"ids": {"values": [*document_ids]}})
        if index != journal.state.index:
            search = search.where({"term": {"_index": index}})
        moved = [*all_hits(store.client, search)]
        found = Counter(hit["_id"] for hit in moved)
        for key in document_ids:
            if not found[key]:
                raise InputError(f"{index} has no document with the ID {key!r}.")
            if found[key] > 1:
                raise InputError(f"{found[key]} documents have the ID {key!r}. Name the index.")
        hits = _with_sample(journal, moved, [])
        _correct(journal, [topic_id], lambda topics: topics.move(moved, topic_id), hits, moved)


def undo(store: Store, job: str, seen: str | None = None) -> None:
    """Takes back the last correction, unless a run followed it or its `after` is not `seen`."""
    with locked_journal(store, job) as journal:
        last, (_, assigned) = journal.state.undo, _correctable(journal.state)
        if not (last and journal.state.can_undo and (data := read_blob(store, last.records))):
            raise InputError(
                f"{job} has no correction to undo. Only the last can be undone, until a run "
                "updates the topics."
            )
        if seen not in (None, last.after):
            raise InputError("The topics were corrected again meanwhile, so nothing was undone.")
        state, clusters = msgspec.json.decode(data, type=tuple[JobState, list[Json]])
        learnt, before = _correctable(state)
        if before.progress != assigned.progress:  # a run has tagged by the corrected set
            before = replace(before, progress=Progress("", before.progress.checkpoint))
        journal.expect_undo(None)
        journal.note_topic_set(learnt, before, state.topics, state.pins)
        journal.publish(clusters)


def _with_sample(journal: Journal, given: list[Json], filters: list[Json]) -> list[Json]:
    """Adds a sample of the job's documents, and one of those that meet each filter."""
    client, state = journal.lock.store.client, journal.state
    _correctable(state)
    search = query_search(open_collection(client, state.index, ()), parse_query(state.query))
    matches = all_matches(search).plus(_source=True)
    searches = [matches, *map(matches.where, filters)]
    hits = [hit for each in searches for hit in sample(client, each, _SAMPLE)]
    return [*{identity(hit): hit for hit in (*given, *hits)}.values()]


def _check_label_is_free(state: JobState, key: str, label: str) -> None:
    categories = state.learnt.by_query if state.learnt and state.assigned else {}
    if label.casefold() in map(str.casefold, categories.values()):
        raise InputError(f"{label!r} is the label of one of this job's categories.")
    shown = {topic.id: topic.label for topic in state.topics if not topic.absent} | state.pins
    for other, taken in shown.items():
        if other != key and taken.casefold() == label.casefold():
            raise InputError(f"{label!r} is the label of {other}. Pin another on that first.")


def _pin_in_list(journal: Journal, key: str, label: str | None) -> None:
    state = journal.state
    topics = {topic.id: topic for topic in state.topics}
    if (topic := topics.get(key)) is None:
        raise unknown("cluster", key, topics)
    if label and topic.absent:
        fate = f"has merged into {topic.merged_into}" if topic.merged_into else "is gone"
        raise InputError(f"The cluster {key} {fate}, so a label on it would show nowhere.")
    pins = {other: pinned for other, pinned in (state.pins | {key: label}).items() if pinned}
    journal.note_pins(pins)
    change = {"label": label or topic.label, "pinned": bool(label)}
    for cluster in read_clusters(journal.lock.store, state.job):
        if cluster["cluster_id"] == key:
            if cluster["label"] != change["label"]:
                cluster["coverage"] = None  # only a run has the members' text to measure it on
            write_clusters(journal.lock, [cluster | change])


def _correctable(state: JobState) -> tuple[SetRecord, Assignment]:
    if not (state.learnt and state.assigned):
        raise InputError(
            f"Only a topic set can be corrected that way, and {state.job} has none until a run "
            "with --all has finished."
        )
    stopped = state.unfinished_pass
    if stopped and stopped.fingerprint != state.assigned.progress.fingerprint:
        raise UnburyError(
            f"The last run of {state.job} stopped before it had counted its topics, so they cannot "
            "be corrected yet. Run the job again first."
        )
    return state.learnt, state.assigned


def _correct(
    journal: Journal,
    ids: list[str],
    correct: Callable[[TopicSet], TopicSet],
    hits: Sequence[Json] = (),
    chosen: Sequence[Json] = (),
) -> None:
    """Edits the stored set and republishes it.

    Until a run counts again, each topic's counts are shared out as its documents among `hits` are.
    Those of merged topics go to `ids[0]`, as do the `chosen` documents.
    """
    lock, state = journal.lock, journal.state
    learnt, assigned = _correctable(state)
    for key in learnt.by_query.keys() & ids:
        raise InputError(f"{key} is the category {learnt.by_query[key]!r}. Edit the job file.")
    _, before = stored_taxonomy(lock.store, state.job)
    after = Taxonomy(correct(before.topic_set), learnt.by_query)
    survivor = ids[0] if ids[0] in after.paths else NO_TOPIC
    survivors = dict.fromkeys(before.paths.keys() - after.paths.keys(), survivor)
    now = dict(zip((identity(hit) for hit in hits), after.assign(hits), strict=True))
    flows = defaultdict[str, Counter[str]](Counter)
    for old, new in zip(before.assign(hits), now.values(), strict=True):
        flows[old][new] += 1
    placed = {(index, key): finest for (index, key, _), finest in now.items()}

    def moved(counts: Mapping[str, int]) -> dict[str, int]:
        shares = (_shared(n, flows.get(k) or {survivors.get(k, k): 1}) for k, n in counts.items())
        return sum(shares, Counter[str]())

    def finest_of(index: str, key: str, old: str) -> str:
        return old if old in learnt.by_query else placed.get((index, key), survivors.get(old, old))

    def hidden(taxonomy: Taxonomy) -> set[str]:
        """Returns the IDs of the hidden topics."""
        return {key for key, topic in taxonomy.topics.items() if topic.hidden}

    periods = {start: moved(counts) for start, counts in assigned.counts.periods.items()}
    baseline = Counter(assigned.baseline) + after.sizes(moved(assigned.counts.total))
    # An estimate's error must not pass for growth, nor must the documents of a topic shown again.
    is_exact = not hits and hidden(before) <= hidden(after)
    by_hand = {(index, key): finest_of(index, key, old) for index, key, old in assigned.moved}
    by_hand |= {(hit["_index"], hit["_id"]): ids[0] for hit in chosen}
    assigned = replace(
        assigned,
        moved=[(*document, finest) for document, finest in by_hand.items()],
        counts=Counts(moved(assigned.counts.total), periods),
        top=[(index, key, finest_of(index, key, old)) for index, key, old in assigned.top],
        baseline=baseline - before.sizes(assigned.counts.total),
        arrived=moved(assigned.arrived),
        categories=assigned.categories if is_exact else "",
    )
    recorded = read_clusters(lock.store, state.job)
    reasons = [BuriedReason(**reason) for each in recorded for reason in each["buried_reasons"]]
    blob = write_blob(lock, learnt.blob.name, after.topic_set.to_bytes())
    records = write_blob(lock, blob.name, msgspec.json.encode((state, recorded)))
    journal.expect_undo(Undo(blob.sha256, learnt.blob, records))
    parts = after.topics.keys() - before.topics.keys()
    examples = {p: [d for d in placed if d[1] in after.topics[p].examples] for p in parts}
    learnt = replace(
        learnt,
        blob=blob,
        examples=learnt.examples | examples,
        first_seen=learnt.first_seen | dict.fromkeys(parts, learnt.since),
    )
    description = describe(after, learnt, assigned, recorded_filters(recorded, ids[0], survivors))
    journal.note_topic_set(learnt, assigned, description.records, description.pins)
    subject = Subject(state.job, state.index, state.query)
    facts = description.clusters, description.tracked, reasons, journal.started
    journal.publish(cluster_documents(subject, *facts))


def _shared(documents: int, shares: Mapping[str, int]) -> Counter[str]:
    """Divides a count in proportion, into whole numbers that add up to it."""
    ends = (round(documents * n / sum(shares.values())) for n in accumulate(shares.values()))
    return Counter(dict(zip(shares, (b - a for a, b in pairwise([0, *ends])), strict=True)))
