"""The kinds of thing that can be a broader term, and which of them a word falls under."""

import tomllib
from functools import lru_cache
from pathlib import Path

from unbury.core.lexicon.wordnet import Lexicon, Sense, Vote
from unbury.core.tuning import Tuning

_KEPT = 6  # categories of one word
_LEAST_SHARE = 0.04  # of a word's uses, for a sense to vote
_NAME_EVIDENCE = 0.3  # of a name, where a word gives 1
PLACES = {"country", "city", "American state", "Canadian province", "continent"}
_ROOTS = ("animal", "plant", "food")


class Categories:
    """The entries of categories.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon, tuning: Tuning) -> None:
        self._lexicon, self._tuning = lexicon, tuning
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
        self._numbers = {name: number for number, name in enumerate(self.names)}
        # Too wide for a query's word to say anything by falling under one.
        self.roots = {self._numbers[name] for name in _ROOTS if name in self._numbers}
        self.wider: dict[str, set[str]] = {name: set() for name in self.names}
        for synset, name in self._names.items():
            self.wider[name] |= {*self.over(synset)} - {name}
        self.evidence = lru_cache(50_000)(self._evidence)

    def over(self, synset: int) -> list[str]:
        """The synset's categories, nearest first."""
        names = map(self._names.get, self._lexicon.ancestors(synset))
        return list(dict.fromkeys(filter(None, names)))

    def meant_by(self, words: list[str]) -> dict[int, str]:
        """The categories that are the main sense of one of these words, each with that word."""
        mains = [(sense.synset, word) for word in words for sense in self._lexicon.senses(word)[:1]]
        return {self._numbers[self._names[n]]: word for n, word in mains if n in self._names}

    def _evidence(self, word: str, is_name: bool) -> tuple[Vote, ...]:
        """The word's categories, each with how much the word speaks for it, up to 1."""
        lexicon, tuning = self._lexicon, self._tuning
        senses = lexicon.senses(word) if len(word) > 2 else ()
        shares: dict[str, float] = {}
        voting: dict[str, Sense] = {}
        for sense in senses:
            if sense.share < _LEAST_SHARE:
                break
            if sense.part_of_speech == "n" and (names := self.over(sense.synset)):
                worth = _NAME_EVIDENCE if lexicon.is_proper(sense) else float(not is_name)
                for name in names if worth else ():
                    shares[name] = shares.get(name, 0) + sense.share * worth
                    voting.setdefault(name, sense)
        if not shares:
            return ()
        # The root lets a rarer sense count, as words that agree confirm each other's.
        counted = sum(lexicon.uses(senses[0].lemma).values()) >= tuning.well_counted_uses
        power = 1 if counted and not lexicon.is_proper(senses[0]) else 0.5
        best = sorted(shares, key=lambda name: -shares[name])[:_KEPT]
        return tuple((self._numbers[name], shares[name] ** power, voting[name]) for name in best)


categories = lru_cache(4)(Categories)
