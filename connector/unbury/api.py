"""What the commands do, with the caller's own opensearch-py client."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

from opensearchpy import OpenSearch

from unbury.core.space.model import Space
from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.collection import open_collection
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.store.indices import Store
from unbury.opensearch.transport import borrowed
from unbury.results import Result, TopicCounts
from unbury.settings import Options
from unbury.topics import Namer
from unbury.workflows import compare, corrections, search as searching, spaces, upkeep
from unbury.workflows.clustering import stored_for
from unbury.workflows.jobs.job import Job, Period, Teaching, typed
from unbury.workflows.jobs.queries import EVERYTHING, own_query
from unbury.workflows.journal import Journal
from unbury.workflows.recorded import Recorded
from unbury.workflows.report import RunReport
from unbury.workflows.run import run_job
from unbury.workflows.run_all.taxonomy import stored_taxonomy


class SearchOptions(Options, total=False):
    """What to read, and how to cluster it. docs/commands.md explains each."""

    fields: Sequence[str]
    size: int
    vector_field: str | None
    search_pipeline: str | None
    fit_query: str | Mapping[str, Any] | None


class RunOptions(SearchOptions, total=False):
    """The same, and what to write."""

    space: str | Path | None
    model: Teaching | Path | None
    refit_after: str | None
    refit_below: float
    tag_documents: bool
    tag_field: str
    adopt_tags: bool
    all: bool
    topics: str | Path | None
    relearn: bool
    new_only: bool
    categories: list[dict[str, Any]]
    category_field: str | None
    time_field: str | None
    period: Period | None
    notify: str | None
    namer: Namer | None
    namer_url: str | None
    namer_model: str | None
    namer_language: str | None
    keep_tags: bool
    slice_size: int
    allow_empty: bool
    writes_per_second: float | None
    lock_seconds: float


def search(
    client: OpenSearch,
    index: str,
    query: str | Mapping[str, Any],
    *,
    count: bool = False,
    job: str | None = None,
    space: Space | str | Path | None = None,
    prefix: str | None = None,
    **options: Unpack[SearchOptions],
) -> Result:
    """Cluster the hits of a query, in the index's stored space if it has one. Writes nothing.

    query: words, "*" for everything, or a mapping with query DSL or a whole search body.
    count: also give each cluster its `count` among all the matches, in one more request.
    job: one that tags the index. The result's `stored` then has its topics among all the matches.
    space: one to use in place of the stored one, or its file.
    prefix: starts the names of unbury's indices; by default UNBURY_PREFIX, or "unbury".
    options: any of `unbury.SearchOptions`, such as size=500 or fields=["title"].
    """
    own, file = (space, None) if isinstance(space, Space) else (None, space)
    asked = _job(index, query, SearchOptions, options, space=file)
    count, job = typed("count", count, bool), typed("job", job, str | None)
    with _store(client, prefix) as store:
        return searching.search(store, asked, own, count, job).result


def count_topics(
    client: OpenSearch,
    job: str,
    query: str | Mapping[str, Any] | None = None,
    *,
    by: str | None = None,
    prefix: str | None = None,
) -> TopicCounts:
    """Count a job's topics by their tags, among all its documents or a query's matches.

    by: a keyword or a number, by whose values each topic is counted too.
    """
    matches, by = None if query is None else own_query(query), typed("by", by, str | None)
    with _store(client, prefix) as store:
        return compare.count_topics(Recorded(store, typed("job", job, str)), matches, by)


def run(
    client: OpenSearch,
    index: str,
    query: str | Mapping[str, Any],
    *,
    job: str | None = None,
    dry_run: bool = False,
    prefix: str | None = None,
    **options: Unpack[RunOptions],
) -> RunReport:
    """Cluster the hits of a query and record the result under a job's name, in this process.

    dry_run: read, check and cluster, but write nothing.
    options: any of `unbury.RunOptions`. Only tag_documents=True changes your documents.
    """
    chosen = _job(index, query, RunOptions, options, name=typed("job", job, str | None) or "")
    if not chosen.all and (chosen.relearn or chosen.new_only):
        raise InputError("relearn and new_only take effect only with all=True.")
    with _store(client, prefix) as store:
        return run_job(store, chosen, typed("dry_run", dry_run, bool))


def forget(
    client: OpenSearch,
    job: str,
    *,
    writes_per_second: float | None = None,
    prefix: str | None = None,
) -> upkeep.Forgotten:
    """Remove all that a job wrote: its tags, its clusters and its history."""
    rate = typed("writes_per_second", writes_per_second, float | None)
    with _store(client, prefix) as store:
        return upkeep.forget(store, typed("job", job, str), rate)


def fit_index(
    client: OpenSearch,
    index: str,
    *,
    fields: Sequence[str] = (),
    language: str | None = None,
    query: str | Mapping[str, Any] | None = None,
    dimensions: int = 256,
    search_pipeline: str | None = None,
    model: Teaching | Path | None = Job.model,
    vectors: str | None = None,
    store: bool = True,
    prefix: str | None = None,
) -> Space:
    """Learn a space from an index, or from a query's hits, and store it in the cluster.

    model, vectors: what teaches the space, as for `unbury.fit`.
    store: False writes nothing to the server.
    """
    dimensions, keep = typed("dimensions", dimensions, int), typed("store", store, bool)
    if typed("vectors", vectors, str | None) is not None:
        if model not in (Job.model, None):
            raise InputError("Give model or vectors, not both.")
        model = f"{spaces.FIELD}{vectors}"
    given = {"fields": fields, "language": language, "search_pipeline": search_pipeline}
    job = _job(index, EVERYTHING, SearchOptions, given, fit_query=query, model=model)
    with _store(client, prefix) as ours:
        recipe = spaces.Recipe.of(job, open_collection(ours.client, index, job.fields), dimensions)
        return spaces.fit_and_store(ours, recipe)[1] if keep else spaces.learn(ours, recipe)


def stored_space(
    client: OpenSearch,
    index: str,
    *,
    fields: Sequence[str] = (),
    language: str | None = None,
    query: str | Mapping[str, Any] | None = None,
    prefix: str | None = None,
) -> Space:
    """The stored space that `search` would use. `query` is the one that it was fitted with."""
    given = {"fields": fields, "language": language, "fit_query": query}
    job = _job(index, EVERYTHING, SearchOptions, given)
    with _store(client, prefix) as store:
        collection = open_collection(store.client, job.index, job.fields)
        if stored := stored_for(store, job, collection):
            return stored[1]
        raise UnburyError(f"{store.spaces} holds no such space of {index}. fit_index stores one.")


def stored_topics(client: OpenSearch, job: str, *, prefix: str | None = None) -> TopicSet:
    """The topic set of a job that runs with `all`, with its corrections."""
    with _store(client, prefix) as store:
        return stored_taxonomy(store, typed("job", job, str))[1].topic_set


class Corrections(corrections.Corrections):
    """Corrects a job's topics, as the commands of these names do. Tags follow at its next run."""

    def __init__(self, client: OpenSearch, job: str, *, prefix: str | None = None) -> None:
        with _store(client, prefix) as store:
            super().__init__(store, typed("job", job, str))

    @contextmanager
    def _locked(self) -> Iterator[Journal]:
        with opensearch_errors(), super()._locked() as journal:
            yield journal


@contextmanager
def _store(client: OpenSearch, prefix: str | None) -> Iterator[Store]:
    if not isinstance(client, OpenSearch):
        raise InputError(
            f"The client must be an opensearchpy.OpenSearch, not a {type(client).__name__}."
        )
    if typed("prefix", prefix, str | None) is None:
        prefix = os.environ.get("UNBURY_PREFIX") or Store.prefix
    with opensearch_errors():
        yield Store(borrowed(client), str(prefix))


def _job(index: str, query: object, kind: type, options: Mapping[str, Any], **more: Any) -> Job:
    for name in options.keys() - kind.__annotations__:
        raise unknown("option", name, kind.__annotations__)
    return Job.of(Path(), is_program=True, index=index, query=query, **options, **more)
