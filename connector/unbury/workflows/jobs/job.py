"""A job: one query, how to cluster it and what to write. Its options are declared only here."""

import dataclasses
import hashlib
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from unbury.core.lexicon.synonyms import parse_synonyms
from unbury.errors import InputError, unknown
from unbury.files import read_text, read_words
from unbury.limits import MAX_HITS
from unbury.settings import Settings
from unbury.topics import Namer
from unbury.workflows.jobs.categories import OwnCategory, read_categories
from unbury.workflows.jobs.queries import Query, as_text, own_query, read_query, without_size

LISTS = ("synonyms", "stop_words", "banned_labels")  # settings that a file of lines can give
SETTINGS = tuple(setting.name for setting in dataclasses.fields(Settings))
_WEBHOOK = re.compile(r"https?://(?![/?#])[!-~]+", re.IGNORECASE)
_ENDPOINT = re.compile(r"(?=[!-~]+$)https?://(\[[\da-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/[^?#]*)?")
_NEEDED_BY = {
    "all": ["categories", "category_field", "topics", "time_field", "namer", "namer_url"],
    "time_field": ["period"],
    "namer_model": ["namer_url"],
    "namer_url": ["namer_model"],
}
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


Teaching = str | Callable[[list[str]], Any]  # auto, none, a model, field:NAME, or a function
Period = Literal["hour", "day", "week", "month"]


@dataclass(frozen=True)
class Job:
    index: str
    query: Query
    name: str = ""  # left out, it is made from the index and the query
    fields: tuple[str, ...] = ()
    size: int = 200
    vector_field: str | None = None
    search_pipeline: str | None = None

    space: Path | None = None
    # A job's repr is its fingerprint. It leaves out what moves no document by itself.
    model: Teaching = field(default="auto", repr=False)
    fit_query: Query | None = None
    refit_after: str | None = None
    refit_below: float = 0.8

    tag_documents: bool = False
    tag_field: str = "clusters"
    adopt_tags: bool = False
    all: bool = False
    topics: Path | None = field(default=None, repr=False)
    relearn: bool = False
    new_only: bool = False
    categories: tuple[OwnCategory, ...] = ()
    category_field: str | None = field(default=None, repr=False)
    time_field: str | None = None
    period: Period | None = None
    notify: str | None = field(default=None, repr=False)  # a secret, and no part of a fingerprint
    namer: Namer | None = field(default=None, repr=False)  # only Python can give one
    namer_url: str | None = field(default=None, repr=False)
    namer_model: str | None = field(default=None, repr=False)
    namer_language: str | None = field(default=None, repr=False)
    keep_tags: bool = False
    slice_size: int = 1_000_000
    allow_empty: bool = False
    writes_per_second: float | None = None
    lock_seconds: float = 30.0

    settings: Settings = field(default_factory=Settings)

    @classmethod
    def of(cls, folder: Path = Path(), *, is_program: bool = False, **options: Any) -> Self:
        """Checks options as commands, job files and Python name them. Their files are read now.

        A program's text may be an end user's, so it is only ever words, and never DSL or a file.
        """
        for name in options.keys() - {*KEYS, "namer"}:
            raise unknown("option", name, KEYS)
        settings = read_settings({n: options.pop(n) for n in SETTINGS if n in options}, folder)
        if isinstance(options.get("fields"), str):
            options["fields"] = [options["fields"]]
        for name, value in options.items():
            if value is None and name in ("fit_query", "space", "topics"):
                continue
            if name in ("query", "fit_query"):
                options[name] = own_query(value) if is_program else read_query(value, folder)
            elif name in ("space", "topics"):
                options[name] = _existing(name, value, folder)
            elif name == "model":
                options[name] = read_model(value, folder)
            elif name == "categories":
                options[name] = read_categories(typed(name, value, list), folder)
            elif name != "namer":
                options[name] = typed(name, value, cls.__annotations__[name])
        options["query"], size = without_size(options["query"])
        if size is not None:
            options.setdefault("size", size)
        return cls(**options, settings=settings)

    def __post_init__(self) -> None:
        if not self.name:
            stem = re.sub(r"[^\w.-]+", "-", self.index).strip("-.")[:60] or "all"
            object.__setattr__(self, "name", f"{stem}-{self.query_hash}")
        for name, holds, wanted in (
            ("index", self.index.strip(), "an index, alias or pattern"),
            ("name", _is_name(self.name), "up to 100 printable characters, none of them ]"),
            ("size", type(self.size) is int and 1 <= self.size <= MAX_HITS, f"1 to {MAX_HITS:,}"),
            ("refit_below", 0 <= self.refit_below <= 1, "from 0 to 1"),
            ("tag_field", re.fullmatch(r"[^\W_][\w-]*", self.tag_field), "a name without dots"),
            ("slice_size", self.slice_size >= 1, "1 or more"),
            ("search_pipeline", self.search_pipeline != "", "a pipeline's name, or none"),
            ("lock_seconds", 0.5 <= self.lock_seconds <= 3600, "from 0.5 to 3,600"),
        ):
            if not holds:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")
        check_rate(self.writes_per_second)
        if self.notify is not None and not _WEBHOOK.fullmatch(self.notify):
            raise InputError("notify must be an http or https URL, in ASCII and without spaces.")
        for needed, names in _NEEDED_BY.items():
            for name in names:
                if getattr(self, name) and not getattr(self, needed):
                    raise InputError(f"{name} takes effect only with {needed}.")
        if (self.space or self.topics) and self.model not in ("auto", "none"):
            raise InputError("model teaches a new space, so it cannot go with space or topics.")
        has_examples = self.category_field or any(each.examples for each in self.categories)
        if self.topics and (self.space or has_examples):
            raise InputError("topics brings its own space, and its own categories of examples.")
        if self.refit_after is not None:
            duration(self.refit_after)
        self._check_namer()

    def _check_namer(self) -> None:
        if self.namer is not None and (self.namer_url or not callable(self.namer)):
            raise InputError("namer must be a function, and takes the place of namer_url.")
        if self.namer_url is not None and not _ENDPOINT.fullmatch(self.namer_url):
            raise InputError(
                "namer_url must be like http://localhost:11434/v1, with no password or query. "
                "A key goes in UNBURY_NAMER_KEY."
            )
        if self.namer_language is not None and not (self.has_namer and self.namer_language.strip()):
            raise InputError("namer_language must name a language, and needs namer_url.")
        if self.topics and self.has_namer:
            raise InputError("topics uses a set as it is, so it cannot go with a namer.")

    @property
    def other_fields(self) -> list[str]:
        """Those that it reads beside the text."""
        return [name for name in (self.vector_field, self.category_field) if name]

    @property
    def has_namer(self) -> bool:
        return bool(self.namer or self.namer_url)

    @property
    def query_hash(self) -> str:
        key = "\n".join((self.index, as_text(self.query), *sorted(self.fields)))
        return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10]


