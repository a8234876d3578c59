"""Finds what a topic is about, which often none of its hits says: sport, politics, music."""

from operator import itemgetter

from unbury.core.labels.ballot import Ballot
from unbury.core.labels.broader import Broader
from unbury.core.labels.context import Context
from unbury.core.lexicon.subjects import WIDER, subjects
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.tuning import Tuning


class Subject:
    """Of the cluster that the context holds."""

    def __init__(self, lexicon: Lexicon, context: Context, tuning: Tuning) -> None:
        known = subjects(lexicon, tuning)
        self._names, self._context, self._tuning = known.names, context, tuning
        self._ballot = Ballot(context, known.votes, len(known.names), True)

    def find(self) -> list[Broader]:
        """By a vote of the cluster's distinctive words, each as much as it is distinctive.

        The winner comes first, and then what is wider still.
        """
        context, tuning = self._context, self._tuning
        if context.read < tuning.subject_members:
            return []
        needed = tuning.subject_share * context.lead
        if not (tallies := self._ballot.count(needed / tuning.subject_margin, 0)):
            return []
        tallies.sort(key=itemgetter(1), reverse=True)
        winner, total, members = tallies[0]
        if total < needed or 2 * members <= context.read:
            return []
        if len(tallies) > 1 and total < tuning.subject_margin * tallies[1][1]:
            return []
        voters = self._ballot.voters(winner)
        # One word is no evidence of its own sense.
        loudest = max([voter.weight * voter.lead for voter in voters])
        if total - loudest < tuning.subject_support * context.lead:
            return []
        name = self._names[winner]
        below = [voter.sense for voter in voters if voter.weight >= tuning.subject_link]
        return [(name, below), (WIDER[name], below)] if name in WIDER else [(name, below)]
