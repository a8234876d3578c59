"""The assignment pass: reads the matching documents, gives each its topic, and tags it.

All that a slice needs is stored in the cluster first, so any worker can take it, and a run that
was stopped goes on with the slices that are left.
"""

import logging
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Changed, Checkpoint, Writes
from unbury.opensearch.reading.samples import MOST_SLICES
from unbury.opensearch.reading.scrolls import pages
from unbury.opensearch.reading.searches import Search, count, identity
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lock
from unbury.opensearch.store.records import Counts, Outcome, Run
from unbury.opensearch.tags.inputs import TagInputs
from unbury.opensearch.tags.tagger import Tagger
from unbury.opensearch.tags.values import tag_prefix
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job
from unbury.workflows.journal import Journal
from unbury.workflows.run_all.counting import added, count_hits, count_tags
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy
from unbury.workflows.workers import Tasks

log = logging.getLogger(__name__)

_SMALLEST_SLICE = 10_000  # fewer documents are not worth starting a worker
_PAGE = 2500  # each costs a check of the lock and of the indices


class Part(NamedTuple):
    to_read: Search
    settled: Search | None = None  # these are only counted, by their tags


def split_shards(job: Job, scope: Scope, taxonomy: Taxonomy, since: Checkpoint) -> list[Part]:
    """Divides the matches of each shard, given that every tag was right at the checkpoint.

    A tag depends on the document, the job and the set alone. While those stay the same, so does the
    tag. Time can still bring a document into the query, or into a category's, so the documents with
    no tag are always read, and a category's are checked against its query.
    """
    field, prefix = f"{job.tag_field}.ids", tag_prefix(job.name)
    deepest = {finest: path[-1] for finest, path in taxonomy.paths.items() if path}
    # A hidden sub-topic's documents carry only the topic's tag, so tags cannot count them.
    unsure = {key for finest, key in deepest.items() if key != finest}
    sure = [prefix + key for key in deepest.values() if key not in unsure]
    doubts: list[Json] = [{"bool": {"must_not": {"terms": {field: sure}}}}]
    for key, (_, query) in scope.categories.items():
        tag = {"term": {field: prefix + key}}
        doubts += [{"bool": {"filter": a, "must_not": b}} for a, b in ((tag, query), (query, tag))]

    written, parts = {part.shard: [part.condition] for part in scope.changed_since(since)}, []
    for shard in range(scope.shards):
        matches, any_of = replace(scope.to_assign, shard=shard), doubts + written.get(shard, [])
        to_read, settled = ({"bool": {kind: any_of}} for kind in ("should", "must_not"))
        parts.append(Part(matches.where(to_read), matches.where(settled)))
    return parts


def can_trust_tags(job: Job, runs: list[Run]) -> bool:
    """Whether the last full run, and those after it, left no stale tag behind."""
    if job.keep_tags:  # a document may return to the query with the tags of an older set
        return False
    for run in runs:
        if run.outcome != "ok" or (run.tags or {}).get("unsafe_numbers"):
            return False
        if not run.new_only:
            return True
    return False


