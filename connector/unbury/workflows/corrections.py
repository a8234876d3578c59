"""People's corrections of a job's topics. Documents follow at the job's next run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import accumulate, pairwise

import msgspec
from msgspec.structs import replace

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.samples import sample
from unbury.opensearch.reading.scrolls import all_hits
from unbury.opensearch.reading.searches import Search, count, identity
from unbury.opensearch.store.blobs import read_blob, write_blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import (
    NO_TOPIC,
    Assignment,
    Counts,
    JobState,
    Progress,
    SetRecord,
    Undo,
    read_clusters,
    write_clusters,
)
from unbury.results import BuriedReason
from unbury.workflows.jobs.categories import checked_label
from unbury.workflows.jobs.job import typed
from unbury.workflows.journal import Journal, locked_journal
from unbury.workflows.recorded import Recorded
from unbury.workflows.report import cluster_documents
from unbury.workflows.run_all.describing import describe, with_recorded_filters
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy, stored_taxonomy

_SAMPLE = 10_000  # of the job's documents, and as many of a topic that is split


class Corrections:
    def __init__(self, store: Store, job: str) -> None:
        self._store, self._job = store, job

    def _locked(self) -> AbstractContextManager[Journal]:
        return locked_journal(self._store, self._job)

    def pin(self, id: str, label: str | None) -> None:
        """Fixes the label of a cluster, topic or subject, or with None frees it."""
        label = None if label is None else checked_label(label)
        with self._locked() as journal:
            if not (journal.state.assigned and (learnt := journal.state.learnt)):
                return _pin_in_list(journal, typed("id", id, str), label)
            if label and label.casefold() in map(str.casefold, learnt.by_query.values()):
                raise InputError(f"{label!r} is the label of one of this job's categories.")
            _correct(journal, [id], lambda topics: topics.pin(id, label))

    def merge(self, id: str, *other_ids: str) -> None:
        with self._locked() as journal:
            _correct(journal, [id, *other_ids], lambda topics: topics.merge(id, *other_ids))

    def hide(self, id: str, hidden: bool = True) -> None:
        with self._locked() as journal:
            _correct(journal, [id], lambda topics: topics.hide(id, hidden))

    def split(self, id: str) -> list[str]:
        """Makes topics of a topic's parts, and returns their IDs."""
        with self._locked() as journal:
            was = {topic.id for topic in journal.state.topics if not topic.parent}
            hits = _sample(journal, also_of=id)
            _correct(journal, [id], lambda topics: topics.split(id, hits), hits)
            return [t.id for t in journal.state.topics if not (t.parent or t.absent or t.id in was)]

    def move(self, document_ids: Sequence[str], id: str, *, index: str | None = None) -> None:
        """Puts documents into a topic for good. `index` says which are meant, if IDs repeat."""
        ids = typed("document_ids", document_ids, list[str])
        with self._locked() as journal:
            search = Search.plain(journal.state.index, {"ids": {"values": ids}})
            if (index := typed("index", index, str | None) or search.index) != search.index:
                search = search.where({"term": {"_index": index}})
            moved = [*all_hits(journal.lock.store.client, search)]
            found = Counter(hit["_id"] for hit in moved)
            for key in ids:
                if not found[key]:
                    raise InputError(f"{index} has no document with the ID {key!r}.")
                if found[key] > 1:
                    raise InputError(f"{found[key]} documents have the ID {key!r}. Name the index.")
            learnt, _ = _correctable(journal.state)
            for topic in read_clusters(journal.lock.store, self._job):
                held = learnt.by_query.get(topic["cluster_id"]) and search.where(topic["filter"])
                if held and count(journal.lock.store.client, held):
                    raise InputError(
                        f"The query of the category {topic['label']!r} matches one of these "
                        "documents, and would keep it. Edit the job file."
                    )
            hits = _sample(journal, moved)
            _correct(journal, [id], lambda topics: topics.move(moved, id), hits, moved)

    def undo(self, seen: str | None = None) -> None:
        """Takes back the last correction, unless a run followed it or its `after` is not `seen`."""
        with self._locked() as journal:
            state, (_, assigned) = journal.state, _correctable(journal.state)
            last = state.undo if state.can_undo else None
            if not (last and (data := read_blob(journal.lock.store, last.records))):
                raise InputError(
                    f"{state.job} has no correction to undo. Only the last can be undone, until a "
                    "run updates the topics."
                )
            if seen not in (None, last.after):
                raise InputError("The topics were corrected again, so nothing was undone.")
            old, clusters = msgspec.json.decode(data, type=tuple[JobState, list[Json]])
            learnt, before = _correctable(old)
            if sum(before.counts.total.values()) != sum(assigned.counts.total.values()):
                # A run with --new-only has counted other documents, and those counts must stay.
                earlier = load_taxonomy(journal.lock.store, learnt.blob, learnt.by_query)
                assert earlier
                _correct(journal, [NO_TOPIC], lambda _: earlier.topic_set, _sample(journal))
                return journal.save(undo=None)
            if before.progress != assigned.progress:  # a run has tagged by the corrected set
                before = replace(before, progress=Progress("", before.progress.checkpoint))
            journal.save_set(learnt, before, topics=old.topics, pins=old.pins, undo=None)
            journal.publish(clusters)


