"""What unbury knows of each language: its name and its stemmer."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import pycld2
import Stemmer

from unbury.errors import unknown

MORPHOLOGICAL_JAPANESE = "japanese-morphological"
TONAL = "vietnamese"  # its accents tell most words apart, so they are never folded
_ALIASES = {"chineset": "chinese", "norwegian_n": "norwegian", "nb": "norwegian", "he": "hebrew"}
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\U0010ffff]")  # the detector refuses some
_SAMPLE_TEXTS, _SAMPLE_CHARS = 100, 200


@cache
def _codes() -> dict[str, str]:
    return {name.lower(): code for name, code in pycld2.LANGUAGES}


def named(name: str) -> str:
    """The language's own name here, from an English name or an ISO 639-1 code."""
    key = _ALIASES.get(str(name).lower(), str(name).lower())
    if key in _codes() or key == MORPHOLOGICAL_JAPANESE:
        return key
    for language, code in _codes().items():
        if code == key:
            return language
    raise unknown("language", name, [*_stemmed(), "chinese", "japanese", "korean", "thai"])


def code_of(language: str) -> str:
    """In ISO 639-1."""
    return _codes()[language.partition("-")[0]].replace("iw", "he")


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
