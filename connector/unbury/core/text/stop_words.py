"""The words that say nothing of a text's subject."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from pathlib import Path
from string import ascii_lowercase

import stopwords

from unbury.core.text.characters import fold, fold_all
from unbury.core.text.language import TONAL, code_of

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ARTICLES = frozenset(_LISTS["articles"].split())
ENGLISH_TOO = frozenset(_LISTS["english_too"].split())
GRAMMAR = re.compile("|".join(_LISTS["grammar"].split()))
_published = cache(stopwords.languages)
_SHORT = 3  # letters; a long list's words of this length are function words


def listed(name: str) -> frozenset[str]:
    """One of the lists in stop_words.toml."""
    entries = _LISTS[name]
    return frozenset(entries.split() if isinstance(entries, str) else entries)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded."""
    return stop_words_and_nouns(language) - nouns(language)


@cache
def stop_words_and_nouns(language: str) -> frozenset[str]:
    """The lists whole, which serve for stray hits in a collection of another language."""
    words = listed_stop_words(language.partition("-")[0])
    return frozenset(words) if language == TONAL else _folded(words)


@cache
def nouns(language: str) -> frozenset[str]:
    """Folded: ordinary words that the published lists take for grammar."""
    return _folded(_LISTS["nouns"].get(language, "").split())


@cache
def twins(language: str) -> dict[str, str]:
    """The stems of words that fold alike, by spelling: a noun's, and "" for a function word."""
    pairs: dict[str, str] = _LISTS["twins"].get(language, {})
    return {noun: fold(noun) for noun in pairs} | dict.fromkeys(pairs.values(), "")


@cache
def folded_twins(language: str) -> frozenset[str]:
    return _folded(twins(language))


@cache
def ordinary_words(language: str) -> frozenset[str]:
    """Folded: no list may take these for grammar. A twin is content only where it is the noun."""
    return nouns(language) | folded_twins(language)


def listed_stop_words(language: str) -> list[str]:
    """The lists are short on purpose: long ones hold content words."""
    words: list[str] = _LISTS["more"].get(language, "").split()
    if language == TONAL:
        return words
    if language in _published():
        words += stopwords.get_stopwords(language)
    if language == "english":
        return [*filterfalse(listed("particles").__contains__, words)]
    more = _long_list(language)
    return words + [word for word in more if len(word) <= _SHORT] if words else more


@cache
def telling_words(language: str) -> frozenset[str]:
    """The stop words that show a text to be in this language. A long list has "china" too."""
    words = listed_stop_words(language)
    if language not in _published() and language not in _LISTS["more"]:
        words = [word for word in words if len(word) <= _SHORT or not word.isascii()]
    return frozenset(words) - ENGLISH_TOO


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
    sharp = ["ß".join(map(fold, part.split("ß"))) for part in parts if "ß" in part]
    return frozenset(fold_all(parts) + sharp)
