"""Chooses a cluster's broader term: the kind of thing that several of its words name."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.lexicon.ideas import Ideas
from unbury.core.lexicon.table import Lexicon
from unbury.core.lexicon.telling import Telling

_KEPT = 8  # categories of one word
_ROW = np.dtype([("category", np.intp, _KEPT), ("weight", np.float64, _KEPT)])
_LEAST_SHARE = 0.04  # of a word's uses
_LEAST_EVIDENCE = 1.5  # an unambiguous word gives 1, so it takes two words at least
_COVER, _COVER_WITH_LABEL = 0.6, 0.35  # of the members; the label's own kind needs fewer
_NEAR_BEST = 0.8


@dataclass(frozen=True)
class Broader:
    name: str
    terms: list[int]  # the cluster's words that fall under it


class Categories:
    """The entries of categories.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        listed = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
        names: dict[str, int] = {}
        self._numbers: dict[int, int] = {}  # a synset's category
        for field, entries in listed.items():
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                name, _, lemma = word.partition("=")
                senses = lexicon.uses((lemma or name).lower())
                in_field = [synset for synset in senses if lexicon.field(synset) == int(field)]
                for synset in in_field[int(nth or 1) - 1 :][:1]:
                    self._numbers[synset] = names.setdefault(name, len(names))
        self.names = list(names)
        self.above: dict[str, set[str]] = {name: set() for name in names}
        for synset, number in self._numbers.items():
            self.above[self.names[number]] |= {*self._names_over(synset)} - {self.names[number]}
        self.row = lru_cache(50_000)(self._row)

    def of(self, word: str, is_name: bool = False) -> dict[str, float]:
        """The categories of a word, nearest first, each with the share of its uses that fit."""
        lexicon = self._lexicon
        senses = [s for s in lexicon.senses(word) if not is_name or lexicon.is_proper(s)]
        total = sum(sense.share for sense in senses) if is_name else 1
        shares: dict[str, float] = {}
        for sense in senses:
            if sense.part_of_speech == "n" and sense.share >= _LEAST_SHARE:
                for name in self._names_over(sense.synset):
                    shares[name] = shares.get(name, 0) + sense.share / total
        return shares

    def _names_over(self, synset: int) -> list[str]:
        listed = filter(self._numbers.__contains__, self._lexicon.ancestors(synset))
        return list(dict.fromkeys(self.names[self._numbers[above]] for above in listed))

    def _row(self, word: str, is_name: bool) -> bytes:
        """`of` as one record of _ROW, since many of these are joined faster than arrays are."""
        row = np.zeros((), _ROW)
        shares = self.of(word, is_name) if len(word) > 2 else {}
        for at, name in enumerate(sorted(shares, key=lambda name: -shares[name])[:_KEPT]):
            # The root lets rarer senses count, as words that agree confirm each other's.
            row["category"][at], row["weight"][at] = self.names.index(name), shares[name] ** 0.5
        return row.tobytes()


categories = lru_cache(4)(Categories)


def broader_terms(
    ideas: Ideas, lexicon: Lexicon, telling: Telling, labels: list[list[int]]
) -> dict[int, Broader]:
    """By cluster, for those that have one. All are screened at once, and few need a closer look."""
    known = categories(lexicon)
    records = map(known.row, telling.words, ideas.is_name.take(telling.term).tolist())
    rows = np.frombuffer(b"".join(records), _ROW)
    word, slot = rows["weight"].nonzero()
    weight = rows["weight"][word, slot]
    cell = telling.cluster.take(word) * len(known.names) + rows["category"][word, slot]
    evidence = np.bincount(cell, weight)
    cover = np.bincount(cell, telling.share.take(word))
    options: dict[int, list[tuple[float, Broader]]] = {}
    for at in ((evidence >= _LEAST_EVIDENCE) & (cover >= _COVER_WITH_LABEL)).nonzero()[0].tolist():
        cluster, category = divmod(at, len(known.names))
        under: Flags = cell == at
        if score := _support(ideas, telling, word[under], weight[under], labels[cluster]):
            found = Broader(known.names[category], telling.term[word[under]].tolist())
            options.setdefault(cluster, []).append((score, found))
    return {cluster: _narrowest(known, found) for cluster, found in options.items()}


def _support(
    ideas: Ideas, telling: Telling, words: Ints, weights: Floats, label: list[int]
) -> float:
    """How well a cluster's words bear out their category; 0 if not well enough."""
    terms = telling.term[words]
    best_of_idea = dict(sorted(zip(ideas.of_term[terms].tolist(), weights.tolist(), strict=True)))
    evidence: float = sum(best_of_idea.values())
    cover = telling.cover(words)
    needed = _COVER if set(label).isdisjoint(terms.tolist()) else _COVER_WITH_LABEL
    return evidence * cover if evidence >= _LEAST_EVIDENCE and cover >= needed else 0


def _narrowest(known: Categories, options: list[tuple[float, Broader]]) -> Broader:
    """Of those about as well borne out as the best, the nearest: "fish", not "animal"."""
    options.sort(key=lambda option: -option[0])
    good = [found for score, found in options if score >= _NEAR_BEST * options[0][0]]
    wider = {name for found in good for name in known.above[found.name]}
    return next((found for found in good if found.name not in wider), good[0])
