"""Reads hits, all of them or none: a partial answer is an error.

Only a plain search and scroll are used, since every server has them in the same form.
"""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import chain, groupby, islice
from typing import TypeVar

from opensearchpy import OpenSearch, RequestError, TransportError

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json

Identity = tuple[str, str, str]  # index, _id and routing: an alias can return one _id many times
T = TypeVar("T")

PAGE = 1000
MOST_SLICES = 1024  # the default of index.max_slices_per_scroll
_WINDOW = 10_000  # the default of index.max_result_window
_KEEP_ALIVE = "10m"
_OWN_ORDER = {"sort", "rescore", "collapse", "from", "search_after", "search_pipeline"}
# Copies of a shard score differently, so always ask the same ones.
_EVERY_SEARCH = {"allow_partial_search_results": "false", "preference": "unbury"}


def identity(hit: Json) -> Identity:
    return hit["_index"], hit["_id"], hit.get("_routing", "")


def top_hits(
    client: OpenSearch, index: str, body: Json, size: int, known: Sequence[str] = ()
) -> list[Json]:
    """The best hits, with ties in the order of index and ID.

    The server orders ties by position on disk, which every write changes. Where a tie spans the
    cut, all its documents compete; if they are over 10,000, the IDs in `known` go first.
    """
    asked = size if size == _WINDOW else size + 1  # one more shows whether the cut splits a tie
    hits = _ranked(_first(client, index, body, asked))
    if len(hits) < asked or body.keys() & _OWN_ORDER or _rank(hits[-1]) != _rank(hits[size - 1]):
        return hits[:size]
    cut = hits[-1]["_score"]
    tied = {"min_score": cut, "sort": ["_score", "_doc"], "search_after": [cut, -1]}
    rivals_query = body | tied | {"_source": False}
    try:
        rivals = _search(client, index, rivals_query | {"size": _WINDOW})
    except RequestError:  # a query that cannot be sorted, such as `hybrid`, or a smaller window
        return hits[:size]
    favoured = set(known[:_WINDOW] if len(rivals) == _WINDOW else ())
    if favoured:
        rivals += _first(client, index, _among(body | {"min_score": cut}, [*favoured]), _WINDOW)

    above = [hit for hit in hits if hit["_score"] > cut]
    at_hand = {identity(hit): hit for hit in hits}
    level = {identity(hit) for hit in (*hits, *rivals) if hit["_score"] == cut}
    queue = sorted(level - set(map(identity, above)), key=lambda key: (key[1] not in favoured, key))
    winners = sorted(queue[: size - len(above)])
    if missing := [key[1] for key in winners if key not in at_hand]:
        at_hand |= {identity(hit): hit for hit in few(client, index, _among(body, missing))}
    return above + [at_hand[key] for key in winners if key in at_hand]


def sample(client: OpenSearch, index: str, body: Json, size: int) -> list[Json]:
    """About `size` of the documents that match, drawn with a fixed seed, in order of ID."""
    query = matching(body)
    if (total := count(client, index, query)) > size:
        draw = {"random_score": {"seed": 0, "field": "_seq_no"}, "boost_mode": "replace"}
        query = {"function_score": {"query": query, **draw, "min_score": 1 - size / total}}
    return sorted(scan(client, index, _returning(body, query)), key=identity)


