"""Decides which hits hold a phrase: those that have all its words, and a negation if it has one.

Words count in any order and inflection, or by a synonym. Stop words need not be there.
A set of hits is an integer with a bit for each hit, so `&` and `|` combine sets.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate, chain
from operator import or_

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.labels.loops import hits_with_all
from unbury.core.labels.negations import Negations, denied_words, denies
from unbury.core.labels.small_words import SmallWords
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains
from unbury.core.text.stop_words import stop_words, twins

JOINT = ", "  # between a label's parts
NEARLY_ALL = 0.8  # of the members must have a negation or a number that their label has


class Coverage:
    def __init__(self, classes: SynonymClasses) -> None:
        self._classes, self.hits = classes, classes.terms.shape[0]
        self.small_words = SmallWords(classes.terms)
        self.negations = Negations(self.small_words)

    @cached_property
    def negated(self) -> int:
        """The hits that have a negation."""
        return self.set_of(self._classes.terms.tokens.hit.take(self.negations.tokens))

    def table(self, words: Ints, bounds: Ints) -> Keys:
        """A row of bits for each list of synonym classes. `as_set` reads a row."""
        classes = self._classes
        hit_bounds, vocabulary = classes.terms.tokens.bounds, len(classes.of_term)
        return hits_with_all(classes.of_token, hit_bounds, vocabulary, words, bounds)

    def of_words(self, phrases: Sequence[Sequence[int]]) -> list[int]:
        """The hits that have all the words of each phrase."""
        words = np.fromiter(chain.from_iterable(phrases), np.intp)
        bounds = np.array([0, *accumulate(map(len, phrases))])
        return [*map(as_set, self.table(words, bounds))]

    def of_labels(self, labels: Sequence[str]) -> list[int]:
        """The hits that hold any part of each label."""
        parts = [*{part for label in labels for part in label.split(JOINT)}]
        found = self._classes.terms.find([*map(self._without_small_words, parts)])
        held = self.of_words([*map(self._classes_of, found)])
        of_part = {
            part: hits & self.negated if denies(part) else hits
            for part, hits in zip(parts, held, strict=True)
        }
        return [reduce(or_, map(of_part.__getitem__, label.split(JOINT))) for label in labels]

    def set_of(self, hits: Ints) -> int:
        flags = np.zeros(self.hits, bool)
        flags[hits] = True
        return as_set(np.packbits(flags, bitorder="little"))

    def flags(self, hits: int) -> Flags:
        """A set of hits as a flag for each hit."""
        packed = np.frombuffer(hits.to_bytes(self.hits // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self.hits, bitorder="little").view(bool)

    def _classes_of(self, terms: list[int]) -> list[int]:
        """A user's synonym of several words is rewritten, as it is in the hits."""
        classes = self._classes
        for first, *others in classes.own:
            for entry in others:
                if len(entry.terms) > 1 and contains(terms, entry.content):
                    terms = [term for term in terms if term not in entry.content] + first.content
        return [classes.of_term.item(term) if term >= 0 else -1 for term in terms]

    def _without_small_words(self, part: str) -> str:
        """Keeps an acronym such as "IT", and a stop word that stands alone."""
        language = self._classes.terms.language
        words = denied_words(part, language) if denies(part) else part.split()
        stops, stems = stop_words(language), twins(language)
        kept = (w for w in words if w.isupper() or fold(w) not in stops or stems.get(w.lower()))
        return " ".join(kept) or part


def as_set(row: NDArray[np.unsignedinteger]) -> int:
    return int.from_bytes(row.tobytes(), "little")


def hits_holding(classes: SynonymClasses, labels: Sequence[str]) -> list[Flags]:
    """For each label, a flag for each hit."""
    coverage = Coverage(classes)
    return [*map(coverage.flags, coverage.of_labels(labels))]
