"""Spells a phrase as most of its hits do. speller.pxd declares it to other compiled loops."""

import re
from collections import Counter
from collections.abc import Sequence

import cython
from cython.cimports.unbury.core.buffers import Flag, Int, IntBuffer, IntView
from cython.cimports.unbury.core.labels.attachments import Attachments
from cython.cimports.unbury.core.labels.casing import Casing
from cython.cimports.unbury.core.labels.roles import Roles
from cython.cimports.unbury.core.labels.spans import Spans

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text import characters
from unbury.core.text.matching import contains

_DENIED = -2  # stands for a negation among a label's terms
_VOTERS = 12  # occurrences that vote on a spelling
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_HALF_SYLLABLE = re.compile("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|[\u0e40-\u0e44]$")  # in Thai
_HIRAGANA = cython.declare(Int, characters.HIRAGANA)


class Part:
    """A phrase that may be a label, or one of a label's parts."""

    def __init__(self, text: str, first: Int, size: Int, is_denied: Flag) -> None:
        self.text, self.first, self.size, self.is_denied = text, first, size, is_denied
        self.terms: list[int] = []
        self.numbers: list[int] = []
        self.meaning: frozenset[int]
        self.names_a_thing = False


class _Spelling:
    def __init__(self, text: str, first: Int, last: Int) -> None:
        self.text, self.first, self.last, self.votes = text, first, last, 1
        self.is_shared = False  # by voters in two hits


