"""Finds what a topic is about, which often none of its hits says: sport, politics, music."""

from collections.abc import Sequence

from unbury.core.labels.broader import Broader
from unbury.core.labels.context import Context
from unbury.core.lexicon.subjects import WIDER, Subjects
from unbury.core.tuning import Tuning


def subjects_of(
    known: Subjects, context: Context, cluster: int, are_names: Sequence[bool], tuning: Tuning
) -> list[Broader]:
    """By a vote of the cluster's distinctive words, each as much as it is distinctive.

    The winner comes first, and then what is wider still.
    """
    if len(context.read[cluster]) < tuning.subject_members:
        return []
    span = context.span(cluster)
    leads = context.lead[span].tolist()
    voters: dict[str, list[tuple[float, int]]] = {}
    for place, lead in enumerate(leads, span.start):
        for subject, weight in known.votes(context.words[place], are_names[place]):
            voters.setdefault(subject, []).append((weight * lead, place))
    totals = {subject: sum(vote for vote, _ in votes) for subject, votes in voters.items()}
    if not totals:
        return []
    winner = max(totals, key=totals.__getitem__)
    total, votes = totals.pop(winner), sorted(voters[winner], reverse=True)
    is_clear = total >= tuning.subject_margin * max(totals.values(), default=0)
    # One word is no evidence of its own sense.
    is_borne_out = total - votes[0][0] >= tuning.subject_support * sum(leads)
    if not (is_clear and is_borne_out and total >= tuning.subject_share * sum(leads)):
        return []
    terms = context.term.take([place for _, place in votes])
    if 2 * context.members_with(cluster, terms) <= len(context.read[cluster]):
        return []
    sure = (place for vote, place in votes if vote >= tuning.subject_link * context.lead[place])
    words = [context.term.item(place) for place in sure]
    return [Broader(name, words) for name in (winner, WIDER.get(winner)) if name]
