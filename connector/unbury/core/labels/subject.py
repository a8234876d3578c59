"""Finds what a topic is about, which often none of its hits says: sport, politics, music."""

from operator import itemgetter

from unbury.core.labels.ballot import Ballot, members_holding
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
        winner, total = max(tallies, key=itemgetter(1))
        close = [subject for subject, its in tallies if total < tuning.subject_margin * its]
        name, wider = self._names[winner], self._wider(winner)
        # Between film and music there is no need to decide.
        if total < needed or any(self._wider(subject) != wider for subject in close):
            return []
        voters = [voter for subject in close for voter in self._ballot.voters(subject)]
        # One word is no evidence of its own sense.
        votes = [voter.weight * voter.lead for voter in voters]
        if sum(votes) - max(votes, default=0) < tuning.subject_support * context.lead:
            return []
        if 2 * members_holding(voters) <= context.read:
            return []
        below = [voter.sense for voter in voters if voter.weight >= tuning.subject_link]
        is_clear = len(close) == 1 and wider != name
        return [(name, below), (wider, below)] if is_clear else [(wider, below)]

    def _wider(self, subject: int) -> str:
        return WIDER.get(self._names[subject], self._names[subject])
