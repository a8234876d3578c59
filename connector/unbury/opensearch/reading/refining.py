"""Counts the matches of a search that a topic's filter selects."""

from collections.abc import Sequence
from dataclasses import replace

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches, ranking_part
from unbury.opensearch.reading.searches import Search

_PAGING = ("size", "from", "search_after", "collapse")  # they leave the matches as they are


def uncountable_part(search: Search) -> str | None:
    return ranking_part(_unpaged(search).body)


def counting(search: Search, filters: Sequence[Json]) -> Search:
    """Returns a search that counts each filter's matches. `counts_in` reads its answer."""
    if part := uncountable_part(search):
        raise InputError(f"A search with `{part}` gives one page of hits, so it has no counts.")
    topics = {"topics": {"filters": {"filters": [*filters]}}}
    return all_matches(_unpaged(search)).plus(size=0, aggs=topics)


def counts_in(answer: Json) -> list[int]:
    return [bucket["doc_count"] for bucket in answer["aggregations"]["topics"]["buckets"]]


def _unpaged(search: Search) -> Search:
    return replace(search, body={k: v for k, v in search.body.items() if k not in _PAGING})
