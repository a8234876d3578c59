"""Turns a hit into the plain title, text and passage that people are shown."""

import re
from bisect import bisect_left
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
from unbury.core.text.markup import BREAK, without_emphasis, without_markup
from unbury.core.text.stop_words import stop_words
from unbury.limits import MAX_DOCUMENT_CHARS

_LONGEST_TITLE = 300  # characters; a longer one is shown as text
_LINE = 120  # characters
_SENTENCE = 40  # characters; a shorter field, such as a status, follows the longer ones
_MOST_WORDS = 12  # of a query, or of a topic's phrases
_PASSAGE, _LEAD = 240, 70  # characters of a snippet, and at most before its first match
_USES = 10  # occurrences of each word that are considered
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")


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


def passage(text: str, weights: Mapping[str, float]) -> str:
    """Returns the snippet whose distinct words weigh most. `weights` has lower-case words."""
    text = " ".join(text.split())
    if len(text) <= _PASSAGE:
        return text
    lower = text.replace("İ", "I").lower()  # İ alone would change its length
    uses = sorted((at, word) for word in weights for at in _uses(word, lower))
    places, words = [at for at, _ in uses], [word for _, word in uses]

    def weight(first: int) -> float:
        end = min(bisect_left(places, places[first] + _PASSAGE - _LEAD), first + 20)
        return sum(map(weights.__getitem__, set(words[first:end])))

    at = places[max(range(len(uses)), key=weight)] if uses else 0
    start = _start_before(text, min(at, len(text) - _PASSAGE + _LEAD))
    shown = text[start : start + _PASSAGE]
    if start + _PASSAGE < len(text):
        shown = (shown.rpartition(" ")[0] if " " in shown[-30:] else shown) + "…"
    return "…" * bool(start) + shown


def content_words(text: str, language: str) -> list[str]:
    words = dict.fromkeys(word.strip("\"'(),.:;?!") for word in text.lower().split())
    return [word for word in words if word and word not in stop_words(language)][:_MOST_WORDS]


def _uses(word: str, text: str) -> list[int]:
    """Finds where a word occurs. Its last letters may differ, as they do in an inflection."""
    stem, at = word[: max(5, len(word) - 2)], -1
    found: list[int] = []
    while len(found) < _USES and (at := text.find(stem, at + 1)) >= 0:
        if not (stem.isascii() and text[at - 1 : at].isalpha()):
            found.append(at)
    return found


def _start_before(text: str, at: int) -> int:
    """Finds the start of the sentence if it is near, or else the start of an earlier word."""
    if at <= _LEAD:
        return 0
    ends = [end.end() for end in _SENTENCE_END.finditer(text, at - _LEAD, at)]
    return ends[-1] if ends else text.find(" ", at - _LEAD, at) + 1 or at - _LEAD
