"""A group's distinctive words as WordNet is asked about them, and how they vote."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.coverage import as_set
from unbury.core.labels.keywords import Keywords
from unbury.core.lexicon.wordnet import Sense, Vote

_LEAST_SHARE = 0.08  # of the members, that must have a word

Ballots = Sequence[tuple[Vote, ...]]  # the votes of each word of a context


class Voter(NamedTuple):
    place: int  # among the context's words
    weight: float
    sense: Sense  # in which it votes


class Context(NamedTuple):
    """The lists have an element for each word, the most distinctive first."""

    keywords: Keywords
    group: int
    size: int  # of the group's sample
    rows: list[int]  # in the keywords' arrays
    words: list[int]  # synonym classes
    texts: list[str]  # folded, in the form that the members use most
    are_names: list[bool]
    shares: list[float]  # of the members
    leads: list[float]  # of those shares over the shares outside

    def share(self, word: int) -> float:
        """0 if it is not distinctive."""
        return self.shares[self.words.index(word)] if word in self.words else 0

    def cover(self, texts: frozenset[str]) -> float:
        """The total share of the words that are among these."""
        return sum([self.shares[self.texts.index(text)] for text in texts.intersection(self.texts)])

    def members_with(self, voters: Iterable[Voter]) -> int:
        """How many of the sample have any of these words."""
        hits = 0
        for voter in voters:
            hits |= as_set(self.keywords.hits[self.rows[voter.place]])
        return (hits & as_set(self.keywords.groups.sample_bits[self.group])).bit_count()


def contexts_of(analysed: AnalysedHits, keywords: Keywords) -> list[Context]:
    """One for each group. A word must be clearly commoner there than outside."""
    forms, share, lead = analysed.terms.forms, keywords.share, keywords.lead
    stands_out = share >= analysed.tuning.context_lift * (share - lead)
    rows = (stands_out & (share >= _LEAST_SHARE)).nonzero()[0]
    form, bounds = keywords.form.take(rows), rows.searchsorted(keywords.bounds).tolist()
    words, shares, leads = (each.take(rows).tolist() for each in (keywords.word, share, lead))
    texts = [*map(forms.words.__getitem__, form.tolist())]
    are_names = analysed.classes.is_name.take(forms.term.take(form)).tolist()
    places, sizes = rows.tolist(), keywords.groups.sample_sizes.tolist()
    return [
        Context(
            keywords,
            n,
            sizes[n],
            places[at],
            words[at],
            texts[at],
            are_names[at],
            shares[at],
            leads[at],
        )
        for n, at in enumerate(map(slice, bounds, bounds[1:]))
    ]


def count_votes(ballots: Ballots, worths: list[float]) -> dict[int, float]:
    """The total for each option. Each word's votes count by its worth."""
    totals: dict[int, float] = {}
    for place in compress(range(len(ballots)), ballots):  # most words have no vote
        for option, weight, _ in ballots[place]:
            totals[option] = totals.get(option, 0) + weight * worths[place]
    return totals


def voters_for(ballots: Ballots, option: int) -> list[Voter]:
    return [
        Voter(place, weight, sense)
        for place, votes in enumerate(ballots)
        for chosen, weight, sense in votes
        if chosen == option
    ]
