"""Finds the documents of a sample that contradict the labels they would get."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.labels.claims import Claim
from unbury.core.labels.contradictions import Contradictions
from unbury.core.topic_set.sample import Sample


def contradicting(
    sample: Sample, documents: Ints, labels: Ints, claims: Sequence[list[Claim]]
) -> Flags:
    """Whether each document contradicts the label beside it, which is a number in `claims`."""
    found = np.zeros(len(documents), bool)
    suspects = _suspects(sample, documents, labels, claims)
    read, numbers = np.unique(documents[suspects], return_inverse=True)
    first = 0
    for terms in sample.reader.terms([sample.hits[n] for n in read.tolist()]):
        contradictions, hits = Contradictions(terms), numbers - first
        is_here = (hits >= 0) & (hits < terms.shape[0])
        for label in np.unique(labels[suspects[is_here]]).tolist():
            own = is_here & (labels[suspects] == label)
            found[suspects[own]] = contradictions.of(claims[label], hits[own])
        first += terms.shape[0]
    return found


def _suspects(sample: Sample, documents: Ints, labels: Ints, claims: Sequence[list[Claim]]) -> Ints:
    """The pairs that the bags cannot rule out, since reading a document again is slow."""
    bags = sample.bags
    needs_no_negation = [any(claim.denies or claim.variants for claim in own) for own in claims]
    pairs: Ints = (np.array(needs_no_negation, bool)[labels] | bags.negates[documents]).nonzero()[0]
    if sample.reader.synonyms or not len(pairs):  # synonyms take their words' places in the bags
        return pairs
    stems = [{claim.stem for claim in own} for own in claims]
    words = bags.counts[documents[pairs]]
    columns, bounds = words.indices.tolist(), words.indptr.tolist()
    holds = [
        not stems[label].isdisjoint(map(bags.stems.__getitem__, columns[start:end]))
        for label, (start, end) in zip(labels[pairs].tolist(), pairwise(bounds), strict=True)
    ]
    return pairs[holds]
