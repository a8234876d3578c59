"""What the commands do, with the caller's own opensearch-py client."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack, get_type_hints

import msgspec
from opensearchpy import OpenSearch

from unbury.core.space.model import Space
from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.collection import open_collection
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.store.indices import Store
from unbury.opensearch.transport import borrowed
from unbury.results import Result, TopicCounts
from unbury.workflows import compare, corrections, reuse, spaces, upkeep
from unbury.workflows import search as searching
from unbury.workflows.clustering import stored_for
from unbury.workflows.jobs.job import SETTINGS, Job, Teaching, read_model
from unbury.workflows.jobs.keywords import RunOptions, SearchOptions
from unbury.workflows.jobs.queries import EVERYTHING, own_query
from unbury.workflows.report import RunReport
from unbury.workflows.run import run_job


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
    count, job = _typed("count", count, bool), _typed("job", job, str | None)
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
    matches, by = None if query is None else own_query(query), _typed("by", by, str | None)
    with _store(client, prefix) as store:
        return compare.count_topics(store, _typed("job", job, str), matches, by)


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
    chosen = _job(index, query, RunOptions, options, name=_typed("job", job, str | None) or "")
    if not chosen.all and (chosen.relearn or chosen.new_only):
        raise InputError("relearn and new_only take effect only with all=True.")
    with _store(client, prefix) as store:
        return run_job(store, chosen, _typed("dry_run", dry_run, bool))


def forget(
    client: OpenSearch,
    job: str,
    *,
    writes_per_second: float | None = None,
    prefix: str | None = None,
) -> upkeep.Forgotten:
    """Remove all that a job wrote: its tags, its clusters and its history."""
    rate = _typed("writes_per_second", writes_per_second, float | None)
    with _store(client, prefix) as store:
        return upkeep.forget(store, _typed("job", job, str), rate)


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
    given = {"fields": fields, "language": language, "search_pipeline": search_pipeline}
    job = _job(index, EVERYTHING, SearchOptions, given | {"fit_query": query})
    dimensions, keep = _typed("dimensions", dimensions, int), _typed("store", store, bool)
    if _typed("vectors", vectors, str | None) is not None:
        if model not in (Job.model, None):
            raise InputError("Give model or vectors, not both.")
        model = f"{spaces.FIELD}{vectors}"
    how = language, dimensions, search_pipeline, read_model(model)
    with _store(client, prefix) as ours:
        collection = open_collection(ours.client, job.index, job.fields)
        recipe = spaces.Recipe(collection, job.fit_query, *how)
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
        return reuse.stored_taxonomy(store, _typed("job", job, str))[1].topic_set


class Corrections:
    """Corrects a job's topics, as the commands of these names do. Tags follow at its next run."""

    def __init__(self, client: OpenSearch, job: str, *, prefix: str | None = None) -> None:
        self._client, self._job, self._prefix = client, _typed("job", job, str), prefix

    def pin(self, id: str, label: str | None) -> None:
        self._call(corrections.pin, id, _typed("label", label, str | None))

    def merge(self, id: str, *other_ids: str) -> None:
        self._call(corrections.merge, id, _typed("other_ids", other_ids, list[str]))

    def split(self, id: str) -> list[str]:
        """Returns the IDs of the new topics."""
        return list(self._call(corrections.split, id))

    def move(self, document_ids: Sequence[str], id: str, *, index: str | None = None) -> None:
        ids = _typed("document_ids", document_ids, list[str])
        self._call(corrections.move, id, ids, _typed("index", index, str | None))

    def hide(self, id: str, hidden: bool = True) -> None:
        self._call(corrections.hide, id, hidden)

    def undo(self) -> None:
        with _store(self._client, self._prefix) as store:
            corrections.undo(store, self._job)

    def _call(self, correct: Callable[..., Any], id_: str, *arguments: object) -> Any:
        with _store(self._client, self._prefix) as store:
            return correct(store, self._job, _typed("id", id_, str), *arguments)


@contextmanager
def _store(client: OpenSearch, prefix: str | None) -> Iterator[Store]:
    if not isinstance(client, OpenSearch):
        raise InputError(
            f"The client must be an opensearchpy.OpenSearch, not a {type(client).__name__}."
        )
    if _typed("prefix", prefix, str | None) is None:
        prefix = os.environ.get("UNBURY_PREFIX") or Store.prefix
    with opensearch_errors():
        yield Store(borrowed(client), str(prefix))


def _job(index: str, query: object, kind: type, options: Mapping[str, Any], **more: Any) -> Job:
    """As `Job.of`, but types are checked, and text is only ever words."""
    types, given = get_type_hints(kind), dict(options) | more
    for name in options.keys() - types.keys():
        raise unknown("option", name, types)
    if isinstance(given.get("fields"), str):
        given["fields"] = [given["fields"]]
    if not isinstance(given.get("space"), str | Path | None):
        raise InputError("space must be a file's path or, for `search`, a Space.")
    if not isinstance(given.get("topics"), str | Path | None):
        raise InputError("topics must be a file's path. unbury.save_topics writes one.")
    queries = {"query": own_query(query)}
    if (fit_query := given.pop("fit_query", None)) is not None:
        queries["fit_query"] = own_query(fit_query)
    for name in given.keys() - {*SETTINGS, "space", "name", "model", "topics", "namer"}:
        given[name] = _typed(name, given[name], types[name])
    words: dict[str, Any] = {name: q for name, q in queries.items() if isinstance(q, str)}
    bodies = queries | dict.fromkeys(words, EVERYTHING)
    job = Job.of(Path(), index=_typed("index", index, str), **bodies, **given)
    return replace(job, name=given.get("name", ""), **words)


def _typed(name: str, value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        shown = "that" if name == "notify" else repr(value)  # the URL is a secret
        raise InputError(f"{name} cannot be {shown}. {error}.") from None
