"""What part a word can play in a heading. roles.pxd declares it to other compiled loops."""

import numpy as np
from cython.cimports.unbury.core.buffers import Int

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags
from unbury.core.labels.usage import Usage, usage_in
from unbury.core.text.stop_words import ENGLISH_TOO, ordinary_words

_ROW = np.dtype((np.float32, len(Usage._fields)))


class Roles:
    """The public attributes are those of the word that was last asked about, as in `Usage`."""

    def __init__(self, analysed: AnalysedHits, is_bound: Flags) -> None:
        terms, forms = analysed.terms, analysed.terms.forms
        self._usage = usage_in(terms.language, analysed.classes.lexicon)
        self._foreign = [usage_in(language, None) for language in terms.other_languages]
        self._never_foreign = ENGLISH_TOO | ordinary_words(terms.language)
        self._usages, self._has_usage = terms.vocabulary.column(self._usage, _ROW)
        self._words, self._entry, self._term = forms.words, forms.entry, forms.term
        self._form, self._example = forms.of_token, np.zeros(len(terms.words), np.intp)
        for form in range(len(self._term)):
            self._example[self._term[form]] = form
        self._is_name, self._is_bound = analysed.classes.is_name, is_bound
        self.is_weak, self.is_empty, self.senses, self.noun, self.verb = False, False, 1.0, 1.0, 0.0
        self._capitals = np.zeros(0)
        if terms.language == "german":  # which writes its nouns with a capital
            uses = np.bincount(terms.term).clip(1)
            self._capitals = np.bincount(terms.term, terms.tokens.capital) / uses

    def of_token(self, token: Int) -> None:
        self._of_form(self._form[token])

    def of_term(self, term: Int) -> None:
        self._of_form(self._example[term])

    def _of_form(self, form: Int) -> None:
        self._look_up(form)
        term = self._term[form]
        if len(self._capitals) and not self.is_weak:
            self.noun, self.verb = self._capitals[term], 1 - self._capitals[term]
        elif self._is_name[term] and not self.is_weak:  # no verb, but "British" is still no noun
            self.noun, self.verb = self.noun + self.verb, 0

    def _look_up(self, form: Int) -> None:
        entry = self._entry[form]
        if not (entry and self._has_usage[entry]):  # entry 0 serves each unknown word in turn
            usage = self._usage(self._words[form])
            for column in range(len(usage)):
                self._usages[entry, column] = usage[column]
            self._has_usage[entry] = True
        is_weak, is_vague = self._usages[entry, 0] > 0, self._usages[entry, 1] > 0
        self.is_empty, self.senses = self._usages[entry, 2] > 0, self._usages[entry, 3]
        self.noun, self.verb = self._usages[entry, 4], self._usages[entry, 5]
        for usage_of in self._foreign:
            if (word := self._words[form]) not in self._never_foreign:
                usage = usage_of(word)
                is_weak, self.is_empty = is_weak or usage.is_weak, self.is_empty or usage.is_empty
        if self._is_bound[self._term[form]]:  # "not working" says something, and one thing
            is_weak, is_vague, self.senses = False, False, 1
        self.is_weak, self.is_empty = is_weak, self.is_empty or is_vague
