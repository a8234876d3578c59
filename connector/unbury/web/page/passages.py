"""Chooses a hit's snippet, and finds the words that two hits share."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np

from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.limits import MAX_DOCUMENT_CHARS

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


def shared_words(
    texts: Mapping[int, str], pairs: Sequence[tuple[int, int]], language: str
) -> list[list[str]]:
    """Lists, for each pair of texts, every spelling of the content words that both contain."""
    terms = analyse([text[:MAX_DOCUMENT_CHARS] for text in texts.values()], bare(language))
    content = terms.content.nonzero()[0]
    starts = content.searchsorted(terms.tokens.bounds[1:-1])
    tokens_of = dict(zip(texts, np.split(content, starts), strict=True))
    found = []
    for one, other in pairs:
        tokens = np.concatenate([tokens_of[one], tokens_of[other]])
        term, first = terms.term[tokens].tolist(), len(tokens_of[one])
        both = set(term[:first]).intersection(term[first:])
        at = tokens[[each in both for each in term]]
        found.append(sorted(set(terms.tokens.slices(terms.tokens.text, at))))
    return found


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
