"""Users' own synonyms, in the Solr format that OpenSearch's synonym filters read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unbury.errors import InputError

_ARROW_OR_ENTRY = re.compile(r"(=>)|((?:\\.?|=(?!>)|[^\\=,])++)")
_ESCAPE = re.compile(r"\\(.?)")


@dataclass(frozen=True)
class Rule:
    """`a, b => c` has the sources a and b and the target c. `a, b` has both on both sides."""

    sources: list[str]
    targets: list[str]


def parse_synonyms(lines: Sequence[str], source: str = "synonyms") -> list[Rule]:
    """The rules in these lines. An error names `source` and the line."""
    rules = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            sides = list(_sides(line))
            if fault := _fault(sides):
                raise InputError(f"{source}, line {number}: {line[:80]!r} {fault}.")
            rules.append(Rule(sides[0], sides[-1]))
    return rules


def _sides(line: str) -> Iterator[list[str]]:
    """The entries on each side of the line's arrows."""
    entries: list[str] = []
    for arrow, escaped in _ARROW_OR_ENTRY.findall(line):
        if arrow:
            yield entries
            entries = []
        elif entry := _ESCAPE.sub(r"\1", escaped).strip():
            entries.append(entry)
    yield entries


def _fault(sides: list[list[str]]) -> str | None:
    if len(sides) > 2:
        return "has more than one =>. Give each rule its own line"
    if len(sides) == 2 and not all(sides):
        return "needs a word on each side of =>"
    if any(
        re.search(r"[;|\t，、]|->|=", side[0]) for side in sides if len(sides) == len(side) == 1
    ):
        return "is a single entry. Write synonyms as 'a, b' or 'a => b'"
    return None
