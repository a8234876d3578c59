"""The kinds of thing that can be a broader term, and which of them a word falls under."""

import tomllib
from functools import lru_cache
from pathlib import Path

from unbury.core.lexicon.wordnet import Lexicon, Sense, Vote
from unbury.core.text.characters import fold

_LEAST_SHARE = 0.04  # of a word's uses, for a sense to vote
_WORDS = 8  # of a query, that are looked up
_WELL_COUNTED = 10  # uses in WordNet's tagged texts, from which a word's shares are believed


class Categories:
    """The entries of categories.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        listed = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
        self.names: dict[int, str] = {}  # by synset
        for field, entries in listed.items():
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                name, _, lemma = word.partition("=")
                senses = lexicon.uses((lemma or name).lower())
                in_field = [synset for synset in senses if lexicon.field(synset) == int(field)]
                self.names |= dict.fromkeys(in_field[int(nth or 1) - 1 :][:1], name)
        self.depth = {name: len(self.over(synset)) for synset, name in self.names.items()}
        self.votes = lru_cache(50_000)(self._votes)

    def over(self, synset: int) -> list[str]:
        """The synset's categories, nearest first."""
        names = map(self.names.get, self._lexicon.ancestors(synset))
        return list(dict.fromkeys(filter(None, names)))

    def meant_by(self, phrase: str) -> set[str]:
        """The categories that its words mainly mean: to "film", "movie" is only that word again."""
        mains = (
            sense
            for word in fold(phrase).split()[:_WORDS]
            for sense in self._lexicon.senses(word)[:1]
        )
        return {self.names[sense.synset] for sense in mains if sense.synset in self.names}

    def _votes(self, word: str, is_name: bool) -> tuple[Vote, ...]:
        """A name has none, as people and products are named after anything."""
        lexicon = self._lexicon
        senses = lexicon.senses(word) if len(word) > 2 and not is_name else ()
        shares: dict[str, float] = {}
        voting: dict[str, Sense] = {}
        for sense in senses:
            if sense.share >= _LEAST_SHARE and not lexicon.is_proper(sense):
                for name in self.over(sense.synset):
                    shares[name] = shares.get(name, 0) + sense.share
                    voting.setdefault(name, sense)
        # The root lets a rarer sense count, as words that agree confirm each other's.
        is_counted = shares and sum(lexicon.uses(senses[0].lemma).values()) >= _WELL_COUNTED
        return tuple((n, shares[n] ** (1 if is_counted else 0.5), voting[n]) for n in shares)


categories = lru_cache(4)(Categories)
