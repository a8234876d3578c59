"""Says why hits belong together, by quoting words that two or more of them have."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.speller import Part
from unbury.core.similarity.views import Views
from unbury.core.text.matching import Concordance
from unbury.core.text.terms import Terms
from unbury.results import BuriedReason

_MOST = 5  # phrases or words
_WEAK = 0.2  # what is left of a weak word's weight
_LEAST_WEIGHT = 0.1  # of the best word's, to be listed


def shared_phrases(
    terms: Terms, concordance: Concordance, members: Ints, parts: Iterable[Part]
) -> dict[str, int]:
    """How many members have each of the first few parts in those very words.

    A plural counts, but another word of the same stem does not: "executables" are no "Executive".
    """
    words, form, counts = terms.forms.words, terms.forms.of_token.data, {}
    for part in islice(parts, _MOST):
        quoted = [words[form[part.first + offset]] for offset in range(part.size)]
        phrase = terms.term[part.first : part.first + part.size].tolist()
        hits = {
            terms.tokens.hit.item(start)
            for start in concordance.among(members, phrase)
            if all(words[form[at]].removesuffix("s") in w for at, w in enumerate(quoted, start))
        }
        if hits:
            counts[part.text] = len(hits)
    return counts


def buried_reasons(
    analysed: AnalysedHits,
    views: Views,
    pairs: list[tuple[int, int]],
    ids: list[str],
    rules: LabelRules,
) -> list[BuriedReason]:
    """Each pair is a buried hit and the top hit that it is most like.

    Its reasons are the words that both have in the same form, and that add most to their likeness.
    """
    terms = analysed.terms
    firsts = {hit: _first_tokens(terms, hit) for hit in {*chain.from_iterable(pairs)}}
    shared = [
        (number, own, firsts[top][form])
        for number, (hit, top) in enumerate(pairs)
        for form, own in firsts[hit].items()
        if form in firsts[top]
    ]
    pair, own, other = np.array(shared, np.intp).reshape(-1, 3).T
    words = analysed.classes.of_token.take(own)
    roles = rules.usage.roles(terms.forms.of_token.take(own))
    weights = np.where(roles.is_weak, _WEAK, 1 - analysed.tuning.not_noun_loss * (1 - roles.noun))
    for tokens in (own, other) if shared else ():
        weights *= views.words[terms.tokens.hit.take(tokens), words]

    ranked: list[list[_Word]] = [[] for _ in pairs]
    order = np.lexsort((own, -weights))
    columns = (each.take(order).tolist() for each in (pair, own, words, weights, roles.is_empty))
    for number, *facts in zip(*columns, strict=True):
        ranked[number].append(_Word(*facts))
    return [
        BuriedReason(ids[hit], hit + 1, ids[top], top + 1, _reason(terms, rules, best))
        for (hit, top), best in zip(pairs, ranked, strict=True)
    ]


class _Word(NamedTuple):
    token: int
    number: int  # of its class of synonyms
    weight: float
    is_empty: bool


def _first_tokens(terms: Terms, hit: int) -> dict[int, int]:
    """Where each form of a content word first stands in the hit."""
    start, end = terms.tokens.bounds[hit : hit + 2]
    tokens = (start + terms.content[start:end].nonzero()[0])[::-1]
    return dict(zip(terms.forms.of_token.take(tokens).tolist(), tokens.tolist(), strict=True))


def _reason(terms: Terms, rules: LabelRules, ranked: list[_Word]) -> list[str]:
    """Words that say nothing are shown only if there are no others."""
    ranked = [word for word in ranked if not word.is_empty] or ranked
    shown: dict[int, str] = {}
    for word in ranked:
        if len(shown) == _MOST or word.weight < _LEAST_WEIGHT * ranked[0].weight:
            break
        [written] = terms.tokens.slices(terms.tokens.text, [word.token])
        if word.number not in shown and (spelling := rules.spellings.at(word.token, written)):
            shown[word.number] = spelling
    return [*shown.values()]
