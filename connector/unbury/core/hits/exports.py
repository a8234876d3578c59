"""Finds the hits in what engines and spreadsheets export."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from unbury.errors import InputError
from unbury.limits import MAX_FILE_BYTES

Json = dict[str, Any]

_ACTIONS = ("index", "create", "update", "delete")
_ACTION_OPTIONS = {"routing", "pipeline", "version", "version_type", "if_seq_no", "if_primary_term"}
_ACTION_OPTIONS |= {"retry_on_conflict", "require_alias", "dynamic_templates", "op_type"}
_DELIMITERS = ",;\t|"
_PROBED_ROWS = 50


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
            source = old | change if isinstance(change, dict) else old
        if action != "create" or key not in hits:
            hits[key] = hit | {"_source": source}
        if len(hits) > most:
            break
    return list(hits.values())


def hits_of_table(text: str, name: str, least_columns: int) -> Iterator[Json]:
    """A hit for each row of CSV. There are none if it has fewer columns than this."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    declared = text[4] if text.lower().startswith("sep=") and text[5:6] == "\n" else ""  # Excel's
    delimiter = declared or max(_DELIMITERS, key=lambda each: _shape(text, each))
    _, width = _shape(text, delimiter)
    if width < least_columns:
        return
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    rows = (row for row in islice(reader, bool(declared), None) if any(map(str.strip, row)))
    try:
        # A title above the table fills one cell.
        header = next((row for row in rows if 2 * sum(map(bool, row)) > min(width, 2)), [])
        columns = _column_names(header)
        for row in rows:
            if any(map(str.strip, row[len(columns) :])):
                raise csv.Error(f"{len(row)} cells under {len(columns)} column names")
            if row != header:
                yield {name: cell for name, cell in zip(columns, row, strict=False) if cell.strip()}
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: this is not CSV ({error}).") from error


def _shape(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the usual number of cells, and that number."""
    widths = Counter[int]()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text[: 1 << 20]), delimiter=delimiter, strict=True)
        for row in islice(filter(None, rows), _PROBED_ROWS):
            widths[len(row)] += 1
    width, rows_alike = max(widths.items(), key=lambda each: each[::-1], default=(1, 0))
    return (rows_alike, width) if width > 1 and 2 * rows_alike > widths.total() else (0, 1)


def _column_names(header: list[str]) -> list[str]:
    """Dashboards puts `_source.` before a field's name, and people write `ID`."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = cell.strip().removeprefix("_source.").replace("\\.", ".")
        name = name.lower() if name.lower() in ("id", "_id") else name
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    return names
