"""The words that are known before any hit is read, and how words become stems."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.characters import fold_all
from unbury.core.text.keys import KeyTable, WordTable, pair_keys
from unbury.core.text.language import profile, stem
from unbury.core.text.loops import AFFIX, LINK, STOP, WORD
from unbury.core.text.stop_words import folded, folded_twins, stop_words, twins
from unbury.core.text.tokens import word_keys

NO_CONTENT = " "  # starts the stem of a stop word or number, which might equal a real one


@dataclass(frozen=True)
class Conventions:
    """How a collection is written. A space stores this, so that each text can be read alone.

    The defaults are how a space that stores none was fitted.
    """

    other_languages: tuple[str, ...] = ()  # that some of its texts are in
    codes: tuple[str, ...] = ()  # numbers that are terms only after their word, as in "fault 5"
    markup: tuple[str, ...] = ()  # the kinds that are no text, besides tags and links
    handles: tuple[int, ...] = ()  # keys of the accounts that are no text even without their "@"
    compounds: tuple[int, ...] = ()  # keys of those that are also written plainly, as "webpart"
    closed_compounds: bool = False  # whether a plain word may be split
    new_parts: bool = False  # whether its first or last part may be unknown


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
        fillers = folded(profile(language).fillers.split()).difference(forms)  # a term stays one
        stops = sorted((stop_words(language) | fillers) - unsure)
        if unsure:
            forms = {form: row for form, row in forms.items() if form not in unsure}
        self.language, self.conventions = language, conventions or Conventions()
        self.first_stop = len(terms)
        self.stem_list = [*terms, *(NO_CONTENT + word for word in stops)]
        self.stems = dict(zip(self.stem_list, range(len(self.stem_list)), strict=True))
        words = ["", *stops, *forms]
        rows = chain([-1], range(len(terms), len(self.stem_list)), forms.values())
        self.rows = np.fromiter(rows, np.intp, len(words))
        keys = word_keys(words)
        self._table, self._known = KeyTable(keys), keys[1 + len(stops) :]
        self._columns: dict[Hashable, tuple[np.ndarray, Flags]] = {}

    def adapted(self, conventions: Conventions, known: Keys | None = None) -> Self:
        """The same, with a collection's conventions, and with its words as the known ones."""
        if known is None and conventions == self.conventions:
            return self
        twin = copy(self)
        for cached in ("roles", "codes", "compounds"):
            vars(twin).pop(cached, None)
        twin.conventions, twin._known = conventions, self._known if known is None else known
        return twin

    @cached_property
    def roles(self) -> WordTable:
        """What each word may be in a compound."""
        own, known = profile(self.language), self._known
        if own.links or own.prefixes or own.endings:  # there a stem may stand without its ending
            known = np.concatenate([known, word_keys(self.stem_list[: self.first_stop])])
        return WordTable(_grammar_roles(self.language), known, WORD)

    @cached_property
    def codes(self) -> KeyTable:
        """The keys of the pairs in `conventions.codes`."""
        keys = word_keys([word for pair in self.conventions.codes for word in pair.split()])
        return KeyTable(pair_keys(keys[::2], keys[1::2]))

    @cached_property
    def compounds(self) -> KeyTable:
        return KeyTable(np.array(self.conventions.compounds, np.uint64), sparse=True)

    def knows(self, keys: Keys) -> Flags:
        """Whether each is a content word of the space, or else of the collection."""
        return np.asarray(self.roles.of(keys) == WORD)

    def look_up(self, keys: Keys) -> Ints:
        """Each word's entry in `rows`. Entry 0, with row -1, is for unknown words."""
        return self._table.positions(keys, 0)

    def column(self, name: Hashable, kind: DTypeLike) -> tuple[np.ndarray, Flags]:
        """Room for a fact about each entry, and which entries have theirs yet."""
        if name not in self._columns:
            self._columns[name] = np.zeros(len(self.rows), kind), np.zeros(len(self.rows), bool)
        return self._columns[name]


@cache
def _grammar_roles(language: str) -> dict[str, int]:
    own = profile(language)
    lists = (stop_words(language), STOP), (own.affixes.split(), AFFIX), (own.links.split(), LINK)
    return {word: role for words, role in lists for word in words}


@cache
def bare(language: str) -> Vocabulary:
    return Vocabulary(language)


def stems_of(words: list[str], language: str) -> list[str]:
    """Of words as `Tokens` has them, which contain no line break. "" is no stem."""
    if not words:
        return []
    if (own := profile(language)).stems_folded_words:
        return stem(fold_all(words), language)
    # Other stemmers need the accents, so they are dropped afterwards.
    dotless = "ı" if own.dotless_i else "i"
    lower = "\n".join(words).replace("İ", "i").replace("I", dotless).casefold().split("\n")
    stems = lower if own.keeps_accents else fold_all(stem(lower, language))
    return [*map(fixed.get, lower, stems)] if (fixed := twins(language)) else stems
