"""A wordnet as a few flat arrays, which load at once and are searched where they lie."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self
from zipfile import BadZipFile, ZipFile, ZipInfo
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from unbury.core.lexicon.lists import Lists
from unbury.core.text.characters import fold
from unbury.core.text.language import profile
from unbury.errors import InputError
from unbury.settings import Settings

VERSION = 1
SHIPPED = Path(__file__).with_name("wordnet-3.0.npz")
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}

# How the file stores a main sense: the synset's number, then these flags.
SURE, PROPER, FLAG_BITS = 1, 2, 2
_USE_BITS = 12  # a stored sense is a synset's number, then its count of uses in these bits
_MOST_USES = (1 << _USE_BITS) - 1
_INFLECTED = 0.35  # "building" is the verb "build" less often than that verb's counts suggest


class Sense(NamedTuple):
    """One meaning of a word."""

    synset: int
    lemma: str  # the word's base form, folded
    part_of_speech: str  # a key of PARTS_OF_SPEECH
    share: float  # of the word's uses, over all its parts of speech


# A category or a subject, how much a word speaks for it, and in which sense most.
Vote = tuple[str, float, Sense]


class MainSense(NamedTuple):
    """The commonest meaning of a word that has a synonym in it."""

    synset: int
    sure: bool  # the word hardly has another meaning
    proper: bool  # it is a name

    def stored(self) -> int:
        return self.synset << FLAG_BITS | SURE * self.sure | PROPER * self.proper


class Synset(NamedTuple):
    """Words of one meaning. Other synsets are given by their numbers."""

    words: Sequence[str]  # as the wordnet spells them
    part_of_speech: str
    field: int  # the number of the lexicographer file, such as 5 for animals
    hypernyms: Sequence[int]
    related: Sequence[int]  # derived forms, and the topic that the meaning belongs to


def _key(word: str) -> int:
    return crc32(word.encode(errors="replace"))


class Lexicon:
    """Never changes once loaded, so threads may share it."""

    def __init__(self, about: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.name: str = about["name"]
        self.main_senses: dict[str, int] = about["ideas"]  # each a `MainSense` as it is stored
        self._endings: dict[str, list[list[str]]] = about["endings"]
        self._all_endings = {
            part: tuple(e for e, _ in each) for part, each in self._endings.items()
        }
        self._irregular: dict[str, dict[str, str]] = about["irregular"]
        self._keys = arrays["keys"].data
        self._parts, self._fields = arrays["parts"].data, arrays["fields"].data
        self._spellings, self._senses, self._members, self.hypernyms, self.related = (
            Lists(arrays, name)
            for name in ("spellings", "senses", "members", "hypernyms", "related")
        )
        self.size = len(self._keys), len(self._parts)  # words, synsets
        self.senses = lru_cache(20_000)(self._read_senses)
        self.synset = lru_cache(20_000)(self._read_synset)
        self.spelling = lru_cache(20_000)(self._read_spelling)

    @classmethod
    def load(cls, path: Path | BytesIO) -> Self:
        try:
            with np.load(path, allow_pickle=False) as stored:
                about = msgspec.json.decode(stored["about"].data)
                if about["version"] <= VERSION:
                    return cls(about, dict(stored))
        except OSError as error:
            raise InputError(f"Cannot read the lexicon {path}: {error.strerror}.") from error
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} is no lexicon, or is damaged. Make one with: unbury lexicon compile"
            ) from error
        raise InputError(
            f"The lexicon {path} has format {about['version']}, and this unbury reads {VERSION}. "
            "Upgrade unbury, or compile the lexicon again."
        )

    def _read_senses(self, word: str) -> tuple[Sense, ...]:
        """The meanings of a folded word or phrase in any of its forms, commonest first."""
        found: dict[int, tuple[float, str, str]] = {}
        for lemma, parts in self._base_forms(word).items():
            ranks = dict.fromkeys(parts, 0)
            for synset, uses in self.uses(lemma).items():
                if (part := chr(self._parts[synset])) in ranks:
                    ranks[part] += 1
                    # Most senses were never counted, so their order has to speak for them.
                    weight = (uses + 1 / ranks[part]) * (1 if lemma == word else _INFLECTED)
                    found.setdefault(synset, (weight, lemma, part))
        total = sum([weight for weight, _, _ in found.values()])
        senses = [Sense(n, lemma, part, w / total) for n, (w, lemma, part) in found.items()]
        return tuple(sorted(senses, key=attrgetter("share"), reverse=True))

    def _read_synset(self, number: int) -> Synset:
        return Synset(
            self.words(number),
            self.part_of_speech(number),
            self._fields[number],
            tuple(self.hypernyms[number]),
            tuple(self.related[number]),
        )

    def field(self, synset: int) -> int:
        return self._fields[synset]

    def part_of_speech(self, synset: int) -> str:
        return chr(self._parts[synset])

    def words(self, synset: int) -> list[str]:
        return [*map(self._word, self._members[synset])]

    def _read_spelling(self, sense: Sense) -> str:
        """The base form as the wordnet writes it in this meaning: "Turkey" or "turkey"."""
        key = _key(sense.lemma)
        for number in self._members[sense.synset]:
            if self._keys[number] == key and fold(word := self._word(number)) == sense.lemma:
                return word
        return sense.lemma

    def is_proper(self, sense: Sense) -> bool:
        return not self.spelling(sense).islower()

    def is_plural(self, word: str) -> bool:
        """Whether a folded word is mostly an inflected noun."""
        nouns = (s for s in self.senses(word) if s.part_of_speech == "n" and s.lemma != word)
        return sum(sense.share for sense in nouns) >= 0.5

    def ancestors(self, synset: int) -> dict[int, int]:
        """The synset and all above it, each with the fewest steps that lead there."""
        return self.hypernyms.closure(synset)

    def uses(self, lemma: str) -> dict[int, int]:
        """A folded base form's synsets, each with its count in the wordnet's tagged texts."""
        key = _key(lemma)
        at = bisect_left(self._keys, key)
        while at < len(self._keys) and self._keys[at] == key:
            if fold(self._word(at)) == lemma:
                return {sense >> _USE_BITS: sense & _MOST_USES for sense in self._senses[at]}
            at += 1
        return {}

    def _base_forms(self, word: str) -> dict[str, str]:
        """What the word may be a form of, each with the parts of speech that allow it."""
        bases = {word: "".join(PARTS_OF_SPEECH)}
        for part, lemma in self._inflections(word):
            bases[lemma] = bases.get(lemma, "") + part
        return bases

    def _inflections(self, word: str) -> Iterator[tuple[str, str]]:
        for part, endings in self._endings.items():
            if word in self._irregular[part]:
                yield from ((part, lemma) for lemma in self._irregular[part][word].split(","))
            # "Gas" and "boss" are no plurals.
            elif word.endswith(self._all_endings[part]) and len(word) > 3 and word[-2:] != "ss":
                for ending, replacement in endings:
                    if word.endswith(ending):
                        yield part, word.removesuffix(ending) + replacement

    def _word(self, number: int) -> str:
        return str(self._spellings[number], "utf-8")


def lexicon_for(settings: Settings, language: str) -> Lexicon | None:
    """The lexicon in use, if any. The shipped one is English; a user's may be in any language."""
    if not settings.wordnet or (settings.lexicon is None and not profile(language).has_wordnet):
        return None
    if settings.lexicon is None:
        return _loaded(SHIPPED, 0)
    try:
        path = Path(settings.lexicon).expanduser()
        changed = path.stat().st_mtime_ns
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read the lexicon {settings.lexicon}: {reason}.") from error
    return _loaded(path, changed)


