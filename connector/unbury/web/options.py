"""The server's options, and what one request may cost. docs/server.md lists these for users."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from unbury.errors import InputError
from unbury.settings import Settings

AT_ONCE = 8  # searches that one process works on
CALLER_SECONDS = 10  # to start a request, to send it, and to read more of a reply
MAX_WAITING_CONNECTIONS = 1000
MAX_HEAD_BYTES = 64 << 10
MAX_BODY_BYTES = 1 << 20
MAX_ASSIGNED = 1000  # documents
MAX_INDICES = 1000
MAX_FIELD_SPECS = 100  # for each role
MAX_ATTRIBUTES = 200
MAX_DICTIONARIES = 100  # for each attribute
MAX_NAME_CHARS = 1000  # of a field spec or an attribute
MAX_LIST_ENTRIES = 10_000  # of synonyms, of stop words and of banned labels
MAX_LIST_CHARS = 200_000


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    allowed_hosts: Sequence[str] = ()
    allowed_origins: Sequence[str] = ()
    prefix: str = "unbury"
    fields: Sequence[str] = ()  # the page searches these, or else the mapping's text fields
    vector_field: str | None = None  # a request may name another
    max_size: int = 10_000
    queue: int = 64
    edit: bool = False  # whether the page for jobs may correct topics
    settings: Settings = field(default_factory=Settings)  # a request may override them

    def checked_size(self, size: object) -> int:
        """The engine takes a size as a number or a string, and drops its fraction."""
        try:
            hits = int(float(str(size)))
        except (ValueError, OverflowError):
            raise InputError(f"size must be a whole number, not {size!r}.") from None
        if hits > self.max_size:
            raise InputError(f"size is {hits:,}, above this server's limit of {self.max_size:,}.")
        return hits


def check_limit(what: str, found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise InputError(f"{what} has more than {limit:,} {unit}, the limit.")


def distinct_words(what: str, entries: Iterable[str]) -> list[str]:
    """Drops the repeats from a request's list of words, and checks its size."""
    distinct = list(dict.fromkeys(entries))
    check_limit(what, len(distinct), MAX_LIST_ENTRIES, "entries")
    check_limit(what, sum(map(len, distinct)), MAX_LIST_CHARS, "characters")
    return distinct
