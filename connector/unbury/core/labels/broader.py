"""Finds a cluster's broader terms: the kind of thing that its words name, or its subject."""

from collections.abc import Sequence
from functools import cached_property

from unbury.core.labels.context import Context, Voter, count_votes, voters_for
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.subjects import WIDER, subjects
from unbury.core.lexicon.wordnet import PLACE_FIELD, Lexicon, Sense
from unbury.core.tuning import Tuning

Broader = tuple[str, Sequence[Sense]]  # with what falls under it: the cluster's words, or its label

_CONFIRMED_COVER = 0.35  # of the members suffice, if the label or the query is of that kind too
_LEAST_PLACES = 3  # fewer only say where it happened
_LEAST_LINK = 0.5  # the weight of a vote that is listed as a link


class Kinds:
    """Finds the categories that several of a cluster's words fall under, such as "fish"."""

    def __init__(self, lexicon: Lexicon, query: list[str], tuning: Tuning) -> None:
        self._lexicon, self._query, self._tuning = lexicon, query, tuning
        self._known = known = categories(lexicon, tuning)
        # The query's words vote too, so "jaguar" supports "cat". They cover no members.
        self._of_query: dict[int, float] = {}
        for word in query:
            for category, weight, _ in known.evidence(word, False):
                if category not in known.roots:
                    self._of_query[category] = min(self._of_query.get(category, 0) + weight, 1)

    def find(self, context: Context, head: int | None) -> list[Broader]:
        """Those with nearly the best support, nearest first. `head` is the label's last word."""
        known, tuning = self._known, self._tuning
        if context.size < tuning.broader_members:
            return []
        ballots = [*map(known.evidence, context.texts, context.are_names)]
        found: list[tuple[float, Broader]] = []
        for category, total in count_votes(ballots, [1.0] * len(ballots)).items():
            of_query = self._of_query.get(category, 0)
            if total + of_query < tuning.broader_evidence:
                continue
            voters = self._credible(context, voters_for(ballots, category))
            is_confirmed = of_query > 0 or any(context.words[v.place] == head for v in voters)
            cover = _CONFIRMED_COVER if is_confirmed else tuning.broader_cover
            members = context.members_with(voters)
            if members < max(tuning.broader_members, cover * context.size):
                continue
            if (evidence := self._evidence(context, voters) + of_query) >= tuning.broader_evidence:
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

    def _credible(self, context: Context, voters: list[Voter]) -> list[Voter]:
        """Names count only if they are places, as people and products are named after anything.

        Of other words, one must be nearly sure.
        """
        lexicon, tuning = self._lexicon, self._tuning
        mains = [self._main_sense(context, voter) for voter in voters]
        places = {main.synset for main in mains if lexicon.field(main.synset) == PLACE_FIELD}
        if len(places) >= _LEAST_PLACES:
            return voters
        common = [v for v, main in zip(voters, mains, strict=True) if not lexicon.is_proper(main)]
        return common if any(voter.weight >= tuning.broader_anchor for voter in common) else []

    def _evidence(self, context: Context, voters: list[Voter]) -> float:
        """Synonyms do not confirm each other, nor do variants such as "mac" and "macintosh"."""
        found = sorted([(voter.weight, self._main_sense(context, voter)) for voter in voters])
        by_meaning = {main.synset: (weight, main.lemma[:3]) for weight, main in found}
        return sum({start: weight for weight, start in by_meaning.values()}.values())

    def _main_sense(self, context: Context, voter: Voter) -> Sense:
        return self._lexicon.senses(context.texts[voter.place])[0]


def find_subject(lexicon: Lexicon, context: Context, tuning: Tuning) -> list[Broader]:
    """What a cluster is about, which often none of its hits says: sport, politics, music.

    Each word's vote counts as much as the word is distinctive. Any wider subject comes second.
    """
    if context.size < tuning.subject_members:
        return []
    known, lead = subjects(lexicon, tuning), sum(context.leads)
    ballots = [*map(known.votes, context.texts, context.are_names)]
    totals = count_votes(ballots, context.leads)
    best = max(totals.values(), default=0)
    if not best or best < tuning.subject_share * lead:
        return []
    close = [subject for subject in totals if best < tuning.subject_margin * totals[subject]]
    names = [known.names[subject] for subject in close]
    # Between film and music there is no need to decide.
    if len(wider := {WIDER.get(name, name) for name in names}) != 1:
        return []
    voters = [voter for subject in close for voter in voters_for(ballots, subject)]
    # One word is no evidence of its own sense.
    votes = [voter.weight * context.leads[voter.place] for voter in voters]
    if sum(votes) - max(votes) < tuning.subject_support * lead:
        return []
    if 2 * context.members_with(voters) <= context.size:
        return []
    below = [voter.sense for voter in voters if voter.weight >= _LEAST_LINK]
    offered = dict.fromkeys([*names, *wider] if len(names) == 1 else wider)
    return [(name, below) for name in offered]
