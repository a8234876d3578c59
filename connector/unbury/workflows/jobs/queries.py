"""A query as users give it: words, query DSL, or @file with a whole search body."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from unbury.errors import InputError
from unbury.files import read_json

Query = str | dict[str, Any]  # words, or a search body

EVERYTHING = "*"
# These only shape the reply, and unbury sets them itself.
_IGNORED = {"_source", "fields", "stored_fields", "docvalue_fields", "highlight", "explain"}
_IGNORED |= {"aggs", "aggregations", "suggest", "profile", "track_total_hits", "version"}
_IGNORED |= {"script_fields", "seq_no_primary_term"}
_REFUSED = {
    "terminate_after": "it would pass a partial answer off as whole",
    "pit": "the index is named apart from the body",
}
_BODY_PARTS = {*_IGNORED, *_REFUSED, "query", "size", "sort", "post_filter", "min_score", "from"}
_BODY_PARTS |= {"retriever", "search_pipeline", "collapse", "rescore", "derived"}
_BODY_PARTS |= {"runtime_mappings"}
_BY_FIELD = {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"}
_ACROSS_FIELDS = {"multi_match", "query_string", "simple_query_string", "combined_fields"}


def read_query(given: object, folder: Path = Path()) -> Query:
    """Like `parse_query`, and reads an @file, which is looked for in `folder`."""
    if not (isinstance(given, str) and given.startswith("@")):
        return parse_query(given)
    path = given[1:] if given == "@-" else folder / given[1:]
    if not isinstance(body := read_json(path), dict):
        raise InputError(f"{path} must hold a search body, which is a JSON object.")
    return parse_query(body)


def own_query(given: object) -> Query:
    """Parses a program's query, in which text is never DSL or a file's name."""
    return parse_query(dict(given) if isinstance(given, Mapping) else given, json_text=False)


def parse_query(given: object, json_text: bool = True) -> Query:
    try:
        as_text(query := _parse(given, json_text)).encode()
    except UnicodeEncodeError:
        raise InputError("The query is not valid UTF-8.") from None
    return query


def _parse(given: object, json_text: bool) -> Query:
    if isinstance(given, str) and not (json_text and given.lstrip().startswith("{")):
        if not given.strip():
            raise InputError(f"The query is empty. Write {EVERYTHING} for every document.")
        return " ".join(given.split())
    if not isinstance(given, str | dict):
        raise InputError(f"A query is words or query DSL, not {given!r}.")
    try:
        body = json.loads(given if isinstance(given, str) else json.dumps(given, default=_plain))
    except TypeError as error:
        raise InputError(f"The query holds a value that JSON lacks: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"The query starts with {{ but is not JSON: {error}.") from error
    if body and not body.keys() & _BODY_PARTS:
        return {"query": body}
    for part in body.keys() & _REFUSED:
        raise InputError(f"Leave `{part}` out of the search body: {_REFUSED[part]}.")
    return {part: value for part, value in body.items() if part not in _IGNORED}


def _plain(value: object) -> object:
    """Serialises dates, arrays and the like as the caller's own client would send them."""
    from opensearchpy import JSONSerializer

    return JSONSerializer().default(value)


def without_size(query: Query) -> tuple[Query, Any]:
    """Splits off a body's `size`, which is a job's option and must not change the job's name."""
    if isinstance(query, str):
        return query, None
    return {part: value for part, value in query.items() if part != "size"}, query.get("size")


def as_text(query: Query) -> str:
    """Returns the same text for equal queries, however their JSON was laid out."""
    if isinstance(query, str):
        return query
    return json.dumps(query, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def words_of(query: Query) -> str:
    """Returns the words that were searched for. They must not become a label."""
    if isinstance(query, str):
        return "" if query == EVERYTHING else query
    return " ".join(_texts([query.get("query"), query.get("retriever")]))


def _texts(node: object) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _texts(child)
    elif isinstance(node, dict):
        for name, child in node.items():
            if name in _BY_FIELD | _ACROSS_FIELDS and isinstance(child, dict):
                for part in child.values() if name in _BY_FIELD else [child]:
                    text = part.get("query") if isinstance(part, dict) else part
                    if isinstance(text, str):
                        yield text
            elif name != "must_not":
                yield from _texts(child)
