"""What a document's tags rest on, so that an edit during a run can be told from a harmless one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbury.core.hits.fields import find, values
from unbury.opensearch.mappings import Json

_NAMING_FIELDS = ("field", "fields", "default_field")
_INSIDE = re.compile(  # a query string or a script
    r"""(?<![\w@.-])[\w@.-]++(?=:)|(?:(?<=_exists_:)|(?<=doc\[['"]))[\w@.-]+"""
)


class TagInputs(NamedTuple):
    """Paths in `_source`."""

    texts: Sequence[str] = ()  # of which only the strings count
    others: Sequence[str] = ()

    def of(self, hit: Json) -> list[object]:
        source = hit["_source"]
        texts: list[object] = [values(source, path) for path in self.texts]
        return texts + [list(find(source, path)) for path in self.others]


def fields_in(query: object, key: str = "") -> Iterator[str]:
    """Every name in query DSL that may be a field's. A clause's own name does no harm."""
    if isinstance(query, dict):
        for name, part in query.items():
            yield name
            yield from fields_in(part, name)
    elif isinstance(query, list):
        for part in query:
            yield from fields_in(part, key)
    elif isinstance(query, str) and key in _NAMING_FIELDS:
        yield query.partition("^")[0].removesuffix(".*")
    elif isinstance(query, str):
        yield from _INSIDE.findall(query)
