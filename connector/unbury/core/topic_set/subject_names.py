"""Names subjects from their topics' labels and keywords, and so without any document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from unbury.core.arrays import Floats, unit_rows
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.meaning import general_terms, vectors_of
from unbury.core.labels.usage import usage_in
from unbury.core.lexicon.wordnet import lexicon_for
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains, phrase_stems
from unbury.core.topic_set.model import Model, Node

AND = " & "  # between two terms
_TOPICS = 8  # the largest, whose words are tried
_SECOND_PART = 0.13  # of nearness, that it must add
_WORD, _NO_NOUN = 0.04, 0.1  # what each word costs, and ending in another part of speech
_KEYWORD = 0.04  # and being no topic's label
_GENERAL = 0.1  # what a subject of WordNet gains: it names the whole, and a phrase only a part


def subject_names(model: Model, topics: Sequence[Node], directions: Floats) -> Iterator[str]:
    """The best first. The topics come largest first, each with its direction in a taught space."""
    sizes = np.array([model.sizes[topic.id] + 1 for topic in topics], np.float32)
    if len(topics) > 1 and model.reader.space.meanings:
        names = _by_meaning(model, topics, directions, sizes / sizes.sum())
    else:
        votes = Counter[str | None]()
        for topic, size in zip(topics, sizes, strict=True):
            votes[topic.broader] += int(size) * (len(topics) > 1)  # a lone topic says more itself
        names = [term for term in votes if term and 2 * votes[term] > sizes.sum()]
    language = model.reader.space.language
    bans = [phrase_stems(ban, language) for ban in model.settings.banned_labels]
    yield from (n for n in names if not any(contains(phrase_stems(n, language), b) for b in bans))
    yield from (topic.label for topic in topics)


def _by_meaning(
    model: Model, topics: Sequence[Node], directions: Floats, shares: Floats
) -> list[str]:
    """One term, or two if the topics are much nearer to one or the other."""
    space, costs = model.reader.space, dict[str, float]()
    # A keyword may be true of few documents, so it takes a label or a second topic to back it.
    in_labels = {word for topic in topics for word in fold(topic.label).split(" ")}
    uses = Counter(fold(word) for topic in topics for word in topic.keywords)
    for topic in topics[:_TOPICS]:
        backed = (w for w in topic.keywords[:3] if fold(w) in in_labels or uses[fold(w)] > 1)
        costs |= {word: _KEYWORD for word in backed if word not in costs}
        costs |= dict.fromkeys(topic.label.split(JOINT), 0)
    lexicon = lexicon_for(model.settings, space.language)
    for name in costs:
        words = fold(name).split(" ")
        noun = usage_in(space.language, lexicon)(words[-1]).noun
        costs[name] += _WORD * len(words) + _NO_NOUN * (1 - noun)
    names, cost, vectors = [*costs], [*costs.values()], vectors_of(space, [*costs])
    if lexicon:
        terms = general_terms(space, lexicon)
        near = [*terms.subjects_near(unit_rows(shares[None] @ directions)[0])]
        names, cost = names + near, cost + [-_GENERAL] * len(near)
        vectors = np.vstack([vectors, terms.vectors[[*map(terms.subjects.index, near)]]])
    fits = vectors @ directions.T - np.array(cost)[:, None]
    scores = {name: row @ shares for name, row in zip(names, fits, strict=True)}
    stems = [{*phrase_stems(name, space.language)} for name in names]
    for one, other in combinations(np.argsort(-fits @ shares), 2):
        if stems[one].isdisjoint(stems[other]):
            fit = np.maximum(fits[one], fits[other]) @ shares
            scores[names[one] + AND + names[other]] = fit - _SECOND_PART
    return sorted(scores, key=scores.__getitem__, reverse=True)
