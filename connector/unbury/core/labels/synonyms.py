"""The synonyms that a list joined into classes: which a label has, and which its members use."""

from functools import cached_property

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.labels.broader import Word
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.text.matching import Concordance

_MOST_OFFERED = 16  # entries of a user's class


class Synonyms:
    def __init__(self, classes: SynonymClasses) -> None:
        self._classes = classes
        own = {e.terms[0] for entries in classes.own for e in entries if len(e.terms) == 1}
        moved = (classes.of_term != np.arange(len(classes.of_term))).nonzero()[0]
        # For each term that WordNet joined with others, all the terms of its class.
        self._joined: dict[int, list[int]] = {}
        for term, head in zip(moved.tolist(), classes.of_term.take(moved).tolist(), strict=True):
            if term not in own:
                self._joined[term] = self._joined.setdefault(head, [head])
                self._joined[term].append(term)

    def of_label(self, label: list[int], members: Ints) -> list[str]:
        """The user's for each entry in the label, then the words joined to its last."""
        found = []
        for entries in self._classes.own:
            for entry in entries:
                if all(term in label for term in entry.content):
                    found += entry.synonyms + [other.text for other in entries[:_MOST_OFFERED]]
        for term in self._joined.get(label[-1], ()) if label else ():
            # The Golden Globe is no "earth", unless the members say so.
            if term != label[-1] and (len(label) == 1 or self.concordance.among(members, [term])):
                found.append(self._classes.lemma(term))
        return found

    def links(self, members: Ints, words: list[Word]) -> list[str]:
        """Those that the members use side by side."""
        classes, links = self._classes, []
        for entries in classes.own:
            if len(entries) > 1:
                links.append([e.text for e in entries if self.concordance.among(members, e.terms)])
        for term in filter(self._joined.__contains__, [word.word for word in words]):
            held = [each for each in self._joined[term] if self.concordance.among(members, [each])]
            if len(held) > 1:
                links.append([*map(classes.lemma, held)])
        return [*dict.fromkeys(" = ".join(k) for k in map(dict.fromkeys, links) if len(k) > 1)]

    @cached_property
    def concordance(self) -> Concordance:
        return Concordance(self._classes.terms)
