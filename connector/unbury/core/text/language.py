"""What unbury knows of each language: its name, its stemmer, and its file in `languages`."""

import tomllib
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

import Stemmer

from unbury.errors import InputError, unknown

DEFAULT = "english"  # of text that shows no other language
MORPHOLOGICAL_JAPANESE = "japanese-morphological"

FILES = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
}
_TABLE = tomllib.loads(Path(__file__).with_name("language_codes.toml").read_text("utf-8"))
CODES: dict[str, str] = _TABLE["codes"]
BY_CODE: dict[str, str] = {code: name for name, code in CODES.items()} | _TABLE["aliases"]
_NAMES = {*CODES, *_TABLE["scripts"].split(), MORPHOLOGICAL_JAPANESE}


@dataclass(frozen=True)
class Profile:
    """The keys of a language's file that hold only for text in that language."""

    has_wordnet: bool = False
    capitalises_nouns: bool = False
    stems_folded_words: bool = False  # other stemmers need the accents
    keeps_accents: bool = False  # since they tell most words apart
    dotless_i: bool = False
    published_lists: str = "all"  # or "short" or "none": the stop lists to use
    stop_words: str = ""  # that those lack
    particles: str = ""  # that those have, but that end names, as in "top up"
    nouns: str = ""  # that those have, but that someone could search for
    twins: dict[str, str] = field(default_factory=dict)  # a noun -> a stop word that folds alike
    fillers: str = ""  # of chat
    formulas: str = ""  # of politeness, as regular expressions
    links: str = ""  # between the parts of a closed compound
    affixes: str = ""  # that are no such parts
    prefixes: str = ""  # function words that are attached to the next word
    endings: str = ""  # and to the one before


@cache
def profile(language: str) -> Profile:
    data = FILES.get(language.partition("-")[0], {})
    return Profile(**{key.name: data[key.name] for key in fields(Profile) if key.name in data})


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
