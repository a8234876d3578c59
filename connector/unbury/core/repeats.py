"""Finds copies and boilerplate, which would otherwise pass for topics."""

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints, number, scramble
from unbury.core.text.terms import Terms

_LEAST_HITS, _LEAST_SHARE = 6, 0.15  # that must hold a passage for it to be boilerplate
_LEAST_WORDS = 10  # of such passages in one hit
_LEAST_CLAUSE = 2


def originals(terms: Terms, given: Floats | None) -> Ints:
    """For each hit, the first with the same content words and embedding; -1 if it has neither."""
    counts = terms.counts
    marks = np.zeros(counts.nnz + 1, np.uint64)
    scramble(np.arange(counts.shape[1])).take(counts.indices).cumsum(out=marks[1:])
    bags = marks.take(counts.indptr[1:]) - marks.take(counts.indptr[:-1])
    if given is not None:
        bags += given.view(np.uint32) @ scramble(np.arange(given.shape[1]))
    first, bag = number(bags)
    return np.where(bags > 0, first.take(bag), -1)


def boilerplate(terms: Terms, distinct: Flags) -> Flags | None:
    """The tokens of long passages that many distinct hits repeat word for word, if any do."""
    starts = (~terms.tokens.joined).nonzero()[0]
    least = max(_LEAST_HITS, _LEAST_SHARE * np.count_nonzero(distinct))
    if len(starts) < least:
        return None
    words = terms.tokens.key * terms.content
    clauses = np.add.reduceat(words, starts)
    lengths = np.append(starts[1:], len(words)) - starts
    hit = terms.tokens.hit.take(starts)
    counted = distinct.take(hit) & (lengths >= _LEAST_CLAUSE) & (clauses > 0)
    ordered, reach = np.sort(clauses[counted]), int(least) - 1
    common = ordered[reach:][ordered[reach:] == ordered[: max(len(ordered) - reach, 0)]]
    if not len(common):
        return None
    repeated = np.isin(clauses, common)
    long_enough = np.bincount(hit, lengths * repeated) >= _LEAST_WORDS
    repeated &= long_enough.take(hit)
    return repeated.repeat(lengths) if len(np.unique(hit[repeated])) >= least else None
