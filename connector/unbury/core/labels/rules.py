"""Decides which phrase may be a label."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.coverage import JOINT, Coverage
from unbury.core.labels.speller import Part, Speller
from unbury.core.labels.spellings import SharedSpellings


class LabelRules:
    """Hands out one result's labels: none banned, none twice, none that says nothing.

    Each is in a spelling that two hits have. `discreet` allows no exception to that, and counts
    copies as one hit.
    """

    def __init__(
        self, analysed: AnalysedHits, banned: Sequence[str], discreet: bool = False
    ) -> None:
        self._analysed, self._terms, self.discreet = analysed, analysed.terms, discreet
        source = analysed.source if discreet else None
        self.spellings = SharedSpellings(analysed.terms.tokens, source)
        self.coverage = Coverage(analysed.classes)
        self.speller = Speller(analysed, self.coverage, self.spellings, banned, discreet)
        self.usage = self.speller.usage
        # A ban on a label of several parts is one on that whole label.
        self._taken: set[frozenset[int] | str] = {ban.casefold() for ban in banned if JOINT in ban}
        self._parent = frozenset[int]()  # the words of the label above

    def weak(self, terms: Ints) -> Flags:
        """Which of these terms are too common in the language to say much."""
        forms = self._terms.forms
        a_form = np.zeros(self._terms.shape[1], np.intp)
        a_form[forms.term] = np.arange(len(forms.term))
        return self.usage.roles(a_form.take(terms)).is_weak

    def is_free(self, *parts: Part) -> bool:
        meaning, text = _marks(parts)
        return self._taken.isdisjoint((meaning, text)) and not meaning <= self._parent

    def take(self, *parts: Part) -> str:
        """The label of these parts. It is taken from then on."""
        self._taken.update(_marks(parts))
        return JOINT.join([part.text for part in parts])

    def take_term(self, term: str) -> bool:
        """Takes a label that is no phrase of the hits, if it is free."""
        is_free = term not in self._taken
        self._taken.add(term)
        return is_free

    def reserve(self, labels: Sequence[str]) -> None:
        """Takes labels that were given out before, in any inflection."""
        means = (self._terms.df > 0) & ~self._analysed.in_query.take(self._analysed.classes.of_term)
        for label, terms in zip(labels, self._terms.find(labels), strict=True):
            meaning = frozenset(term for term in terms if term < 0 or means[term])
            self._taken |= {meaning, label.casefold()}

    def under(self, label: str) -> "LabelRules":
        """The rules for a topic's sub-topics, each of which must add a word to its label.

        What they hand out stays free here.
        """
        twin = copy(self)
        twin._taken, twin._parent = set(self._taken), frozenset(*self._terms.find([label]))
        return twin

    def take_placeholder(self, number: int) -> str:
        """A label for a group that has no words to be named by."""
        while f"group {number}" in self._taken:
            number += 1
        self._taken.add(f"group {number}")
        return f"Group {number}"


def _marks(parts: Sequence[Part]) -> tuple[frozenset[int], str]:
    """Two labels are the same if either of these is."""
    meaning, text = parts[0].meaning, parts[0].text
    for part in parts[1:]:
        meaning, text = meaning | part.meaning, text + JOINT + part.text
    return meaning, text.casefold()
