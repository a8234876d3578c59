"""Whether a text holds a phrase: by whole words, in any inflection, across no punctuation."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.text.terms import Terms
from unbury.core.text.vocabulary import stems_of
from unbury.core.text.words import tokenize_in


class Concordance:
    """Where each term stands, so that finding a phrase does not read every token."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._tokens = terms.term.argsort(kind="stable")
        self._uses = np.bincount(terms.term, minlength=len(terms.words))
        self._ends = self._uses.cumsum()

    def occurrences(self, phrase: Sequence[int]) -> Ints:
        """The tokens at which these terms start, as `Terms.find` numbers them."""
        if min(phrase, default=-1) < 0:
            return self._tokens[:0]
        terms, rarest = self._terms, min(phrase, key=self._uses.__getitem__)
        end = self._ends[rarest]
        starts: Ints = self._tokens[end - self._uses[rarest] : end] - phrase.index(rarest)
        starts = starts[(starts >= 0) & (starts + len(phrase) <= len(terms.term))]
        for offset, term in enumerate(phrase):
            at = starts + offset
            starts = starts[(terms.term[at] == term) & (terms.tokens.joined[at] | (offset == 0))]
            if not len(starts):
                break
        return starts

    def hits(self, phrase: Sequence[int]) -> Ints:
        """Those that hold these terms in a row, ascending."""
        return np.unique(self._terms.tokens.hit.take(self.occurrences(phrase)))


def phrase_stems(phrases: Sequence[str], language: str) -> dict[str, list[str]]:
    """Each phrase's stems, for comparing phrases that no hit need hold."""
    tokens = tokenize_in(phrases, language)
    stems = stems_of(tokens.slices(tokens.text, np.arange(len(tokens.hit))), language)
    spans = pairwise(tokens.bounds.tolist())
    return {phrase: stems[start:end] for phrase, (start, end) in zip(phrases, spans, strict=True)}


def contains(words: list[str] | list[int], part: list[str] | list[int]) -> bool:
    """Of stems or of terms. Nothing contains the empty phrase."""
    return bool(part) and any(words[at : at + len(part)] == part for at in range(len(words)))
