"""Finds a cluster's broader terms: kinds of thing that several of its words name."""

from collections.abc import Sequence
from functools import cached_property

from unbury.core.labels.ballot import Ballot, Voter, members_holding
from unbury.core.labels.context import Context
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.wordnet import PLACE_FIELD, Lexicon, Sense
from unbury.core.tuning import Tuning

Broader = tuple[str, Sequence[Sense]]  # with what falls under it: the cluster's words, or its label


class Kinds:
    """Of the cluster that the context holds."""

    def __init__(
        self, lexicon: Lexicon, context: Context, query: list[str], tuning: Tuning
    ) -> None:
        self._lexicon, self._context, self._query, self._tuning = lexicon, context, query, tuning
        self._known = known = categories(lexicon, tuning)
        self._ballot = Ballot(context, known.evidence, len(known.names), False)
        # The query is in every hit, so it covers none; but it is a jaguar that "cat" confirms.
        self._of_query: dict[int, float] = {}
        for word in query:
            for category, weight, _ in known.evidence(word, False):
                if category not in known.roots:
                    self._of_query[category] = min(self._of_query.get(category, 0) + weight, 1)
        self._least = tuning.broader_evidence - max(self._of_query.values(), default=0)

    def find(self, label: list[int]) -> list[Broader]:
        """Those about as well borne out as the best, nearest first: "fish" before "animal"."""
        known, tuning, read = self._known, self._tuning, self._context.read
        if read < tuning.broader_members:
            return []
        found: list[tuple[float, Broader]] = []
        fewest = max(tuning.broader_members, read * tuning.subject_cover)
        for category, total in self._ballot.count(self._least, fewest):
            of_query = self._of_query.get(category, 0)
            if total + of_query < tuning.broader_evidence:
                continue
            voters = self._credible(self._ballot.voters(category))
            is_subject = of_query > 0 or any(voter.term in label[-1:] for voter in voters)
            members = members_holding(voters)
            if members < (fewest if is_subject else max(fewest, read * tuning.broader_cover)):
                continue
            if (evidence := self._evidence(voters) + of_query) >= tuning.broader_evidence:
                name = self._repeated.get(category, known.names[category])
                found.append((evidence * members, (name, [voter.sense for voter in voters])))
        return self._nearest_first(found) if found else []

    def _nearest_first(self, found: list[tuple[float, Broader]]) -> list[Broader]:
        found.sort(key=lambda option: -option[0])
        least, wider = self._tuning.near_best_broader * found[0][0], self._known.wider
        good = [kind for support, kind in found if support >= least]
        return sorted(good, key=lambda kind: sum([kind[0] in wider.get(n, ()) for n, _ in good]))

    @cached_property
    def _repeated(self) -> dict[int, str]:
        """To the query "film", "movie" is only that word again."""
        return self._known.meant_by(self._query)

    def _credible(self, voters: list[Voter]) -> list[Voter]:
        """People and products take the names of gods, stars and saints, so only places go by names.

        Of other words, one must be nearly sure.
        """
        lexicon, tuning = self._lexicon, self._tuning
        mains = [self._main_sense(voter) for voter in voters]
        places = {main.synset for main in mains if lexicon.field(main.synset) == PLACE_FIELD}
        if len(places) >= tuning.broader_names:
            return voters
        common = [v for v, main in zip(voters, mains, strict=True) if not lexicon.is_proper(main)]
        return common if any(voter.weight >= tuning.broader_anchor for voter in common) else []

    def _evidence(self, voters: list[Voter]) -> float:
        """Synonyms do not confirm each other, nor do variants such as "mac" and "macintosh"."""
        found = sorted([(voter.weight, self._main_sense(voter)) for voter in voters])
        by_meaning = {main.synset: (weight, main.lemma[:3]) for weight, main in found}
        return sum({start: weight for weight, start in by_meaning.values()}.values())

    def _main_sense(self, voter: Voter) -> Sense:
        return self._lexicon.senses(self._context.text(voter.term))[0]
