"""Runs the web page's search, as `unbury search` would, and pages through one of its topics."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

import msgspec
from opensearchpy import RequestError

from unbury.core.filters.dsl import all_of, any_of, by_id
from unbury.core.hits.display import content_words
from unbury.core.text.language import named
from unbury.errors import InputError
from unbury.opensearch.collection import Collection, NoTextError, open_collection
from unbury.opensearch.failures import explain
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.scrolls import WINDOW
from unbury.opensearch.reading.searches import Search, send
from unbury.results import TopicCounts
from unbury.web.engine import Caller, checked_index
from unbury.web.guard import decoded
from unbury.web.options import Options
from unbury.web.page.view import shown, view_data
from unbury.web.queue import in_turn, stop_if_abandoned
from unbury.workflows.clustering import cluster_hits
from unbury.workflows.filters import with_counts, with_tried_filters
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import parse_query, without_size, words_of

_PAGE = 50
_SKIPPING = ("collapse", "search_after")  # a count would include the matches that these leave out


class _Further(msgspec.Struct):
    """Asks for a topic's next documents. An offset would shift whenever one is updated."""

    filter: Json
    listed: dict[str, list[str]]  # the IDs that the page already shows, by index
    phrases: list[str]
    language: str  # that the page's hits were read in


@contextmanager
def _searching(caller: Caller, job: Job, options: Options) -> Iterator[tuple[Collection, Search]]:
    """Rewords the block's errors, since the engine's root cause can be as short as "closed"."""
    index = job.index
    try:
        collection = open_collection(caller.client, index, options.fields)
        yield collection, collection.search_for(job.query, None, *job.other_fields)
    except NoTextError:
        raise InputError(f"{index} has no text to search. Choose another index.") from None
    except RequestError as error:
        if error.error == "index_closed_exception":
            raise InputError(f"{index} is closed. Open it, or choose another index.") from None
        raise InputError(explain(error, advice=False)) from None


def search_view(caller: Caller, params: Mapping[str, str], options: Options) -> Json:
    job = _job(params, options)
    with _searching(caller, job, options) as (collection, search):
        stored = caller.topic_counts(collection, search)
        search = _narrowed(search, params.get("within"), lambda: stored)
        hits = top_hits(caller.client, search, job.size)
    stop_if_abandoned()
    space = caller.space(job.index, collection.fields, job.settings.language) if hits else None
    with in_turn(len(hits)):
        started = perf_counter()
        found = cluster_hits(job, collection, hits, space)
        took = f"grouped in {1000 * (perf_counter() - started):,.0f} ms"
    stop_if_abandoned()
    result = with_tried_filters(found, caller.client, collection).result
    if search.body.keys().isdisjoint(_SKIPPING):
        with suppress(InputError, RequestError):  # without counts, a topic lists only its members
            result = with_counts(result, caller.client, search)

    view = view_data(
        result, hits, query=params.get("q", ""), words=words_of(job.query), fields=found.fields
    )
    origin = f"stored space of {space.documents:,} documents" if space else "no stored space"
    view |= {"notes": [*view["notes"], origin, took], "most_listed": WINDOW}
    return view | {"stored": msgspec.to_builtins(stored)}


def further_hits(caller: Caller, params: Mapping[str, str], body: bytes, options: Options) -> Json:
    asked = decoded(body, _Further, "a request for a topic's documents")
    listed = [(index, key) for index, keys in asked.listed.items() for key in keys]
    if (size := min(_PAGE, options.max_size, WINDOW - len(listed))) < 1:
        raise InputError(f"A list ends after {WINDOW:,} hits. Add words to narrow the search.")
    job = _job(params, options)
    with _searching(caller, job, options) as (collection, search):
        stored = partial(caller.topic_counts, collection, search)
        search = _narrowed(search, params.get("within"), stored)
        unseen = {"bool": {"filter": asked.filter, "must_not": by_id(listed)}}
        own = [search.body["post_filter"]] if "post_filter" in search.body else []
        paging: Json = {"from": 0, "size": size, "track_total_hits": True}
        found = send(caller.client, search.plus(post_filter=all_of([*own, unseen]), **paging))
    query_words = content_words(words_of(job.query), language := named(asked.language))
    topic_words = content_words(" ".join(asked.phrases), language)
    hits = [shown(hit, collection.paths, query_words, topic_words) for hit in found["hits"]["hits"]]
    return {"hits": hits, "left": found["hits"]["total"]["value"] - len(hits)}


def _narrowed(search: Search, key: str | None, stored: Callable[[], list[TopicCounts]]) -> Search:
    """Keeps the matches in the stored topic that `key` names as JOB:ID, if there is a key."""
    if not key:
        return search
    job, _, topic_id = key.rpartition(":")
    found = (counts.find(topic_id) for counts in stored() if counts.job == job)
    return search.where(any_of([topic.filter for topic in found if topic]))


def _job(params: Mapping[str, str], options: Options) -> Job:
    index = checked_index(params.get("index", "").strip())
    method: Any = params.get("method") or options.settings.method
    query, _ = without_size(parse_query(params.get("q", "")))  # it never names a file
    return Job(
        index,
        query,
        size=options.checked_size(params.get("size") or min(Job.size, options.max_size)),
        vector_field=options.vector_field,
        settings=replace(options.settings, method=method, explain=True),
    )
