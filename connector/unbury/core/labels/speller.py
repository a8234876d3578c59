"""Spells a phrase as most of its hits do."""

import re
from collections import Counter

import cython
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntView, KeyView
from cython.cimports.unbury.core.labels.roles import Roles

from unbury.core.analysis import AnalysedHits
from unbury.core.labels.attachments import Attachments
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text.characters import HIRAGANA

_DENIED = -2  # stands for a negation among a label's terms
_VOTERS = cython.declare(Int, 12)  # occurrences that vote on a spelling
_LONGEST_ACRONYM = 4  # letters, where the hits do not tell
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_HALF_SYLLABLE = re.compile("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|[\u0e40-\u0e44]$")  # in Thai


@cython.final
@cython.cclass
class Part:
    """A phrase that may be a label, or one of a label's parts."""

    text = cython.declare(str, visibility="readonly")
    first = cython.declare(Int, visibility="readonly")  # token, in a hit that spells it so
    size = cython.declare(Int, visibility="readonly")  # in tokens
    terms = cython.declare(list[int], visibility="readonly")  # its content terms
    numbers = cython.declare(list[int], visibility="readonly")  # as the year in "Office 2007"
    meaning = cython.declare(frozenset[int], visibility="readonly")  # terms but the query's
    is_denied = cython.declare(Flag, visibility="readonly")  # _DENIED is then in the meaning
    names_a_thing = cython.declare(Flag, visibility="readonly")


