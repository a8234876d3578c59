"""Streams every hit of a search. Scroll is used, since every server has it in the same form."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

from opensearchpy import OpenSearch, RequestError, TransportError

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import (
    Identity,
    Search,
    aggregate,
    hits_of,
    identity,
    send,
    whole,
)
from unbury.opensearch.transport import for_cleanup, request, without_retries

T = TypeVar("T")

PAGE = 1000
WINDOW = 10_000  # the default of index.max_result_window
# A scroll holds a context for each shard, and a node allows 500 among all its users.
SHARDS_A_SCROLL = 16
_KEEP_ALIVE = "10m"
_MOST_INDICES = 50_000


def scan(client: OpenSearch, search: Search) -> Iterator[Json]:
    return chain.from_iterable(pages(client, search))


def all_hits(client: OpenSearch, search: Search) -> Iterable[Json]:
    """Returns every hit of a query that likely has few: in one request, or else by a scroll."""
    with suppress(SmallWindowError):
        if len(hits := first_page(client, search, PAGE)) < PAGE:
            return hits
    return scan(client, search)


def identities(client: OpenSearch, search: Search) -> Iterator[Identity]:
    return (identity(h) for page in pages(client, search.plus(_source=False), WINDOW) for h in page)


def pages(client: OpenSearch, search: Search, size: int = PAGE) -> Iterator[list[Json]]:
    """Yields every hit, in no order. Many indices are read a few at a time."""
    search = search.plus(sort=["_doc"])
    unsliced = search.without("slice")
    shards = send(client, unsliced.plus(query={"match_none": {}}, size=0))["_shards"]["total"]
    if shards <= SHARDS_A_SCROLL:
        try:
            yield from scroll(client, search, size)
            return
        except RequestError as error:  # an index with no mapping yet cannot be sliced
            if "field _id not found" not in str(error.info):
                raise
    by_index = {"terms": {"field": "_index", "size": _MOST_INDICES}}
    names = sorted(bucket["key"] for bucket in aggregate(client, unsliced, by_index)["buckets"])
    for group in batches(names, max(1, SHARDS_A_SCROLL * len(names) // shards)):
        yield from scroll(client, search.where({"terms": {"_index": group}}), size)


def scroll(client: OpenSearch, search: Search, size: int) -> Iterator[list[Json]]:
    """Yields every hit in the search's order, a page at a time, from one snapshot."""
    opening = search.plus(size=size, track_total_hits=True)
    try:
        # With the pre-filter, an index that the query rules out takes no context.
        answer = send(client, opening, scroll=_KEEP_ALIVE, pre_filter_shard_size="1")
    except TransportError as error:
        if not 0 < (window := _window(error)) < size:
            raise
        yield from scroll(client, search, window)
        return
    once = without_retries(client)  # a repeat would be answered with the page after the lost one
    context = {"scroll_id": answer.get("_scroll_id")}
    try:
        left = answer["hits"]["total"]["value"]
        if len(answer["hits"]["hits"]) < min(size, left):
            raise UnburyError(
                f"A search pipeline drops some hits of {search.index}, so they cannot all be read. "
                "Name another with --search-pipeline, or give it `none`."
            )
        while hits := whole(answer)["hits"]["hits"]:
            yield hits
            if (left := left - len(hits)) <= 0:
                break
            more = context | {"scroll": _KEEP_ALIVE}
            answer = request(once, "POST", "/_search/scroll", body=more)
            context = {"scroll_id": answer.get("_scroll_id") or context["scroll_id"]}
        if left > 0:
            raise UnburyError(f"OpenSearch ended a scroll {left:,} hits early.")
    finally:
        with suppress(TransportError):  # it expires by itself
            request(for_cleanup(once), "DELETE", "/_search/scroll", body=context)


class SmallWindowError(Exception):
    """The index returns fewer hits at once than were asked for."""

    def __init__(self, window: int) -> None:
        self.window = window


def first_page(client: OpenSearch, search: Search, size: int) -> list[Json]:
    if size > WINDOW:
        raise SmallWindowError(WINDOW)
    try:
        return hits_of(client, search, size)
    except TransportError as error:
        if window := _window(error):
            raise SmallWindowError(window) from error
        raise


def batches(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def _window(error: TransportError) -> int:
    """Returns the index's `max_result_window` if the error is about that, and else 0."""
    found = re.search(r"less than or equal to: \[(\d+)\].{0,300}max_result_window", str(error.info))
    return int(found[1]) if found else 0
