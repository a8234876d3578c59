"""Finds the phrases that may name each group, and ranks them by a sum of five terms."""

from typing import NamedTuple

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, Keys, ranges
from unbury.core.labels.grammar import grammar_of, prominence, wholeness
from unbury.core.labels.keywords import Keywords
from unbury.core.labels.loops import keyword_spans, overlaps
from unbury.core.labels.rules import LabelRules
from unbury.core.loops import best_in_each
from unbury.core.text.phrases import Phrases, find_phrases

_LONGEST = 6  # words
_EXCLUSIVE = 0.4  # of a lone word's hits; with fewer in its group, it names the siblings as well


class Candidates(NamedTuple):
    """The lists and `hits` have an element for each candidate: by group, and then best first."""

    bounds: list[int]  # of each group's candidates
    occurrences: Ints  # the first token of each, for all the candidates
    hits: Keys  # a row of bits for those that hold it
    start: list[int]  # of its occurrences there
    end: list[int]
    size: list[int]  # in tokens
    score: list[float]  # a logarithm
    share: list[float]  # of all the members, that hold it
    is_noun_phrase: list[bool]
    nearness: list[float]  # its cosine with the group in the taught space


def rank_candidates(analysed: AnalysedHits, rules: LabelRules, keywords: Keywords) -> Candidates:
    tuning, groups = analysed.tuning, keywords.groups
    phrases = _find(analysed, keywords)
    words = _PhraseWords(analysed, keywords, phrases)
    hits = rules.coverage.table(words.required, words.bounds)
    group, width = phrases.owner, hits.shape[1]
    share = overlaps(hits.ravel(), groups.bits.ravel(), group, width) / groups.sizes.take(group)
    in_sample = overlaps(hits.ravel(), groups.sample_bits.ravel(), group, width)
    grammar, is_noun_phrase = grammar_of(analysed, rules, phrases)
    form = wholeness(analysed, phrases, in_sample) * prominence(analysed, phrases)

    with np.errstate(divide="ignore"):  # a factor of 0 rules a phrase out
        score = (
            np.log(words.distinctiveness(in_sample)) * tuning.keyword_weight
            + np.log(share) * tuning.truth_power
            + np.log(grammar)
            + np.log(form)
        )
        if tuning.exclusive_power:
            exclusive = np.minimum(_exclusiveness(keywords, hits, group) / _EXCLUSIVE, 1)
            score += np.log(np.where(phrases.size == 1, exclusive, 1)) * tuning.exclusive_power
    near = np.ones(len(score))
    if centres := keywords.centres:
        vectors = centres.of_phrases(words.counts, words.required, words.bounds)
        # Words that came after the teaching have no meaning, so their share stands in for it.
        literal = share * ~vectors.any(axis=1)
        near = literal + np.vecdot(vectors, centres.own.take(group, axis=0))
        apart = literal + np.vecdot(vectors, centres.apart.take(group, axis=0))
        score += tuning.nearness_weight * apart

    score[(groups.sizes < tuning.small_group).take(group) & words.may_be_chance()] = -np.inf
    best = best_in_each(group, score, tuning.candidates)
    best = best[score.take(best) > -np.inf]
    bounds = group.take(best).searchsorted(np.arange(len(groups.sizes) + 1)).tolist()
    places = phrases.bounds[:-1], phrases.bounds[1:], phrases.size
    columns = [each.take(best).tolist() for each in (*places, score, share, is_noun_phrase, near)]
    return Candidates(bounds, phrases.first, hits.take(best, axis=0), *columns)


def _exclusiveness(keywords: Keywords, hits: Keys, group: Ints) -> Floats:
    """Of a phrase's hits in the parent, the share in its group. It is low for a bank's "card"."""
    bits, parents = keywords.groups.bits, keywords.parents.take(group)
    everything = ~np.zeros_like(bits[:1])
    table, width = np.vstack([everything, bits]).ravel(), hits.shape[1]
    own, around = (overlaps(hits.ravel(), table, each + 1, width) for each in (group, parents))
    return own / np.maximum(around, 1)


def _find(analysed: AnalysedHits, keywords: Keywords) -> Phrases:
    """The keywords, and the phrases around the best of them, that two members have."""
    terms, word, groups = analysed.terms, analysed.classes.of_token, keywords.groups
    first, size, group = keyword_spans(
        word,
        terms.content,
        terms.tokens.joined,
        terms.tokens.bounds,
        groups.sample,
        groups.bounds,
        keywords.df_table.ravel(),
        keywords.rank_table.ravel(),
        analysed.tuning.anchor_keywords,
        _LONGEST,
    )
    return find_phrases(terms, word, first, size, group)


class _PhraseWords:
    """The words of all the phrases, end to end."""

    def __init__(self, analysed: AnalysedHits, keywords: Keywords, phrases: Phrases) -> None:
        terms, self._size = analysed.terms, phrases.size
        self._keywords, self._tuning = keywords, analysed.tuning
        self.bounds = np.append(0, phrases.size.cumsum())
        self._starts = self.bounds[:-1]
        tokens = ranges(phrases.first.take(phrases.bounds[:-1]), phrases.size)
        word, group = analysed.classes.of_token.take(tokens), phrases.owner.repeat(phrases.size)
        content, self._is_number = terms.content.take(tokens), terms.is_number.take(tokens)
        opening = word.take(self._starts).repeat(phrases.size)
        self.required = np.where(content | self._is_number, word, opening)  # no stop word is

        counts = content & (word != opening)  # a repeated word adds nothing
        counts[self._starts] = True
        self._place = keywords.places(group, word) * counts
        self._df = np.maximum(keywords.df_table[group, word], 1)
        self._in_query = analysed.in_query.take(word)
        self.counts = (counts & ~self._in_query).astype(np.float32)

    def distinctiveness(self, in_sample: Ints) -> Floats:
        """The sum of a phrase's keywords' scores, each less as fewer hold the phrase than it."""
        kept = np.minimum(in_sample.repeat(self._size) / self._df, 1)
        scores = self._keywords.scores.take(self._place) * kept**self._tuning.coverage_power
        has_query = np.logical_or.reduceat(self._in_query, self._starts)
        return np.add.reduceat(scores, self._starts) * (1 + self._tuning.query_gain * has_query)

    def may_be_chance(self) -> Flags:
        """A few hits must share a specific word, or a phrase with a keyword at either end."""
        is_specific = self._keywords.is_specific.take(self._place)
        counts = (self._place > 0) | self._in_query | self._is_number
        is_set_phrase = counts.take(self._starts) & counts.take(self.bounds[1:] - 1)
        is_set_phrase &= self._size > 1
        flags: Flags = ~(np.logical_or.reduceat(is_specific, self._starts) | is_set_phrase)
        return flags
