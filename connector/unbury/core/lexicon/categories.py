"""The kinds of thing that can be a broader term, and which of them a word falls under."""

import tomllib
from functools import lru_cache
from pathlib import Path

import numpy as np

from unbury.core.lexicon.table import Lexicon

_KEPT = 6  # categories of one word
ROW = np.dtype([("category", np.int16, _KEPT), ("weight", np.float32, _KEPT)])

_ROOTS = ("animal", "plant", "food")
_LEAST_SHARE = 0.04  # of a word's uses
_WELL_COUNTED = 10  # uses in the tagged texts, from which on a word's shares can be believed
_NAME = 0.55  # the weight of a name: many people are called Pierce, and two towns prove nothing


class Categories:
    """The entries of categories.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        listed = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
        self._names: dict[int, str] = {}  # by synset
        for field, entries in listed.items():
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                name, _, lemma = word.partition("=")
                senses = lexicon.uses((lemma or name).lower())
                in_field = [synset for synset in senses if lexicon.field(synset) == int(field)]
                self._names |= dict.fromkeys(in_field[int(nth or 1) - 1 :][:1], name)
        self.names = list(dict.fromkeys(self._names.values()))
        # Too wide for a query's word to say anything by falling under one.
        self.roots = [self.names.index(name) for name in _ROOTS if name in self.names]
        self.wider: dict[str, set[str]] = {name: set() for name in self.names}
        for synset, name in self._names.items():
            self.wider[name] |= {*self.over(synset)} - {name}
        self.row = lru_cache(50_000)(self._row)

    def over(self, synset: int) -> list[str]:
        """The synset's categories, nearest first."""
        names = map(self._names.get, self._lexicon.ancestors(synset))
        return list(dict.fromkeys(filter(None, names)))

    def meant_by(self, words: list[str]) -> dict[int, str]:
        """The categories that are the main sense of one of these words, each with that word."""
        mains = ((sense.synset, word) for word in words for sense in self._lexicon.senses(word)[:1])
        return {self.names.index(self._names[n]): word for n, word in mains if n in self._names}

    def _row(self, word: str, is_name: bool) -> bytes:
        """How much the word speaks for each of its categories, from 0 to 1.

        One record of ROW, since many of those are joined faster than arrays are.
        """
        lexicon = self._lexicon
        senses = lexicon.senses(word) if len(word) > 2 else ()
        shares: dict[str, float] = {}
        for sense in senses:
            if sense.part_of_speech == "n" and sense.share >= _LEAST_SHARE:
                for name in self.over(sense.synset):
                    worth = _NAME**2 if lexicon.is_proper(sense) else float(not is_name)
                    shares[name] = shares.get(name, 0) + sense.share * worth
        row = np.zeros((), ROW)
        if shares:
            # The root lets a rarer sense count, as words that agree confirm each other's.
            counted = sum(lexicon.uses(senses[0].lemma).values()) >= _WELL_COUNTED
            power = 1 if counted and not lexicon.is_proper(senses[0]) else 0.5
            for at, name in enumerate(sorted(shares, key=lambda name: -shares[name])[:_KEPT]):
                row["category"][at] = self.names.index(name)
                row["weight"][at] = shares[name] ** power
        return row.tobytes()


categories = lru_cache(4)(Categories)
