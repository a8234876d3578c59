"""Chooses the passage of a text that is shown."""

import re
from bisect import bisect_left
from collections.abc import Mapping

from unbury.core.text.stop_words import stop_words

_MOST_WORDS = 12  # of a query, or of a topic's phrases
_PASSAGE, _LEAD = 240, 70  # characters of a snippet, and at most before its first match
_USES = 10  # occurrences of each word that are considered
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")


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
