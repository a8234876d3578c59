"""The best hits of a search, in an order that writes do not change."""

from collections.abc import Sequence
from itertools import chain, groupby, islice
from math import ceil

from opensearchpy import OpenSearch, RequestError

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import unscrollable_part
from unbury.opensearch.reading.scrolls import WINDOW, SmallWindowError, all_hits, first_page, scroll
from unbury.opensearch.reading.searches import Search, hits_of, identity


def top_hits(
    client: OpenSearch, search: Search, size: int, known: Sequence[str] = ()
) -> list[Json]:
    """Returns the best hits, with ties in the order of index and ID.

    The server orders ties by position on disk, which every write changes. Where a tie spans the
    cut, all its documents compete; if they are over 10,000, the IDs in `known` go first.
    """
    if part := unscrollable_part(search.body):
        return _ranked(_in_one_page(client, search, size, part))
    asked = size if size == WINDOW else size + 1  # one more shows whether the cut splits a tie
    hits = _ranked(_first(client, search, asked))
    own_order = search.body.keys() & {"sort", "search_pipeline"}
    if len(hits) < asked or own_order or _rank(hits[-1]) != _rank(hits[size - 1]):
        return hits[:size]
    return _break_tie(client, search, hits, size, known)


def _break_tie(
    client: OpenSearch, search: Search, hits: list[Json], size: int, known: Sequence[str]
) -> list[Json]:
    cut = hits[-1]["_score"]
    tied = search.plus(min_score=cut, sort=["_score", "_doc"], search_after=[cut, -1])
    try:
        tied_hits = hits_of(client, tied.plus(_source=False), WINDOW)
    except RequestError:  # a query that cannot be sorted, or a smaller window
        return hits[:size]
    favoured = set(known[:WINDOW] if len(tied_hits) == WINDOW else ())
    if favoured:
        tied_hits += _first(client, _among(search.plus(min_score=cut), [*favoured]), WINDOW)

    above = [hit for hit in hits if hit["_score"] > cut]
    fetched = {identity(hit): hit for hit in hits}
    level = {identity(hit) for hit in (*hits, *tied_hits) if hit["_score"] == cut}
    queue = sorted(level - set(map(identity, above)), key=lambda key: (key[1] not in favoured, key))
    winners = sorted(queue[: size - len(above)])
    if missing := [key[1] for key in winners if key not in fetched]:
        fetched |= {identity(hit): hit for hit in all_hits(client, _among(search, missing))}
    return above + [fetched[key] for key in winners if key in fetched]


def _first(client: OpenSearch, search: Search, size: int) -> list[Json]:
    try:
        return first_page(client, search, size)
    except SmallWindowError:
        equal_pages = ceil(size / ceil(size / WINDOW))
        return list(islice(chain.from_iterable(scroll(client, search, equal_pages)), size))


def _in_one_page(client: OpenSearch, search: Search, size: int, part: str) -> list[Json]:
    match search.body:
        case {"retriever": dict(retriever)}:  # it ranks only its window, and refuses a larger size
            specs = (spec for spec in retriever.values() if isinstance(spec, dict))
            windows = (spec.get("rank_window_size") for spec in specs)
            size = min([size, *(window for window in windows if isinstance(window, int))])
    try:
        return first_page(client, search, size)
    except SmallWindowError as error:
        room = error.window - int(search.body.get("from", 0))
    if room > 0 and len(hits := _in_one_page(client, search, min(room, size - 1), part)) < room:
        return hits
    raise InputError(
        f"A search with `{part}` cannot be read past its first {max(room, 0):,} hits, and this one "
        f"may have more. Lower the size from {size:,}, or leave `{part}` out."
    )


def _among(search: Search, ids: Sequence[str]) -> Search:
    """Limits the search to these IDs by a post filter, which changes no score."""
    own = [search.body["post_filter"]] if "post_filter" in search.body else []
    both = {"bool": {"filter": [*own, {"ids": {"values": list(ids)}}]}}
    return search.plus(post_filter=both, track_scores=True)


def _rank(hit: Json) -> object:
    return hit.get("sort", hit["_score"])


def _ranked(hits: list[Json]) -> list[Json]:
    return [hit for _, tie in groupby(hits, _rank) for hit in sorted(tie, key=identity)]
