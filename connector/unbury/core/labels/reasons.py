"""Says why a buried hit belongs with a top hit, in words that both have."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    Flag,
    FloatView,
    IndexView,
    Int,
    IntBuffer,
    IntView,
)
from cython.cimports.unbury.core.labels.roles import Roles

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.rules import LabelRules
from unbury.core.similarity.views import Views
from unbury.results import BuriedReason

_MOST = 5


def buried_reasons(
    analysed: AnalysedHits,
    views: Views,
    pairs: list[tuple[int, int]],
    ids: list[str],
    rules: LabelRules,
) -> list[BuriedReason]:
    """Each pair is a buried hit and the top hit that it is most like."""
    if not pairs:
        return []
    reader = _Pairs(analysed, views, rules)
    shared = [reader.shared(hit, like) for hit, like in pairs]
    reader.weigh([word for words in shared for word in words], analysed)
    return [
        BuriedReason(ids[hit], hit + 1, ids[like], like + 1, reader.telling(words))
        for (hit, like), words in zip(pairs, shared, strict=True)
    ]


@cython.final
@cython.cclass
class _Shared:
    """A word that two hits have in the same form."""

    token: Int  # its first in the buried hit
    twin: Int  # and in the top hit
    synonym_class: Int
    is_empty: Flag
    weight: float  # what it adds to their likeness


@cython.final
@cython.cclass
class _Pairs:
    rules: LabelRules
    least: float
    text: str
    bounds: IntView
    start: IntView
    end: IntView
    content: ByteView
    form: IntView
    synonym_class: IntView
    row_starts: IndexView
    columns: IndexView
    weights: FloatView
    twins: IntBuffer  # for each form, its token in the top hit being read, or -1

    def __init__(self, analysed: AnalysedHits, views: Views, rules: LabelRules) -> None:
        terms, tokens, words = analysed.terms, analysed.terms.tokens, views.words
        self.rules, self.least, self.text = rules, analysed.tuning.least_reason, tokens.text
        self.bounds, self.start, self.end = tokens.bounds, tokens.start, tokens.end
        self.content, self.form = terms.content, terms.forms.of_token
        self.synonym_class = analysed.classes.of_token
        self.row_starts, self.columns, self.weights = words.indptr, words.indices, words.data
        self.twins = np.full(len(terms.forms.words), -1, np.intp)

    @cython.cfunc
    def shared(self, hit: Int, like: Int) -> list[_Shared]:
        for token in range(self.bounds[like + 1] - 1, self.bounds[like] - 1, -1):
            if self.content[token]:
                self.twins[self.form[token]] = token
        words = []
        for token in range(self.bounds[hit], self.bounds[hit + 1]):
            if self.content[token] and (twin := self.twins[self.form[token]]) >= 0:
                word: _Shared = _Shared.__new__(_Shared)
                word.token, word.twin, word.synonym_class = token, twin, self.synonym_class[token]
                word.weight = self._weight(hit, token) * self._weight(like, twin)
                words.append(word)
                self.twins[self.form[token]] = -1
        for token in range(self.bounds[like], self.bounds[like + 1]):
            self.twins[self.form[token]] = -1
        return words

    @cython.cfunc
    def weigh(self, words: list[_Shared], analysed: AnalysedHits) -> None:
        """Less for a weak word, and for one that is no noun."""
        word: _Shared
        roles: Roles = self.rules.roles
        if_weak: float = analysed.tuning.weak_reason
        loss: float = analysed.tuning.not_noun_loss
        for word in words:
            roles.of_token(word.token)
            word.weight *= if_weak if roles.is_weak else 1 - loss * (1 - roles.noun)
            word.is_empty = roles.is_empty

    @cython.cfunc
    def telling(self, words: list[_Shared]) -> list[str]:
        """Those that add most. A word that says nothing is shown only if all are such."""
        word: _Shared
        words = [word for word in words if not word.is_empty] or words
        words.sort(key=_weight_of, reverse=True)
        shown: dict[int, str] = {}
        for word in words:
            if len(shown) == _MOST or word.weight < self.least * _weight_of(words[0]):
                break
            if word.synonym_class not in shown and (spelling := self._spelling(word)):
                shown[word.synonym_class] = spelling
        return [*shown.values()]

    @cython.cfunc
    def _weight(self, hit: Int, token: Int) -> float:
        low: Int = self.row_starts[hit]
        high: Int = self.row_starts[hit + 1] - 1
        while low < high:
            middle = (low + high) // 2
            if self.columns[middle] < self.synonym_class[token]:
                low = middle + 1
            else:
                high = middle
        return self.weights[low]

    @cython.cfunc
    def _spelling(self, word: _Shared) -> str | None:
        """One that a second hit has too."""
        spelling = self.text[self.start[word.token] : self.end[word.token]]
        if spelling == self.text[self.start[word.twin] : self.end[word.twin]]:
            return spelling
        return self.rules.spellings.at(word.token, spelling)


def _weight_of(word: _Shared) -> float:
    return word.weight
