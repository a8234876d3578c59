"""Finds the passages that many documents repeat beside text of their own, such as footers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints, Keys, pattern_of, ranges, row_numbers
from unbury.core.loops import count_terms
from unbury.core.text.characters import ABUGIDA, HAN, HANGUL, HIRAGANA
from unbury.core.text.duplicates import originals
from unbury.core.text.keys import KeyTable, summed_keys, window_keys
from unbury.core.text.loops import line_starts
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import Tokens

_WINDOW, _LONG_PASSAGE = 6, 10  # words
_TOKENS_A_WORD = {HIRAGANA: 2, HAN: 2, HANGUL: 2, ABUGIDA: 4}  # where tokens are pairs
# How many documents must repeat a passage: at least so many, and this share of all.
_LEAST_FOR_WINDOW, _LONG_SHARE, _SHORT_SHARE = 6, 0.15, 0.4
_LEAST_FOR_LINE, _LINE_SHARE = 4, 0.01
_OWN_WORDS = 3  # on average, beside a passage; a form has fewer
_OWN_WORDS_FOR_RARE, _RARE_SHARE = 30, 0.05  # a rarer one may be all that a short text is about
_TOPICAL = 2  # a passage stays if its documents are so much more like each other than like the rest


@dataclass(frozen=True)
class Boilerplate:
    """The passages are kept as hashes, since a space stores them."""

    width: int  # tokens in a window
    windows: list[int]
    lines: list[int]

    @classmethod
    def find(cls, terms: Terms, is_prose: Flags) -> Self:
        """Searches the texts that are prose. Copies count once."""
        tokens = terms.tokens
        is_counted = is_prose & (originals(terms, None) == np.arange(len(is_prose)))
        documents, scale = int(is_counted.sum()), _tokens_a_word(tokens)
        width = _WINDOW * scale

        for_window = max(_LEAST_FOR_WINDOW, int(_LONG_SHARE * documents))
        for_line = max(_LEAST_FOR_LINE, int(_LINE_SHARE * documents))
        candidates = _windows(tokens, width).repeated(for_window), _lines(tokens).repeated(for_line)
        if not any(len(each.keys) for each in candidates):
            return cls(width, [], [])
        windows = _Repeats.of(candidates[0], tokens, is_counted, for_window)
        lines = _Repeats.of(candidates[1], tokens, is_counted, for_line)

        if not len(windows.keys) and not len(lines.keys):
            return cls(width, [], [])

        is_own = ~(windows.covered | lines.covered | terms.is_number) & is_counted[tokens.hit]
        # A word with a capital counts half, since forms are filled in with names.
        own = (_words(terms, is_own) + _words(terms, is_own & ~tokens.capital)) / (2 * scale)
        content = _words(terms, is_own & terms.content)
        # A short passage may be the name of a subject, so more documents must repeat it.
        lengths = windows.documents @ np.bincount(tokens.hit, windows.covered, len(is_prose))
        is_window = lengths >= _LONG_PASSAGE * scale * windows.df
        is_window |= windows.df >= _SHORT_SHARE * documents
        is_window &= windows.are_boilerplate(own, content)
        is_line = lines.are_boilerplate(own, content)
        return cls(width, windows.keys[is_window].tolist(), lines.keys[is_line].tolist())

    def removed_from(self, terms: Terms) -> Terms:
        """Turns the words of the passages into stop words."""
        if self.windows:
            terms = terms.keeping(~_windows(terms.tokens, self.width).covering(self.windows))
        if self.lines:
            terms = terms.keeping(~_lines(terms.tokens).covering(self.lines))
        return terms


@dataclass(frozen=True)
class _Passages:
    """Runs of tokens, each with its hash."""

    keys: Keys
    start: Ints
    length: Ints
    tokens: int  # in all the texts

    def repeated(self, least: int) -> "_Passages":
        first = KeyTable(self.keys).first
        at = (np.bincount(first).take(first) >= least).nonzero()[0]
        return _Passages(self.keys[at], self.start[at], self.length[at], self.tokens)

    def covering(self, keys: Keys | list[int]) -> Flags:
        """Flags the tokens of the passages that have one of these keys."""
        found, _ = KeyTable(np.asarray(keys, np.uint64), sparse=True).matches(self.keys)
        covered = np.zeros(self.tokens, bool)
        covered[ranges(self.start[found], self.length[found])] = True
        return covered


def _windows(tokens: Tokens, width: int) -> _Passages:
    keys = window_keys(tokens.key, width)
    start = np.flatnonzero(tokens.hit[: len(keys)] == tokens.hit[width - 1 :])
    return _Passages(keys[start], start, np.full(len(start), width), len(tokens.key))


def _lines(tokens: Tokens) -> _Passages:
    """Leaves out a text's only line, and its first field, which is likely to be a title."""
    follows_newline, follows_break = line_starts(tokens.codes, tokens.start, tokens.end)
    starts_text = np.zeros(len(tokens.key) + 1, bool)
    starts_text[tokens.bounds] = True
    bounds = np.flatnonzero(follows_newline | follows_break | starts_text)
    start, end = bounds[:-1], bounds[1:]
    kept = ~starts_text[start] | (follows_newline[end] & ~starts_text[end])
    keys = summed_keys(tokens.key, bounds)
    return _Passages(keys[kept], start[kept], (end - start)[kept], len(tokens.key))


