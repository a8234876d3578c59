"""The assignment pass: reads the matching documents, gives each its topic, and tags it.

All that a slice needs is stored in the cluster first, so any worker can take it, and a run that
was stopped goes on with the slices that are left.
"""

import logging
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from unbury.errors import UnburyError
from unbury.opensearch.reading.changes import Changed
from unbury.opensearch.reading.own_writes import Writes
from unbury.opensearch.reading.samples import MOST_SLICES
from unbury.opensearch.reading.scrolls import pages
from unbury.opensearch.reading.searches import count, identity
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.records import Counts
from unbury.opensearch.tags.inputs import TagInputs
from unbury.opensearch.tags.outcomes import Outcome
from unbury.opensearch.tags.tagger import Tagger
from unbury.opensearch.tags.targets import Target
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job
from unbury.workflows.journal import Journal
from unbury.workflows.run_all.counting import added, count_hits, count_tags
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.settled import Part, split_shards
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy
from unbury.workflows.workers import Tasks

log = logging.getLogger(__name__)

_SMALLEST_SLICE = 10_000  # fewer documents are not worth starting a worker
_PAGE = 2500  # each costs a check of the lock and of the indices


@dataclass(frozen=True)
class _Slice:
    number: int
    documents: Part
    job: Job
    targets: Sequence[Target] | None  # None: count, and tag nothing
    inputs: TagInputs
    lease: Lease
    blob: Blob
    by_query: dict[str, str]
    period: str | None
    rate: float | None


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
            progress = replace(progress, done=[*progress.done, number], counts=counts, tags=tags)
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
    job, tagging, learnt = run.job, run.tagging, journal.state.learnt
    assert learnt
    rate = job.writes_per_second and job.writes_per_second / max(1, min(tasks.width, len(parts)))
    targets = tagging.tagger.targets if tagging else None
    inputs = tagging.tagger.inputs if tagging else TagInputs()
    shared = job, targets, inputs, journal.lock.lease, learnt.blob, learnt.by_query, period, rate
    slices = [_Slice(number, part, *shared) for number, part in parts.items()]
    with closing(tasks.map(_assign_slice, slices)) as done:
        for number, counts, tags, writes in done:
            if tagging:
                tagging.tagger.writes.add(writes)
            yield number, counts, tags


def _assign_slice(store: Store, part: _Slice) -> tuple[int, Counts, Counter[Outcome], Writes]:
    """Runs in a worker. Here a document gets its topic, is counted, and is tagged."""
    job = part.job
    if not (taxonomy := load_taxonomy(store, part.blob, part.by_query)):
        raise UnburyError(f"The topics of this run are gone from {store.spaces}.")
    tagger = Tagger(store.client, job.name, job.tag_field, part.targets or (), part.inputs)
    bulk = tagger.writer(Lock(store, part.lease).renew, part.rate)
    counts, tags = Counts(), Counter[Outcome]()
    to_read, settled = part.documents
    if settled:
        counts = count_tags(store.client, job, taxonomy, settled, part.period)
        tags["unchanged"] = sum(counts.total.values())
    for page in pages(tagger.client if part.targets else store.client, to_read, _PAGE):
        finest = taxonomy.assign(page)
        counts = added([counts, count_hits(page, finest, job.time_field, part.period)])
        if part.targets:
            wanted = {identity(h): taxonomy.tags[key] for h, key in zip(page, finest, strict=True)}
            edits, skipped = tagger.plan(page, wanted)
            tags += skipped + tagger.write(edits, bulk)
    return part.number, counts, tags, tagger.writes
