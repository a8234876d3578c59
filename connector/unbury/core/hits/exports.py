"""Reads hits from saved search responses and from bulk files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from unbury.errors import InputError

Json = dict[str, Any]

_ACTIONS = ("index", "create", "update", "delete")
_ACTION_OPTIONS = {"routing", "pipeline", "version", "version_type", "if_seq_no", "if_primary_term"}
_ACTION_OPTIONS |= {"retry_on_conflict", "require_alias", "dynamic_templates", "op_type"}
_ASK_THE_SERVER = "Load the file into an index, and use `unbury search`."


def hits_of_response(value: object, name: str) -> list[Any] | None:
    """Returns the hits of an OpenSearch or Solr response, or None if this is no response."""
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
    """Tells whether this is an action line of a bulk file."""
    if not isinstance(value, dict) or len(value) != 1:
        return False
    [(action, options)] = value.items()
    if action not in _ACTIONS or not isinstance(options, dict):
        return False
    return all(key.startswith("_") or key in _ACTION_OPTIONS for key in options)


def hits_of_bulk(lines: Iterable[tuple[str, Any]], most: int) -> list[Json]:
    """Applies the actions as an empty index would, and stops at one document more than `most`.

    Each line comes with its place in the file.
    """
    hits: dict[object, Json] = {}
    versions: dict[object, int] = {}  # as on the server, a version outlives its document
    for place, action, options, body in _actions(iter(lines)):
        hit = {key: str(options[key]) for key in ("_index", "_id") if options.get(key) is not None}
        key = tuple(hit.items()) if "_id" in hit else object()
        old = hits[key]["_source"] if key in hits else None
        version = _next_version(versions.get(key), options, place)
        if version is None or (old is not None and "create" in (action, options.get("op_type"))):
            continue  # the server answers with a conflict
        if action == "delete":
            hits.pop(key, None)
        elif (source := _updated(old, body, place) if action == "update" else body) is not None:
            hits[key] = hit | {"_source": source}
        else:
            continue
        versions[key] = version
        if len(hits) > most:
            break
    return list(hits.values())


def _actions(lines: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, str, Json, Json]]:
    """Yields each action's place, name, options and body."""
    for place, line in lines:
        if not is_action(line):
            raise InputError(f"{place}: a bulk file needs an action here, such as index.")
        [(action, options)] = line.items()
        if action in ("update", "delete") and options.get("_id") is None:
            raise InputError(f"{place}: this {action} needs an _id.")
        if options.get("if_seq_no") is not None:
            raise InputError(f"{place}: only a server can check if_seq_no. {_ASK_THE_SERVER}")
        _, body = (place, {}) if action == "delete" else next(lines, (place, None))
        if not isinstance(body, dict) or is_action(body):
            raise InputError(f"{place}: no document follows this bulk action.")
        yield place, action, options, body


def _next_version(current: int | None, options: Json, place: str) -> int | None:
    """Returns the document's version after the action, or None if the action's is too old."""
    kind = options.get("version_type")
    if kind not in ("external", "external_gt", "external_gte"):
        return (current or 0) + 1
    if not re.fullmatch("[0-9]{1,19}", given := str(options.get("version"))):
        raise InputError(f"{place}: an external version must be a whole number, not {given}.")
    version = int(given)
    is_newer = current is None or version > current
    return version if is_newer or (version == current and kind == "external_gte") else None


def _updated(old: Json | None, body: Json, place: str) -> Json | None:
    """Returns the document after an update, or None if the server would write nothing."""
    change, upsert = body.get("doc"), body.get("upsert")
    if "script" in body:
        if old is not None or _is_true(body.get("scripted_upsert")):
            raise InputError(f"{place}: only a server can run this script. {_ASK_THE_SERVER}")
    elif not isinstance(change, dict):
        raise InputError(f'{place}: an update needs its fields in "doc": {{"doc": {{...}}}}.')
    elif old is not None:
        new = _merged(old, change)
        return None if new == old and _is_true(body.get("detect_noop", True)) else new
    elif _is_true(body.get("doc_as_upsert")):
        return change
    return upsert if isinstance(upsert, dict) else None


def _is_true(value: object) -> bool:
    return value in (True, "true")


def _merged(old: Json, change: Json) -> Json:
    """Merges objects and replaces any other value, as an update does."""
    both = [
        key for key in change if isinstance(old.get(key), dict) and isinstance(change[key], dict)
    ]
    return old | change | {key: _merged(old[key], change[key]) for key in both}
