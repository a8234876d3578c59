"""Reads words and phrases as their synonyms, in result lists and topic sets alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.text.matching import Concordance
from unbury.core.text.terms import Terms


@dataclass(frozen=True)
class Synonym:
    source: list[str]  # the stems of a word or phrase
    target: list[str]  # the stems that it is read as


def apply_synonyms(
    synonyms: Sequence[Synonym], terms: Terms, of_token: Ints, numbers: Callable[[list[str]], Ints]
) -> None:
    """Overwrites `of_token` with the `numbers` of each target. The longest match wins."""
    if not synonyms:
        return
    term_of = {stem: term for term, stem in enumerate(terms.stems_from(0))}
    present = [each for each in synonyms if all(stem in term_of for stem in each.source)]
    concordance = Concordance(terms)
    for synonym in sorted(present, key=lambda each: len(each.source)):
        starts = concordance.occurrences([term_of[stem] for stem in synonym.source])
        if len(starts):
            at = starts[:, None] + np.arange(len(synonym.source))
            is_content = terms.content[at]
            place = (is_content.cumsum(axis=1) - 1) % len(synonym.target)
            of_token[at[is_content]] = numbers(synonym.target)[place[is_content]]
