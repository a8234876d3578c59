"""Runs the web page's search, as `unbury search` would, and pages through one of its topics."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Annotated, Any

import msgspec
from opensearchpy import RequestError

from unbury.core.filters.dsl import all_of, by_id
from unbury.errors import InputError
from unbury.opensearch.collection import Collection, NoTextError, open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.scrolls import WINDOW
from unbury.opensearch.reading.searches import hits_of, send
from unbury.web.engine import Caller, checked_index
from unbury.web.options import Options
from unbury.web.page.view import content_words, shown, view_data
from unbury.web.queue import in_turn, stop_if_abandoned
from unbury.workflows.clustering import cluster_hits
from unbury.workflows.counts import with_counts
from unbury.workflows.filter_trial import with_tried_filters
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import parse_query, without_size, words_of
from unbury.workflows.jobs.searches import job_search

_PAGE = 50


class _Further(msgspec.Struct):
    """Asks for a topic's documents beyond those that the page has listed."""

    filter: Json
    members: list[tuple[str, str]]  # each one's index and ID
    phrases: list[str]
    start: Annotated[int, msgspec.Meta(ge=0)]


def search_view(caller: Caller, params: Mapping[str, str], options: Options) -> Json:
    job, collection = _opened(caller, params, options)
    search = job_search(job, collection)
    hits = top_hits(caller.client, search, job.size)
    stop_if_abandoned()
    space = caller.space(job.index, collection.fields, job.settings.language) if hits else None
    with in_turn(len(hits)):
        started = perf_counter()
        found = cluster_hits(job, collection, hits, space)
        took = f"grouped in {1000 * (perf_counter() - started):,.0f} ms"
    stop_if_abandoned()
    result = with_tried_filters(found, caller.client, collection).result
    with suppress(InputError, RequestError):  # without counts, a topic lists only its members
        result = with_counts(result, search, partial(send, caller.client))

    view = view_data(
        result, hits, query=params.get("q", ""), words=words_of(job.query), fields=found.fields
    )
    origin = f"stored space of {space.documents:,} documents" if space else "no stored space"
    return view | {"notes": [*view["notes"], origin, took]}


def further_hits(caller: Caller, params: Mapping[str, str], body: bytes, options: Options) -> Json:
    try:
        asked = msgspec.json.decode(body, type=_Further)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The body does not ask for a topic's documents: {error}.") from None
    if (size := min(_PAGE, options.max_size, WINDOW - asked.start)) < 1:
        raise InputError(f"A search ends after {WINDOW:,} hits. Add words to narrow it.")
    job, collection = _opened(caller, params, options)
    search = job_search(job, collection)
    unseen = {"bool": {"filter": asked.filter, "must_not": by_id(asked.members)}}
    own = [search.body["post_filter"]] if "post_filter" in search.body else []
    search = search.plus(post_filter=all_of([*own, unseen]), **{"from": asked.start})
    hits = hits_of(caller.client, search, size)
    query_words = content_words(words_of(job.query), "english")
    topic_words = content_words(" ".join(asked.phrases), "english")
    return {"hits": [shown(hit, collection.paths, query_words, topic_words) for hit in hits]}


def _opened(caller: Caller, params: Mapping[str, str], options: Options) -> tuple[Job, Collection]:
    index = checked_index(params.get("index", "").strip())
    method: Any = params.get("method") or options.settings.method
    query, _ = without_size(parse_query(params.get("q", "")))  # it never names a file
    job = Job(
        index,
        query,
        size=options.checked_size(params.get("size") or min(Job.size, options.max_size)),
        vector_field=options.vector_field,
        settings=replace(options.settings, method=method, explain=True),
    )
    try:
        return job, open_collection(caller.client, job.index, options.fields)
    except NoTextError:
        raise InputError(f"{job.index} has no text to search. Choose another index.") from None
