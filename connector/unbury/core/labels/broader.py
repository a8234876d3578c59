"""Finds a cluster's broader terms: kinds of thing that several of its words name."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from unbury.core.labels.context import Ballot, Context, Tally
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.wordnet import PLACE_FIELD, Lexicon, Sense
from unbury.core.tuning import Tuning


class Broader(NamedTuple):
    name: str
    below: Sequence[Sense]  # what falls under it: words of the cluster, or its label


class Kinds:
    """Of the clusters of one list."""

    def __init__(self, lexicon: Lexicon, query: list[str], tuning: Tuning) -> None:
        self._lexicon, self._query, self._tuning = lexicon, query, tuning
        self._known = known = categories(lexicon, tuning)
        self._ballot = Ballot(known.evidence, len(known.names), False)
        # The query is in every hit, so it covers none; but it is a jaguar that "cat" confirms.
        self._of_query: dict[int, float] = {}
        for word in query:
            for category, weight, _ in known.evidence(word, False):
                if category not in known.roots:
                    self._of_query[category] = min(self._of_query.get(category, 0) + weight, 1)
        self._least = tuning.broader_evidence - max(self._of_query.values(), default=0)

    def of(self, context: Context, label: list[int]) -> list[Broader]:
        """Those about as well borne out as the best, nearest first: "fish" before "animal"."""
        known, tuning = self._known, self._tuning
        if context.read < tuning.broader_members:
            return []
        found = []
        for tally in self._ballot.count(context, self._least):
            if support := self._support(tally, context.read, label):
                name = self._repeated.get(tally.option, known.names[tally.option])
                found.append((support, Broader(name, [sense for _, _, sense in tally.voters])))
        if not found:
            return []
        found.sort(key=lambda option: -option[0])
        good = [
            kind for support, kind in found if support >= tuning.near_best_broader * found[0][0]
        ]
        return sorted(
            good, key=lambda kind: sum(kind.name in known.wider.get(g.name, ()) for g in good)
        )

    @cached_property
    def _repeated(self) -> dict[int, str]:
        """To the query "film", "movie" is only that word again."""
        return self._known.meant_by(self._query)

    def _support(self, tally: Tally, read: int, label: list[int]) -> float:
        """How well a cluster's words bear out their category; 0 if not well enough."""
        tuning, of_query = self._tuning, self._of_query.get(tally.option, 0)
        if tally.total + of_query < tuning.broader_evidence:
            return 0
        is_subject = of_query > 0 or any(word.term in label[-1:] for word, _, _ in tally.voters)
        cover = tuning.subject_cover if is_subject else tuning.broader_cover
        if tally.members < max(tuning.broader_members, read * cover):
            return 0
        evidence = self._independent_evidence(tally, of_query)
        return evidence * tally.members if evidence >= tuning.broader_evidence else 0

    def _independent_evidence(self, tally: Tally, of_query: float) -> float:
        lexicon, tuning = self._lexicon, self._tuning
        found = sorted([(weight, lexicon.senses(word.text)[0]) for word, weight, _ in tally.voters])
        # Synonyms do not confirm each other, nor do variants such as "mac" and "macintosh".
        by_meaning = {sense.synset: (weight, sense) for weight, sense in found}
        found = [*{s.lemma[:3]: (weight, s) for weight, s in by_meaning.values()}.values()]
        # People and products take the names of gods, stars and saints, so only places go by names.
        if sum([lexicon.field(s.synset) == PLACE_FIELD for _, s in found]) >= tuning.broader_names:
            return sum([weight for weight, _ in found]) + of_query
        common = [weight for weight, sense in found if not lexicon.is_proper(sense)]
        return sum(common) + of_query if max(common, default=0) >= tuning.broader_anchor else 0
