"""The words that say nothing of a text's subject."""

import re
from collections.abc import Iterable
from functools import cache
from string import ascii_lowercase

import stopwords

from unbury.core.text.characters import fold, fold_all
from unbury.core.text.language import FILES, code_of, profile

_published = cache(stopwords.languages)
_SHORT = 3  # letters; a long list's words of this length are function words


@cache
def listed(name: str) -> frozenset[str]:
    """One list from the files of all languages, since a text may be in any of them."""
    lists = [data[name] for data in FILES.values() if name in data]
    return frozenset().union(*(each.split() if isinstance(each, str) else each for each in lists))


ARTICLES, ENGLISH_TOO = listed("articles"), listed("homographs")
GRAMMAR = re.compile("|".join(sorted(listed("grammar"))))


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded."""
    return stop_words_and_nouns(language) - nouns(language)


@cache
def stop_words_and_nouns(language: str) -> frozenset[str]:
    """The lists whole, which serve for stray hits in a collection of another language."""
    words = listed_stop_words(language.partition("-")[0])
    return frozenset(words) if profile(language).keeps_accents else folded(words)


@cache
def nouns(language: str) -> frozenset[str]:
    """Folded: ordinary words that the published lists take for grammar."""
    return folded(profile(language).nouns.split())


@cache
def twins(language: str) -> dict[str, str]:
    """The stems of words that fold alike, by spelling: a noun's, and "" for a function word."""
    pairs = profile(language).twins
    return {noun: fold(noun) for noun in pairs} | dict.fromkeys(pairs.values(), "")


@cache
def folded_twins(language: str) -> frozenset[str]:
    return folded(twins(language))


@cache
def ordinary_words(language: str) -> frozenset[str]:
    """Folded: no list may take these for grammar. A twin is content only where it is the noun."""
    return nouns(language) | folded_twins(language)


def listed_stop_words(language: str) -> list[str]:
    """The lists are short on purpose: long ones hold content words."""
    own = profile(language)
    words = own.stop_words.split()
    if own.published_lists != "none" and language in _published():
        words += stopwords.get_stopwords(language)
    if own.published_lists != "all":
        return [word for word in words if word not in own.particles.split()]
    more = _long_list(language)
    return words + [word for word in more if len(word) <= _SHORT] if words else more


@cache
def marker_words(language: str) -> frozenset[str]:
    """The stop words that show a text to be in this language. A long list has "china" too."""
    words = listed_stop_words(language)
    if language not in _published() and not profile(language).stop_words:
        words = [word for word in words if len(word) <= _SHORT or not word.isascii()]
    return frozenset(words) - ENGLISH_TOO


@cache
def weak_words(language: str) -> frozenset[str]:
    """A long list: these words count in texts, but make poor labels."""
    words = [] if profile(language).published_lists == "none" else _long_list(language)
    return folded([*words, *ascii_lowercase])


def _long_list(language: str) -> list[str]:
    import stopwordsiso

    return list(stopwordsiso.stopwords(code_of(language)))


def folded(entries: Iterable[str]) -> frozenset[str]:
    """An apostrophe parts two tokens, so "don't" yields "don" and "t"."""
    parts = [part for entry in entries for part in entry.split("'") if part]
    # A token keeps its length when folded, so its ß stays.
    sharp = ["ß".join(map(fold, part.split("ß"))) for part in parts if "ß" in part]
    return frozenset(fold_all(parts) + sharp)
