"""Finds what a topic is about, which often none of its hits says: sport, politics, music."""

from operator import attrgetter

from unbury.core.labels.broader import Broader
from unbury.core.labels.context import Ballot, Context
from unbury.core.lexicon.subjects import WIDER, subjects
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.tuning import Tuning


class Subject:
    """Of the clusters of one list."""

    def __init__(self, lexicon: Lexicon, tuning: Tuning) -> None:
        known = subjects(lexicon, tuning)
        self._names, self._tuning = known.names, tuning
        self._ballot = Ballot(known.votes, len(known.names), True)

    def of(self, context: Context) -> list[Broader]:
        """By a vote of the cluster's distinctive words, each as much as it is distinctive.

        The winner comes first, and then what is wider still.
        """
        tuning = self._tuning
        if context.read < tuning.subject_members:
            return []
        needed = tuning.subject_share * context.lead
        if not (tallies := self._ballot.count(context, needed / tuning.subject_margin)):
            return []
        winner, *rivals = sorted(tallies, key=attrgetter("total"), reverse=True)
        if winner.total < needed or 2 * winner.members <= context.read:
            return []
        if rivals and winner.total < tuning.subject_margin * rivals[0].total:
            return []
        # One word is no evidence of its own sense.
        loudest = max([weight * word.lead for word, weight, _ in winner.voters])
        if winner.total - loudest < tuning.subject_support * context.lead:
            return []
        name = self._names[winner.option]
        below = [sense for _, weight, sense in winner.voters if weight >= tuning.subject_link]
        return [Broader(each, below) for each in (name, WIDER.get(name)) if each]
