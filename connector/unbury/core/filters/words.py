"""Chooses the words that set each cluster's members apart from the hits around them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise, starmap
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints, df_of, row_numbers, spans
from unbury.core.filters.dsl import Rules
from unbury.core.loops import best_in_each, count_terms
from unbury.core.text.characters import HAN, Kinds, code_points
from unbury.core.text.keys import factorise
from unbury.core.text.language import profile
from unbury.core.text.markup import BREAK
from unbury.core.text.tokens import span_keys

# benchmarks/refine.py judges these values.
_WORDS = 6  # in one cluster's rules
_SPELLINGS = 3  # of one word
_ALONE = 0.72  # the precision at which a word counts alone
_PAIRED = 0.4  # and in a pair
_PRIOR = 1.3  # unseen documents outside the cluster that any word is taken to select
_SHORT_TEXT = 20  # distinct words; the prior grows in longer hits, where more words fit by chance
_LENGTH_POWER = 0.6

_IS_SEPARATOR = np.array([chr(code) in f' \t\r\n{BREAK}()[]{{}}"!?/-' for code in range(128)])
_IS_PUNCTUATION = np.array([chr(code) in ".,:;" for code in range(128)])


class ListWords(NamedTuple):
    """As little of the analysis as filters need, since a result holds it until they are read."""

    text: str
    start: Ints
    end: Ints
    bounds: Ints
    script: Kinds
    term: Ints
    counts: csr_array
    original: Ints
    language: str

    @classmethod
    def of(cls, analysed: AnalysedHits) -> Self:
        terms, tokens = analysed.terms, analysed.terms.tokens
        places = tokens.text, tokens.start, tokens.end, tokens.bounds, tokens.script
        return cls(*places, terms.term, terms.counts, analysed.original, terms.language)


class ChosenWords:
    """Each cluster's rules, and the hits that contain each of their words.

    The standard analyzer does not stem, so a word stands for its commonest spellings in the list.
    """

    def __init__(
        self, members: Sequence[Ints], parents: Sequence[int], words: ListWords, discreet: bool
    ) -> None:
        chosen = _choose_terms(members, parents, words, discreet)
        is_chosen = np.zeros(words.counts.shape[1], bool)
        is_chosen[[term for own in chosen for term in own]] = True
        at, self._codes = is_chosen.take(words.term).nonzero()[0], code_points(words.text)
        first, exact = factorise(span_keys(self._codes, words.start[at], words.end[at]))
        texts = [words.text[words.start[token] : words.end[token]] for token in at[first].tolist()]
        if not profile(words.language).dotless_i:  # there an analyzer lowers I to ı
            texts = [text.lower() if text.isascii() else text for text in texts]
        term_of = dict(zip(texts, words.term[at[first]].tolist(), strict=True))
        number = {word: n for n, word in enumerate(term_of)}
        spelling = np.array([number[text] for text in texts], np.intp).take(exact)
        order, uses = spelling.argsort(), np.bincount(spelling).tolist()
        self._words, self._at = words, at.take(order)  # a run for each spelling
        self._hits = words.bounds.searchsorted(at, "right").take(order) - 1
        runs = starmap(slice, pairwise([0, *accumulate(uses)]))
        self._runs = dict(zip(term_of, runs, strict=True))

        spellings = defaultdict(list)
        for word in sorted(term_of, key=lambda word: (-uses[number[word]], word)):
            is_private = discreet and len({*words.original[self.containing(word)].tolist()}) < 2
            if not is_private and word[-1] not in "+#":  # an index reads C++ as C
                spellings[term_of[word]].append(word)
        self.rules = [_rules(own, spellings) for own in chosen]

    def containing(self, word: str) -> Ints:
        return self._hits[self._runs[word]]

    def standing_alone(self, word: str) -> Ints:
        """The hits in which any usual analyzer reads this spelling as one word."""
        return self.containing(word)[self._stands_alone[self._runs[word]]]

    @cached_property
    def _stands_alone(self) -> Flags:
        """The standard analyzer keeps "node.js" and "don't" whole, and may pair a lone kanji."""
        words, codes = self._words, self._codes
        start, end = words.start.take(self._at), words.end.take(self._at)
        after = end + _IS_PUNCTUATION.take(codes.take(end), mode="clip")
        is_apart = _IS_SEPARATOR.take(codes.take([start - 1, after]), mode="clip")
        flags: Flags = is_apart.all(axis=0) | (words.script[self._at] == HAN) & (end - start > 1)
        return flags


def _choose_terms(
    members: Sequence[Ints], parents: Sequence[int], words: ListWords, discreet: bool
) -> list[dict[int, float]]:
    """For each cluster, the terms with the highest df · precision³, and their precision.

    That is the cluster's share of a term's hits in its parent, or else in the list.
    """
    counts, original = words.counts, words.original
    table = shared = _frequencies(counts, members)
    if (original != np.arange(len(original))).any():  # a word needs two hits that are no copies
        kept = [each[np.unique(original[each], return_index=True)[1]] for each in members]
        # A cluster of nothing but copies still gets words, so that it finds the further copies.
        kept = [k if len(k) > 1 or discreet else m for k, m in zip(kept, members, strict=True)]
        shared = table * (_frequencies(counts, kept) >= 2)
    at = (shared.data >= 2).nonzero()[0]
    cluster, term, inside = row_numbers(shared)[at], shared.indices[at], shared.data[at]
    around, parent = df_of(counts).take(term), np.take(parents, cluster)
    if len(inner := (parent >= 0).nonzero()[0]):
        around[inner] = table.sorted_indices()[parent[inner], term[inner]]
    prior = _PRIOR * max(counts.nnz / len(original) / _SHORT_TEXT, 1) ** _LENGTH_POWER
    precision = inside / (around + prior)
    best = best_in_each(cluster, inside * precision**3 * (precision >= _PAIRED), _WORDS)
    chosen: list[dict[int, float]] = [{} for _ in members]
    for cell in best[precision[best] >= _PAIRED].tolist():
        chosen[cluster[cell]][term.item(cell)] = precision.item(cell)
    return chosen


def _frequencies(counts: csr_array, members: Sequence[Ints]) -> csr_array:
    """How many members of each cluster have each term."""
    cells, lengths = spans(counts.indptr, np.concatenate(members))
    bounds = np.append(0, lengths.cumsum()).take([0, *accumulate(map(len, members))])
    return count_terms(bounds, counts.indices[cells].astype(np.intp), cells >= 0, counts.shape[1])


def _rules(terms: dict[int, float], spellings: dict[int, list[str]]) -> Rules:
    """A precise word counts alone, and the others in pairs: one from each half of them."""
    alone: list[str] = []
    paired = []
    for term, precision in terms.items():
        if precision >= _ALONE:
            alone += spellings[term][:_SPELLINGS]
        elif spellings[term]:
            paired.append(spellings[term][:_SPELLINGS])
    rules = [[alone]] if alone else []
    if len(paired) > 1:
        rules.append([[*chain(*paired[::2])], [*chain(*paired[1::2])]])
    return rules
