"""Decides which phrase may be a label."""

import tomllib
from collections.abc import Sequence
from copy import copy
from functools import cache, lru_cache
from pathlib import Path

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.labels.attachments import Attachments
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.speller import Part, Speller
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text.language import stem
from unbury.core.text.matching import contains
from unbury.core.text.stop_words import ARTICLES, listed, stop_words, weak_words

_PARTICLES = listed("particles")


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
        self.attachments = Attachments(terms)
        self._speller = Speller(analysed, self.spellings, self.attachments)
        self._is_bound = self.attachments.bound_terms()
        self._in_query = analysed.in_query.take(analysed.classes.of_term)
        self._banned = [phrase for phrase in terms.find(banned) if min(phrase, default=-1) >= 0]
        # A ban on a label of several parts is one on that whole label.
        self._taken: set[frozenset[int] | str] = {ban.casefold() for ban in banned if JOINT in ban}
        self._language, self._empty = terms.language, _empty(terms.language, terms.other_languages)

    def weak(self, numbers: Ints) -> Flags:
        """Which of these terms are too common in the language to say much."""
        weak = self._terms.apply(weak_words(self._terms.language).__contains__, numbers, bool)
        for language in self._terms.other_languages:
            weak |= self._terms.apply(weak_words(language).__contains__, numbers, bool)
        weak &= ~self._is_bound.take(numbers)
        return weak

    def offer(self, occurrences: Ints, size: int, any_spelling: bool = False) -> Part | None:
        """None if the phrase holds something banned or says nothing."""
        if not (
            len(occurrences) and (part := self._speller.spell(occurrences, size, any_spelling))
        ):
            return None
        is_acronym = 2 <= len(part.text) <= 3 and part.text.isupper()  # "EU" is a pronoun too
        words = [term for term in part.meaning if term >= 0]
        if not words or (not is_acronym and all(map(self.is_empty, words))):
            return None
        return None if self._banned and self.is_banned(part.first, part.size) else part

    def is_free(self, *parts: Part) -> bool:
        return self._taken.isdisjoint(_marks(parts))

    def take(self, *parts: Part) -> str:
        """The label of these parts. It is taken from then on."""
        self._taken.update(_marks(parts))
        for part in parts:
            self.terms_of[part.text] = part.terms + part.numbers
        return JOINT.join([part.text for part in parts])

    def reserve(self, labels: Sequence[str]) -> None:
        """Takes labels that were given out before, in any inflection."""
        means = (self._terms.df > 0) & ~self._in_query
        for label, terms in zip(labels, self._terms.find(labels), strict=True):
            meaning = frozenset(term for term in terms if term < 0 or means[term])
            self._taken |= {meaning, label.casefold()}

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
        return word in self._empty or (_is_vague(word, self._language) and not self._is_bound[term])

    def is_banned(self, first: int, size: int) -> bool:
        words = self._terms.term[first : first + size].tolist()
        return any(contains(words, phrase) for phrase in self._banned)


def _marks(parts: Sequence[Part]) -> tuple[frozenset[int], str]:
    """Two labels are the same if either of these is."""
    meaning, text = parts[0].meaning, parts[0].text
    for part in parts[1:]:
        meaning, text = meaning | part.meaning, text + JOINT + part.text
    return meaning, text.casefold()


@lru_cache(32)
def _empty(language: str, others: frozenset[str]) -> frozenset[str]:
    """Only the long English list holds many nouns, such as "computer"."""
    lists = (stop_words(n) if n == "english" else weak_words(n) for n in (language, *others))
    return ARTICLES.union(_PARTICLES, [particle + "s" for particle in _PARTICLES], *lists)


@lru_cache(20_000)
def _is_vague(word: str, language: str) -> bool:
    return stem([word], language)[0] in _vague_stems(language)


@cache
def _vague_stems(language: str) -> frozenset[str]:
    words = tomllib.loads(Path(__file__).with_name("vague.toml").read_text("utf-8"))
    return frozenset(stem(words.get(language, "").split(), language))
