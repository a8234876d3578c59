"""How the hits spell a word, and which of them an index then finds whatever its analyzer.

The standard analyzer does not stem, and keeps "node.js" and "don't" whole. So a hit counts as
found only if it has the very spelling asked for, standing alone.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    CodeView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyView,
)

from unbury.core.filters.indexed import droppable, indexed_text, stands_alone
from unbury.core.filters.words import Rule
from unbury.core.hits.documents import Texts
from unbury.core.hits.fields import Hit, source_of
from unbury.core.text.characters import HAN, fold
from unbury.core.text.markup import BREAK
from unbury.core.text.terms import Terms

Spelt = list[list[list[str]]]  # rules, with spellings for terms

_MOST = cython.declare(Int, 3)  # spellings of a word in one filter
_MOST_KNOWN = cython.declare(Int, 32)  # and in one list
_HAN = cython.declare(Int, HAN)
_PARTING = f' \t\r\n{BREAK}()[]{{}}"!?/-'
_IS_PARTING = cython.declare(ByteView, bytes(chr(code) in _PARTING for code in range(128)))


@cython.final
@cython.cclass
class _Spelling:
    key: Key
    uses: Int
    holders: Int  # hits
    first: Int  # token
    last: Int
    earlier: "_Spelling | None"  # of the same term
    number: Int  # among those, from 1


@cython.final
@cython.cclass
class Spellings:
    """Of the terms in some rules."""

    hits: Sequence[Hit]
    is_cleaned: ByteBuffer  # for each hit
    paths: tuple[str, ...]
    language: str
    ignores_case: Flag
    text: str
    codes: CodeView
    start: IntView
    end: IntView
    key: KeyView
    hit: IntView
    script: ByteView
    latest: list[_Spelling | None]  # for each term, the last to appear
    by_text: dict[str, _Spelling]  # those that were handed out
    following: IntBuffer  # for each of their tokens, the next with its spelling
    # By rank: 1 for the members at hand, and 1 more for each part of a rule that they have met.
    progress: IntBuffer

    def __init__(
        self, terms: Terms, rules: list[list[Rule]], hits: Sequence[Hit], read: Texts
    ) -> None:
        tokens = terms.tokens
        self.hits, self.paths, self.language = hits, tuple(read.paths), terms.language
        self.is_cleaned = np.zeros(len(hits), bool)
        for hit in read.cleaned:
            self.is_cleaned[hit] = True
        self.ignores_case = terms.language != "turkish"  # whose analyzer lowers I otherwise
        self.text, self.start, self.end = tokens.text, tokens.start, tokens.end
        self.key, self.hit, self.script = tokens.key, tokens.hit, tokens.script
        self.codes = tokens.codes
        self.following = np.empty(len(self.hit), np.intp)
        self.progress = np.zeros(len(hits) + 1, np.intp)
        self.latest, self.by_text = [None] * terms.shape[1], {}
        is_wanted: ByteBuffer = np.zeros(terms.shape[1], np.uint8)
        wanted: Int
        for wanted in [t for own in rules for rule in own for choices in rule for t in choices]:
            is_wanted[wanted] = True
        term: IntView = terms.term
        for token in range(len(term)):
            if is_wanted[term[token]]:
                self._add(token, term[token])

    def spelt(self, ranks: IntView, rules: list[Rule], least: Int) -> Spelt:
        """In spellings that these ranks use, and `least` hits of the list, or else left out."""
        spelt = []
        self._mark(ranks, True)
        for rule in rules:
            texts = [self._commonest(terms, least) for terms in rule]
            if [] not in texts:
                spelt.append(texts)
        self._mark(ranks, False)
        return spelt

    def maybe_missed(self, ranks: IntView, rules: Spelt) -> list[int]:
        """Those of these ranks that do not surely meet a rule, whatever the index."""
        self._mark(ranks, True)
        for rule in rules:
            parts: Int = len(rule)
            for part in range(parts):
                for text in rule[part]:
                    self._advance(text, part + 1)
            for rank in ranks:  # those that met it are done with, and the others start again
                self.progress[rank] = 0 < self.progress[rank] <= parts
        missed = [ranks[at] for at in range(len(ranks)) if self.progress[ranks[at]]]
        self._mark(ranks, False)
        return missed

    @cython.cfunc
    def _advance(self, text: str, progress: Int) -> None:
        """Moves on the members that have come this far, and that a match on the text selects."""
        spelling: _Spelling = self.by_text[text]
        token = spelling.first
        for _ in range(0 if fold(text) in droppable(self.language) else spelling.uses):
            rank = self.hit[token] + 1
            if self.progress[rank] == progress and self._stands_alone(token):
                self.progress[rank] += self._is_indexed(token)
            token = self.following[token]

    @cython.cfunc
    def _add(self, token: Int, term: Int) -> None:
        key = self._key_of(token)
        latest: _Spelling | None = self.latest[term]
        spelling: _Spelling | None = latest
        while spelling is not None and spelling.key != key:
            spelling = spelling.earlier
        if spelling is None:
            number = 1 if latest is None else latest.number + 1
            # An index would take C++ for any C.
            if number > _MOST_KNOWN or self.text[self.end[token] - 1] in "+#":
                return
            spelling = self.latest[term] = _Spelling.__new__(_Spelling)
            spelling.key, spelling.earlier, spelling.number = key, latest, number
            spelling.first, spelling.last, spelling.holders = token, token, 1
        spelling.uses += 1
        spelling.holders += self.hit[token] != self.hit[spelling.last]
        self.following[spelling.last] = token
        spelling.last = token

    @cython.cfunc
    def _key_of(self, token: Int) -> Key:
        """The folded word's if only the case of ASCII letters can differ, or else a hash."""
        exact: Key = 0
        is_plain = self.ignores_case
        for at in range(self.start[token], self.end[token]):
            code: Key = self.codes[at]
            exact = exact * 0x110005 + code
            is_plain = is_plain and code < 128
        return self.key[token] if is_plain else exact

    @cython.cfunc
    def _mark(self, ranks: IntView, is_member: Flag) -> None:
        for rank in ranks:
            self.progress[rank] = is_member

    @cython.cfunc
    def _commonest(self, terms: list[int], least: Int) -> list[str]:
        texts = []
        term: Int
        for term in terms:
            used = []
            spelling: _Spelling | None = self.latest[term]
            while spelling is not None:
                if spelling.holders >= least and self._is_used(spelling):
                    used.append(spelling)
                spelling = spelling.earlier
            if len(used) > 1:
                used.sort(key=_by_uses)
            for at in range(min(len(used), _MOST)):
                texts.append(self._text_of(used[at]))
        return texts

    @cython.cfunc
    def _text_of(self, spelling: _Spelling) -> str:
        text = self.text[self.start[spelling.first] : self.end[spelling.first]]
        if self.ignores_case and text.isascii():
            text = text.lower()
        self.by_text[text] = spelling
        return text

    @cython.cfunc
    def _is_used(self, spelling: _Spelling) -> Flag:
        token = spelling.first
        for _ in range(spelling.uses):
            if self.progress[self.hit[token] + 1]:
                return True
            token = self.following[token]
        return False

    @cython.cfunc
    def _stands_alone(self, token: Int) -> Flag:
        end = self.end[token]
        after = end + (self.codes[end] in (ord("."), ord(","), ord(":"), ord(";")))
        if _parts_words(self.codes[self.start[token] - 1]) and _parts_words(self.codes[after]):
            return True
        return self._is_han_pair(token)

    @cython.cfunc
    def _is_han_pair(self, token: Int) -> Flag:
        """Or longer. An analyzer may pair a single character with the kana beside it."""
        return self.script[token] == _HAN and self.end[token] - self.start[token] > 1

    @cython.cfunc
    def _is_indexed(self, token: Int) -> Flag:
        """Reading makes words that the index lacks, as from HTML's entities."""
        if not self.is_cleaned[self.hit[token]]:
            return True
        spelling = self.text[self.start[token] : self.end[token]]
        source = source_of(self.hits[self.hit[token]])
        for path in self.paths:
            text = indexed_text(source, path)
            if spelling in text if self._is_han_pair(token) else stands_alone(spelling, text):
                return True
        return False


@cython.cfunc
def _parts_words(code: Int) -> Flag:
    return code < len(_IS_PARTING) and _IS_PARTING[code] > 0


def _by_uses(spelling: _Spelling) -> Int:
    """The commonest first, and then the earliest."""
    return spelling.number - spelling.uses * _MOST_KNOWN