@dataclass(frozen=True)
class _Repeats:
    """The passages that enough documents contain."""

    keys: Keys
    documents: csr_array  # passages by documents
    covered: Flags  # for each token
    total: int  # of the documents that were searched

    @classmethod
    def of(cls, passages: _Passages, tokens: Tokens, is_counted: Flags, least: int) -> Self:
        text = tokens.hit[passages.start]
        found = np.flatnonzero(is_counted[text])
        keys, rows = np.unique(passages.keys[found], return_inverse=True)
        shape = len(keys), len(is_counted)
        documents = csr_array((np.ones(len(rows), np.float32), (rows, text[found])), shape).sign()
        kept = np.flatnonzero(np.diff(documents.indptr) >= least)
        return cls(keys[kept], documents[kept], passages.covering(keys[kept]), is_counted.sum())

    @property
    def df(self) -> Ints:
        return np.asarray(np.diff(self.documents.indptr))

    def are_boilerplate(self, own: csr_array, content: csr_array) -> Flags:
        """Whether a passage stands beside other text, on unrelated subjects."""
        if not len(self.keys):
            return np.zeros(0, bool)
        needed = np.where(self.df >= _RARE_SHARE * self.total, _OWN_WORDS, _OWN_WORDS_FOR_RARE)
        return (self._own_words(own) >= needed) & ~self._are_topical(content)

    def _own_words(self, words: csr_array) -> Floats:
        """Counts the words in an average document that most others with the passage lack."""
        counts = self.documents @ words
        passage = row_numbers(counts)
        is_own = 2 * counts.data <= self.df[passage]
        return np.bincount(passage, counts.data * is_own, len(self.keys)) / self.df

    def _are_topical(self, words: csr_array) -> Flags:
        """Whether a passage's documents share more words with each other than with the rest."""
        counts, df = self.documents @ words, words.sum(axis=0)
        passage, inside = row_numbers(counts), counts.data
        weights = np.log((self.total + 1) / df[counts.indices]) ** 2 * inside
        within = np.bincount(passage, weights * (inside - 1), len(self.keys))
        across = np.bincount(passage, weights * (df[counts.indices] - inside), len(self.keys))
        return np.asarray(within * (self.total - self.df) > _TOPICAL * across * (self.df - 1))


def _words(terms: Terms, tokens: Flags) -> csr_array:
    """Texts by terms, with a 1 where one of these tokens stands."""
    return pattern_of(count_terms(terms.tokens.bounds, terms.term, tokens, terms.shape[1]))


def _tokens_a_word(tokens: Tokens) -> int:
    if not tokens.paired:
        return 1
    return _TOKENS_A_WORD.get(int(np.bincount(tokens.script, minlength=1).argmax()), 1)