@cython.final
@cython.cclass
class Speller:
    _shared: SharedSpellings
    _attachments: Attachments
    _roles: Roles
    _part_noun: float
    _completion_share: float
    _text: str
    _is_paired: Flag
    _has_cuts: Flag
    _is_hebrew: Flag
    _term: IntView
    _content: ByteView
    _is_number: ByteView
    _in_query: ByteView
    _class: IntView
    _key: KeyView
    _capital: ByteView
    _script: ByteView
    _start: IntView
    _end: IntView

    def __init__(
        self,
        analysed: AnalysedHits,
        shared: SharedSpellings,
        attachments: Attachments,
        roles: Roles,
    ) -> None:
        terms, tokens = analysed.terms, analysed.terms.tokens
        self._shared, self._attachments, self._roles = shared, attachments, roles
        self._part_noun = analysed.tuning.part_noun
        self._completion_share = analysed.tuning.completion_share
        self._text, self._is_paired = tokens.text, tokens.paired
        self._has_cuts, self._is_hebrew = bool(terms.cuts), terms.language == "hebrew"
        self._term, self._content, self._script = terms.term, terms.content, tokens.script
        self._start, self._end, self._is_number = tokens.start, tokens.end, terms.is_number
        self._key, self._capital = tokens.key, tokens.capital
        self._in_query, self._class = analysed.in_query, analysed.classes.of_term

    def spell(self, occurrences: IntView, size: Int, any_spelling: Flag) -> Part | None:
        """None if it says nothing, or if a spelling of two hits is wanted and there is none."""
        if not len(occurrences):
            return None
        voters = min(len(occurrences), _VOTERS)
        spans = [(occurrences[at], occurrences[at] + size - 1) for at in range(voters)]
        if self._is_paired and self._is_unspaced(occurrences[0], size):
            firsts = self._completed([first for first, _ in spans], -1)
            spans = [*zip(firsts, self._completed([last for _, last in spans], 1), strict=True)]
        spans, is_denied = self._attachments.extend(spans)
        spellings = [self._spelling(first, last) for first, last in spans]
        for spelling in self._commonest_first(spellings, size):
            first, last = spans[spellings.index(spelling)]
            if shown := spelling if any_spelling else self._if_shared(first, spelling, spellings):
                shown = self._unshouted(shown, first, last)
                shown = _HALF_SYLLABLE.sub("", shown) if self._is_paired else shown
                shown = " ".join(shown.split()) if last > first else shown
                return self._part(shown, first, last + 1, is_denied)
        return None

    @cython.cfunc
    def _part(self, text: str, first: Int, end: Int, is_denied: Flag) -> Part | None:
        part, own, says_something = Part(), [], False
        part.text, part.first, part.size, part.is_denied = text, first, end - first, is_denied
        part.terms, part.numbers = [], []
        for token in range(first, end):
            term = self._term[token]
            if self._is_number[token]:
                part.numbers.append(term)
            if self._content[token]:
                part.terms.append(term)
            if self._content[token] and not self._in_query[self._class[term]]:
                own.append(term)
                self._roles.of_token(token)
                says_something = says_something or not self._roles.is_empty
        if not (says_something or (own and _is_acronym(text))):
            return None
        part.meaning = frozenset([*own, _DENIED] if is_denied else own)
        part.names_a_thing = self._is_noun_phrase(first, end - 1)
        return part

    @cython.cfunc
    def _is_noun_phrase(self, first: Int, last: Int) -> Flag:
        self._roles.of_token(first)
        starts_with_verb = self._roles.verb > 1 - self._part_noun / 2
        self._roles.of_token(last)
        return self._roles.noun >= self._part_noun and not starts_with_verb

    @cython.cfunc
    def _spelling(self, first: Int, last: Int) -> str:
        return self._text[self._start[first] : self._end[last]]

    @cython.cfunc
    def _commonest_first(self, spellings: list[str], size: Int) -> list[str]:
        commonest = [*dict.fromkeys(spellings)]
        if len(commonest) > 1:
            commonest.sort(key=spellings.count, reverse=True)
            if size > 1 and self._has_cuts:
                commonest.sort(key=_is_one_word)  # "rail strike" before "RailStrike"
            if self._is_hebrew and 2 * spellings.count(commonest[0]) <= len(spellings):
                commonest.sort(key=len)  # without a prefix that most hits lack
        return commonest

    @cython.cfunc
    def _if_shared(self, first: Int, spelling: str, spellings: list[str]) -> str | None:
        if spellings.count(spelling) >= 2:
            return spelling
        if shared := self._shared.at(first, spelling):
            return shared
        as_hashtag = spelling.replace(" ", "").lower()
        is_one = any(other != spelling and other.lower() == as_hashtag for other in spellings)
        return spelling.lower() if is_one else None

    @cython.cfunc
    def _unshouted(self, shown: str, first: Int, last: Int) -> str:
        """A word of a passage in capitals gets the case that it usually has."""
        for token in range(first, last + 1):
            if self._is_shouted(token):
                start = self._start[token] - self._start[first]
                end = start + self._end[token] - self._start[token]
                shown = shown[:start] + self._in_usual_case(token) + shown[end:]
        return shown

    @cython.cfunc
    def _is_shouted(self, token: Int) -> Flag:
        return self._is_upper(token) and (self._is_upper(token - 1) or self._is_upper(token + 1))

    @cython.cfunc
    def _is_upper(self, token: Int) -> Flag:
        if not (0 <= token < len(self._key) and self._capital[token]):
            return False
        start = self._start[token]
        if self._end[token] - start == 1 or "a" <= self._text[start + 1] <= "z":
            return False
        return self._spelling(token, token).isupper()

    @cython.cfunc
    def _in_usual_case(self, shouted: Int) -> str:
        """By a vote of its uses outside such passages. An acronym so stays as it is."""
        word, votes = self._spelling(shouted, shouted), []
        for token in range(len(self._key)):
            if self._key[token] == self._key[shouted] and not self._is_shouted(token):
                if (other := self._spelling(token, token)).upper() == word:
                    votes.append(other)
                if len(votes) == _VOTERS:
                    break
        if not votes:
            return word.capitalize() if len(word) > _LONGEST_ACRONYM and word.isalpha() else word
        usual: str = max(votes, key=votes.count)
        return usual if votes.count(usual) > 1 or usual.islower() else word

    @cython.cfunc
    def _is_unspaced(self, first: Int, size: Int) -> Flag:
        return max(self._script[first], self._script[first + size - 1]) >= HIRAGANA

    @cython.cfunc
    def _completed(self, ends: list[int], step: Int) -> list[int]:
        """Character pairs know no word ends, so go on for as long as most occurrences agree."""
        for _ in range(_LONGEST_COMPLETION):
            next_terms = [self._overlapping(end, step) for end in ends]
            votes = Counter([term for term in next_terms if term >= 0]).most_common(1)
            if not votes or votes[0][1] < max(2, self._completion_share * len(ends)):
                break
            pairs = zip(ends, next_terms, strict=True)
            ends = [end + step if term == votes[0][0] else end for end, term in pairs]
        return ends

    @cython.cfunc
    def _overlapping(self, token: Int, step: Int) -> Int:
        """The term of the pair beside this one, or -1 if they share no character."""
        left, beside = min(token, token + step), token + step
        if not (0 <= beside < len(self._term) and self._content[beside]):
            return -1
        return self._term[beside] if self._start[left + 1] < self._end[left] else -1


def _is_one_word(spelling: str) -> bool:
    return " " not in spelling


@cython.cfunc
def _is_acronym(text: str) -> Flag:
    """It says something, though "EU" is a Portuguese pronoun too."""
    return 2 <= len(text) <= 3 and text.isupper()
