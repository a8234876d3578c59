"""Chooses the words that set each cluster's members apart from the hits around them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, run_starts
from unbury.core.filters.dsl import Rules
from unbury.core.filters.loops import best_terms, spelling_keys
from unbury.core.text.characters import HAN
from unbury.core.text.language import profile
from unbury.core.text.markup import BREAK
from unbury.results import Cluster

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


class ChosenWords:
    """Each cluster's rules, and the ranks of the hits that contain each of their words.

    The standard analyzer does not stem, so a word stands for its commonest spellings in the list.
    """

    def __init__(self, topics: Sequence[Cluster], analysed: AnalysedHits, discreet: bool) -> None:
        clusters = [*topics, *(child for topic in topics for child in topic.children)]
        parents = [-1] * len(topics) + [n for n, topic in enumerate(topics) for _ in topic.children]
        chosen = _choose_terms(clusters, parents, analysed, discreet)
        terms, tokens = analysed.terms, analysed.terms.tokens
        is_chosen = np.zeros(len(terms.df), bool)
        is_chosen[[term for own in chosen for term, _ in own]] = True
        at = is_chosen.take(terms.term).nonzero()[0]
        lower_ascii = not profile(terms.language).dotless_i  # there an analyzer lowers I to ı
        keys = spelling_keys(tokens.codes, tokens.start.take(at), tokens.end.take(at), lower_ascii)
        order = keys.argsort()
        self._tokens, self._at = tokens, at.take(order)  # one run for each spelling
        self._ranks = tokens.hit.take(self._at) + 1

        starts = run_starts(keys.take(order)).nonzero()[0]
        first, ranks = self._at.take(starts), self._ranks.tolist()
        runs = map(slice, starts.tolist(), [*starts[1:].tolist(), None])
        self._runs: dict[str, slice] = {}
        self.containing: dict[str, list[int]] = {}
        spellings = defaultdict(list)
        sources = analysed.original.tolist() if discreet else []
        texts = tokens.slices(tokens.text, first)
        for text, term, run in zip(texts, terms.term.take(first).tolist(), runs, strict=False):
            is_private = discreet and len({sources[rank - 1] for rank in ranks[run]}) < 2
            if not is_private and text[-1] not in "+#":  # an index reads C++ as C
                word = text.lower() if lower_ascii and text.isascii() else text
                self._runs[word], self.containing[word] = run, ranks[run]
                spellings[term].append(word)
        for words in spellings.values():
            if len(words) > 1:
                words.sort(key=lambda word: (-len({*self.containing[word]}), word))
                del words[_SPELLINGS:]
        self.rules = {c.id: _rules(own, spellings) for c, own in zip(clusters, chosen, strict=True)}

    def standing_alone(self, word: str) -> list[int]:
        """The ranks of the hits in which any usual analyzer reads this spelling as one word."""
        run = self._runs[word]
        return list(self._ranks[run][self._stands_alone[run]].tolist())

    @cached_property
    def _stands_alone(self) -> Flags:
        """The standard analyzer keeps "node.js" and "don't" whole, and may pair a lone kanji."""
        tokens = self._tokens
        start, end = tokens.start.take(self._at), tokens.end.take(self._at)
        after = end + _IS_PUNCTUATION.take(tokens.codes.take(end), mode="clip")
        is_apart = _IS_SEPARATOR.take(tokens.codes.take([start - 1, after]), mode="clip")
        flags: Flags = is_apart.all(axis=0) | (tokens.script[self._at] == HAN) & (end - start > 1)
        return flags


def _choose_terms(
    clusters: Sequence[Cluster], parents: Sequence[int], analysed: AnalysedHits, discreet: bool
) -> list[list[tuple[int, float]]]:
    """A sub-topic is compared with its parent, and a topic with the whole list."""
    tallies, hits = analysed.terms.tallies, len(analysed.original)
    bounds = np.array([0, *accumulate(len(cluster.ranks) for cluster in clusters)])
    members = np.fromiter(chain(*(cluster.ranks for cluster in clusters)), np.intp, bounds[-1]) - 1
    documents = analysed.original.take(members)
    if not discreet and len(analysed.distinct) < hits:
        # A cluster of nothing but copies still gets words, so that it finds the further copies.
        is_single = np.minimum.reduceat(documents, bounds[:-1]) == np.maximum.reduceat(
            documents, bounds[:-1]
        )
        documents = np.where(is_single.repeat(np.diff(bounds)), members, documents)
    prior = _PRIOR * max(len(tallies.term) / hits / _SHORT_TEXT, 1) ** _LENGTH_POWER
    return best_terms(
        tallies, members, documents, bounds, np.array(parents), prior, _PAIRED, _WORDS
    )


def _rules(terms: list[tuple[int, float]], spellings: dict[int, list[str]]) -> Rules:
    """A precise word counts alone, and the others in pairs: one from each half of them."""
    alone: list[str] = []
    paired = []
    for term, precision in terms:
        if precision >= _ALONE:
            alone += spellings[term]
        elif spellings[term]:
            paired.append(spellings[term])
    rules = [[alone]] if alone else []
    if len(paired) > 1:
        rules.append([[*chain(*paired[::2])], [*chain(*paired[1::2])]])
    return rules