class Speller:
    def __init__(
        self,
        analysed: AnalysedHits,
        shared: SharedSpellings,
        attachments: Attachments,
        roles: Roles,
        banned: Sequence[str],
    ) -> None:
        terms, tokens = analysed.terms, analysed.terms.tokens
        self._shared, self._attachments, self._roles = shared, attachments, roles
        self._part_noun = analysed.tuning.part_noun
        self._completion_share = analysed.tuning.completion_share
        self._text, self._is_paired = tokens.text, tokens.paired
        self._has_cuts, self._is_hebrew = bool(terms.cuts), terms.language == "hebrew"
        self._term, self._content, self._script = terms.term, terms.content, tokens.script
        self._start, self._end, self._is_number = tokens.start, tokens.end, terms.is_number
        self._codes, self._spans, self._casing = tokens.codes, Spans(_VOTERS), Casing(tokens)
        self._banned = [phrase for phrase in terms.find(banned) if min(phrase, default=-1) >= 0]
        self._in_query, self._class = analysed.in_query, analysed.classes.of_term
        self._hit = tokens.hit

    def spell(self, occurrences: IntView, size: Int, any_spelling: Flag) -> Part | None:
        """None if it says nothing, is banned, or lacks a spelling of two hits that is wanted."""
        if not len(occurrences):
            return None
        spans = self._spans
        spans.start(occurrences, size)
        script = max(self._script[spans.first[0]], self._script[spans.last[0]])
        if self._is_paired and script >= _HIRAGANA:
            self._complete(spans.first[: spans.size], -1)
            self._complete(spans.last[: spans.size], 1)
        is_denied = self._attachments.extend(spans)
        spellings = self._commonest_first(size)
        spelling: _Spelling
        for spelling in spellings:
            if shown := spelling.text if any_spelling else self._if_shared(spelling, spellings):
                return self._part(shown, spelling.first, spelling.last, is_denied)
        return self._loosely_denied(spellings) if is_denied else None

    def is_banned(self, first: Int, size: Int) -> Flag:
        if not self._banned:
            return False
        words = [self._term[token] for token in range(first, first + size)]
        return True in [contains(words, phrase) for phrase in self._banned]

    def _loosely_denied(self, spellings: list[_Spelling]) -> Part | None:
        """The shortest whose phrase two hits have. The rest is grammar, and gives nothing away."""
        spelling: _Spelling
        for spelling in sorted(spellings, key=_letters):
            if core := self._attachments.cores.get((spelling.first, spelling.last)):
                phrase = self._text[self._start[core[0]] : self._end[core[1]]]
                if self._shared.at(core[0], phrase) == phrase:
                    return self._part(spelling.text, spelling.first, spelling.last, True)
        return None

    def _part(self, text: str, first: Int, last: Int, is_denied: Flag) -> Part | None:
        text = self._tidied(text, first, last)
        part, own, says_something = Part(text, first, last + 1 - first, is_denied), [], False
        if is_denied:
            first, last = self._attachments.cores.get((first, last), (first, last))
        for token in range(first, last + 1):
            term = self._term[token]
            if self._is_number[token]:
                part.numbers.append(term)
            if self._content[token]:
                part.terms.append(term)
            if self._content[token] and not self._in_query[self._class[term]]:
                own.append(term)
                self._roles.of_token(token)
                says_something = says_something or not self._roles.is_empty
        says_something = says_something or (bool(own) and _is_acronym(text))
        if not (text and says_something) or self.is_banned(part.first, part.size):
            return None
        part.meaning = frozenset([*own, _DENIED] if is_denied else own)
        part.names_a_thing = self._is_noun_phrase(part.first, part.first + part.size - 1)
        return part

    def _is_noun_phrase(self, first: Int, last: Int) -> Flag:
        self._roles.of_token(first)
        starts_with_verb = self._roles.verb > 1 - self._part_noun / 2
        self._roles.of_token(last)
        return self._roles.noun >= self._part_noun and not starts_with_verb

    def _commonest_first(self, size: Int) -> list[_Spelling]:
        spans = self._spans
        spellings: list[_Spelling] = []
        spelling: _Spelling
        for at in range(spans.size):
            first, last = spans.first[at], spans.last[at]
            for spelling in spellings:
                if self._is_spelt_so(first, last, spelling):
                    spelling.votes += 1
                    spelling.is_shared |= self._hit[first] != self._hit[spelling.first]
                    break
            else:
                text = self._text[self._start[first] : self._end[last]]
                spellings.append(_Spelling(text, first, last))
        if len(spellings) > 1:
            spellings.sort(key=_fewer_votes)
            if size > 1 and self._has_cuts:
                spellings.sort(key=_is_one_word)  # "rail strike" before "RailStrike"
            spelling = spellings[0]
            if self._is_hebrew and 2 * spelling.votes <= spans.size:
                spellings.sort(key=_letters)  # without a prefix that most hits lack
        return spellings

    def _is_spelt_so(self, first: Int, last: Int, spelling: _Spelling) -> Flag:
        at: Int = self._start[first]
        end: Int = self._end[last]
        model = self._start[spelling.first]
        if end - at != self._end[spelling.last] - model:
            return False
        while at < end and self._codes[at] == self._codes[model]:
            at, model = at + 1, model + 1
        return at == end

    def _if_shared(self, spelling: _Spelling, spellings: list[_Spelling]) -> str | None:
        if spelling.is_shared:
            return spelling.text
        shared: str | None = self._shared.at(spelling.first, spelling.text)
        if shared:
            return shared
        as_hashtag = spelling.text.replace(" ", "").lower()
        other: _Spelling
        for other in spellings:
            is_elsewhere = other.is_shared or self._hit[other.first] != self._hit[spelling.first]
            if is_elsewhere and other.text.lower() == as_hashtag:
                return spelling.text.lower()
        return None

    def _tidied(self, shown: str, first: Int, last: Int) -> str:
        shown = self._casing.unshouted(shown, first, last)
        shown = _HALF_SYLLABLE.sub("", shown) if self._is_paired else shown
        return " ".join(shown.split()) if last > first else shown

    def _complete(self, ends: IntBuffer, step: Int) -> None:
        """Character pairs know no word ends, so go on for as long as most occurrences agree."""
        for _ in range(_LONGEST_COMPLETION):
            next_terms = [self._overlapping(end, step) for end in ends]
            votes = Counter([term for term in next_terms if term >= 0]).most_common(1)
            if not votes or votes[0][1] < max(2, self._completion_share * len(ends)):
                break
            for at in range(len(ends)):
                ends[at] += step if next_terms[at] == votes[0][0] else 0

    def _overlapping(self, token: Int, step: Int) -> Int:
        """The term of the pair beside this one, or -1 if they share no character."""
        left, beside = min(token, token + step), token + step
        if not (0 <= beside < len(self._term) and self._content[beside]):
            return -1
        return self._term[beside] if self._start[left + 1] < self._end[left] else -1


def _fewer_votes(spelling: _Spelling) -> Int:
    return -spelling.votes


def _is_one_word(spelling: _Spelling) -> bool:
    return " " not in spelling.text


def _letters(spelling: _Spelling) -> Int:
    return len(spelling.text)


@cython.cfunc
def _is_acronym(text: str) -> Flag:
    """It says something, though "EU" is a Portuguese pronoun too."""
    return 2 <= len(text) <= 3 and text.isupper()
