"""Turns a hit into the plain title and text that people are shown."""

from collections.abc import Mapping, Sequence

from unbury.core.hits.fields import (
    Hit,
    choose_fields,
    find,
    is_byline,
    is_title,
    source_of,
    title_first,
    values,
)
from unbury.core.hits.passages import passage
from unbury.core.text.markup import BREAK, without_emphasis, without_markup
from unbury.limits import MAX_DOCUMENT_CHARS

_LONGEST_TITLE = 300  # characters; a longer one is shown as text
_LINE = 120  # characters
_SENTENCE = 40  # characters; a shorter field, such as a status, follows the longer ones


def title_of(hit: Hit, fields: Sequence[str] | None = None) -> str:
    """Returns one line for a hit: its title, or else the start of its text."""
    return _line(next(filter(None, _parts(hit, fields, MAX_DOCUMENT_CHARS)), ""))


def excerpt(hit: Hit, fields: Sequence[str] | None, words: Mapping[str, float]) -> str:
    """Returns one line for a topic's example: its title if that has a word, or else a passage."""
    title, text = title_and_text(hit, fields)
    says_enough = not text or any(word in title.lower() for word in words)
    return _line(title if says_enough else passage(text, words))


def _line(text: str) -> str:
    line = " ".join(text[: 4 * _LINE].split())
    return line if len(line) <= _LINE else line[: _LINE - 1].rstrip() + "…"


def title_and_text(
    hit: Hit, fields: Sequence[str] | None, limit: int = MAX_DOCUMENT_CHARS
) -> tuple[str, str]:
    """Either may be empty. Only a title field gives a title, and the text does not repeat it."""
    title, *rest = _parts(hit, fields, limit)
    text = "\n".join(rest)
    if text.partition("\n")[0].strip() == title:
        text = text.partition("\n")[2].lstrip()
    return " ".join(title.split()), text[:limit]


def _parts(hit: Hit, fields: Sequence[str] | None, limit: int) -> list[str]:
    """Returns the title, which may be empty, and then the text of each other field."""
    source = source_of(hit)
    given = title_first(fields or choose_fields([source], None))
    texts = {path: text for path in given if (text := _plain(source, path, limit))}
    titles = title_first(path for path in texts if _is_own_title(source, path))
    title = texts.pop(titles[0]) if titles and len(texts[titles[0]]) <= _LONGEST_TITLE else ""
    order = sorted(texts, key=lambda path: (is_byline(path), -min(len(texts[path]), _SENTENCE)))
    return [title, *(texts[path] for path in order)]


def _plain(source: Hit, path: str, limit: int) -> str:
    read = without_emphasis if is_title(path) else without_markup
    found = (read(value[:limit]).replace(BREAK, "\n") for value in values(source, path)[:200])
    return "\n".join(filter(None, map(str.strip, found)))


def _is_own_title(source: Hit, path: str) -> bool:
    """A title in a list of objects, such as reviews, is not the document's."""
    parents = find(source, path.rpartition(".")[0])
    return is_title(path) and not any(isinstance(parent, list) for parent in parents)
