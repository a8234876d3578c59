"""Finds the phrases that several hits contain."""

from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Ints, run_starts
from unbury.core.text.keys import KeyTable
from unbury.core.text.loops import phrase_keys
from unbury.core.text.terms import Terms

MAX_WORDS = 4


class Phrases(NamedTuple):
    """Distinct phrases. Phrase p occurs at first[bounds[p] : bounds[p + 1]], once for each hit."""

    first: Ints  # tokens
    bounds: Ints
    size: Ints  # in tokens
    owner: Ints  # as given to find_phrases

    @property
    def df(self) -> Ints:
        """How many hits contain each."""
        return self.bounds[1:] - self.bounds[:-1]

    def occurrences(self, phrase: int) -> Ints:
        return self.first[self.bounds[phrase] : self.bounds[phrase + 1]]


def find_phrases(
    terms: Terms, words: Ints, first: Ints, size: Ints, owner: Ints, least: int = 2
) -> Phrases:
    """Counts the hits that contain each of these spans of tokens, separately for each owner.

    `words` numbers each token: by its term, or by its synonym class if synonyms are to be one.
    A phrase crosses no punctuation, starts with a content word, and ends with one or a number.
    The spans of one phrase must come hit by hit. Phrases are in the order of their first.
    """
    tokens = terms.tokens
    at, keys = phrase_keys(words, first, size, owner, terms.content, terms.may_end, tokens.joined)
    phrase = KeyTable(keys).first  # a phrase goes by its first span
    repeated = (np.bincount(phrase).take(phrase) >= least).nonzero()[0]
    order = repeated.take(phrase.take(repeated).argsort(kind="stable"))
    at, phrase = at.take(order), phrase.take(order)
    is_counted = run_starts(phrase) | run_starts(tokens.hit.take(first.take(at)))
    is_counted &= np.bincount(phrase, is_counted).take(phrase) >= least
    at, starts = at[is_counted], run_starts(phrase[is_counted]).nonzero()[0]
    heads = at.take(starts)
    return Phrases(first.take(at), np.append(starts, len(at)), size.take(heads), owner.take(heads))
