"""Notices when new documents no longer fit a job's topic set."""

import math

from unbury.core.hits.fields import values
from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json, fields_from_mapping
from unbury.opensearch.reading.changes import Changed, Checkpoint
from unbury.opensearch.reading.samples import sample
from unbury.opensearch.reading.searches import Search, count, hits_of
from unbury.opensearch.store.records import NO_TOPIC, Counts, Unplaced
from unbury.workflows.context import RunContext
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy

_FEWEST, _MOST = 30, 500  # new documents that are judged at a time
_JUMP = 0.2  # the rise in the unplaced share that is worth a warning
_PROBED = 100  # documents in which moved text is looked for


def with_moved_text(run: RunContext, scope: Scope, read: list[str]) -> list[Json]:
    """Finds documents that lack a field which the set reads, and have most text in other fields.

    A rollover to a new mapping brings such documents.
    """
    if not (unread := [path for path in run.collection.paths if path not in read]):
        return []
    signs: list[Json] = [{"exists": {"field": path}} for path in unread]
    signs += [{"bool": {"must_not": {"exists": {"field": path}}}} for path in read]
    ranking = [{"constant_score": {"filter": sign}} for sign in signs]
    query = {"bool": {"filter": scope.to_learn.body["query"], "should": ranking}}

    def has_moved(hit: Json) -> bool:
        length = {p: sum(map(len, values(hit.get("_source", {}), p))) for p in (*read, *unread)}
        in_read = [length[path] for path in read]
        return not all(in_read) and sum(length[path] for path in unread) > sum(in_read)

    likeliest = hits_of(run.store.client, scope.to_learn.plus(query=query), _PROBED)
    return list(filter(has_moved, likeliest))


def check_new_indices_have_text(run: RunContext, scope: Scope, before: Checkpoint) -> None:
    """Fails if documents have arrived in an index whose mapping has none of the default fields."""
    collection = run.collection
    if collection.named or run.job.vector_field or run.job.relearn:
        return
    for shards in scope.indices:
        was_empty = max(before.get(shards.history, ()), default=-1) < 0
        mapped = fields_from_mapping([collection.mappings[shards.index]])
        if not was_empty or set(mapped) & set(collection.fields):
            continue
        inside = scope.to_learn.where({"term": {"_index": shards.index}})
        hits = hits_of(run.store.client, inside, _PROBED)
        if hits and not collection.paths_in(hits):
            raise UnburyError(
                f"{shards.index} has matching documents but no text field, so they would get no "
                "topic. Name the field with --field, or run once with --relearn to leave them out."
            )


def sample_changed(run: RunContext, matches: Search, parts: list[Changed], size: int) -> list[Json]:
    """Draws about `size` of the newly written matches, equally from each shard."""
    each = -(-size // max(len(parts), 1))
    drawn = (sample(run.store.client, part.narrow(matches), each) for part in parts)
    return [hit for hits in drawn for hit in hits][:size]


def unplaced_arrivals(
    run: RunContext, scope: Scope, taxonomy: Taxonomy, last: Unplaced, end: Checkpoint
) -> Unplaced:
    """Judges the documents written since the last sample, once there are enough of them."""
    parts = scope.changed_since(last.checkpoint)
    if sum(count(run.store.client, part.narrow(scope.to_assign)) for part in parts) < _FEWEST:
        return last
    if not (hits := sample_changed(run, scope.to_assign, parts, _MOST)):
        return last
    share = taxonomy.assign(hits).count(NO_TOPIC) / len(hits)
    chance = 3 * math.sqrt(last.usual * (1 - last.usual) / len(hits))
    return Unplaced(last.usual, end, round(share, 3), share - last.usual >= max(_JUMP, chance))


def usual_unplaced(counts: Counts, end: Checkpoint) -> Unplaced:
    """Takes the share in a set's first counts as the one that arrivals are compared with."""
    share = counts.total.get(NO_TOPIC, 0) / max(sum(counts.total.values()), 1)
    return Unplaced(round(share, 3), end)
