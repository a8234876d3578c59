"""Finds a cluster's broader terms: kinds of thing that several of its words name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.lexicon.categories import ROW, Categories, categories
from unbury.core.lexicon.ideas import Ideas
from unbury.core.lexicon.table import Lexicon
from unbury.core.lexicon.telling import Telling

_LEAST_EVIDENCE = 1.5  # a word gives 1 at most, so it takes two
_ANCHOR = 0.75  # the weight that one of the words must have
_LEAST_NAMES = 3  # fewer are only where something happened, or who did it
LEAST_HOLDERS = 3
_COVER, _COVER_OF_SUBJECT = 0.7, 0.35  # of the members; fewer for the label's or the query's kind
_NEAR_BEST = 0.75


@dataclass(frozen=True)
class Broader:
    name: str
    words: Sequence[int | str]  # what falls under it: terms of the cluster, or its label


def broader_terms(
    ideas: Ideas, lexicon: Lexicon, telling: Telling, labels: Sequence[list[int]], query: list[str]
) -> dict[int, list[Broader]]:
    """By cluster, nearest first. All clusters are screened at once, and few need a closer look."""
    known = categories(lexicon)
    size = len(known.names)
    records = map(known.row, telling.words, ideas.is_name.take(telling.term).tolist())
    rows = np.frombuffer(b"".join(records), ROW)
    word, slot = rows["weight"].nonzero()
    weight = rows["weight"][word, slot]
    cell = telling.cluster.take(word) * size + rows["category"][word, slot]
    # The query is in every hit, so it covers none; but it is a jaguar that "cat" confirms.
    asked = np.frombuffer(b"".join(known.row(each, False) for each in query), ROW)
    of_query = np.bincount(asked["category"].ravel(), asked["weight"].ravel(), size).clip(0, 1)
    of_query[known.roots] = 0

    cover = np.bincount(cell, telling.share.take(word))
    likely = (cover >= _COVER_OF_SUBJECT).nonzero()[0]
    evidence = np.bincount(cell, weight).take(likely) + of_query.take(likely % size)
    repeated = known.meant_by(query)  # to the query "film", "movie" is only that word again
    options: dict[int, list[tuple[float, Broader]]] = {}
    for at in likely[evidence >= _LEAST_EVIDENCE].tolist():
        cluster, category = divmod(at, size)
        under = (cell == at).nonzero()[0]
        words, prior = word.take(under), float(of_query[category])
        if score := _support(lexicon, telling, words, weight.take(under), labels[cluster], prior):
            found = Broader(
                repeated.get(category, known.names[category]), telling.term.take(words).tolist()
            )
            options.setdefault(cluster, []).append((score, found))
    return {cluster: _nearest_first(known, found) for cluster, found in options.items()}


def _support(
    lexicon: Lexicon,
    telling: Telling,
    words: Ints,
    weights: Floats,
    label: list[int],
    of_query: float,
) -> float:
    """How well a cluster's words bear out their category; 0 if not well enough."""
    senses = (lexicon.senses(telling.words[word])[0] for word in words.tolist())
    found = sorted(zip(weights.tolist(), senses, strict=True))
    # Synonyms do not confirm each other, nor do variants such as "mac" and "macintosh".
    by_meaning = {sense.synset: (weight, sense) for weight, sense in found}
    found = list(
        {sense.lemma[:3]: (weight, sense) for weight, sense in by_meaning.values()}.values()
    )
    common = [weight for weight, sense in found if not lexicon.is_proper(sense)]
    evidence: float = sum(weight for weight, _ in found) + of_query
    if len(found) - len(common) < _LEAST_NAMES:
        evidence = (sum(common) + of_query) * (max(common, default=0) >= _ANCHOR)
    if evidence < _LEAST_EVIDENCE:
        return 0
    holders, read = telling.holders_of(words)
    is_subject = of_query > 0 or not {*label[-1:]}.isdisjoint(telling.term.take(words).tolist())
    needed = max(LEAST_HOLDERS, read * (_COVER_OF_SUBJECT if is_subject else _COVER))
    return evidence * holders if holders >= needed else 0


def _nearest_first(known: Categories, options: list[tuple[float, Broader]]) -> list[Broader]:
    """Those about as well borne out as the best: "fish" before "animal"."""
    options.sort(key=lambda option: -option[0])
    good = [found for score, found in options if score >= _NEAR_BEST * options[0][0]]
    return sorted(
        good, key=lambda found: sum(found.name in known.wider.get(g.name, ()) for g in good)
    )
