"""Finds which words of a result list are one idea, by WordNet and by users' synonyms."""

from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Flags, Ints, run_starts
from unbury.core.lexicon.own import Entry, own_ideas
from unbury.core.lexicon.table import PROPER, SURE, Lexicon, lexicon_for
from unbury.core.text.terms import Terms
from unbury.settings import Settings

_MANY_TERMS = 3_000  # among more, a word in one hit changes nothing and is not looked up
_NAME_RATIO = 2  # a name has a capital in mid-sentence this many times as often as it has none
_RUNNING_TEXT = 0.3  # with fewer of its words in lower case, a list is all headings


@dataclass(frozen=True)
class Ideas:
    """An idea goes by the number of one of its terms."""

    terms: Terms
    lexicon: Lexicon | None
    of_term: Ints
    of_token: Ints  # of_term for each token; only here does "New York" count as "NYC"
    is_name: Flags  # for each term
    own: list[list[Entry]]  # users' synonyms that the hits hold, by idea

    def lemma(self, term: int) -> str:
        """The term as WordNet spells its base form."""
        word, is_name = self.terms.words[term], self.is_name[term]
        if not self.lexicon or not (senses := self.lexicon.senses(word)):
            return word
        fitting = (sense for sense in senses if self.lexicon.is_proper(sense) == is_name)
        return self.lexicon.spelling(next(fitting, senses[0]))


def find_ideas(terms: Terms, settings: Settings) -> Ideas:
    """Joins only what needs no context. Terms that nothing joins stand for themselves."""
    lexicon = lexicon_for(settings, terms.language)
    own = own_ideas(terms, settings.synonyms) if settings.synonyms else []
    hits = terms.frequency
    of_term = np.arange(len(terms.words))
    is_name = _names(terms) if lexicon else np.zeros(len(hits), bool)
    if lexicon:
        is_asked = hits >= (1 if len(hits) <= _MANY_TERMS else 2)
        # What users say of a word comes before what WordNet does.
        is_asked[[e.terms[0] for idea in own for e in idea if len(e.terms) == 1]] = False
        asked, codes = is_asked.nonzero()[0], np.zeros(len(hits), np.intp)
        codes[asked] = terms.apply(lexicon.idea, asked, np.intp)
        _join_senses(of_term, codes, hits, is_name)
    for first, *others in own:
        of_term[[entry.terms[0] for entry in others if len(entry.terms) == 1]] = first.terms[0]
    of_token = of_term.take(terms.term)
    phrases = [(entry, first) for first, *others in own for entry in others if len(entry.terms) > 1]
    for entry, first in sorted(phrases, key=lambda pair: len(pair[0].terms)):
        offsets = np.isin(entry.terms, entry.content).nonzero()[0]
        of_token[entry.starts[:, None] + offsets] = np.resize(of_term[first.content], len(offsets))
    return Ideas(terms, lexicon, of_term, of_token, is_name, own)


def _join_senses(of_term: Ints, codes: Ints, hits: Ints, is_name: Flags) -> None:
    """Joins the words that share their commonest sense, if one of them hardly has another."""
    able = ((codes > 0) & (~is_name | (codes & PROPER > 0))).nonzero()[0]
    synsets = codes.take(able) >> 2
    order = np.lexsort((-hits.take(able), synsets))
    able, starts = able.take(order), run_starts(synsets.take(order))
    idea = starts.cumsum() - 1
    sure = (np.bincount(idea, codes.take(able) & SURE) > 0).take(idea)
    of_term[able[sure]] = able[starts].take(idea[sure])


def _names(terms: Terms) -> Flags:
    """The terms that the hits write as names: the Sharks and the Penguins are no animals."""
    lower = ~terms.tokens.capital
    size = len(terms.words)
    if np.count_nonzero(lower & terms.content) < _RUNNING_TEXT * np.count_nonzero(terms.content):
        return np.zeros(size, bool)
    votes = (terms.tokens.joined | lower).view(np.int8) - lower.view(np.int8) * (_NAME_RATIO + 1)
    return np.bincount(terms.term, votes, size) > 0