@lru_cache(4)
def _loaded(path: Path, _changed: int) -> Lexicon:
    return Lexicon.load(path)


def pack(
    about: Mapping[str, Any],
    synsets: Sequence[Synset],
    senses: Mapping[str, Sequence[tuple[int, int]]],
) -> bytes:
    """A lexicon file. `senses` gives each folded word's (synset, uses), commonest first.

    Words are ordered by a checksum, which is quicker to search than their text.
    """
    keys = {word: _key(fold(word)) for synset in synsets for word in synset.words}
    spellings = sorted(keys, key=lambda word: (keys[word], word))
    numbers = {word: number for number, word in enumerate(spellings)}
    lists: dict[str, Sequence[Sequence[int]]] = {
        "spellings": [word.encode() for word in spellings],
        "senses": [
            [n << _USE_BITS | min(uses, _MOST_USES) for n, uses in senses[fold(w)]]
            for w in spellings
        ],
        "members": [[numbers[word] for word in synset.words] for synset in synsets],
        "hypernyms": [synset.hypernyms for synset in synsets],
        "related": [synset.related for synset in synsets],
    }
    columns: dict[str, Sequence[int]] = {
        "about": json.dumps({"version": VERSION, **about}, separators=(",", ":")).encode(),
        "keys": [keys[word] for word in spellings],
        "parts": [ord(synset.part_of_speech) for synset in synsets],
        "fields": [synset.field for synset in synsets],
    }
    for name, rows in lists.items():
        columns |= {name: [*chain.from_iterable(rows)], f"{name}_lengths": [*map(len, rows)]}
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, values in columns.items():
            # ZipInfo's fixed date makes the same wordnet give the same bytes.
            with archive.open(ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, np.fromiter(values, np.min_scalar_type(max(values, default=0))))
    return packed.getvalue()
