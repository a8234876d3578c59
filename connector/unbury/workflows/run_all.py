"""`run --all`: streams every matching document past the topics, a slice at a time.

All that a slice needs is stored in the cluster first, so any worker can take it, and a run that
was stopped goes on with the slices that are left.
"""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import msgspec

from unbury.core.assignment import Assigner
from unbury.core.space.model import Space
from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import (
    MOST_SLICES,
    Identity,
    batches,
    count,
    identities,
    identity,
    matching,
    most_shards,
    pages,
)
from unbury.opensearch.store.blobs import Blob, drop_blobs, read_blob, write_blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.records import (
    JobState,
    SliceCounts,
    Sweep,
    Topic,
    sweep_blob_name,
    write_state,
)
from unbury.opensearch.tags.safety import Target
from unbury.opensearch.tags.tagger import WHOLE_DOCUMENTS, Tagger
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.planning import Plan, Source
from unbury.workflows.tagging import Places, holders, memberships, tags_of
from unbury.workflows.workers import Tasks

log = logging.getLogger(__name__)

_SMALLEST_SLICE = 10_000  # fewer documents are not worth starting a worker
_PAGE = 2500  # each costs a check of the lock and of the indices


class Lesson(msgspec.Struct):
    """What was learnt from the top hits and the sample."""

    report: Json
    topics: list[Topic]
    members: list[tuple[Identity, Places]]  # these keep the clusters they were found in
    space: bytes
    assigner: bytes


@dataclass(frozen=True)
class Slice:
    job: Job
    body: Json
    targets: dict[str, Target] | None  # None: count, and tag nothing
    lease: Lease
    blob: Blob
    number: int
    of: int
    rate: float | None


def resume(store: Store, job: Job, source: Source, state: JobState) -> Lesson | None:
    """The lesson of a stopped run, unless the job or its indices have changed since."""
    if not state.sweep or state.sweep.fingerprint != _fingerprint(store, job, source, state):
        return None
    data = read_blob(store, state.sweep.blob)
    return msgspec.msgpack.decode(data, type=Lesson) if data else None


def begin(
    lock: Lock, job: Job, source: Source, state: JobState, plan: Plan, tasks: Tasks
) -> Lesson:
    found, space, assigner = plan.found, b"", b""
    if plan.space:
        space = plan.space.to_bytes()
        assigner = Assigner.learn(
            found.hits,
            found.result,
            query=words_of(job.query),
            space=plan.space,
            fields=found.fields,
            vectors=job.vector_field,
            **vars(job.settings),
        ).to_bytes()
    lesson = Lesson(plan.report, plan.topics, list(memberships(found).items()), space, assigner)
    total = count(lock.store.client, job.index, matching(source.body)) if plan.space else 0
    state.sweep = Sweep(
        _fingerprint(lock.store, job, source, state),
        write_blob(lock, sweep_blob_name(job.name), msgspec.msgpack.encode(lesson)),
        slices=_count_slices(job, total, tasks),
    )
    return lesson


def sweep(
    lock: Lock, job: Job, source: Source, state: JobState, lesson: Lesson, tasks: Tasks
) -> Counter[str]:
    """Does the slices that are left, and puts the full sizes into the lesson."""
    assert state.sweep
    progress, tagger = state.sweep, source.tagger
    body: Json = {"query": matching(source.body), "sort": ["_doc"]}
    body |= WHOLE_DOCUMENTS if tagger else {"_source": source.body["_source"]}
    left = sorted(set(range(progress.slices)) - {done.number for done in progress.done})
    rate = job.writes_per_second and job.writes_per_second / max(1, min(tasks.width, len(left)))
    targets = tagger.targets if tagger else None
    slices = [
        Slice(job, body, targets, lock.lease, progress.blob, number, progress.slices, rate)
        for number in left
    ]
    log.info("Assigning documents: %d of %d slices done", len(progress.done), progress.slices)
    for counts in tasks.map(_do_slice, slices):
        progress.done.append(counts)
        write_state(lock, state)
        log.info("Assigning documents: %d of %d slices done", len(progress.done), progress.slices)

    lesson.report["hits"] = sum(done.documents for done in progress.done)
    for place, cluster in enumerate(lesson.report["clusters"]):
        size = sum(done.sizes[place] for done in progress.done)
        cluster["size"] = lesson.topics[place].size = size
    tags = sum((Counter(done.tags) for done in progress.done), Counter[str]())
    if tagger:
        log.info("Looking for tags on documents that match no more")
        tagger.refresh()
        strays = _strays(tagger, job, body["query"], state)
        if removed := tagger.untag(strays, tagger.writer(lock.renew, job.writes_per_second)):
            tagger.refresh()
        tags += removed
    return tags


