"""What unbury knows of each language: its name and its stemmer."""

import tomllib
from functools import cache
from pathlib import Path

import Stemmer

from unbury.errors import InputError, unknown

MORPHOLOGICAL_JAPANESE = "japanese-morphological"
TONAL = "vietnamese"  # its accents tell most words apart, so they are never folded

_TABLE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
CODES: dict[str, str] = _TABLE["codes"]
BY_CODE: dict[str, str] = {code: name for name, code in CODES.items()} | _TABLE["aliases"]
_NAMES = {*CODES, *_TABLE["scripts"].split(), MORPHOLOGICAL_JAPANESE}


def named(name: str) -> str:
    """The language's own name here, from an English name or an ISO 639-1 code."""
    key = str(name).lower()
    if key in _NAMES:
        return key
    if (code := key.replace("_", "-").partition("-")[0]) in BY_CODE:  # without a region
        return BY_CODE[code]
    if len(code) <= 3:
        raise InputError(
            f"Unknown language {name!r}. Give its English name or its two-letter ISO 639-1 code, "
            "such as german or de, or leave it out to have it identified."
        )
    raise unknown("language", name, [*_stemmed(), "chinese", "japanese", "korean", "thai"])


def code_of(language: str) -> str:
    """In ISO 639-1; empty for a mere script."""
    return CODES.get(language.partition("-")[0], "")


@cache
def _stemmed() -> frozenset[str]:
    return frozenset(name for name in Stemmer.algorithms() if "porter" not in name)


def stem(words: list[str], language: str) -> list[str]:
    """Stems of lower-case words. Each call has its own stemmer, which threads cannot share."""
    if language not in _stemmed():
        return words
    stems: list[str] = Stemmer.Stemmer(language, 0).stemWords(words)
    return stems
