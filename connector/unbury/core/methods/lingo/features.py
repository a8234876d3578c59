"""Lingo's feature extraction: frequent terms with their synonyms, and complete phrases."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import (
    Flags,
    Floats,
    Ints,
    commonest,
    df_of,
    pattern_of,
    ranges,
    spans,
    with_values,
)
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.loops import count_terms
from unbury.core.methods.lingo.links import Link, wordnet_links
from unbury.core.space.loops import weigh
from unbury.core.space.lsi import idf
from unbury.core.text.phrases import MAX_WORDS, Phrases, find_phrases
from unbury.core.text.terms import Terms

_EXPANDED = 1_500  # the commonest terms, which WordNet is asked about
_PHRASES = 1_500
_FEATURES = 800  # the commonest terms
_WEAK_WORD = 0.2  # what is left of the weight of a word that says little


@dataclass(frozen=True)
class Features:
    """The matrices have a row for each hit and a column for each feature."""

    column: Ints  # of each term, or -1
    weights: Floats
    vectors: csr_array  # the term-document matrix, in unit rows
    literal: csr_array  # 1 if the hit contains the term itself
    strength: csr_array  # 1 if it does, or else the quality of the links that lead there
    links: list[Link]


@dataclass(frozen=True)
class Candidates:
    """The terms and phrases that may become labels."""

    occurrences: list[Ints]  # first tokens
    sizes: list[int]  # in tokens
    vectors: csr_array  # unit rows over the features

    def take(self, numbers: Ints) -> "Candidates":
        occurrences = [self.occurrences[number] for number in numbers]
        return Candidates(occurrences, [self.sizes[n] for n in numbers], self.vectors[numbers])


def find_features(analysed: AnalysedHits, rules: LabelRules, sample: Ints) -> Features:
    """Synonyms are added before rare terms are cut, or two that occur once each never meet."""
    terms, classes, tuning = analysed.terms, analysed.classes, analysed.tuning
    hits, bounds = terms.shape[0], terms.tokens.bounds
    kept = terms.content & ~analysed.in_query.take(classes.of_token)
    counts = count_terms(bounds, classes.of_token, kept, terms.shape[1])
    counts.sort_indices()
    df = df_of(counts)
    common = commonest(df, 1, _EXPANDED)
    is_weak = rules.weak(common)
    weak = common[is_weak]

    links: list[Link] = []
    if classes.lexicon:
        read, weights = counts[sample], _weights(df, weak, hits)
        sources = np.sort(common[~is_weak])
        links = wordnet_links(classes, classes.lexicon, sources, read, weigh(read, weights), tuning)
    size = max([terms.shape[1], *(link.target + 1 for link in links)])
    counts.resize(hits, size)
    present = pattern_of(counts)
    strength = present + present @ _as_matrix(links, size)

    weights = _weights(df_of(strength), weak, hits)
    chosen = weights.nonzero()[0]
    column = np.full(size, -1)
    column[chosen] = np.arange(len(chosen))
    strength, weights = strength[:, chosen].minimum(1), weights.take(chosen)
    literal = count_terms(bounds, terms.term, kept & (classes.of_token == terms.term), size)
    # weigh() takes 1 + log of a count, so this makes a linked term weigh its link's quality.
    counts = counts[:, chosen].maximum(with_values(strength, np.exp(strength.data - 1)))
    vectors = weigh(counts, weights)
    return Features(column, weights, vectors, pattern_of(literal[:, chosen]), strength, links)


def _as_matrix(links: list[Link], size: int) -> csr_array:
    """The qualities, with a row for each source and a column for each target."""
    cells = [link.source for link in links], [link.target for link in links]
    return csr_array(([link.quality for link in links], cells), (size, size), np.float32)


def _weights(df: Ints, weak: Ints, hits: int) -> Floats:
    """The idf of each frequent term, and 0 for the rest."""
    frequent = commonest(df, 2, _FEATURES)
    weights = np.zeros(len(df), np.float32)
    weights[frequent] = idf(df[frequent], hits)
    weights[weak] *= _WEAK_WORD
    return weights


def find_candidates(classes: SynonymClasses, features: Features, sample: Ints) -> Candidates:
    terms = classes.terms
    tokens, _ = spans(terms.tokens.bounds, sample)
    tokens = tokens[terms.content[tokens]]
    column = np.where(terms.content, features.column.take(classes.of_token), -1)
    # A term is spelt by its own tokens: "NYC" not by those of its synonym "New York".
    first = tokens[(column[tokens] >= 0) & (classes.of_token[tokens] == terms.term[tokens])]
    words = find_phrases(
        terms, terms.term, first, np.ones_like(first), np.zeros_like(first), least=1
    )
    first = tokens[terms.df.take(terms.term[tokens]) >= 2]
    first, sizes = first.repeat(MAX_WORDS - 1), np.tile(np.arange(2, MAX_WORDS + 1), len(first))
    phrases = find_phrases(terms, terms.term, first, sizes, np.zeros_like(first))
    chosen = commonest(phrases.df * _complete(terms, phrases), 2, _PHRASES)

    occurrences = [*map(words.occurrences, range(len(words.size)))]
    occurrences += map(phrases.occurrences, chosen.tolist())
    sizes = np.concatenate([words.size, phrases.size[chosen]])
    for entry, *synonyms in classes.own:  # a user's phrase is frequent through its synonyms
        if synonyms and 1 < len(entry.terms) <= MAX_WORDS and entry.content[0] == entry.terms[0]:
            occurrences.append(entry.starts)
            sizes = np.append(sizes, len(entry.terms))
    first = np.array([tokens[0] for tokens in occurrences], np.intp)
    columns = column[ranges(first, sizes)]
    at = (columns >= 0).nonzero()[0]
    bounds = at.searchsorted(np.append(0, sizes.cumsum()))
    in_label = pattern_of(count_terms(bounds, columns[at], at >= 0, len(features.weights)))
    return Candidates(occurrences, sizes.tolist(), weigh(in_label, features.weights))


def _complete(terms: Terms, phrases: Phrases) -> Flags:
    """False for a phrase that always has the same content word before it, or after it."""
    complete = np.ones(len(phrases.size), bool)
    content = terms.content.nonzero()[0]
    before = content.searchsorted(phrases.first) - 1
    after = content.searchsorted(phrases.first + phrases.size.repeat(phrases.df))
    for place in (before, after) if len(complete) else ():
        beside = content.take(place, mode="clip")
        is_there = (place >= 0) & (place < len(content))
        is_there &= terms.tokens.run[beside] == terms.tokens.run[phrases.first]
        word = np.where(is_there, terms.term[beside], -1)
        least = np.minimum.reduceat(word, phrases.bounds[:-1])
        complete &= (least < 0) | (least != np.maximum.reduceat(word, phrases.bounds[:-1]))
    return complete
