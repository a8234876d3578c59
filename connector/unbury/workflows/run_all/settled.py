"""The documents that a run need not read, since their tags can only be right.

A tag depends on the document, the job and the set alone. While those stay the same, so does the
tag. Time can still bring a document into the query, or into a category's, so the documents with
no tag are always read, and a category's are checked against its query.
"""

from dataclasses import replace
from typing import NamedTuple

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Checkpoint
from unbury.opensearch.reading.searches import Search
from unbury.opensearch.store.records import Run
from unbury.opensearch.tags.values import tag_prefix
from unbury.workflows.jobs.job import Job
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.run_all.taxonomy import Taxonomy


class Part(NamedTuple):
    to_read: Search
    settled: Search | None = None  # these are only counted, by their tags


def split_shards(job: Job, scope: Scope, taxonomy: Taxonomy, since: Checkpoint) -> list[Part]:
    """Divides the matches of each shard, given that every tag was right at the checkpoint."""
    field, prefix = f"{job.tag_field}.ids", tag_prefix(job.name)
    deepest = {finest: path[-1].id for finest, path in taxonomy.paths.items() if path}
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
