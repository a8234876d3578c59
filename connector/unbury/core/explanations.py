"""Says why hits belong together, in words that two or more of them hold."""

from collections.abc import Iterable

import numpy as np

from unbury.core.label_rules import LabelRules
from unbury.core.labels import Candidates
from unbury.core.listing import Listing

_MOST = 5
_WEAK = 0.2


def shared_links(listing: Listing, links: list[str]) -> list[str]:
    """The WordNet links that give away no word of a single hit."""
    terms = listing.ideas.terms
    found = terms.find([link.partition("→")[0] for link in links])
    return [
        link
        for link, words in zip(links, found, strict=True)
        if all(word >= 0 and terms.frequency[word] != 1 for word in words)
    ]


def shared_phrases(
    listing: Listing, found: Candidates, numbers: Iterable[int], rules: LabelRules
) -> dict[int, dict[str, int]]:
    """For these groups, telling phrases with no word in common, and how many members hold each."""
    phrases = found.phrases
    words = listing.terms.term.take(phrases.tokens())
    words[~listing.terms.content.take(phrases.tokens())] = -1
    rows, sizes, frequency = words.tolist(), phrases.size.tolist(), phrases.frequency.tolist()
    shared: dict[int, dict[str, int]] = {number: {} for number in numbers}
    for number, chosen in shared.items():
        said = set[int]()
        for phrase in found.ranked[number]:
            is_new = len(chosen) < _MOST and said.isdisjoint(rows[phrase])
            if is_new and (text := rules.offer(phrases.occurrences(phrase), sizes[phrase])):
                chosen[text] = frequency[phrase]
                said |= {*rows[phrase]}.difference([-1, *listing.query_terms])
    return shared


def shared_words(
    listing: Listing, pairs: list[tuple[int, int]], rules: LabelRules
) -> list[list[str]]:
    """For each pair of hits, the most telling words that both hold, as the first spells them."""
    terms, bounds = listing.ideas.terms, listing.terms.tokens.bounds  # with synonyms apart
    ideas = listing.ideas.of_term
    weights = listing.rarity.take(ideas) * ~np.isin(ideas, listing.query_terms)
    held: dict[int, dict[int, int]] = {}  # a hit -> each of its terms -> a token
    for hit in {hit for pair in pairs for hit in pair}:
        tokens = terms.content[bounds[hit] : bounds[hit + 1]].nonzero()[0][::-1] + bounds[hit]
        held[hit] = dict(zip(terms.term.take(tokens).tolist(), tokens.tolist(), strict=True))
    shared = [sorted(held[hit].keys() & held[other].keys()) for hit, other in pairs]
    every = np.array([term for common in shared for term in common], np.intp)
    weights[every[rules.weak(every)]] *= _WEAK
    best = (sorted(common, key=weights.item, reverse=True)[:_MOST] for common in shared)
    return [
        terms.tokens.slices(terms.tokens.text, np.array([held[hit][t] for t in chosen], np.intp))
        for (hit, _), chosen in zip(pairs, best, strict=True)
    ]
