"""Places groups, phrases and WordNet's terms in the taught space."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Floats, Ints, unit_rows
from unbury.core.hits.embeddings import checked_rows
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.subjects import subjects
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.space.model import Meanings, Space
from unbury.core.teaching.teachers import DEFAULT_MODEL, ModelChoice, Teacher
from unbury.core.text.terms import analyse
from unbury.core.tuning import TUNING

Judge = Callable[[list[str]], Floats]  # from phrases to unit vectors in the taught space


class Centres:
    """`own` has each group's direction, and `apart` the same without its nearest sibling's."""

    def __init__(
        self, analysed: AnalysedHits, meanings: Meanings, sample: Ints, bounds: Ints, parents: Ints
    ) -> None:
        self._table, self._rows = meanings.table, analysed.terms.row
        hits = unit_rows(meanings.of(analysed.classes.counts, self._rows, ~analysed.in_query))
        members = np.ones(len(sample), np.float32), sample, bounds
        self.own = unit_rows(csr_array(members, (len(parents), len(hits))) @ hits)
        cosines = self.own @ self.own.T * (parents[:, None] == parents)
        np.fill_diagonal(cosines, 0)
        shared = analysed.tuning.sibling_pull * cosines.max(axis=1, keepdims=True)
        self.apart = unit_rows(self.own - shared * self.own.take(cosines.argmax(axis=1), axis=0))

    def of_phrases(self, counts: Floats, words: Ints, bounds: Ints) -> Floats:
        """A unit vector for each list of words."""
        phrases = csr_array((counts, words, bounds), (len(bounds) - 1, len(self._rows)))
        return unit_rows(self._table.project(phrases, self._rows))


def vectors_of(space: Space, phrases: Sequence[str]) -> Floats:
    """At length 1, or 0 for a phrase that a taught space has no word of."""
    assert space.meanings
    terms = analyse(phrases, space.vocabulary)
    return unit_rows(space.meanings.table.project(terms.counts, terms.row))


def judge_of(space: Space, model: ModelChoice) -> Judge | None:
    """The model that taught the space, if it is the caller's choice too and is at hand.

    So the name in a stored space never causes a download of its own.
    """
    if not (meanings := space.meanings):
        return None
    teacher = Teacher.chosen(model, space.model == DEFAULT_MODEL, warn=lambda _: None)
    if not teacher or teacher.name != space.model:
        return None

    def judge(phrases: list[str]) -> Floats:
        vectors = unit_rows(checked_rows(teacher.embed(phrases), len(phrases), "text"))
        return unit_rows((vectors - meanings.mean) @ meanings.axes)

    return judge


class GeneralTerms:
    """Where a taught space puts WordNet's kinds and subjects."""

    def __init__(self, space: Space, lexicon: Lexicon) -> None:
        known, kinds = subjects(lexicon), [*categories(lexicon).depth]
        self._kinds = dict(zip(kinds, vectors_of(space, kinds), strict=True))
        nouns = {name: {*known.nouns.get(name, [name])} for name in [*known.nouns, *known.parts]}
        for name, parts in known.parts.items():
            nouns[name] = nouns[name].union(*(nouns[part] for part in parts))
        words = sorted({noun for each in nouns.values() for noun in each if " " not in noun})
        vectors = vectors_of(space, words)
        has = np.array([[word in each for word in words] for each in nouns.values()], np.float32)
        # Nouns that the collection lacks count against a subject: one "player" makes no sport.
        sums, lacking = has @ vectors, has @ ~vectors.any(axis=1)
        self.subjects = [*nouns]
        self.vectors = sums / np.sqrt(np.vecdot(sums, sums) + lacking + 1e-9)[:, None]

    def agrees(self, kind: str, centre: Floats) -> bool:
        """The space has no say on a word that it lacks."""
        cosine = self._kinds[kind] @ centre
        return bool(cosine == 0 or cosine >= TUNING.kind_nearness)

    def subjects_near(self, centre: Floats) -> dict[str, float]:
        """With their cosines, the nearest first."""
        cosines = self.vectors @ centre
        near = (cosines >= TUNING.subject_nearness).nonzero()[0].tolist()
        return {self.subjects[n]: cosines.item(n) for n in sorted(near, key=lambda n: -cosines[n])}


general_terms = lru_cache(2)(GeneralTerms)
