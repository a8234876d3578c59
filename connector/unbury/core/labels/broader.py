"""Finds a cluster's broader terms: kinds of thing that several of its words name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Floats, Ints
from unbury.core.labels.context import Context
from unbury.core.lexicon.categories import Categories, categories
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.tuning import Tuning

_PLACES = 15  # the lexicographer file
_VOTE = np.dtype([("word", np.intp), ("category", np.intp), ("weight", np.float32)])


@dataclass(frozen=True)
class Broader:
    name: str
    words: Sequence[int | str]  # what falls under it: terms of the cluster, or its label


def broader_terms(
    classes: SynonymClasses,
    lexicon: Lexicon,
    context: Context,
    labels: Sequence[list[int]],
    query: list[str],
    tuning: Tuning,
) -> dict[int, list[Broader]]:
    """By cluster, nearest first. All clusters are screened at once, and few need a closer look."""
    known = categories(lexicon, tuning)
    size = len(known.names)
    votes = _votes(known, context.words, classes.is_name.take(context.term).tolist())
    word, weight = votes["word"], votes["weight"]
    cell = context.cluster.take(word) * size + votes["category"]
    # The query is in every hit, so it covers none; but it is a jaguar that "cat" confirms.
    asked = _votes(known, query, [False] * len(query))
    of_query = np.bincount(asked["category"], asked["weight"], size).clip(0, 1)
    of_query[known.roots] = 0

    cover = np.bincount(cell, context.share.take(word))
    likely = (cover >= tuning.subject_cover).nonzero()[0]
    evidence = np.bincount(cell, weight).take(likely) + of_query.take(likely % size)
    repeated = known.meant_by(query)  # to the query "film", "movie" is only that word again
    options: dict[int, list[tuple[float, Broader]]] = {}
    for at in likely[evidence >= tuning.broader_evidence].tolist():
        cluster, category = divmod(at, size)
        under = (cell == at).nonzero()[0]
        words, prior = word.take(under), float(of_query[category])
        weights, label = weight.take(under), labels[cluster]
        if score := _support(lexicon, context, words, weights, label, prior, tuning):
            found = Broader(
                repeated.get(category, known.names[category]), context.term.take(words).tolist()
            )
            options.setdefault(cluster, []).append((score, found))
    return {cluster: _nearest_first(known, found, tuning) for cluster, found in options.items()}


def _votes(known: Categories, words: list[str], are_names: list[bool]) -> np.ndarray:
    """One for each category of each word. A word goes by its position."""
    evidence = enumerate(map(known.evidence, words, are_names))
    return np.array([(word, *vote) for word, votes in evidence for vote in votes], _VOTE)


def _support(
    lexicon: Lexicon,
    context: Context,
    words: Ints,
    weights: Floats,
    label: list[int],
    of_query: float,
    tuning: Tuning,
) -> float:
    """How well a cluster's words bear out their category; 0 if not well enough."""
    senses = (lexicon.senses(context.words[word])[0] for word in words.tolist())
    found = sorted(zip(weights.tolist(), senses, strict=True))
    # Synonyms do not confirm each other, nor do variants such as "mac" and "macintosh".
    by_meaning = {sense.synset: (weight, sense) for weight, sense in found}
    found = list(
        {sense.lemma[:3]: (weight, sense) for weight, sense in by_meaning.values()}.values()
    )
    common = [weight for weight, sense in found if not lexicon.is_proper(sense)]
    evidence: float = sum(weight for weight, _ in found) + of_query
    # People and products take the names of gods, stars and saints, so only places go by names.
    places = sum(lexicon.field(sense.synset) == _PLACES for _, sense in found)
    if places < tuning.broader_names:
        evidence = (sum(common) + of_query) * (max(common, default=0) >= tuning.broader_anchor)
    if evidence < tuning.broader_evidence:
        return 0
    cluster, terms = context.cluster.item(words[0]), context.term.take(words)
    members = context.members_with(cluster, terms)
    is_subject = of_query > 0 or not {*label[-1:]}.isdisjoint(terms.tolist())
    cover = tuning.subject_cover if is_subject else tuning.broader_cover
    needed = max(tuning.broader_members, len(context.read[cluster]) * cover)
    return evidence * members if members >= needed else 0


def _nearest_first(
    known: Categories, options: list[tuple[float, Broader]], tuning: Tuning
) -> list[Broader]:
    """Those about as well borne out as the best: "fish" before "animal"."""
    options.sort(key=lambda option: -option[0])
    good = [found for score, found in options if score >= tuning.near_best_broader * options[0][0]]
    return sorted(
        good, key=lambda found: sum(found.name in known.wider.get(g.name, ()) for g in good)
    )
