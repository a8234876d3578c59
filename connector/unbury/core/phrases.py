"""Finds the phrases that several hits hold."""

from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Ints, run_starts, scramble
from unbury.core.text.terms import Terms
from unbury.limits import MAX_HITS

MAX_WORDS = 4
_STEPS = np.arange(MAX_WORDS)
_MIX = scramble(np.arange(MAX_WORDS + 2)).view(np.int64) | 1
_HIT_BITS = MAX_HITS.bit_length()


@dataclass(frozen=True)
class Phrases:
    """Distinct phrases. Phrase p occurs at first[bounds[p] : bounds[p + 1]], once for each hit."""

    first: Ints  # tokens
    bounds: Ints
    size: Ints  # in tokens
    owner: Ints  # as given to find_phrases

    @property
    def frequency(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def occurrences(self, phrase: int) -> Ints:
        return self.first[self.bounds[phrase] : self.bounds[phrase + 1]]

    def tokens(self) -> Ints:
        """A row of MAX_WORDS tokens for each phrase; a short one repeats its last."""
        return _spread(self.first.take(self.bounds[:-1]), self.size)


def find_phrases(terms: Terms, first: Ints, size: Ints, owner: Ints, least: int = 2) -> Phrases:
    """Counts the hits that hold each of these spans of tokens, separately for each owner.

    A phrase crosses no punctuation, starts with a content word, and ends with one or a number.
    """
    last, run = first + size - 1, terms.tokens.run
    valid = (first >= 0) & (last < len(run)) & terms.content.take(first, mode="clip")
    valid &= run.take(first, mode="clip") == run.take(last, mode="clip")
    valid &= terms.may_end.take(last, mode="clip")
    at = valid.nonzero()[0]
    first, size, owner = first.take(at), size.take(at), owner.take(at)

    words = terms.term.take(_spread(first, size)) @ _MIX[:MAX_WORDS]
    key = (words + owner * _MIX[-2] + size * _MIX[-1]) >> _HIT_BITS << _HIT_BITS  # a hash
    key |= terms.tokens.hit.take(first)
    order = key.argsort(kind="stable")
    order = order[run_starts(key.take(order))]
    starts = run_starts(key.take(order) >> _HIT_BITS)
    phrase = starts.cumsum()
    frequent = np.bincount(phrase).take(phrase) >= least
    order, starts = order[frequent], starts[frequent]
    heads = order[starts]
    bounds = np.append(starts.nonzero()[0], len(order))
    return Phrases(first.take(order), bounds, size.take(heads), owner.take(heads))


def _spread(first: Ints, size: Ints) -> Ints:
    tokens: Ints = first[:, None] + np.minimum(_STEPS, size[:, None] - 1)
    return tokens
