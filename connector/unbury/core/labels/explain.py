"""Says why hits belong together, in words that two or more of them have."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.labels.choice import Choice
from unbury.core.labels.roles import word_roles
from unbury.core.labels.rules import LabelRules
from unbury.core.similarity.views import Views
from unbury.core.text.characters import fold
from unbury.core.text.matching import Concordance
from unbury.results import BuriedReason

_MOST = 5


def shared_phrases(
    analysed: AnalysedHits, choices: Sequence[Choice], groups: Sequence[Ints]
) -> list[dict[str, int]]:
    """Each group's best phrases with no word in common, and how many members have each.

    A member must have the very words, singular or plural: "executables" are no "Executive".
    """
    terms, concordance = analysed.terms, Concordance(analysed.terms)
    texts = [[*islice(_unrelated(choice), _MOST)] for choice in choices]
    every = [text for each in texts for text in each]
    holding = {}
    for text, words in zip(every, terms.find(every), strict=True):
        starts = concordance.occurrences(words)
        tokens = starts[:, None] + np.arange(len(words))
        forms, numbers = np.unique(terms.forms.of_token.take(tokens), return_inverse=True)
        is_said = [word.removesuffix("s") in fold(text) for word in terms.forms.words.take(forms)]
        holding[text] = terms.tokens.hit.take(starts[np.array(is_said, bool)[numbers].all(axis=1)])
    counts = [
        {text: int(np.isin(members, holding[text]).sum()) for text in each}
        for each, members in zip(texts, groups, strict=True)
    ]
    return [{text: count for text, count in each.items() if count} for each in counts]


def _unrelated(choice: Choice) -> Iterator[str]:
    said = set[int]()
    for _, part in choice.offers():
        if said.isdisjoint(part.meaning):
            said |= part.meaning
            yield part.text


def buried_reasons(
    analysed: AnalysedHits,
    views: Views,
    pairs: list[tuple[int, int]],
    ids: list[str],
    rules: LabelRules,
) -> list[BuriedReason]:
    """Each pair is a buried hit and the top hit that it is most like."""
    forms = {hit: _forms(analysed, hit) for pair in pairs for hit in pair}
    reasons = []
    for hit, like in pairs:
        shared = [token for form, token in forms[hit].items() if form in forms[like]]
        words = _telling_words(analysed, views, (hit, like), np.array(shared, np.intp), rules)
        reasons.append(BuriedReason(ids[hit], hit + 1, ids[like], like + 1, words))
    return reasons


def _forms(analysed: AnalysedHits, hit: int) -> dict[int, int]:
    """The hit's content words as it writes them, each with its first token."""
    terms = analysed.terms
    start, end = terms.tokens.bounds[hit : hit + 2]
    tokens = terms.content[start:end].nonzero()[0][::-1] + start
    return dict(zip(terms.forms.of_token.take(tokens).tolist(), tokens.tolist(), strict=True))


def _telling_words(
    analysed: AnalysedHits, views: Views, pair: tuple[int, int], tokens: Ints, rules: LabelRules
) -> list[str]:
    """Of these words of both hits, those that add most to their likeness."""
    terms, tuning = analysed.terms, analysed.tuning
    classes = analysed.classes.of_token.take(tokens)
    roles, weights = word_roles(analysed, classes, rules), np.ones(len(tokens))
    for hit in pair:
        span = slice(views.words.indptr[hit], views.words.indptr[hit + 1])
        weights *= views.words.data[span].take(views.words.indices[span].searchsorted(classes))
    weights *= np.where(roles.weak, tuning.weak_reason, 1 - tuning.not_noun_loss * (1 - roles.noun))
    weights *= np.where([*map(rules.is_empty, classes.tolist())], 0, 1)
    order = (-weights).argsort(kind="stable")
    order = order[weights.take(order) >= tuning.least_reason * weights.max(initial=0)]
    words: dict[int, str] = {}
    for at, spelling in zip(
        order, terms.tokens.slices(terms.tokens.text, tokens.take(order)), strict=True
    ):
        if len(words) < _MOST and (shown := rules.spellings.of(spelling)):
            words.setdefault(classes[at], shown)
    return [*words.values()]