def count_slices(job: Job, scope: Scope, total: int, tasks: Tasks) -> int:
    """Prefers one slice for each shard, since a whole shard is read much faster."""
    enough = min(max(scope.shards, tasks.width), -(-total // _SMALLEST_SLICE))
    return min(max(enough, -(-total // job.slice_size)), MOST_SLICES)


def assign_all(
    run: RunContext, journal: Journal, scope: Scope, taxonomy: Taxonomy, tasks: Tasks
) -> Counter[Outcome]:
    """Does the slices that the journal's pass has left, and notes each one that is done."""
    progress = journal.state.unfinished_pass
    assert progress
    matches, slices = scope.to_assign, progress.slices
    if progress.tagged_until:
        parts = split_shards(run.job, scope, taxonomy, progress.tagged_until)
        tasks = _workers_for(run, parts, tasks)
    else:
        sliced = (matches.plus(slice={"id": number, "max": slices}) for number in range(slices))
        parts = [*map(Part, sliced)] if slices > 1 else [Part(matches)]
    left = {number: part for number, part in enumerate(parts) if number not in progress.done}
    log.info("Assigning documents: %d of %d slices done", len(progress.done), slices)
    # Closing stops the workers, which must happen before the lock is freed.
    with closing(_assign(run, journal, left, progress.period, tasks)) as done:
        for number, counts, tags in done:
            counts, tags = added([progress.counts, counts]), tags + Counter(progress.tags)
            numbers = [*progress.done, number]
            progress = structs.replace(progress, done=numbers, counts=counts, tags=tags)
            journal.save(unfinished_pass=progress)
            log.info("Assigning documents: %d of %d slices done", len(progress.done), slices)
    return Counter(progress.tags)


def assign_changed(
    run: RunContext, journal: Journal, scope: Scope, changed: list[Changed], tasks: Tasks
) -> Counter[Outcome]:
    """Tags just the documents that were written since a checkpoint."""
    parts = [Part(each.narrow(scope.to_assign)) for each in changed]
    tasks = _workers_for(run, parts, tasks)
    with closing(_assign(run, journal, dict(enumerate(parts)), None, tasks)) as done:
        return sum((tags for _, _, tags in done), Counter[Outcome]())


def count_to_read(run: RunContext, parts: list[Part]) -> int:
    return sum(count(run.store.client, part.to_read) for part in parts)


def _workers_for(run: RunContext, parts: list[Part], tasks: Tasks) -> Tasks:
    return tasks if count_to_read(run, parts) >= _SMALLEST_SLICE else Tasks(run.store, workers=1)


def _assign(
    run: RunContext, journal: Journal, parts: dict[int, Part], period: str | None, tasks: Tasks
) -> Generator[tuple[int, Counts, Counter[Outcome]], None, None]:
    assigner = _Assigner(run, journal, period, at_once=max(1, min(tasks.width, len(parts))))
    with closing(tasks.map(assigner.assign, [*parts.items()])) as done:
        for number, counts, tags, writes in done:
            if run.tagging:
                run.tagging.tagger.writes.add(writes)
            yield number, counts, tags


class _Assigner:
    """All that a worker needs to do a slice. It holds no connection."""

    def __init__(self, run: RunContext, journal: Journal, period: str | None, at_once: int) -> None:
        learnt = journal.state.learnt
        assert learnt
        self.job, self.lease, self.period = run.job, journal.lock.lease, period
        self.blob, self.by_query = learnt.blob, learnt.by_query
        self.rate = run.job.writes_per_second and run.job.writes_per_second / at_once
        self.targets = run.tagging.tagger.targets if run.tagging else ()
        self.inputs = run.tagging.tagger.inputs if run.tagging else TagInputs()

    def assign(
        self, store: Store, task: tuple[int, Part]
    ) -> tuple[int, Counts, Counter[Outcome], Writes]:
        """Here a document gets its topic, is counted, and is tagged."""
        job, (number, part) = self.job, task
        if not (taxonomy := load_taxonomy(store, self.blob, self.by_query)):
            raise UnburyError(f"The topics of this run are gone from {store.spaces}.")
        tagger = Tagger(store.client, job.name, job.tag_field, self.targets, self.inputs)
        bulk = tagger.writer(Lock(store, self.lease).renew, self.rate)
        counts, tags = Counts(), Counter[Outcome]()
        if part.settled:
            counts = count_tags(store.client, job, taxonomy, part.settled, self.period)
            tags["unchanged"] = sum(counts.total.values())
        for page in pages(tagger.client if self.targets else store.client, part.to_read, _PAGE):
            finest = taxonomy.assign(page)
            counts = added([counts, count_hits(page, finest, job.time_field, self.period)])
            if self.targets:
                wanted = {identity(h): taxonomy.tags[t] for h, t in zip(page, finest, strict=True)}
                edits, skipped = tagger.plan(page, wanted)
                tags += skipped + tagger.write(edits, bulk)
        return number, counts, tags, tagger.writes
