"""Which hits a label is true of: those that hold all the words of one of its parts."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteBuffer, Int, IntView

from unbury.core.arrays import Flags, Ints
from unbury.core.labels.negations import denied_words, denies, negating_tokens
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains
from unbury.core.text.stop_words import stop_words, twins
from unbury.core.text.terms import Terms

JOINT = ", "  # between a label's parts


def holders(classes: SynonymClasses, labels: Sequence[str]) -> list[Flags]:
    """For each label, a flag for each hit."""
    parts = [*{part for label in labels for part in label.split(JOINT)}]
    known = dict(zip(parts, _terms_of(classes.terms, parts), strict=True))
    coverage, hits = Coverage(classes, known), np.arange(classes.terms.shape[0])
    return [coverage.holders(label, hits) for label in labels]


@cython.final
@cython.cclass
class Coverage:
    """Words count in any order and inflection, or by a synonym.

    Stop words need not be there, but a part that denies something asks for a negation.
    """

    _classes: SynonymClasses
    _known: dict[str, list[int]]
    _class: IntView  # of each term
    _term: IntView
    _bounds: IntView

    def __init__(self, classes: SynonymClasses, known: dict[str, list[int]]) -> None:
        """`known` has the terms of parts that need not be read again."""
        self._classes, self._known, self._class = classes, known, classes.of_term
        self._term, self._bounds = classes.terms.term, classes.terms.tokens.bounds

    def holders(self, label: str, hits: IntView) -> Flags:
        """A flag for each of these hits."""
        result, fitting = np.zeros(len(hits), bool), np.empty(len(hits), bool)
        holds: ByteBuffer = result
        fits: ByteBuffer = fitting
        for part in label.split(JOINT):
            words, conditions = self._needs(part)
            if not (words or conditions):
                continue
            for at in range(len(hits)):
                fits[at] = not holds[at]
            for term in words:
                self._require(term, hits, fits)
            for flags in conditions:
                fitting &= flags.take(np.asarray(hits))
            for at in range(len(hits)):
                holds[at] |= fits[at]
        return result

    @cython.cfunc
    def _needs(self, part: str) -> tuple[list[int], list[Flags]]:
        """The terms that a hit must hold, and flags by hit for what else it must."""
        terms, conditions = self._classes.terms, []
        if (words := self._known.get(part)) is None:
            [words] = _terms_of(terms, [part])
        for entries in self._classes.own:
            if held := [entry for entry in entries if contains(words, entry.content)]:
                words = [term for term in words if term not in held[0].content]
                conditions.append(self._hits_of(np.concatenate([e.starts for e in entries])))
        if words and denies(part):
            conditions.append(self._hits_of(negating_tokens(terms)))
        return words, conditions

    @cython.cfunc
    def _require(self, term: Int, hits: IntView, fits: ByteBuffer) -> None:
        """Clears the flag of each hit that lacks it and its synonyms. No hit holds the term -1."""
        classes, terms, bounds = self._class, self._term, self._bounds
        wanted = classes[term] if term >= 0 else -1
        for at in range(len(hits)):
            if fits[at]:
                token, end = bounds[hits[at]], bounds[hits[at] + 1]
                while token < end and classes[terms[token]] != wanted:
                    token += 1
                fits[at] = token < end

    @cython.cfunc
    def _hits_of(self, tokens: Ints) -> Flags:
        terms = self._classes.terms
        return np.bincount(terms.tokens.hit.take(tokens), minlength=terms.shape[0]) > 0


def _terms_of(terms: Terms, parts: list[str]) -> list[list[int]]:
    return terms.find([_without_small_words(part, terms.language) for part in parts])


def _without_small_words(part: str, language: str) -> str:
    """An acronym is none, though "IT" looks like one. Nor is a word that stands alone."""
    words = denied_words(part, language) if denies(part) else part.split()
    stops, stems = stop_words(language), twins(language)
    kept = (w for w in words if w.isupper() or fold(w) not in stops or stems.get(w.lower()))
    return " ".join(kept) or part
