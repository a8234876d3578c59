"""The server's options."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unbury.errors import InputError
from unbury.settings import Settings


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
