"""How the hits spell a word, and which of them an index then finds whatever its analyzer.

The standard analyzer does not stem, and keeps "node.js" and "don't" whole. So a hit counts as
found only if it has the very spelling asked for, standing alone.
"""

from collections.abc import Sequence
from functools import cache

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyView,
)
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.filters.words import Rule
from unbury.core.hits.fields import Hit, source_of, values
from unbury.core.text.characters import HAN, fold
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import stop_words, weak_words
from unbury.core.text.terms import Terms

Spelt = list[list[list[str]]]  # rules, with spellings for terms

_MOST = 3  # spellings of a word in one filter
_MOST_KNOWN = cython.declare(Int, 32)  # and in one list
_PARTS_WORDS = frozenset(f' \t\r\n{BREAK}()[]{{}}"!?/-')
_ENDS_CLAUSE = frozenset(".,:;")


@cache
def droppable(language: str) -> frozenset[str]:
    """What an analyzer may take for a stop word, as "IT". Only its English list is short."""
    longer = () if language == "english" else weak_words(language)
    return frozenset(map(fold, [*stop_words("english"), *stop_words(language), *longer]))


@cython.final
@cython.cclass
class _Spelling:
    key: Key
    text: str
    uses: Int
    holders: Int  # hits
    first: Int  # token
    last: Int


@cython.final
@cython.cclass
class Spellings:
    """Of the terms in some rules."""

    hits: Sequence[Hit]
    paths: Sequence[str]
    language: str
    ignores_case: Flag
    text: str
    start: IntView
    end: IntView
    key: KeyView
    hit: IntView
    script: ByteView
    of_term: dict[int, list[_Spelling]]
    by_text: dict[str, _Spelling]
    following: IntBuffer  # for each of their tokens, the next with its spelling
    is_member: ByteBuffer  # by rank, while a cluster is being spelt
    commonest: Leaders

    def __init__(
        self, terms: Terms, rules: list[list[Rule]], hits: Sequence[Hit], paths: Sequence[str]
    ) -> None:
        tokens = terms.tokens
        self.hits, self.paths, self.language = hits, paths, terms.language
        self.ignores_case = terms.language != "turkish"  # whose analyzer lowers I otherwise
        self.text, self.start, self.end = tokens.text, tokens.start, tokens.end
        self.key, self.hit, self.script = tokens.key, tokens.hit, tokens.script
        self.following = np.empty(len(self.hit), np.intp)
        self.is_member, self.commonest = np.zeros(len(hits) + 1, np.uint8), Leaders(_MOST)
        self.of_term, self.by_text = {}, {}
        is_wanted: ByteBuffer = np.zeros(terms.shape[1], np.uint8)
        wanted: Int
        for wanted in [t for own in rules for rule in own for choices in rule for t in choices]:
            is_wanted[wanted], self.of_term[wanted] = True, []
        term: IntView = terms.term
        for token in range(len(term)):
            if is_wanted[term[token]]:
                self._add(token, self.of_term[term[token]])

    def spelt(self, ranks: list[int], rules: list[Rule], least: Int) -> Spelt:
        """In spellings that these ranks use, and `least` hits of the list, or else left out."""
        self._mark(ranks, True)
        spelt = [[self._commonest(terms, least) for terms in rule] for rule in rules]
        self._mark(ranks, False)
        return [rule for rule in spelt if all(rule)]

    def surely_found(self, ranks: set[int], texts: list[str]) -> set[int]:
        """Those of these ranks that a match on any of these spellings selects."""
        found: set[int] = set()
        for text in texts:
            spelling: _Spelling = self.by_text[text]
            token = spelling.first
            for _ in range(0 if fold(text) in droppable(self.language) else spelling.uses):
                rank: int = self.hit[token] + 1
                is_open = rank in ranks and rank not in found
                if is_open and self._stands_alone(token) and self._is_indexed(token, text):
                    found.add(rank)
                token = self.following[token]
        return found

    @cython.cfunc
    def _add(self, token: Int, spellings: list[_Spelling]) -> None:
        key = self._key_of(token)
        spelling: _Spelling
        for spelling in spellings:
            if spelling.key == key:
                spelling.uses += 1
                spelling.holders += self.hit[token] != self.hit[spelling.last]
                self.following[spelling.last] = token
                spelling.last = token
                return
        text = self.text[self.start[token] : self.end[token]]
        if len(spellings) < _MOST_KNOWN and text[-1] not in "+#":  # an index takes C++ for any C
            spelling = _Spelling.__new__(_Spelling)
            spelling.key, spelling.first, spelling.last = key, token, token
            spelling.text = text.lower() if self.ignores_case and text.isascii() else text
            spelling.uses = spelling.holders = 1
            spellings.append(spelling)
            self.by_text[spelling.text] = spelling

    @cython.cfunc
    def _key_of(self, token: Int) -> Key:
        """The folded word's if only the case of ASCII letters can differ, or else a hash."""
        exact: Key = 0
        is_plain = self.ignores_case
        for at in range(self.start[token], self.end[token]):
            code: Key = ord(self.text[at])
            exact = exact * 0x110005 + code
            is_plain = is_plain and code < 128
        return self.key[token] if is_plain else exact

    @cython.cfunc
    def _mark(self, ranks: list[int], is_member: Flag) -> None:
        rank: Int
        for rank in ranks:
            self.is_member[rank] = is_member

    @cython.cfunc
    def _commonest(self, terms: list[int], least: Int) -> list[str]:
        texts = []
        spelling: _Spelling
        for term in terms:
            spellings = self.of_term[term]
            self.commonest.size = 0
            for number in range(len(spellings)):
                spelling = spellings[number]
                if spelling.holders >= least and self._is_used(spelling):
                    self.commonest.offer(number, spelling.uses)
            for place in range(self.commonest.size):
                spelling = spellings[self.commonest.numbers[place]]
                texts.append(spelling.text)
        return texts

    @cython.cfunc
    def _is_used(self, spelling: _Spelling) -> Flag:
        token = spelling.first
        for _ in range(spelling.uses):
            if self.is_member[self.hit[token] + 1]:
                return True
            token = self.following[token]
        return False

    @cython.cfunc
    def _stands_alone(self, token: Int) -> Flag:
        text, end = self.text, self.end[token]
        after = end + 1 if text[end] in _ENDS_CLAUSE else end
        if text[self.start[token] - 1] in _PARTS_WORDS and text[after] in _PARTS_WORDS:
            return True
        return self.script[token] == HAN

    @cython.cfunc
    def _is_indexed(self, token: Int, spelling: str) -> Flag:
        """Reading makes words that the index lacks, as from HTML's entities."""
        source = source_of(self.hits[self.hit[token]])
        for path in self.paths:
            value = source.get(path)
            text = value if type(value) is str else " ".join(values(source, path))
            if spelling in text or spelling in text.lower():
                return True
        return False
