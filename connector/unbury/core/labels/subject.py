"""Finds what a broad topic is about, which often none of its hits says: sport, politics, music."""

from collections.abc import Sequence

from unbury.core.labels.broader import Broader
from unbury.core.labels.context import Context
from unbury.core.lexicon.subjects import Subjects
from unbury.core.tuning import Tuning


def subject_of(
    known: Subjects, context: Context, cluster: int, are_names: Sequence[bool], tuning: Tuning
) -> Broader | None:
    """By a vote of the cluster's distinctive words, each as much as it is distinctive."""
    if len(context.read[cluster]) < tuning.subject_members:
        return None
    span = context.span(cluster)
    leads = context.lead[span].tolist()
    voters: dict[str, list[tuple[float, int]]] = {}
    for place, lead in enumerate(leads, span.start):
        for subject, weight in known.votes(context.words[place], are_names[place]):
            voters.setdefault(subject, []).append((weight * lead, place))
    totals = {subject: sum(vote for vote, _ in votes) for subject, votes in voters.items()}
    if not totals:
        return None
    winner = max(totals, key=totals.__getitem__)
    total, votes = totals.pop(winner), sorted(voters[winner], reverse=True)
    is_clear = total >= tuning.subject_margin * max(totals.values(), default=0)
    # One word is no evidence of its own sense.
    is_borne_out = total - votes[0][0] >= tuning.subject_support * sum(leads)
    if not (is_clear and is_borne_out and total >= tuning.subject_share * sum(leads)):
        return None
    terms = context.term.take([place for _, place in votes])
    if 2 * context.members_with(cluster, terms) <= len(context.read[cluster]):
        return None
    sure = (place for vote, place in votes if vote >= tuning.subject_link * context.lead[place])
    return Broader(winner, [context.term.item(place) for place in sure])