_NO_KEYS = ("settings", "namer")
KEYS = (*(key.name for key in dataclasses.fields(Job) if key.name not in _NO_KEYS), *SETTINGS)


def read_settings(options: dict[str, Any], folder: Path = Path()) -> Settings:
    """Settings in which a list may be given as the name of a file."""
    options = dict(options)
    source: object = "synonyms"
    if isinstance(file := options.get("synonyms"), str | Path):
        options["synonyms"] = read_text(source := folder / file).split("\n")  # errors cite lines
    for name in LISTS:
        if isinstance(file := options.get(name), str | Path):
            options[name] = read_words(folder / file)
    if options.get("lexicon"):
        options["lexicon"] = _existing("lexicon", options["lexicon"], folder)
    settings = Settings.of(**options)
    parse_synonyms(settings.synonyms, source=str(source))
    return settings


def read_model(model: object, folder: Path = Path()) -> Teaching:
    """A folder becomes absolute, since a later run refits the space from anywhere."""
    if model is None or callable(model):
        return "none" if model is None else model
    if not (isinstance(model, str | Path) and (name := str(model)).strip()):
        raise InputError(f"model must be a name, a folder, field:NAME or none, not {model!r}.")
    with suppress(OSError, RuntimeError):  # loading it will say what is wrong with the name
        if name not in ("auto", "none") and (path := folder / Path(name).expanduser()).is_dir():
            return str(path.resolve())
    return name


def typed(name: str, value: object, kind: Any) -> Any:
    """Returns the value of an option or an argument, if it has this type."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        shown = "that" if name == "notify" else repr(value)  # the URL is a secret
        raise InputError(f"{name} cannot be {shown}. {error}.") from None


def check_rate(writes_per_second: float | None) -> None:
    if writes_per_second is not None and not 1 <= writes_per_second < math.inf:
        raise InputError(
            f"writes_per_second must be a number from 1 up, not {writes_per_second!r}. "
            "Leave it out for no limit."
        )


def digest(*parts: object) -> str:
    """Jobs store these to notice that a setting has changed, so the formula must stay."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def duration(text: str) -> timedelta:
    if not (found := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", text.strip().lower())):
        raise InputError(f"{text!r} is not a duration. Write one such as 90s, 30m, 12h, 7d or 2w.")
    return timedelta(**{_UNITS[found[2]]: float(found[1])})


def _existing(option: str, name: object, folder: Path) -> Path:
    if not isinstance(name, str | Path):
        hint = "" if option == "lexicon" else f" unbury.save_{option} writes one."
        raise InputError(f"{option} must be a file's path.{hint}")
    if not (path := folder / name).is_file():
        raise InputError(f"{path}: there is no such file.")
    return path.absolute()


def _is_name(name: str) -> bool:
    return len(name) <= 100 and name.isprintable() and "]" not in name
