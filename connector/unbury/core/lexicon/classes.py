"""Finds which words of a result list count as one, by WordNet and by users' synonyms."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Ints
from unbury.core.lexicon.loops import count_cases, join_senses
from unbury.core.lexicon.own import Entry, own_classes
from unbury.core.lexicon.wordnet import FLAG_BITS, Lexicon, lexicon_for
from unbury.core.loops import count_terms
from unbury.core.text.keys import KeyTable
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import word_keys
from unbury.core.tuning import TUNING, Tuning
from unbury.settings import Settings

_MANY_TERMS = 3_000  # among more, a word in one hit changes nothing and is not looked up
_RUNNING_TEXT = 0.3  # with fewer lower-case words than this share, a list is all headings


@dataclass(frozen=True)
class SynonymClasses:
    """A class goes by the number of one of its terms."""

    terms: Terms
    lexicon: Lexicon | None
    of_term: Ints
    of_token: Ints  # of_term for each token; only here does "New York" count as "NYC"
    is_name: Flags  # for each term
    own: list[list[Entry]]  # users' synonyms that the hits hold, by class

    @cached_property
    def counts(self) -> csr_array:
        """How often each hit holds each class of content terms."""
        terms = self.terms
        if not np.count_nonzero(self.of_token != terms.term):
            return terms.counts
        return count_terms(terms.tokens.bounds, self.of_token, terms.content, len(terms.words))

    def lemma(self, term: int) -> str:
        """The term as WordNet spells its base form."""
        word, is_name = self.terms.words[term], self.is_name[term]
        if not self.lexicon or not (senses := self.lexicon.senses(word)):
            return word
        fitting = (sense for sense in senses if self.lexicon.is_proper(sense) == is_name)
        return self.lexicon.spelling(next(fitting, senses[0]))


def find_classes(terms: Terms, settings: Settings, tuning: Tuning = TUNING) -> SynonymClasses:
    """Joins only what needs no context. Terms that nothing joins stand for themselves."""
    lexicon = lexicon_for(settings, terms.language)
    own = own_classes(terms, settings.synonyms) if settings.synonyms else []
    of_term = np.arange(len(terms.words))
    is_name = _names(terms, tuning) if lexicon else np.zeros(len(of_term), bool)
    if lexicon:
        is_asked = terms.df >= (1 if len(of_term) <= _MANY_TERMS else 2)
        # What users say of a word comes before what WordNet does.
        for term in [e.terms[0] for entries in own for e in entries if len(e.terms) == 1]:
            is_asked[term] = False
        asked = is_asked.nonzero()[0]
        table, senses = _main_senses(lexicon)
        found, entries = table.matches(terms.key.take(asked))
        senses = senses.take(entries)
        group = KeyTable((senses >> FLAG_BITS).view(np.uint64)).first
        join_senses(of_term, asked.take(found), group, senses, is_name, terms.df)
    for first, *others in own:
        of_term[[entry.terms[0] for entry in others if len(entry.terms) == 1]] = first.terms[0]
    of_token = of_term.take(terms.term)
    phrases = [(entry, first) for first, *others in own for entry in others if len(entry.terms) > 1]
    for entry, first in sorted(phrases, key=lambda pair: len(pair[0].terms)):
        offsets = np.isin(entry.terms, entry.content).nonzero()[0]
        of_token[entry.starts[:, None] + offsets] = np.resize(of_term[first.content], len(offsets))
    return SynonymClasses(terms, lexicon, of_term, of_token, is_name, own)


@lru_cache(4)
def _main_senses(lexicon: Lexicon) -> tuple[KeyTable, Ints]:
    """The keys of the words that have one, and their senses."""
    senses = lexicon.main_senses
    return KeyTable(word_keys([*senses])), np.fromiter(senses.values(), np.intp, len(senses))


def _names(terms: Terms, tuning: Tuning) -> Flags:
    """The terms that the hits write as names: the Sharks and the Penguins are no animals."""
    tokens, content = terms.tokens, terms.content
    if np.count_nonzero(content & ~tokens.capital) < _RUNNING_TEXT * np.count_nonzero(content):
        return np.zeros(len(terms.words), bool)
    upper, lower = count_cases(terms.term, tokens.capital, tokens.joined, len(terms.words))
    is_name: Flags = upper > tuning.name_ratio * lower
    return is_name
