"""Says why hits belong together, in words that two or more of them hold."""

from collections.abc import Sequence

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.buried import TOP
from unbury.core.labels import find_candidates
from unbury.core.listing import Listing
from unbury.core.phrases import LabelRules
from unbury.core.vectors import Vectors

_WORDS = 5


def shared_phrases(
    listing: Listing, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules
) -> list[dict[str, int]]:
    """For each group, telling phrases with no word in common, and how many members hold each."""
    found = find_candidates(listing, groups, parents, rules, len(listing.original))
    phrases, frequency = found.phrases, found.phrases.frequency
    shared: list[dict[str, int]] = []
    for ranked in found.ranked:
        shared.append({})
        said = set[int]()
        for phrase in ranked:
            size = phrases.size.item(phrase)
            text, first = rules.commonest(phrases.occurrences(phrase), size)
            words = set(rules.content_terms(first, size)).difference(listing.query_terms)
            if said.isdisjoint(words) and rules.allows(first, size) and len(shared[-1]) < _WORDS:
                shared[-1][text] = frequency.item(phrase)
                said |= words
    return shared


def resemblances(
    listing: Listing, vectors: Vectors, buried: Ints, rules: LabelRules
) -> list[tuple[int, list[str]]]:
    """For each buried hit, the top hit that is most like it and the words they share."""
    top = listing.distinct[listing.distinct < TOP]
    if not len(buried):
        return []
    likeness = vectors.among(np.concatenate([top, buried]))[len(top) :, : len(top)]
    pairs = zip(buried.tolist(), top[likeness.argmax(axis=1)].tolist(), strict=True)
    return [(like, _shared_words(listing, hit, like, rules)) for hit, like in pairs]


def _shared_words(listing: Listing, hit: int, other: int, rules: LabelRules) -> list[str]:
    terms, bounds = listing.terms, listing.terms.tokens.bounds
    own, others = (np.arange(bounds[each], bounds[each + 1]) for each in (hit, other))
    own, others = own[terms.content[own]], others[terms.content[others]]
    written = listing.ideas.terms.term  # not synonyms, which only one of the two would hold
    shared, at, _ = np.intersect1d(written[own], written[others], return_indices=True)
    ideas = terms.term[own[at]]
    weights = listing.rarity[ideas] * np.where(rules.weak(shared), 0.2, 1)
    weights[np.isin(ideas, listing.query_terms)] = 0
    best = own[at[(-weights).argsort(kind="stable")[:_WORDS]]]
    return [rules.spell(best[n : n + 1], 1) for n in range(len(best))]
