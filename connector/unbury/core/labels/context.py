"""The few distinctive words of a cluster, which are all that WordNet is asked about."""

from collections.abc import Container

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import Int, IntView, Key, bit_count
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.tuning import Tuning

_READ = cython.declare(Int, 32)  # members of each cluster


class Context:
    """Holds one of a list's clusters at a time. context.pxd declares it to other compiled loops.

    A word is a term, in the form that the members use most. Synonyms stay apart.
    """

    def __init__(self, classes: SynonymClasses, tuning: Tuning) -> None:
        terms, forms = classes.terms, classes.terms.forms
        self.bounds, self.content, self.list_df = terms.tokens.bounds, terms.content, terms.df
        self.form, self.term_of = forms.of_token, forms.term
        self.keys, self.texts, self.is_name = forms.keys, forms.words, classes.is_name
        self.least_share, self.least_lift = tuning.context_share, tuning.context_lift
        self.best, self.read, self.lead, self.held = Leaders(tuning.context_words), 0, 0.0, 0
        self.held_forms = np.empty(len(self.keys), np.intp)
        self.uses = np.zeros(len(self.keys), np.intp)
        self.usual_form = np.empty(len(self.list_df), np.intp)
        self.holders = np.zeros(len(self.list_df), np.uint64)

    def turn_to(self, members: IntView) -> None:
        self._forget()
        step = (len(members) - 1) // _READ + 1
        self.read = (len(members) - 1) // step + 1
        for place in range(self.read):
            self._count(members[place * step], place)
        self._choose(len(members))

    def share(self, term: Int) -> float:
        """Of the members that hold it; 0 if it is none of the words."""
        for place in range(self.best.size):
            if self.best.numbers[place] == term:
                return self._share(term)
        return 0

    def text(self, term: Int) -> str:
        """Of one of the words, folded."""
        text: str = self.texts[self.usual_form[term]]
        return text

    def among(self, terms: Container[int]) -> list[int]:
        """Those that are among the words, the most distinctive first."""
        return [
            self.best.numbers[n] for n in range(self.best.size) if self.best.numbers[n] in terms
        ]

    def cover(self, texts: frozenset[str]) -> float:
        """The shares of the words that are among these, added up."""
        cover = 0.0
        for place in range(self.best.size):
            term = self.best.numbers[place]
            if self.texts[self.usual_form[term]] in texts:
                cover += self._share(term)
        return cover

    def _forget(self) -> None:
        for at in range(self.held):
            form = self.held_forms[at]
            self.uses[form] = self.holders[self.term_of[form]] = 0
        self.held, self.best.size, self.lead = 0, 0, 0.0

    def _count(self, hit: Int, place: Int) -> None:
        bit: Key = 1
        bit <<= place
        for token in range(self.bounds[hit], self.bounds[hit + 1]):
            if self.content[token]:
                form = self.form[token]
                term = self.term_of[form]
                if not self.uses[form]:
                    self.held_forms[self.held] = form
                    self.held += 1
                self.uses[form] += 1
                if not self.holders[term] or self.uses[form] > self.uses[self.usual_form[term]]:
                    self.usual_form[term] = form
                self.holders[term] |= bit

    def _choose(self, size: Int) -> None:
        others, scale = max(len(self.bounds) - 1 - size, 1), size / self.read
        least_df = 1 if size > 2 else 2  # in a pair, the words of one hit are no more than noise
        for at in range(self.held):
            term = self.term_of[self.held_forms[at]]
            df = bit_count(self.holders[term])
            if df >= least_df and self.usual_form[term] == self.held_forms[at]:
                share, around = df * scale / size, (self.list_df[term] - df * scale) / others
                if share >= self.least_share and share >= self.least_lift * around:
                    self.best.offer(term, share - around)
        for place in range(self.best.size):
            self.lead += self.best.scores[place]

    def _share(self, term: Int) -> float:
        return bit_count(self.holders[term]) / self.read
