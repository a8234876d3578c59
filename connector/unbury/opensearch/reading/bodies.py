"""Which parts of a user's search body hold for all its matches, and which only for a page."""

from dataclasses import replace

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import MATCH_ALL, Search

_SELECTING = {"query", "post_filter", "min_score"}
_ORDERING = {"sort", "rescore", "track_scores", "indices_boost"}
_CARRIED = {"search_pipeline", "derived", "runtime_mappings", "timeout", "stats"}
_CARRIED |= {"_source", "version", "seq_no_primary_term"}  # unbury's own
_ONE_PAGE = {"collapse", "rescore", "from", "search_after", "knn", "retriever", "sub_searches"}
_PAGING = ("size", "from", "search_after", "collapse")  # they leave the matches as they are


def unscrollable_part(body: Json) -> str | None:
    """Names a part of the body that the server answers in one page only, if there is one."""
    return min(_present(body) & {*_ONE_PAGE, "hybrid"}, default=None)


def ranking_part(body: Json) -> str | None:
    """Names a part that picks among the matches, or whose effect on them is unknown."""
    others = _present(body) - _SELECTING - _ORDERING - _CARRIED
    if "min_score" in body:
        others |= body.keys() & {"indices_boost"}
    return min(others, default=None)


def all_matches(search: Search) -> Search:
    """Returns an unordered search for the same documents, with a single query."""
    body = search.body
    if part := ranking_part(body):
        raise InputError(
            f"A search with `{part}` gives one page of hits, so it cannot stand for every matching "
            f"document. Leave `{part}` out, or run without --all."
        )
    query: Json = body.get("query", MATCH_ALL)
    if "min_score" in body:
        query = {"function_score": {"query": query, "min_score": body["min_score"]}}
    if "post_filter" in body:
        query = {"bool": {"must": query, "filter": body["post_filter"]}}
    return replace(search, body={"query": query} | {k: body[k] for k in body.keys() & _CARRIED})


def countable(search: Search) -> Search:
    """Like `all_matches`, for a search that may ask for any one page."""
    unpaged = search.without(*_PAGING)
    if part := ranking_part(unpaged.body):
        raise InputError(f"A search with `{part}` gives one page of hits, so it has no counts.")
    return all_matches(unpaged)


def _present(body: Json) -> set[str]:
    parts = {part for part, value in body.items() if (part, value) != ("from", 0)}
    is_hybrid = isinstance(query := body.get("query"), dict) and "hybrid" in query
    return parts | ({"hybrid"} if is_hybrid else set())