def _sample(journal: Journal, given: Sequence[Json] = (), also_of: str = "") -> list[Json]:
    """Adds a sample of the job's documents, and one of a topic's or of a sub-topic's parent's."""
    _correctable(journal.state)
    recorded = Recorded(journal.lock.store, journal.state.job)
    searches = [matches := all_matches(recorded.search()).plus(_source=True)]
    for topic in recorded.topics:
        if topic.get("filter") and also_of in (each["id"] for each in (topic, *topic["children"])):
            searches.append(matches.where(topic["filter"]))
    hits = [hit for each in searches for hit in sample(recorded.store.client, each, _SAMPLE)]
    return [*{identity(hit): hit for hit in (*given, *hits)}.values()]


def _pin_in_list(journal: Journal, key: str, label: str | None) -> None:
    """A result list has no topic set to hold its pins, so the job's state does."""
    state = journal.state
    topics = {topic.id: topic for topic in state.topics}
    if (topic := topics.get(key)) is None:
        raise unknown("cluster", key, topics)
    for other in state.topics:
        is_taken = other.id != key and (other.id in state.pins or not other.absent)
        if label and is_taken and state.label_of(other).casefold() == label.casefold():
            raise InputError(f"{label!r} is the label of {other.id}. Pin another on that first.")
    if label and topic.absent:
        fate = f"has merged into {topic.merged_into}" if topic.merged_into else "is gone"
        raise InputError(f"The cluster {key} {fate}, so a label on it would show nowhere.")
    journal.save(pins={each: text for each, text in (state.pins | {key: label}).items() if text})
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
    for key in learnt.by_query.keys() & typed("id", ids, list[str]):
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

    def reassigned(counts: Mapping[str, int]) -> dict[str, int]:
        total = Counter[str]()
        for old, documents in counts.items():
            total.update(_apportioned(documents, flows.get(old) or {survivors.get(old, old): 1}))
        return +total

    def finest_of(index: str, key: str, old: str) -> str:
        return old if old in learnt.by_query else placed.get((index, key), survivors.get(old, old))

    periods = {start: reassigned(counts) for start, counts in assigned.counts.periods.items()}
    baseline = Counter(assigned.baseline) + after.sizes(reassigned(assigned.counts.total))
    # An estimate's error must not pass for growth, nor must the documents of a topic shown again.
    is_exact = not hits and before.hidden <= after.hidden
    by_hand = {(index, key): finest_of(index, key, old) for index, key, old in assigned.moved}
    by_hand |= {(hit["_index"], hit["_id"]): ids[0] for hit in chosen}
    assigned = replace(
        assigned,
        moved=[(*document, finest) for document, finest in by_hand.items()],
        counts=Counts(reassigned(assigned.counts.total), periods),
        top=[(index, key, finest_of(index, key, old)) for index, key, old in assigned.top],
        baseline=baseline - before.sizes(assigned.counts.total),
        arrived=reassigned(assigned.arrived),
        categories=assigned.categories if is_exact else "",
    )
    recorded = Recorded(lock.store, state.job)
    reasons = [BuriedReason(**reason) for t in recorded.topics for reason in t["buried_reasons"]]
    blob = write_blob(lock, learnt.blob.name, after.topic_set.to_bytes())
    earlier = write_blob(lock, blob.name, msgspec.json.encode((state, recorded.clusters)))
    undo = Undo(blob.sha256, learnt.blob, earlier)
    parts = after.topics.keys() - before.topics.keys()
    examples = {p: [d for d in placed if d[1] in after.topics[p].examples] for p in parts}
    learnt = replace(
        learnt,
        blob=blob,
        examples=learnt.examples | examples,
        first_seen=learnt.first_seen | dict.fromkeys(parts, learnt.since),
    )
    described = describe(after, learnt, assigned)
    filters = {topic["id"]: topic.get("filter", {}) for topic in recorded.both_levels}
    clusters = with_recorded_filters(described.clusters, filters, ids[0], survivors)
    journal.save_set(learnt, assigned, topics=described.records, pins=described.pins, undo=undo)
    facts = clusters, described.tracked, reasons, journal.started
    journal.publish(cluster_documents(state, *facts))


def _apportioned(documents: int, shares: Mapping[str, int]) -> Counter[str]:
    """Divides a count in proportion, into whole numbers that add up to it."""
    ends = (round(documents * n / sum(shares.values())) for n in accumulate(shares.values()))
    return Counter(dict(zip(shares, (b - a for a, b in pairwise([0, *ends])), strict=True)))
