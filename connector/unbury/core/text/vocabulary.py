"""The words that are known before any hit is read, and how words become stems."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import DTypeLike

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.characters import fold_all
from unbury.core.text.keys import KeyTable
from unbury.core.text.language import TONAL, stem
from unbury.core.text.stop_words import folded_twins, stop_words, twins
from unbury.core.text.tokens import word_keys

NO_CONTENT = " "  # starts the stem of a stop word or number, which might equal a real one


@dataclass(frozen=True)
class Conventions:
    """How a collection is written. A space stores this, so that each text can be read alone."""

    other_languages: tuple[str, ...] = ()  # that some of its texts are in
    codes: tuple[str, ...] = ()  # numbers that are terms: "737" anywhere, "fault 5" after that word
    markup: tuple[str, ...] = ()  # the kinds that are no text, besides tags and links


class Vocabulary:
    """A space's terms and then the language's stop words, each with its row."""

    def __init__(
        self,
        language: str,
        terms: Sequence[str] = (),
        forms: Mapping[str, int] | None = None,
        conventions: Conventions | None = None,
    ) -> None:
        """`forms` maps folded words to their term's row, which spares the stemmer."""
        self.is_bare = forms is None  # of no space
        unsure, forms = folded_twins(language), forms or {}  # their spelling has to be read
        stops = sorted(stop_words(language) - unsure)
        if unsure:
            forms = {form: row for form, row in forms.items() if form not in unsure}
        self.language, self.conventions = language, conventions or Conventions()
        self.first_stop = len(terms)
        self.stem_list = [*terms, *(NO_CONTENT + word for word in stops)]
        self.stems = dict(zip(self.stem_list, range(len(self.stem_list)), strict=True))
        words = ["", *stops, *forms]
        rows = chain([-1], range(len(terms), len(self.stem_list)), forms.values())
        self.rows = np.fromiter(rows, np.intp, len(words))
        self._table = KeyTable(word_keys(words))
        self._columns: dict[Hashable, tuple[np.ndarray, Flags]] = {}

    def look_up(self, keys: Keys) -> Ints:
        """Each word's entry in `rows`. Entry 0, with row -1, is for unknown words."""
        return self._table.positions(keys, 0)

    def column(self, name: Hashable, kind: DTypeLike) -> tuple[np.ndarray, Flags]:
        """Room for a fact about each entry, and which entries have theirs yet."""
        if name not in self._columns:
            self._columns[name] = np.zeros(len(self.rows), kind), np.zeros(len(self.rows), bool)
        return self._columns[name]


@cache
def bare(language: str) -> Vocabulary:
    return Vocabulary(language)


def stems_of(words: list[str], language: str) -> list[str]:
    """Of words as `Tokens` has them, which hold no line break. "" is no stem."""
    if not words:
        return []
    if language == "english":
        return stem(fold_all(words), language)
    # Other stemmers need the accents, so they are dropped afterwards.
    dotless = "ı" if language == "turkish" else "i"
    lower = "\n".join(words).replace("İ", "i").replace("I", dotless).casefold().split("\n")
    stems = lower if language == TONAL else fold_all(stem(lower, language))
    return [*map(fixed.get, lower, stems)] if (fixed := twins(language)) else stems
