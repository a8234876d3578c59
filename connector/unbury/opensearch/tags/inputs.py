"""The fields that a document's tags depend on. An edit to any other during a run is harmless."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbury.core.hits.fields import find, values
from unbury.opensearch.mappings import Json

_KEYS_NAMING_FIELDS = ("field", "fields", "default_field")
_FIELD_IN_TEXT = re.compile(  # in a query string or a script
    r"""(?<![\w@.-])[\w@.-]++(?=:)|(?:(?<=_exists_:)|(?<=doc\[['"]))[\w@.-]+"""
)


class TagInputs(NamedTuple):
    """The paths of those fields in `_source`."""

    texts: Sequence[str] = ()  # only their strings are compared
    others: Sequence[str] = ()

    def of(self, hit: Json) -> list[object]:
        source = hit["_source"]
        texts: list[object] = [values(source, path) for path in self.texts]
        return texts + [list(find(source, path)) for path in self.others]


def fields_in(query: object, key: str = "") -> Iterator[str]:
    """Yields every name in a query that may be a field. Extra names do no harm."""
    if isinstance(query, dict):
        for name, part in query.items():
            yield name
            yield from fields_in(part, name)
    elif isinstance(query, list):
        for part in query:
            yield from fields_in(part, key)
    elif isinstance(query, str) and key in _KEYS_NAMING_FIELDS:
        yield query.partition("^")[0].removesuffix(".*")
    elif isinstance(query, str):
        yield from _FIELD_IN_TEXT.findall(query)
