"""A hit as people are shown it."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from unbury.core.hits.fields import Hit, choose_fields, is_title, source_of, title_first, values
from unbury.core.text.markup import BREAK, without_emphasis, without_markup
from unbury.limits import MAX_DOCUMENT_CHARS


def title_of(hit: Hit, fields: Sequence[str] | None = None) -> str:
    """Plain text to show for a hit: its title, or else the start of its text."""
    return _shorten("".join(shown_values(hit, fields)[:1]), 120)


def shown_values(
    hit: Hit, fields: Sequence[str] | None, limit: int = MAX_DOCUMENT_CHARS
) -> list[str]:
    """The hit's values as plain text, its title first."""
    source = source_of(hit)
    readers = _readers(tuple(fields or choose_fields([source], None)))
    found = (read(value[:limit]) for path, read in readers for value in values(source, path)[:200])
    return [text for value in found if (text := value.replace(BREAK, "\n").strip())]


@lru_cache(256)
def _readers(paths: tuple[str, ...]) -> list[tuple[str, Callable[[str], str]]]:
    """Each path, the title first, and what makes plain text of its values."""
    return [(p, without_emphasis if is_title(p) else without_markup) for p in title_first(paths)]


def _shorten(text: str, length: int) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