def steady_sample(client: OpenSearch, index: str, body: Json, size: int) -> list[Json]:
    """A sample that writes do not reshuffle: it goes by hashes of the IDs."""

    def lot(key: Identity) -> bytes:
        return hashlib.blake2s(key[1].encode(errors="replace"), digest_size=8).digest()

    # Of many matches, the first slice of each shard is enough. The server slices by _id too.
    shards, matches = most_shards(client, index), matching(body)
    spare = min(count(client, index, matches) // (4 * size), MOST_SLICES // shards)
    parts: list[Json] = [{}]
    if spare >= 2:
        slices = shards << spare.bit_length() - 1  # by powers of two, so that growth changes little
        parts = [{"slice": {"id": number, "max": slices}} for number in range(shards)]
    keys = {key for part in parts for key in identities(client, index, matches, **part)}
    drawn = set(heapq.nsmallest(size, sorted(keys), key=lot))
    query = {"ids": {"values": [key[1] for key in drawn]}}
    found = (hit for hit in scan(client, index, _returning(body, query)) if identity(hit) in drawn)
    return sorted(found, key=lambda hit: (lot(identity(hit)), identity(hit)))


def _returning(body: Json, query: Json) -> Json:
    parts = body.keys() & {"_source", "version", "seq_no_primary_term"}
    return {"query": query} | {part: body[part] for part in parts}


def matching(body: Json) -> Json:
    """One query for all that a search body matches."""
    query: Json = body.get("query", {"match_all": {}})
    if "min_score" in body:
        query = {"function_score": {"query": query, "min_score": body["min_score"]}}
    if "post_filter" in body:
        query = {"bool": {"must": query, "filter": body["post_filter"]}}
    return query


def count(client: OpenSearch, index: str, query: Json) -> int:
    body = {"query": query, "size": 0, "track_total_hits": True}
    answer = _whole(client.search(index=index, body=body, params=dict(_EVERY_SEARCH)))
    return int(answer["hits"]["total"]["value"])


def most_shards(client: OpenSearch, index: str) -> int:
    """Of any index behind the name."""
    found = client.indices.get_settings(index=index, name="index.number_of_shards")
    return max(int(each["settings"]["index"]["number_of_shards"]) for each in found.values())


def few(client: OpenSearch, index: str, body: Json) -> Iterable[Json]:
    """Every hit of a query that is likely to have few: one request, unless there are many."""
    hits = _first(client, index, body, PAGE)
    return hits if len(hits) < PAGE else scan(client, index, body)


def identities(client: OpenSearch, index: str, query: Json, **more: Json) -> Iterator[Identity]:
    body = {"query": query, "_source": False, "sort": ["_doc"], **more}
    return (identity(hit) for page in pages(client, index, body, _WINDOW) for hit in page)


def batches(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def scan(client: OpenSearch, index: str, body: Json) -> Iterator[Json]:
    return chain.from_iterable(pages(client, index, body | {"sort": ["_doc"]}))


def pages(client: OpenSearch, index: str, body: Json, size: int = PAGE) -> Iterator[list[Json]]:
    """Every hit, a page at a time, from one snapshot."""
    try:
        answer = client.search(
            index=index,
            body=body | {"size": size, "track_total_hits": True},
            params=_EVERY_SEARCH | {"scroll": _KEEP_ALIVE},
        )
    except TransportError as error:
        if not 0 < (window := _window(error)) < size:
            raise
        yield from pages(client, index, body, window)
        return
    # A repeated request would be answered with the page after the lost one.
    once = copy(client.transport)
    once.max_retries = 0
    scroll = {"scroll_id": answer.get("_scroll_id")}
    try:
        left = answer["hits"]["total"]["value"]
        while hits := _whole(answer)["hits"]["hits"]:
            yield hits
            if (left := left - len(hits)) <= 0:
                break
            more = scroll | {"scroll": _KEEP_ALIVE}
            answer = once.perform_request("POST", "/_search/scroll", body=more)
            scroll = {"scroll_id": answer.get("_scroll_id") or scroll["scroll_id"]}
        if left > 0:
            raise UnburyError(f"OpenSearch ended a scroll {left:,} hits early.")
    finally:
        with suppress(TransportError):  # it expires by itself
            once.perform_request("DELETE", "/_search/scroll", body=scroll)


def _first(client: OpenSearch, index: str, body: Json, size: int) -> list[Json]:
    if size <= _WINDOW:
        try:
            return _search(client, index, body | {"size": size})
        except TransportError as error:
            if not _window(error):
                raise
    hits: list[Json] = []
    equal_pages = -(-size // -(-size // _WINDOW))
    for page in pages(client, index, body, equal_pages):
        hits += page
        if len(hits) >= size:
            break
    return hits[:size]


def _search(client: OpenSearch, index: str, body: Json) -> list[Json]:
    answer = client.search(index=index, body=body, params=dict(_EVERY_SEARCH))
    return list(_whole(answer)["hits"]["hits"])


def _whole(answer: Json) -> Json:
    shards = answer["_shards"]
    if shards["failed"] or shards["successful"] < shards["total"]:
        raise UnburyError(
            f"Only {shards['successful']} of {shards['total']} shards answered the search."
        )
    if answer["timed_out"]:
        raise UnburyError("The search timed out, so its hits are incomplete.")
    return answer


def _window(error: TransportError) -> int:
    """The index's lower limit on a page, if that is what the error is about."""
    found = re.search(r"less than or equal to: \[(\d+)\].{0,300}max_result_window", str(error.info))
    return int(found[1]) if found else 0


def _among(body: Json, ids: Sequence[str]) -> Json:
    return body | {"post_filter": {"ids": {"values": list(ids)}}}


def _rank(hit: Json) -> object:
    return hit.get("sort", hit["_score"])


def _ranked(hits: list[Json]) -> list[Json]:
    return [hit for _, tie in groupby(hits, _rank) for hit in sorted(tie, key=identity)]
