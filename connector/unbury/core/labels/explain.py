"""Says why hits belong together, by quoting words that two or more of them have."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints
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
    """Each pair is a buried hit and the top hit that it is most like."""
    return [
        BuriedReason(
            ids[hit], hit + 1, ids[top], top + 1, _reason(analysed, views, rules, hit, top)
        )
        for hit, top in pairs
    ]


def _reason(
    analysed: AnalysedHits, views: Views, rules: LabelRules, hit: int, top: int
) -> list[str]:
    """The words that both hits have in the same form, and that add most to their likeness."""
    terms, tokens = analysed.terms, analysed.terms.tokens
    own, other = (
        tokens.bounds[n] + terms.content[tokens.bounds[n] : tokens.bounds[n + 1]].nonzero()[0]
        for n in (hit, top)
    )
    form = terms.forms.of_token
    shared = np.sort(own[np.intersect1d(form[own], form[other], return_indices=True)[1]])
    words, roles = analysed.classes.of_token.take(shared), rules.usage.roles(form.take(shared))
    weights = _weights(views, hit, words) * _weights(views, top, words)
    weights *= np.where(roles.is_weak, _WEAK, 1 - analysed.tuning.not_noun_loss * (1 - roles.noun))
    ranked = (-weights).argsort(kind="stable")
    if not roles.is_empty.all():  # words that say nothing are shown only if there are no others
        ranked = ranked[~roles.is_empty.take(ranked)]

    shown: dict[int, str] = {}
    for at in ranked:
        if len(shown) == _MOST or weights[at] < _LEAST_WEIGHT * weights[ranked[0]]:
            break
        [written] = tokens.slices(tokens.text, [shared[at]])
        if words[at] not in shown and (spelling := rules.spellings.at(shared[at], written)):
            shown[words[at]] = spelling
    return [*shown.values()]


def _weights(views: Views, hit: int, words: Ints) -> Floats:
    row = slice(*views.words.indptr[hit : hit + 2])
    places = views.words.indices[row].searchsorted(words)
    weights: Floats = views.words.data[row].take(places, mode="clip")
    return weights
