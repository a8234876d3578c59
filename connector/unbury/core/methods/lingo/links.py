"""Contextual Lingo's Algorithm 1: a hit with a word also counts for the word's synonyms."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, pattern_of, row_numbers
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.text.keys import WordTable
from unbury.core.text.stop_words import listed
from unbury.core.tuning import Tuning

_NAME_HITS = 3  # in fewer, a capital may be a heading's
_NOISE = 0.01  # a mean cosine between hits that is no evidence

# The word before tells a part of speech: "the book", "to book".
_CUES = WordTable(
    dict.fromkeys(listed("before_noun"), 1) | dict.fromkeys(listed("before_verb"), -1)
)
_PARTS = {1: "na", 0: "nvar", -1: "v"}


@dataclass(frozen=True)
class Link:
    """A hit that contains the source also counts for the target, this much."""

    source: int
    target: int  # a term; from len(terms.words) up, a synonym that no hit contains
    quality: float
    text: str  # for explanations


@dataclass(frozen=True)
class _Reading:
    """One likely sense of a word."""

    synset: int
    share: float
    lemma: str
    hypernyms: tuple[int, ...]
    words: int  # in the synset


def wordnet_links(
    classes: SynonymClasses,
    lexicon: Lexicon,
    sources: Ints,
    counts: csr_array,
    vectors: csr_array,
    tuning: Tuning,
) -> list[Link]:
    """The links among these terms. `vectors` has a unit row of term weights for each hit."""
    is_name = classes.is_name & (classes.terms.df >= _NAME_HITS)
    sources = sources[~is_name[sources]]
    meant_by: dict[int, dict[int, _Reading]] = {}
    words = classes.terms.words
    for term, part in zip(
        sources.tolist(), _parts_of_speech(classes)[sources].tolist(), strict=True
    ):
        for reading in _readings(lexicon, words[term], _PARTS[part], tuning):
            meant_by.setdefault(reading.synset, {})[term] = reading

    likely: dict[tuple[int, int], Link] = {}

    def propose(source: int, target: int, quality: float, text: str) -> None:
        known = likely.get((source, target))
        if source != target and quality >= (known.quality if known else tuning.link_quality):
            likely[source, target] = Link(source, target, quality, text)

    for readings in meant_by.values():
        if len(readings) > 1:
            for (term, one), (other, two) in permutations(readings.items(), 2):
                text = " = ".join(sorted([one.lemma, two.lemma]))
                propose(term, other, one.share * two.share, text)
        for term, one in readings.items():
            for hypernym in one.hypernyms:
                for other, two in meant_by.get(hypernym, {}).items():
                    quality = one.share * two.share * tuning.hypernym_quality
                    propose(term, other, quality, f"{one.lemma} → {two.lemma}")

    pairs = np.array([*likely], np.intp).reshape(-1, 2)
    fits = _fit_to_context(pairs, counts, vectors).tolist()
    links = {
        pair: Link(*pair, link.quality * fit, link.text)
        for (pair, link), fit in zip(likely.items(), fits, strict=True)
        if link.quality * fit >= tuning.link_quality
    }
    return [*links.values(), *_unseen_synonyms(meant_by, links, len(words))]


def _unseen_synonyms(
    meant_by: dict[int, dict[int, _Reading]], links: dict[tuple[int, int], Link], first: int
) -> list[Link]:
    """One new feature for the words of a synset that no hit contains, if two terms lead there."""
    unseen: list[Link] = []
    for number, readings in enumerate(meant_by.values(), first):
        if len(readings) < 2:
            continue
        pairs = (links.get(pair) for pair in permutations(readings, 2))
        unseen += {
            link.source: Link(link.source, number, link.quality, link.text)
            for link in pairs
            if link and readings[link.source].words > len(readings)
        }.values()
    return unseen


def _parts_of_speech(classes: SynonymClasses) -> Ints:
    """For each term, a key of _PARTS: what most of the words before it speak for."""
    terms = classes.terms
    cues = _CUES.of(terms.key)
    votes = cues.take(terms.term[:-1]) * terms.tokens.joined[1:]
    parts: Ints = np.sign(np.bincount(terms.term[1:], votes, len(cues))).astype(np.intp)
    return parts


@lru_cache(50_000)
def _readings(lexicon: Lexicon, word: str, parts: str, tuning: Tuning) -> list[_Reading]:
    """The shares are among the senses in these parts of speech, if the word has any."""
    senses = lexicon.senses(word) if len(word) > 2 else ()
    fitting = [sense for sense in senses if sense.part_of_speech in parts] or senses
    total = sum(sense.share for sense in fitting)
    readings = []
    for sense in fitting:
        # A rarer sense must be near the main one: a designer is a person in both, but Java is
        # an island first, and so no coffee.
        is_near = lexicon.field(sense.synset) == lexicon.field(fitting[0].synset)
        if (share := sense.share / total) >= tuning.link_quality and is_near:
            synset = lexicon.synset(sense.synset)
            # A verb's hypernym, such as "change" or "move", says nothing about a topic.
            above = tuple(synset.hypernyms) if sense.part_of_speech == "n" else ()
            lemma = lexicon.spelling(sense)
            readings.append(_Reading(sense.synset, share, lemma, above, len(synset.words)))
    return readings


def _fit_to_context(pairs: Ints, counts: csr_array, vectors: csr_array) -> Floats:
    """From 0 to 1: are the hits of two words as like each other as each word's own hits are?

    Hits on Java that share "code" and hits on coffee that share "beans" fit badly. Hits that
    share nothing either way are no evidence, and fit.
    """
    words, place = np.unique(pairs, return_inverse=True)
    containing = pattern_of(counts[:, words]).T.tocsr()
    size = np.maximum(np.diff(containing.indptr), 1)
    sums, squares = containing @ vectors, vectors * vectors
    sums.data[sums.indices == words.take(row_numbers(sums))] = 0  # a word is not its own context
    alone = containing @ squares.sum(axis=1) - squares.sum(axis=0).take(words)
    within = ((sums * sums).sum(axis=1) - alone) / (size * (size - 1)).clip(1)
    one, two = place.reshape(-1, 2).T
    across = (sums[one] * sums[two]).sum(axis=1) / (size[one] * size[two])
    fit: Floats = (across + _NOISE) / (np.maximum(within[one], within[two]).clip(0) + _NOISE)
    return fit.clip(0, 1)
