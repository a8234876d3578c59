"""Says why hits belong together, in words that two or more of them hold."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import Candidates
from unbury.results import BuriedReason

_MOST = 5


def shared_phrases(
    analysed: AnalysedHits, found: Candidates, numbers: Iterable[int], rules: LabelRules
) -> dict[int, dict[str, int]]:
    """Each group's best phrases with no word in common, and how many members hold each."""
    phrases = found.phrases
    words = analysed.classes.of_token.take(phrases.tokens())
    words[~analysed.terms.content.take(phrases.tokens())] = -1
    rows, sizes, df = words.tolist(), phrases.size.tolist(), phrases.df.tolist()
    shared: dict[int, dict[str, int]] = {number: {} for number in numbers}
    for number, chosen in shared.items():
        said = set[int]()
        for phrase in found.ranked[number]:
            is_new = len(chosen) < _MOST and said.isdisjoint(rows[phrase])
            if is_new and (text := rules.offer(phrases.occurrences(phrase), sizes[phrase])):
                chosen[text] = df[phrase]
                said |= {*rows[phrase]}.difference([-1, *analysed.query_classes])
    return shared


def buried_reasons(
    analysed: AnalysedHits, pairs: list[tuple[int, int]], ids: list[str], rules: LabelRules
) -> list[BuriedReason]:
    """Each pair is a buried hit and the top hit that it is most like."""
    return [
        BuriedReason(ids[hit], hit + 1, ids[like], like + 1, words)
        for (hit, like), words in zip(pairs, _shared_words(analysed, pairs, rules), strict=True)
    ]


def _shared_words(
    analysed: AnalysedHits, pairs: list[tuple[int, int]], rules: LabelRules
) -> list[list[str]]:
    """For each pair of hits, the rarest words that both hold, as the first spells them."""
    terms, bounds = analysed.terms, analysed.terms.tokens.bounds
    classes = analysed.classes.of_term
    weights = analysed.idf.take(classes) * ~analysed.in_query.take(classes)
    held: dict[int, dict[int, int]] = {}  # a hit -> each of its terms -> a token
    for hit in {hit for pair in pairs for hit in pair}:
        tokens = terms.content[bounds[hit] : bounds[hit + 1]].nonzero()[0][::-1] + bounds[hit]
        held[hit] = dict(zip(terms.term.take(tokens).tolist(), tokens.tolist(), strict=True))
    shared = [sorted(held[hit].keys() & held[other].keys()) for hit, other in pairs]
    every = np.array([term for common in shared for term in common], np.intp)
    weights[every[rules.weak(every)]] *= analysed.tuning.weak_reason

    def words(hit: int, common: list[int]) -> list[str]:
        tokens = [held[hit][term] for term in sorted(common, key=weights.item, reverse=True)]
        spellings = terms.tokens.slices(terms.tokens.text, np.array(tokens, np.intp))
        return list(islice(filter(rules.may_quote, spellings), _MOST))

    return [words(hit, common) for (hit, _), common in zip(pairs, shared, strict=True)]