def abandon(lock: Lock, state: JobState) -> None:
    drop_blobs(lock, sweep_blob_name(state.job))
    state.sweep = None


def _count_slices(job: Job, total: int, tasks: Tasks) -> int:
    """One for each shard if that keeps the workers busy: a whole shard is read much faster."""
    shards = most_shards(tasks.store.client, job.index)
    enough = min(max(shards, tasks.width), -(-total // _SMALLEST_SLICE))
    return min(max(enough, -(-total // job.slice_size)), MOST_SLICES)


def _do_slice(store: Store, part: Slice) -> SliceCounts:
    job = part.job
    lesson, space, assigner = _load(store, part.blob)
    clusters, members = lesson.report["clusters"], dict(lesson.members)
    tags_for = cache(partial(tags_of, clusters))
    tagger = Tagger(store.client, job.name, job.tag_field, part.targets or {})
    bulk = tagger.writer(Lock(store, part.lease).renew, part.rate)
    body = part.body | ({"slice": {"id": part.number, "max": part.of}} if part.of > 1 else {})

    documents, sizes, tags = 0, Counter[int](), Counter[str]()
    for page in pages(tagger.client if part.targets else store.client, job.index, body, _PAGE):
        places = {}
        for hit, place in zip(page, assigner.assign(page, space), strict=True):
            key = identity(hit)
            places[key] = members.get(key) or ((place,) if place >= 0 else ())
        documents += len(page)
        sizes.update(place for held in places.values() for place in held)
        if part.targets:
            wanted = {key: tags_for(held) for key, held in places.items()}
            edits, skipped = tagger.plan(page, wanted)
            tags += skipped + tagger.write(edits, bulk)
    return SliceCounts(part.number, documents, [sizes[n] for n in range(len(clusters))], tags)


_latest: dict[Blob, tuple[Lesson, Space, Assigner]] = {}


def _load(store: Store, blob: Blob) -> tuple[Lesson, Space, Assigner]:
    if (loaded := _latest.get(blob)) is None:
        if (data := read_blob(store, blob)) is None:
            raise UnburyError(f"The topics of this run are gone from {store.spaces}. Run it again.")
        lesson = msgspec.msgpack.decode(data, type=Lesson)
        loaded = lesson, Space.from_bytes(lesson.space), Assigner.from_bytes(lesson.assigner)
        _latest.clear()
        _latest[blob] = loaded
    return loaded


def _strays(tagger: Tagger, job: Job, query: Json, state: JobState) -> Iterator[Identity]:
    """Tagged documents that the job's query, or the filter of its alias, no longer lets in."""
    tagged = holders(tagger.client, state, job.index, job.tag_field)
    if tagger.count(tagged) == count(tagger.client, job.index, _both(query, tagged)):
        return
    for batch in batches(tagger.find(tagged), 10_000):
        among = {"ids": {"values": [key[1] for key in batch]}}
        matches = set(identities(tagger.client, job.index, _both(query, among)))
        yield from (key for key in batch if key not in matches)


def _both(query: Json, other: Json) -> Json:
    return {"bool": {"must": query, "filter": other}}


def _fingerprint(store: Store, job: Job, source: Source, state: JobState) -> str:
    """Slices divide the same documents only while the indices are the same ones."""
    unhurried = replace(job, writes_per_second=None, lock_seconds=Job.lock_seconds)
    uuids = store.client.indices.get_settings(index=job.index, name="index.uuid")
    parts = [repr(unhurried), uuids, source.collection.fields, state.pins]
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
