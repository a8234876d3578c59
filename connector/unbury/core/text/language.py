"""What unbury knows of each language: its stemmer and its stop words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from string import ascii_lowercase

import pycld2
import Stemmer
import stopwords

from unbury.core.text.characters import fold
from unbury.errors import unknown

MORPHOLOGICAL_JAPANESE = "japanese-morphological"
_ALIASES = {"chineset": "chinese", "norwegian_n": "norwegian", "nb": "norwegian", "he": "hebrew"}
# The short English list lacks some function words, and has some that end names, as in "top up".
_MORE_ENGLISH = {"will", "may", "might", "must", "shall", "just", "also", "via", "etc"}
_MORE_ENGLISH |= {"whether", "however", "instead", "either", "neither", "thus", "therefore", "yet"}
_MORE_ENGLISH |= {"although", "though", "unless", "whose", "within", "upon", "among", "since"}
_PARTICLES = {"up", "down", "out", "off"}
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\U0010ffff]")  # the detector refuses some
_SAMPLE_TEXTS, _SAMPLE_CHARS = 100, 200


@cache
def _codes() -> dict[str, str]:
    return {name.lower(): code for name, code in pycld2.LANGUAGES}


def named(name: str) -> str:
    """The language's own name here, from an English name or an ISO 639-1 code."""
    key = _ALIASES.get(name.lower(), name.lower())
    if key in _codes() or key == MORPHOLOGICAL_JAPANESE:
        return key
    for language, code in _codes().items():
        if code == key:
            return language
    raise unknown("language", name, [*_stemmed(), "chinese", "japanese", "korean", "thai"])


def identify(text: str) -> str | None:
    """The language of one text, if there is enough of it to tell."""
    words = _UNREADABLE.sub(" ", text[:_SAMPLE_CHARS])
    sure, _, ((name, *_), *_) = pycld2.detect(words, isPlainText=True, bestEffort=True)
    return named(name) if sure and name != "Unknown" else None


def main_language(texts: Sequence[str]) -> str:
    """The commonest in an even sample. Several texts vote together, as titles are short."""
    sample = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    size = _SAMPLE_CHARS // min(len(sample) + 1, 3)
    joined = (" ".join(t[:size] for t in sample[n : n + 3]) for n in range(0, len(sample), 3))
    votes = Counter(filter(None, map(identify, joined)))
    return votes.most_common(1)[0][0] if votes else "english"


@cache
def _stemmed() -> frozenset[str]:
    return frozenset(name for name in Stemmer.algorithms() if "porter" not in name)


def stem(words: list[str], language: str) -> list[str]:
    """Stems of lower-case words. Each call has its own stemmer, which threads cannot share."""
    if language not in _stemmed():
        return words
    stems: list[str] = Stemmer.Stemmer(language, 0).stemWords(words)
    return stems


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded words that never say what a text is about. The lists are short on purpose."""
    language = language.partition("-")[0]
    if language not in stopwords.languages():
        return weak_words(language).difference(ascii_lowercase)
    words = _folded(stopwords.get_stopwords(language))
    return (words | _MORE_ENGLISH) - _PARTICLES if language == "english" else words


@cache
def weak_words(language: str) -> frozenset[str]:
    """A long list, which holds content words too: they count in texts but make poor labels."""
    import stopwordsiso

    code = _codes()[language.partition("-")[0]]
    return _folded([*stopwordsiso.stopwords({"iw": "he"}.get(code, code)), *ascii_lowercase])


def _folded(entries: Iterable[str]) -> frozenset[str]:
    """An apostrophe parts two tokens, so "don't" yields "don" and "t"."""
    parts = [part for entry in entries for part in entry.split("'") if part]
    # A token keeps its length when folded, so its ß stays.
    return frozenset([*map(fold, parts), *("ß".join(map(fold, p.split("ß"))) for p in parts)])
