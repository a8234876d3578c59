"""The words that say nothing of a text's subject."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import stopwords

from unbury.core.text.characters import fold
from unbury.core.text.language import TONAL, code_of

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ARTICLES = frozenset(_LISTS["articles"].split())
GRAMMAR = re.compile("|".join(_LISTS["grammar"].split()))
_SHORT = 3  # letters; a long list's words of this length are function words


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded. The lists are short on purpose: long ones hold content words."""
    language = language.partition("-")[0]
    words = _LISTS["more"].get(language, "").split()
    if language == TONAL:
        return frozenset(words)
    if language in stopwords.languages():
        words += stopwords.get_stopwords(language)
    if language == "english":
        return _folded(words).difference(_LISTS["particles"].split())
    listed = _long_list(language)
    return _folded(words + ([word for word in listed if len(word) <= _SHORT] if words else listed))


@cache
def weak_words(language: str) -> frozenset[str]:
    """A long list: these words count in texts, but make poor labels."""
    return _folded([*_long_list(language) * (language != TONAL), *ascii_lowercase])


def _long_list(language: str) -> list[str]:
    import stopwordsiso

    return list(stopwordsiso.stopwords(code_of(language)))


def _folded(entries: Iterable[str]) -> frozenset[str]:
    """An apostrophe parts two tokens, so "don't" yields "don" and "t"."""
    parts = [part for entry in entries for part in entry.split("'") if part]
    # A token keeps its length when folded, so its ß stays.
    return frozenset([*map(fold, parts), *("ß".join(map(fold, p.split("ß"))) for p in parts)])
