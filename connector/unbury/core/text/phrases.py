"""Finds the phrases that several hits hold."""

from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Ints, run_starts, scramble
from unbury.core.text.terms import Terms

MAX_WORDS = 4
_STEPS = np.arange(MAX_WORDS)
_MIX = scramble(np.arange(MAX_WORDS + 2)).view(np.int64) | 1


@dataclass(frozen=True)
class Phrases:
    """Distinct phrases. Phrase p occurs at first[bounds[p] : bounds[p + 1]], once for each hit."""

    first: Ints  # tokens
    bounds: Ints
    size: Ints  # in tokens
    owner: Ints  # as given to find_phrases

    @property
    def df(self) -> Ints:
        """How many hits hold each."""
        return self.bounds[1:] - self.bounds[:-1]

    def occurrences(self, phrase: int) -> Ints:
        return self.first[self.bounds[phrase] : self.bounds[phrase + 1]]

    def tokens(self) -> Ints:
        """A row of MAX_WORDS tokens for each phrase; a short one repeats its last."""
        return _spread(self.first.take(self.bounds[:-1]), self.size)


def find_phrases(
    terms: Terms, words: Ints, first: Ints, size: Ints, owner: Ints, least: int = 2
) -> Phrases:
    """Counts the hits that hold each of these spans of tokens, separately for each owner.

    `words` numbers each token: by its term, or by its synonym class if synonyms are to be one.
    A phrase crosses no punctuation, starts with a content word, and ends with one or a number.
    """
    last, run = first + size - 1, terms.tokens.run
    valid = (first >= 0) & (last < len(run)) & terms.content.take(first, mode="clip")
    valid &= run.take(first, mode="clip") == run.take(last, mode="clip")
    valid &= terms.may_end.take(last, mode="clip")
    at = valid.nonzero()[0]
    first, size, owner = first.take(at), size.take(at), owner.take(at)

    key = words.take(_spread(first, size)) @ _MIX[:MAX_WORDS] + owner * _MIX[-2] + size * _MIX[-1]
    hit = terms.tokens.hit.take(first)
    order = np.lexsort((hit, key))  # the key is a hash of the phrase and its owner
    starts = run_starts(key.take(order))
    first_in_hit = starts | run_starts(hit.take(order))
    order, starts = order[first_in_hit], starts[first_in_hit]
    phrase = starts.cumsum()
    frequent = np.bincount(phrase).take(phrase) >= least
    order, starts = order[frequent], starts[frequent]
    heads = order[starts]
    bounds = np.append(starts.nonzero()[0], len(order))
    return Phrases(first.take(order), bounds, size.take(heads), owner.take(heads))


def _spread(first: Ints, size: Ints) -> Ints:
    tokens: Ints = first[:, None] + np.minimum(_STEPS, size[:, None] - 1)
    return tokens
