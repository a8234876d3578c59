"""Finds a group's broader terms by a vote of its distinctive words: their kind, or its subject."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.keywords import Keywords
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.subjects import subjects
from unbury.core.lexicon.wordnet import Lexicon, Sense, Vote
from unbury.core.tuning import Tuning

Broader = tuple[str, Sequence[Sense]]  # with what falls under it: the group's words, or its label

_LEAST_SHARE = 0.08  # of the members, that must have a word
_LIFT = 1.5  # how much commoner it must be among them than outside
_LEAST_LINK = 0.5  # the weight of a vote that is listed as a link


class Word(NamedTuple):
    word: int  # the synonym class
    text: str  # folded, in the form that the members use most
    is_name: bool
    share: float  # of the members
    lead: float  # of that share over the share outside


Voters = list[tuple[Word, float, Sense]]


def distinctive_words(analysed: AnalysedHits, keywords: Keywords) -> list[list[Word]]:
    """For each group, the most distinctive first."""
    forms, share, lead = analysed.terms.forms, keywords.share, keywords.lead
    rows = ((share >= _LIFT * (share - lead)) & (share >= _LEAST_SHARE)).nonzero()[0]
    form, bounds = keywords.form.take(rows), rows.searchsorted(keywords.bounds).tolist()
    classes, shares, leads = (each.take(rows).tolist() for each in (keywords.word, share, lead))
    texts = map(forms.words.__getitem__, form.tolist())
    are_names = analysed.classes.is_name.take(forms.term.take(form)).tolist()
    words = [*map(Word._make, zip(classes, texts, are_names, shares, leads, strict=True))]
    return [words[at] for at in map(slice, bounds, bounds[1:])]


def find_kinds(lexicon: Lexicon, words: list[Word], tuning: Tuning) -> list[Broader]:
    """The categories that several of the words fall under, such as "fish", the nearest first."""
    known, found = categories(lexicon), []
    for name, voters in _ballot(known.votes, words).items():
        if len(voters) > 1:
            weights = [weight for _, weight, _ in voters]
            is_sure = sum(weights) >= tuning.broader_evidence and max(weights) >= tuning.sure_vote
            if is_sure and _cover(voters) >= tuning.broader_cover:
                found.append((name, [sense for _, _, sense in voters]))
    return sorted(found, key=lambda kind: (-len(kind[1]), -known.depth[kind[0]]))


def find_subjects(
    lexicon: Lexicon, words: list[Word], nearness: dict[str, float] | None, tuning: Tuning
) -> Iterator[Broader]:
    """What a group is about, which often none of its hits says: sport, politics, music.

    A taught space chooses by `nearness` among those that two words vote for. Otherwise one needs a
    clear lead, where a vote counts as much as its word is distinctive. A wider subject comes last.
    """
    if nearness == {}:
        return
    known, lead = subjects(lexicon), sum([word.lead for word in words])
    ballot = _ballot(known.votes if nearness else known.broad_votes, words)
    if nearness:
        names = [name for name in nearness if len(ballot.get(name, ())) > 1][:1]
    else:
        votes = {name: [w.lead * vote for w, vote, _ in ballot[name]] for name in ballot}
        best = max(votes.values(), key=sum, default=[0])
        # One word is no evidence of its own sense.
        if sum(best) - max(best) <= tuning.subject_share * lead:
            return
        names = [name for name in votes if sum(best) < tuning.subject_margin * sum(votes[name])]
    voters = [voter for name in names for voter in ballot[name]]
    # Between film and music there is no need to decide.
    if len(wider := {known.wider.get(name, name) for name in names}) == 1 and _cover(voters) > 0.5:
        below = [sense for _, weight, sense in voters if weight >= _LEAST_LINK]
        for name in dict.fromkeys([*names, *wider] if len(names) == 1 else wider):
            yield name, below


def _ballot(votes: Callable[[str, bool], tuple[Vote, ...]], words: list[Word]) -> dict[str, Voters]:
    ballot: dict[str, Voters] = {}
    cast = [(word, its) for word in words if (its := votes(word.text, word.is_name))]
    for word, its in cast if len(cast) > 1 else ():  # one word elects nothing
        for name, weight, sense in its:
            ballot.setdefault(name, []).append((word, weight, sense))
    return ballot


def _cover(voters: Voters) -> float:
    """The share of the members that have any of these words, if words fall by chance."""
    return 1 - prod([1 - word.share for word, _, _ in voters])
