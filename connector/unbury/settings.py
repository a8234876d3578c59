"""How to cluster: the one list of options behind the library, commands, job files and server."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, get_args

from unbury.errors import InputError, unknown

Method = Literal["topics", "cliques", "lingo"]
Weighting = Literal["rank2", "rank", "score", "uniform"]
TermWeighting = Literal["tf", "tfidf"]


@dataclass(frozen=True)
class Settings:
    """The settings, checked and with their defaults. docs/methods.md explains each."""

    method: Method = "topics"
    language: str | None = None  # None: the space's, or else identified from the hits
    granularity: float = 1.0  # above 1 gives more and smaller clusters
    top: int | None = None  # the most clusters to return; `cliques` takes 15 if None
    min_size: int = 2
    subtopics: bool = True  # False skips the clusters' children
    explain: bool = False

    wordnet: bool = True
    lexicon: str | Path | None = None  # a file from `unbury lexicon`, in place of WordNet 3.0
    synonyms: Sequence[str] = ()  # lines in Solr's synonym format
    stop_words: Sequence[str] = ()
    banned_labels: Sequence[str] = ()  # words or phrases that no label may hold

    tau: float = 0.8  # the least overlap of a pseudo-clique
    delta: float = 0.95  # `cliques`: the least cosine of an edge
    weighting: Weighting = "rank2"  # `cliques`: a hit's weight
    terms: TermWeighting = "tf"  # `cliques`: a term's weight

    @classmethod
    def of(cls, **options: Any) -> Self:
        for name in options.keys() - (known := {option.name for option in fields(cls)}):
            raise unknown("setting", name, known)
        return cls(**options)

    def __post_init__(self) -> None:
        for name, kind in (("method", Method), ("weighting", Weighting), ("terms", TermWeighting)):
            if not isinstance(value := getattr(self, name), str) or value not in get_args(kind):
                raise unknown(name, value, get_args(kind))
        for name, (wanted, holds) in _RULES.items():
            if not holds(value := getattr(self, name)):
                raise InputError(f"{name} must be {wanted}, not {value!r}.")
        for name in ("synonyms", "stop_words", "banned_labels"):
            lines = getattr(self, name)
            if any(type(line) is not str for line in lines):  # compiled code takes no subclass
                object.__setattr__(self, name, [*map(str.__str__, lines)])


class TopicOptions(TypedDict, total=False):
    """The settings that a topic set obeys too, as keyword arguments."""

    language: str | None
    granularity: float
    top: int | None
    min_size: int
    subtopics: bool
    wordnet: bool
    lexicon: str | Path | None
    synonyms: Sequence[str]
    stop_words: Sequence[str]
    banned_labels: Sequence[str]
    tau: float


class Options(TopicOptions, total=False):
    """`Settings` as keyword arguments, so that editors and type checkers know them."""

    method: Method
    explain: bool
    delta: float
    weighting: Weighting
    terms: TermWeighting


def _are_lines(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(line, str) for line in value)


def is_number(value: Any, least: float, most: float = math.inf, kind: type = Real) -> bool:
    """Within these bounds. True and False are no numbers."""
    return issubclass(type(value), kind) and type(value) is not bool and least <= value <= most


_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "language": ("a language's name", lambda v: v is None or isinstance(v, str)),
    "granularity": ("from 0.1 to 10", lambda v: is_number(v, 0.1, 10)),
    "top": ("1 or more", lambda v: v is None or is_number(v, 1, kind=Integral)),
    "min_size": ("2 or more", lambda v: is_number(v, 2, kind=Integral)),
    "subtopics": ("true or false", lambda v: isinstance(v, bool)),
    "explain": ("true or false", lambda v: isinstance(v, bool)),
    "wordnet": ("true or false", lambda v: isinstance(v, bool)),
    "lexicon": ("a file's path", lambda v: v is None or isinstance(v, str | Path)),
    "synonyms": ("a list of lines", _are_lines),
    "stop_words": ("a list of words", _are_lines),
    "banned_labels": ("a list of phrases", _are_lines),
    "tau": ("above 0 and at most 1", lambda v: is_number(v, 0, 1) and v > 0),
    "delta": ("above 0 and at most 1", lambda v: is_number(v, 0, 1) and v > 0),
}
