"""Which hits a label is true of: those that hold all the words of one of its parts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from operator import and_, or_

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains
from unbury.core.text.stop_words import listed, stop_words

JOINT = ", "  # between a label's parts
_NEGATIONS = listed("negations")


def holders(
    classes: SynonymClasses, labels: Sequence[str], known: Mapping[str, list[int]] = {}
) -> list[Flags]:
    """For each label, a flag for each hit.

    Words count in any order and inflection, or by a synonym. Stop words need not be there, but
    a part that denies something asks for a negation. `known` has the terms of parts that need
    not be read again.
    """
    terms = classes.terms
    parts = [*dict.fromkeys(part for label in labels for part in label.split(JOINT))]
    read = terms.find(
        [_without_small_words(p, terms.language) if p not in known else "" for p in parts]
    )
    found = [known.get(part, words) for part, words in zip(parts, read, strict=True)]
    held = _holders_of_terms(classes, [term for words in found for term in words])

    def conditions(part: str, words: list[int]) -> Iterator[Flags]:
        for entries in classes.own:
            if entry := next((e for e in entries if contains(words, e.content)), None):
                words = [term for term in words if term not in entry.content]
                yield _flags(classes, np.concatenate([other.starts for other in entries]))
        yield from (held[term] for term in words)
        if words and any(map(denies, part.split())):
            negations = [word in _NEGATIONS or word == "t" for word in terms.words]
            yield _flags(classes, np.take(negations, terms.term).nonzero()[0])

    nobody = np.zeros(terms.shape[0], bool)
    by_part = {
        part: reduce(and_, [*conditions(part, words)] or [nobody])
        for part, words in zip(parts, found, strict=True)
    }
    return [reduce(or_, (by_part[part] for part in label.split(JOINT))) for label in labels]


def _without_small_words(part: str, language: str) -> str:
    """An acronym is none, though "IT" looks like one. Nor is a word that stands alone."""
    words, stops = part.split(), stop_words(language)
    kept = (w for w in words if not denies(w) and (w.isupper() or fold(w) not in stops))
    return " ".join(kept) or part


@lru_cache(10_000)
def denies(word: str) -> bool:
    return fold(word) in _NEGATIONS or word.lower().endswith(
        ("n't", "n\N{RIGHT SINGLE QUOTATION MARK}t")
    )


def _holders_of_terms(classes: SynonymClasses, wanted: list[int]) -> dict[int, Flags]:
    """Each with its synonyms. No hit holds the term -1."""
    terms, heads = classes.terms, [classes.of_term[term] for term in wanted if term >= 0]
    rows = np.zeros(len(terms.words), np.intp)
    rows[heads] = np.arange(1, len(heads) + 1)
    rows = rows.take(classes.of_term)
    of_token = rows.take(terms.term)
    tokens = of_token.nonzero()[0]
    table = np.zeros((len(heads) + 1, terms.shape[0]), bool)
    table[of_token.take(tokens), terms.tokens.hit.take(tokens)] = True
    return {term: table[rows[term] if term >= 0 else 0] for term in wanted}


def _flags(classes: SynonymClasses, tokens: Ints) -> Flags:
    """The hits of these tokens."""
    terms = classes.terms
    return np.bincount(terms.tokens.hit.take(tokens), minlength=terms.shape[0]) > 0
