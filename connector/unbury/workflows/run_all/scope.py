"""The documents that a job with --all covers, as they stood when its run began."""

from dataclasses import dataclass, replace
from typing import Self

from unbury.errors import InputError
from unbury.opensearch.collection import Collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.changes import (
    Changed,
    Checkpoint,
    Shards,
    changed_between,
    checkpoint,
    shards_of,
)
from unbury.opensearch.reading.searches import Search
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job, digest
from unbury.workflows.jobs.queries import Query
from unbury.workflows.jobs.searches import job_search, query_search

# These change how a run goes about its work, and not where any document belongs.
_PROCEDURE = ("size", "refit_after", "refit_below", "adopt_tags", "relearn", "new_only")
_PROCEDURE_OF_WRITES = ("slice_size", "allow_empty", "writes_per_second", "lock_seconds")
_NAME = "unbury:"  # starts the name of a category's query


@dataclass(frozen=True)
class Scope:
    to_assign: Search  # every match, with its date and the categories whose query it meets
    to_learn: Search  # the matches that no such category takes, with their text alone
    categories: dict[str, tuple[str, Json]]  # ID -> label and query
    indices: list[Shards]
    start: Checkpoint  # the highest sequence number of each shard
    fingerprint: str  # of the job

    @classmethod
    def of(cls, run: RunContext) -> Self:
        job, collection, client = run.job, run.collection, run.store.client
        categories = _categories(job, collection)
        # A lagging replica would lack documents that the checkpoint takes for assigned.
        to_assign = replace(all_matches(run.search), primary="_primary" if run.tagging else None)
        to_learn = all_matches(job_search(job, collection))
        if queries := {key: query for key, (_, query) in categories.items()}:
            named = [{"bool": {"filter": q, "_name": _NAME + key}} for key, q in queries.items()]
            both = {"bool": {"must": to_assign.body["query"], "should": named}}
            to_assign = to_assign.plus(query=both)
            to_learn = to_learn.where({"bool": {"must_not": [*queries.values()]}})
        if job.time_field:
            if not collection.has_type(job.time_field, "date", "date_nanos"):
                raise InputError(f"time_field: {job.index} has no date field {job.time_field!r}.")
            dates = {"field": job.time_field, "format": "epoch_millis"}
            to_assign = to_assign.plus(docvalue_fields=[dates])

        indices = shards_of(client, [*collection.mappings])
        if run.tagging:
            run.tagging.tagger.refresh()
        start = checkpoint(client, indices)
        if run.tagging:  # again: a write with a lower number may have been under way just now
            run.tagging.tagger.refresh()
        usual = {name: getattr(Job, name) for name in (*_PROCEDURE, *_PROCEDURE_OF_WRITES)}
        essence = replace(job, **usual, settings=replace(job.settings, explain=False))
        fingerprint = digest(essence, *filter(None, [job.category_field]))
        return cls(to_assign, to_learn, categories, indices, start, fingerprint)

    def changed_since(self, earlier: Checkpoint) -> list[Changed]:
        return changed_between(self.indices, earlier, self.start)


def category_of(hit: Json, categories: dict[str, str]) -> str | None:
    """Returns the first of these categories whose query the hit meets."""
    if names := hit.get("matched_queries"):
        return next((key for key in categories if _NAME + key in names), None)
    return None


def category_query(collection: Collection, label: str, query: Query) -> Json:
    body = all_matches(query_search(collection, query)).body
    for part in body.keys() - {"query", "_source"}:
        raise InputError(f"The query of the category {label!r} cannot have `{part}`.")
    return dict(body["query"])


def _categories(job: Job, collection: Collection) -> dict[str, tuple[str, Json]]:
    return {
        digest(c.label.casefold())[:10]: (c.label, category_query(collection, c.label, c.query))
        for c in job.categories
        if c.query is not None
    }
