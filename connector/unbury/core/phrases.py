"""Finds repeated phrases, and decides which may be a label and how it is spelt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbury.core.arrays import Flags, Ints, run_starts, scramble
from unbury.core.text.characters import HAN
from unbury.core.text.language import weak_words
from unbury.core.text.terms import Terms
from unbury.limits import MAX_HITS

MAX_WORDS = 4
_SPELLINGS = 12  # occurrences that vote on a label's spelling
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_STEPS = np.arange(MAX_WORDS)
_MIX = scramble(np.arange(MAX_WORDS + 2)).view(np.int64) | 1
_HIT_BITS = MAX_HITS.bit_length()


@dataclass(frozen=True)
class Phrases:
    """Distinct phrases. Phrase p occurs at first[bounds[p] : bounds[p + 1]], once for each hit."""

    first: Ints  # tokens
    bounds: Ints
    size: Ints  # in tokens
    owner: Ints  # as given to find_phrases

    @property
    def frequency(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def occurrences(self, phrase: int) -> Ints:
        return self.first[self.bounds[phrase] : self.bounds[phrase + 1]]

    def tokens(self) -> Ints:
        """A row of MAX_WORDS tokens for each phrase; a short one repeats its last."""
        return _spread(self.first.take(self.bounds[:-1]), self.size)


def find_phrases(terms: Terms, first: Ints, size: Ints, owner: Ints, least: int = 2) -> Phrases:
    """Counts the hits that hold each of these spans of tokens, separately for each owner.

    A phrase crosses no punctuation, starts with a content word, and ends with one or a number.
    """
    last, run = first + size - 1, terms.tokens.run
    valid = (first >= 0) & (last < len(run)) & terms.content.take(first, mode="clip")
    valid &= run.take(first, mode="clip") == run.take(last, mode="clip")
    valid &= terms.may_end.take(last, mode="clip")
    at = valid.nonzero()[0]
    first, size, owner = first.take(at), size.take(at), owner.take(at)

    words = terms.term.take(_spread(first, size)) @ _MIX[:MAX_WORDS]
    key = (words + owner * _MIX[-2] + size * _MIX[-1]) >> _HIT_BITS << _HIT_BITS  # a hash
    key |= terms.tokens.hit.take(first)
    order = key.argsort(kind="stable")
    order = order[run_starts(key.take(order))]
    starts = run_starts(key.take(order) >> _HIT_BITS)
    phrase = starts.cumsum()
    frequent = np.bincount(phrase).take(phrase) >= least
    order, starts = order[frequent], starts[frequent]
    heads = order[starts]
    bounds = np.append(starts.nonzero()[0], len(order))
    return Phrases(first.take(order), bounds, size.take(heads), owner.take(heads))


def _spread(first: Ints, size: Ints) -> Ints:
    tokens: Ints = first[:, None] + np.minimum(_STEPS, size[:, None] - 1)
    return tokens


class LabelRules:
    """Hands out one result's labels: none banned, none twice, none that only repeats the query."""

    def __init__(self, terms: Terms, query_terms: Sequence[int], banned: Sequence[str]) -> None:
        self._terms = terms
        self._query = frozenset(query_terms)
        self._banned = {tuple(phrase) for phrase in terms.find(banned) if phrase}
        self._taken: set[frozenset[int] | str] = set()
        # A memoryview hands out single numbers several times faster than its array.
        self._term, self._content = terms.term.data, terms.content.data
        self._start, self._end = terms.tokens.start.data, terms.tokens.end.data

    def weak(self, numbers: Ints) -> Flags:
        """Which of these terms are too common in the language to say much."""
        weak = self._terms.apply(weak_words(self._terms.language).__contains__, numbers, bool)
        for language in self._terms.other_languages:
            weak |= self._terms.apply(weak_words(language).__contains__, numbers, bool)
        return weak

    def content_terms(self, first: int, size: int) -> list[int]:
        return [self._term[token] for token in range(first, first + size) if self._content[token]]

    def allows(self, first: int, size: int) -> bool:
        """Whether the phrase may be a label, and is not taken."""
        meaning = self._meaning(first, size)
        return bool(meaning) and meaning not in self._taken and self.permits(first, size)

    def permits(self, first: int, size: int) -> bool:
        """Whether the phrase holds nothing banned."""
        if not self._banned:
            return True
        words = self._terms.term[first : first + size].tolist()
        parts = (tuple(words[a:b]) for b in range(size + 1) for a in range(b))
        return self._banned.isdisjoint(parts)

    def take(self, occurrences: Ints, size: int) -> str | None:
        """The phrase's spelling, now reserved; None if it may not be a label."""
        label, first = self.commonest(occurrences, size)
        if not self.allows(first, size) or label.casefold() in self._taken:
            return None
        self._taken |= {self._meaning(first, size), label.casefold()}
        return label

    def spell(self, occurrences: Ints, size: int) -> str:
        return self.commonest(occurrences, size)[0]

    def commonest(self, occurrences: Ints, size: int) -> tuple[str, int]:
        """The phrase as most of its hits spell it, and a token where it starts so."""
        tokens = self._terms.tokens
        voters = occurrences[:_SPELLINGS]
        spans = [(first, first + size - 1) for first in voters.tolist()]
        if tokens.paired and max(tokens.script[token] for token in spans[0]) >= HAN:
            spans = [
                *zip(self._complete(voters, -1), self._complete(voters + size - 1, 1), strict=True)
            ]
        spellings = [tokens.text[self._start[first] : self._end[last]] for first, last in spans]
        spelling = max(spellings, key=spellings.count)
        return " ".join(spelling.split()), occurrences.item(spellings.index(spelling))

    def _meaning(self, first: int, size: int) -> frozenset[int]:
        return frozenset(self.content_terms(first, size)) - self._query

    def _complete(self, ends: Ints, step: int) -> Ints:
        """Character pairs know no word ends, so go on for as long as most occurrences agree."""
        tokens, term = self._terms.tokens, self._terms.term
        for _ in range(_LONGEST_COMPLETION):
            beside = (ends + step).clip(0, len(term) - 1)
            left, right = np.minimum(ends, beside), np.maximum(ends, beside)
            overlaps = (tokens.start[right] < tokens.end[left]) & (left < right)
            votes = Counter(term[beside[overlaps]].tolist()).most_common(1)
            if not votes or votes[0][1] < max(2, 0.7 * len(ends)):
                break
            ends = np.where(overlaps & (term[beside] == votes[0][0]), beside, ends)
        return ends
