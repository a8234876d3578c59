"""Counts the matches of many filters at once, each by the values of a field."""

from itertools import pairwise

import numpy as np
from opensearchpy import OpenSearch, TransportError

from unbury.errors import InputError
from unbury.opensearch.collection import listed
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search, aggregate, send

MOST_VALUES = 100
_KEYWORDS = {"keyword", "constant_keyword", "boolean", "ip"}
_NUMBERS = {"byte", "short", "integer", "long", "unsigned_long"}
_NUMBERS |= {"half_float", "float", "scaled_float", "double"}


def comparable_fields(client: OpenSearch, index: str) -> dict[str, bool]:
    """Returns the keywords and numbers outside nested objects, and whether each is a number."""
    fields = client.field_caps(index=index, fields="*", ignore_unavailable=True)["fields"]
    nests = tuple(f"{name}." for name, types in fields.items() if "nested" in types)
    return {
        name: types.keys() <= _NUMBERS
        for name, types in sorted(fields.items())
        if types.keys() <= _KEYWORDS or types.keys() <= _NUMBERS
        if all(kind["aggregatable"] for kind in types.values())
        if not (name.startswith(nests) or name in ("_seq_no", "_doc_count"))
    }


def value_aggregation(client: OpenSearch, search: Search, field: str) -> Json:
    """Of too many values it takes a keyword's commonest, and cuts a number into ten ranges."""
    fields = comparable_fields(client, search.index)
    if field not in fields and f"{field}.keyword" in fields:
        field += ".keyword"
    if field not in fields:
        raise InputError(
            f"Topics are compared by a keyword or a number, and {search.index} has no such field "
            f"{field!r}. It has: {listed([*fields])}."
        )
    terms: Json = {"field": field, "size": MOST_VALUES}
    found = aggregate(client, search, {"terms": terms})
    if found["sum_other_doc_count"] and fields[field]:
        deciles = {"field": field, "percents": [*range(10, 100, 10)], "keyed": False}
        cuts = aggregate(client, search, {"percentiles": deciles})["values"]
        ends = [None, *sorted({float(f"{cut['value']:.4g}") for cut in cuts}), None]
        ranges = [{"from": low, "to": high} for low, high in pairwise(ends)]
        return {"by": {"range": {"field": field, "ranges": ranges}}}
    if found["sum_other_doc_count"]:
        terms["include"] = [bucket["key"] for bucket in found["buckets"]]
    return {"by": {"terms": terms}}


def counts_by_value(bucket: Json) -> dict[str, int]:
    """Reads what `value_aggregation` counted in a bucket."""
    values = (each for each in bucket.get("by", {}).get("buckets", ()) if each["doc_count"])
    return {each.get("key_as_string") or _name(each["key"]): each["doc_count"] for each in values}


def _name(key: object) -> str:
    """The server widens a float, so that 4.3 comes as 4.300000190734863."""
    is_float = isinstance(key, float) and abs(key) < 1e6 and float(np.float32(key)) == key
    return str(np.float32(str(key)) if is_float else key)


def filter_buckets(
    client: OpenSearch, search: Search, filters: dict[str, Json], within: Json
) -> dict[str, Json]:
    """Takes one request, or as many as `search.max_buckets` calls for.

    Term filters on one field become a terms aggregation, which is much faster. A filter that
    selects nothing may get no bucket.
    """
    if not filters:
        return {}
    path = next((name for each in filters.values() for name in each.get("term", ())), "")
    keys = {each["term"][path]: k for k, each in filters.items() if path in each.get("term", ())}
    others = {key: each for key, each in filters.items() if path not in each.get("term", ())}
    kinds: Json = {"filters": {"filters": others}} if others else {}
    kinds |= {"terms": {"field": path, "include": [*keys], "size": len(keys)}} if keys else {}
    aggs = {kind: {kind: spec, "aggs": within} for kind, spec in kinds.items()}
    try:
        found = send(client, search.plus(size=0, aggs=aggs))["aggregations"]
    except TransportError as error:
        if len(items := [*filters.items()]) < 2 or "too_many_buckets" not in str(error.info):
            raise
        one, two = (filter_buckets(client, search, dict(items[n::2]), within) for n in (0, 1))
        return one | two
    by_term = {keys[each["key"]]: each for each in found["terms"]["buckets"]} if keys else {}
    return by_term | (found["filters"]["buckets"] if others else {})
