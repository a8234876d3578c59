"""Decides which phrase may be a label, and how it is spelt."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.attachments import Attachments
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.language import stem
from unbury.core.text.matching import contains
from unbury.core.text.stop_words import ARTICLES, listed, stop_words, weak_words

_DENIED = -2  # stands for a negation among a label's terms
_PARTICLES = listed("particles")
_SPELLINGS = 12  # occurrences that vote on a label's spelling
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_HALF_SYLLABLE = re.compile("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|[\u0e40-\u0e44]$")  # in Thai


@dataclass(frozen=True)
class Part:
    """A phrase that may be a label, or one of a label's parts."""

    text: str
    terms: list[int]  # its content terms
    numbers: list[int]  # its terms such as the year in "Office 2007"
    meaning: frozenset[int]  # those that are not the query's, and _DENIED

    @property
    def is_denied(self) -> bool:
        return _DENIED in self.meaning


class LabelRules:
    """Hands out one result's labels: none banned, none twice, none that says nothing.

    Each is in a spelling that two hits have. `discreet` says that there is no exception to that.
    """

    def __init__(
        self, analysed: AnalysedHits, banned: Sequence[str], discreet: bool = False
    ) -> None:
        self.discreet = discreet
        self.spellings = SharedSpellings(analysed.terms.tokens)
        self.terms_of: dict[str, list[int]] = {}  # each part that was handed out
        self._terms = terms = analysed.terms
        self._tuning = analysed.tuning
        self.attachments = Attachments(terms)
        self._is_bound = np.bincount(self.attachments.bound_terms(), None, len(terms.words)) > 0
        in_query = analysed.in_query.take(analysed.classes.of_term)
        self._query = frozenset(in_query.nonzero()[0].tolist())
        self._banned = [phrase for phrase in terms.find(banned) if min(phrase, default=-1) >= 0]
        # A ban on a label of several parts is one on that whole label.
        self._taken: set[frozenset[int] | str] = {ban.casefold() for ban in banned if JOINT in ban}
        # Only the long English list holds many nouns, such as "computer".
        self._empty = [ARTICLES] + [
            stop_words(language) if language == "english" else weak_words(language)
            for language in (terms.language, *terms.other_languages)
        ]
        # A memoryview hands out single numbers several times faster than its array.
        self._term, self._content = terms.term.data, terms.content.data
        self._is_number = terms.is_number.data
        self._start, self._end = terms.tokens.start.data, terms.tokens.end.data

    def weak(self, numbers: Ints) -> Flags:
        """Which of these terms are too common in the language to say much."""
        weak = self._terms.apply(weak_words(self._terms.language).__contains__, numbers, bool)
        for language in self._terms.other_languages:
            weak |= self._terms.apply(weak_words(language).__contains__, numbers, bool)
        weak &= ~self._is_bound.take(numbers)
        return weak

    def offer(self, occurrences: Ints, size: int, any_spelling: bool = False) -> Part | None:
        """None if the phrase holds something banned or says nothing."""
        if not (spelt := self._commonest(occurrences[:_SPELLINGS], size, any_spelling)):
            return None
        text, first, size, is_denied = spelt
        terms = [self._term[token] for token in range(first, first + size) if self._content[token]]
        meaning = frozenset(terms) - self._query
        is_acronym = 2 <= len(text) <= 3 and text.isupper()  # "EU" is a Portuguese pronoun too
        says_nothing = all(map(self.is_empty, meaning)) and not is_acronym
        if not meaning or says_nothing or self.is_banned(first, size):
            return None
        numbers = [self._term[t] for t in range(first, first + size) if self._is_number[t]]
        return Part(text, terms, numbers, meaning | {_DENIED} if is_denied else meaning)

    def is_free(self, *parts: Part) -> bool:
        return self._taken.isdisjoint(_marks(parts))

    def take(self, *parts: Part) -> str:
        """The label of these parts. It is taken from then on."""
        self._taken.update(_marks(parts))
        self.terms_of |= {part.text: part.terms + part.numbers for part in parts}
        return JOINT.join(part.text for part in parts)

    def reserve(self, labels: Sequence[str]) -> None:
        """Takes labels that were given out before, in any inflection."""
        is_content = self._terms.df > 0
        for label, terms in zip(labels, self._terms.find(labels), strict=True):
            meaning = frozenset(term for term in terms if term < 0 or is_content[term])
            self._taken |= {meaning - self._query, label.casefold()}

    def fork(self) -> "LabelRules":
        """The same rules, but what they hand out stays free here."""
        twin = copy(self)
        twin._taken = set(self._taken)
        return twin

    def take_placeholder(self, number: int) -> str:
        """A label for a group that has no words to be named by."""
        while f"group {number}" in self._taken:
            number += 1
        self._taken.add(f"group {number}")
        return f"Group {number}"

    def is_empty(self, term: int) -> bool:
        """Whether the term alone says nothing of a subject."""
        word = self._terms.words[term]
        if word.removesuffix("s") in _PARTICLES or any(word in empty for empty in self._empty):
            return True
        return not self._is_bound[term] and _is_vague(word, self._terms.language)

    def is_banned(self, first: int, size: int) -> bool:
        words = self._terms.term[first : first + size].tolist()
        return any(contains(words, phrase) for phrase in self._banned)

    def _commonest(
        self, occurrences: Ints, size: int, any_spelling: bool
    ) -> tuple[str, int, int, bool] | None:
        """The phrase as most hits spell it, its first token and size there, and if it is denied."""
        tokens = self._terms.tokens
        spans = [(first, first + size - 1) for first in occurrences.tolist()]
        if tokens.paired and max(tokens.script[token] for token in spans[0]) >= HIRAGANA:
            ends = self._complete(occurrences, -1), self._complete(occurrences + size - 1, 1)
            spans = list(zip(ends[0].tolist(), ends[1].tolist(), strict=True))
        spans, is_denied = self.attachments.extend(spans)
        spellings = [tokens.text[self._start[first] : self._end[last]] for first, last in spans]
        commonest = sorted(dict.fromkeys(spellings), key=spellings.count, reverse=True)
        if size > 1 and self._terms.cuts:
            commonest.sort(key=lambda each: " " not in each)  # "rail strike" before "RailStrike"
        if self._terms.language == "hebrew" and 2 * spellings.count(commonest[0]) <= len(spans):
            commonest.sort(key=len)  # without a prefix that most hits lack
        for spelling in commonest:
            is_shared = any_spelling or spellings.count(spelling) >= 2
            shown = spelling if is_shared else self.spellings.of(spelling)
            if not shown and spelling.replace(" ", "").lower() in map(
                str.lower, {*spellings} - {spelling}
            ):
                shown = spelling.lower()  # another hit has it as one word, as in a hashtag
            if shown:
                first, last = spans[spellings.index(spelling)]
                shown = _HALF_SYLLABLE.sub("", shown) if tokens.paired else shown
                return " ".join(shown.split()), first, last - first + 1, is_denied
        return None

    def _complete(self, ends: Ints, step: int) -> Ints:
        """Character pairs know no word ends, so go on for as long as most occurrences agree."""
        tokens, term = self._terms.tokens, self._terms.term
        for _ in range(_LONGEST_COMPLETION):
            beside = (ends + step).clip(0, len(term) - 1)
            left, right = np.minimum(ends, beside), np.maximum(ends, beside)
            overlaps = (tokens.start[right] < tokens.end[left]) & (left < right)
            overlaps &= self._terms.content[beside]
            votes = Counter(term[beside[overlaps]].tolist()).most_common(1)
            if not votes or votes[0][1] < max(2, self._tuning.completion_share * len(ends)):
                break
            ends = np.where(overlaps & (term[beside] == votes[0][0]), beside, ends)
        return ends


def _marks(parts: Sequence[Part]) -> tuple[frozenset[int], str]:
    """Two labels are the same if either of these is."""
    meaning = frozenset(term for part in parts for term in part.meaning)
    return meaning, JOINT.join(part.text for part in parts).casefold()


@lru_cache(20_000)
def _is_vague(word: str, language: str) -> bool:
    return stem([word], language)[0] in _vague_stems(language)


@cache
def _vague_stems(language: str) -> frozenset[str]:
    words = tomllib.loads(Path(__file__).with_name("vague.toml").read_text("utf-8"))
    return frozenset(stem(words.get(language, "").split(), language))
