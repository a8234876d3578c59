"""Decides which phrase may be a label, and how it is spelt."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.attachments import Attachments
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.matching import contains, is_shared_spelling
from unbury.core.text.stop_words import ARTICLES, stop_words, weak_words

_DENIED = -2  # stands for a negation among a label's terms
_SPELLINGS = 12  # occurrences that vote on a label's spelling
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_HALF_SYLLABLE = re.compile("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|[\u0e40-\u0e44]$")  # in Thai


class LabelRules:
    """Hands out one result's labels: none banned, none twice, none that only repeats the query.

    If `discreet`, it also hands out no spelling that only one hit has.
    """

    def __init__(
        self, analysed: AnalysedHits, banned: Sequence[str], discreet: bool = False
    ) -> None:
        self.discreet = discreet
        self._terms = terms = analysed.terms
        self._tuning = analysed.tuning
        self._attachments = Attachments(terms)
        self._is_bound = np.bincount(self._attachments.bound_terms(), None, len(terms.words)) > 0
        in_query = analysed.in_query.take(analysed.classes.of_term)
        self._query = frozenset(in_query.nonzero()[0].tolist())
        self._banned = [phrase for phrase in terms.find(banned) if min(phrase, default=-1) >= 0]
        self._taken: set[frozenset[int] | str] = set()
        # Only the long English list holds many nouns, such as "computer".
        self._empty = [ARTICLES] + [
            stop_words(language) if language == "english" else weak_words(language)
            for language in (terms.language, *terms.other_languages)
        ]
        # A memoryview hands out single numbers several times faster than its array.
        self._term, self._content = terms.term.data, terms.content.data
        self._start, self._end = terms.tokens.start.data, terms.tokens.end.data

    def weak(self, numbers: Ints) -> Flags:
        """Which of these terms are too common in the language to say much."""
        weak = self._terms.apply(weak_words(self._terms.language).__contains__, numbers, bool)
        for language in self._terms.other_languages:
            weak |= self._terms.apply(weak_words(language).__contains__, numbers, bool)
        weak &= ~self._is_bound.take(numbers)
        return weak

    def may_quote(self, spelling: str) -> bool:
        return not self.discreet or is_shared_spelling(self._terms.tokens, spelling)

    def is_denied(self, occurrences: Ints, size: int) -> bool:
        return _DENIED in self._read(occurrences, size)[1]

    def content_terms(self, first: int, size: int) -> list[int]:
        return [self._term[token] for token in range(first, first + size) if self._content[token]]

    def offer(self, occurrences: Ints, size: int) -> str | None:
        """The phrase's spelling; None if it holds something banned or says nothing."""
        return self._read(occurrences, size)[0]

    def take(self, occurrences: Ints, size: int) -> str | None:
        """The same, and None if it has been taken. It is taken from then on."""
        label, meaning = self._read(occurrences, size)
        if not label or meaning in self._taken or label.casefold() in self._taken:
            return None
        self._taken |= {meaning, label.casefold()}
        return label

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

    def _read(self, occurrences: Ints, size: int) -> tuple[str | None, frozenset[int]]:
        if not (spelt := self._commonest(occurrences[:_SPELLINGS], size)):
            return None, frozenset()
        label, first, size, is_denied = spelt
        meaning = frozenset(self.content_terms(first, size)) - self._query
        words = [self._terms.words[term] for term in meaning]
        is_acronym = len(label) <= 3 and label.isupper()  # "EU" is a Portuguese pronoun too
        says_nothing = all(any(word in empty for empty in self._empty) for word in words)
        if not meaning or (says_nothing and not is_acronym) or self._is_banned(first, size):
            return None, meaning
        return label, meaning | {_DENIED} if is_denied else meaning

    def _is_banned(self, first: int, size: int) -> bool:
        words = self._terms.term[first : first + size].tolist()
        return any(contains(words, phrase) for phrase in self._banned)

    def _commonest(self, occurrences: Ints, size: int) -> tuple[str, int, int, bool] | None:
        """The phrase as most hits spell it, its first token and size there, and if it is denied."""
        tokens = self._terms.tokens
        spans = [(first, first + size - 1) for first in occurrences.tolist()]
        if tokens.paired and max(tokens.script[token] for token in spans[0]) >= HIRAGANA:
            ends = self._complete(occurrences, -1), self._complete(occurrences + size - 1, 1)
            spans = list(zip(ends[0].tolist(), ends[1].tolist(), strict=True))
        spans, is_denied = self._attachments.extend(spans)
        spellings = [tokens.text[self._start[first] : self._end[last]] for first, last in spans]
        commonest = sorted(dict.fromkeys(spellings), key=spellings.count, reverse=True)
        if size > 1 and self._terms.cuts:
            commonest.sort(key=lambda each: " " not in each)  # "rail strike" before "RailStrike"
        if self._terms.language == "hebrew" and 2 * spellings.count(commonest[0]) <= len(spans):
            commonest.sort(key=len)  # without a prefix that most hits lack
        if not (spelling := next(filter(self.may_quote, commonest), None)):
            return None
        first, last = spans[spellings.index(spelling)]
        spelling = _HALF_SYLLABLE.sub("", spelling) if tokens.paired else spelling
        return " ".join(spelling.split()), first, last - first + 1, is_denied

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
