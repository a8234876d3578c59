"""Finds the hits in what engines export."""

from collections.abc import Iterable, Mapping
from typing import Any

from unbury.errors import InputError

Json = dict[str, Any]

_ACTIONS = ("index", "create", "update", "delete")
_ACTION_OPTIONS = {"routing", "pipeline", "version", "version_type", "if_seq_no", "if_primary_term"}
_ACTION_OPTIONS |= {"retry_on_conflict", "require_alias", "dynamic_templates", "op_type"}


def hits_of_response(value: object, name: str) -> list[Any] | None:
    """Those of an OpenSearch or Solr response; None if this is no response."""
    match value:
        case {"hits": {"hits": list(hits)}}:
            return hits
        case {"response": {"docs": list(documents)}, "highlighting": dict(marked)}:
            return [_highlighted(document, marked) for document in documents]
        case {"response": {"docs": list(documents)}}:
            return documents
        case {"responses": [Mapping(), *_] as responses, "took": int()}:
            return [hit for each in responses for hit in hits_of_response(each, name) or ()]
        case {"took": int(), "_shards": dict()}:
            raise InputError(f"{name} is a search response that holds no hits.hits.")
        case {"error": {"reason": reason}, "status": int(), **others} if not others:
            raise InputError(f"{name} is a saved error, not a search response: {reason}")
        case {"responseHeader": dict(), "error": {"msg": reason}}:
            raise InputError(f"{name} is a saved error, not a search response: {reason}")
        case {"responseHeader": {"QTime": int()}}:
            raise InputError(f"{name} is a Solr response that holds no response.docs.")
    return None


def _highlighted(document: Any, marked: Json) -> Any:
    fragments = marked.get(str(document.get("id"))) if isinstance(document, dict) else None
    return fragments | document if isinstance(fragments, dict) else document


def is_action(value: object) -> bool:
    """Whether this is the line of a bulk file that says what to do with the next."""
    if not isinstance(value, dict) or len(value) != 1:
        return False
    [(action, options)] = value.items()
    if action not in _ACTIONS or not isinstance(options, dict):
        return False
    return all(key.startswith("_") or key in _ACTION_OPTIONS for key in options)


def hits_of_bulk(lines: Iterable[tuple[str, Any]], most: int) -> list[Json]:
    """The documents that an empty index would have afterwards, or else one more than `most`.

    Each line comes with its place in the file.
    """
    hits: dict[object, Json] = {}
    lines = iter(lines)
    for place, line in lines:
        if not is_action(line):
            raise InputError(
                f'{place}: a bulk file needs an action here, such as {{"index": {{}}}}.'
            )
        [(action, options)] = line.items()
        hit = {key: str(options[key]) for key in ("_index", "_id") if options.get(key) is not None}
        key = tuple(hit.items()) if "_id" in hit else object()
        if action == "delete":
            hits.pop(key, None)
            continue
        _, source = next(lines, (place, None))
        if not isinstance(source, dict) or is_action(source):
            raise InputError(f"{place}: no document follows this bulk action.")
        if action == "update":
            change = source.get("doc", source.get("upsert"))
            old = hits.get(key, {}).get("_source", {})
            source = _merged(old, change) if isinstance(change, dict) else old
        if action != "create" or key not in hits:
            hits[key] = hit | {"_source": source}
        if len(hits) > most:
            break
    return list(hits.values())


def _merged(old: Json, change: Json) -> Json:
    """As an update does it: objects are merged, and any other value is replaced."""
    both = [
        key for key in change if isinstance(old.get(key), dict) and isinstance(change[key], dict)
    ]
    return old | change | {key: _merged(old[key], change[key]) for key in both}
