"""The documents that a job with --all covers, as they stood when its run began."""

from dataclasses import replace

from unbury.errors import InputError
from unbury.opensearch.collection import Collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches
from unbury.opensearch.reading.changes import (
    Changed,
    Checkpoint,
    changed_between,
    checkpoint,
    shards_of,
)
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job, digest
from unbury.workflows.jobs.queries import Query

# These change how a run goes about its work, and not where any document belongs.
_PROCEDURE = ("size", "refit_after", "refit_below", "adopt_tags", "relearn", "new_only")
_PROCEDURE_OF_WRITES = ("slice_size", "allow_empty", "writes_per_second", "lock_seconds")
_NAME = "unbury:"  # starts the name of a category's query


class Scope:
    def __init__(self, run: RunContext) -> None:
        job, collection, client = run.job, run.collection, run.store.client
        self.categories = {  # those that a query defines: ID -> label and query
            digest(c.label.casefold())[:10]: (c.label, category_query(collection, c.label, c.query))
            for c in job.categories
            if c.query is not None
        }
        # A lagging replica would lack documents that the checkpoint takes for assigned.
        to_assign = replace(all_matches(run.search), primary="_primary" if run.tagging else None)
        to_learn = all_matches(run.text_search)
        if queries := {key: query for key, (_, query) in self.categories.items()}:
            named = [{"bool": {"filter": q, "_name": _NAME + key}} for key, q in queries.items()]
            both = {"bool": {"must": to_assign.body["query"], "should": named}}
            to_assign = to_assign.plus(query=both)
            to_learn = to_learn.where({"bool": {"must_not": [*queries.values()]}})
        if job.time_field:
            if not collection.has_type(job.time_field, "date", "date_nanos"):
                raise InputError(f"time_field: {job.index} has no date field {job.time_field!r}.")
            dates = {"field": job.time_field, "format": "epoch_millis"}
            to_assign = to_assign.plus(docvalue_fields=[dates])
        self.to_assign = to_assign  # every match, with its date and the categories that it meets
        self.to_learn = to_learn  # the matches that no such category takes, with their text alone

        self.indices = shards_of(client, [*collection.mappings])
        self.shards = max(index.count for index in self.indices)
        if run.tagging:
            run.tagging.tagger.refresh()
        self.start = checkpoint(client, self.indices)
        if run.tagging:  # again: a write with a lower number may have been under way just now
            run.tagging.tagger.refresh()
        usual = {name: getattr(Job, name) for name in (*_PROCEDURE, *_PROCEDURE_OF_WRITES)}
        essence = replace(job, **usual, settings=replace(job.settings, explain=False))
        self.fingerprint = digest(essence, *filter(None, [job.category_field]))

    def changed_since(self, earlier: Checkpoint) -> list[Changed]:
        return changed_between(self.indices, earlier, self.start)


def category_of(hit: Json, categories: dict[str, str]) -> str | None:
    """Returns the first of these categories whose query the hit meets."""
    if names := hit.get("matched_queries"):
        return next((key for key in categories if _NAME + key in names), None)
    return None


def category_query(collection: Collection, label: str, query: Query) -> Json:
    body = all_matches(collection.search_for(query)).body
    for part in body.keys() - {"query", "_source"}:
        raise InputError(f"The query of the category {label!r} cannot have `{part}`.")
    return dict(body["query"])
