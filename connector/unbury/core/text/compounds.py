"""Decides which words are written as one and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from itertools import accumulate, compress

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyView,
)

from unbury.core.arrays import Ints, Keys
from unbury.core.text.codes import is_variable
from unbury.core.text.hashtags import LEAST_PART, LONGEST_COMPOUND, hashtag_words
from unbury.core.text.keys import KeyTable
from unbury.core.text.parting import Cuts, TokenCuts
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_NEAR = cython.declare(Int, 2)  # tokens, as in "timeout of connection"
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series


def find_cuts(tokens: Tokens, vocabulary: Vocabulary) -> Cuts:
    """A word is parted, in any spelling, if the hits or else the space have its parts as words."""
    keys, words = tokens.key.take(tokens.humped).tolist(), tokens.slices(tokens.text, tokens.humped)
    spellings = hashtag_words(tokens)
    for key, word in dict(zip(keys, words, strict=True)).items():
        if parts := _camel_parts(word):
            spellings[key] = parts
    if not spellings:
        return {}
    compounds = _Compounds([*spellings], [*spellings.values()], vocabulary)
    is_apart = compounds.stand_apart(tokens)
    return {
        key: _starts(parts)
        for number, (key, parts) in enumerate(spellings.items())
        if is_apart[number] or compounds.is_of_known_words(number)
    }


def cuts_alone(tokens: Tokens, vocabulary: Vocabulary) -> TokenCuts:
    """Each token by its own spelling and the space, whatever the other texts have."""
    tags = hashtag_words(tokens, vocabulary)
    spellings = {n: tags.get(tokens.key.item(n), []) for n in tokens.hashtags.tolist()}
    humped = zip(tokens.humped.tolist(), tokens.slices(tokens.text, tokens.humped), strict=True)
    spellings |= {token: parts for token, word in humped if (parts := _camel_parts(word))}
    compounds = _Compounds([*map(tokens.key.item, spellings)], [*spellings.values()], vocabulary)
    cuts = {
        token: _starts(parts)
        for number, (token, parts) in enumerate(spellings.items())
        if compounds.is_of_known_words(number)
    }
    models = _models(tokens)
    entries = vocabulary.look_up(word_keys([letters for _, letters, _ in models]))
    return cuts | {token: at for token, _, at in compress(models, entries)}


def find_series(tokens: Tokens) -> Cuts:
    """Cuts around the letters that many model numbers have in common."""
    if len(models := _models(tokens)) < _LEAST_MODELS:
        return {}
    series: defaultdict[str, Cuts] = defaultdict(dict)
    for token, letters, at in models:
        series[letters][tokens.key.item(token)] = at
    uses = Counter([letters for _, letters, _ in models])
    # A number that most of the hits repeat is a code, or a product of its own.
    found = [m for name, m in series.items() if len(m) >= max(_LEAST_MODELS, uses[name] / 2)]
    return {key: at for cuts in found for key, at in cuts.items()}


@cython.final
@cython.cclass
class _Compounds:
    """Words that may be compounds, and after them in the same arrays the parts that count.

    A stop word does not count, nor any part of a word with a single letter for one, as in iPhone.
    """

    key: KeyView
    is_known: list[bool]  # to the space: a compound as it stands, a part as a long enough term
    bounds: list[int]  # of each compound's parts

    def __init__(self, keys: list[int], spellings: list[list[str]], vocabulary: Vocabulary) -> None:
        words = [part.lower() for parts in spellings for part in parts]
        every = np.concatenate([np.array(keys, np.uint64), word_keys(words)])
        row: IntView = vocabulary.rows.take(vocabulary.look_up(every))
        first_stop: Int = vocabulary.first_stop
        at: Int
        kept, self.bounds = [*range(len(keys))], [len(keys)]
        self.is_known = [row[at] >= 0 for at in range(len(keys))]
        start: Int = len(keys)
        for parts in spellings:
            has_initial: Flag = 1 in map(len, parts)
            for at in range(start, start + len(parts)):
                if row[at] < first_stop and not has_initial:
                    kept.append(at)
                    self.is_known.append(row[at] >= 0 and len(words[at - len(keys)]) >= LEAST_PART)
            start += len(parts)
            self.bounds.append(len(kept))
        self.key = every.take(kept)

    def is_of_known_words(self, number: Int) -> bool:
        """Whether the space knows its parts, and not the whole."""
        parts = self.is_known[self.bounds[number] : self.bounds[number + 1]]
        return len(parts) > 1 and all(parts) and not self.is_known[number]

    def stand_apart(self, tokens: Tokens) -> list[bool]:
        """For each, whether the hits have two of its parts side by side, and often enough."""
        table = KeyTable(np.asarray(self.key))
        word: IntView = table.first
        of_token: IntView = table.positions(tokens.key)
        pairs = [_pair(word[at], word[at + 1]) for at in range(len(word) - 1)]
        near: IntView = _times_near(np.array(pairs, np.uint64), of_token, tokens.joined)
        uses: IntView = _untagged_uses(of_token, tokens.hashtags, len(word))
        is_apart = []
        for number in range(len(self.bounds) - 1):
            often: Int = 0
            at: Int
            for at in range(self.bounds[number], self.bounds[number + 1] - 1):
                often = max(often, near[at])
            is_apart.append(often > 0 and often * _WHOLE_RATIO >= uses[number])
        return is_apart


@cython.cfunc
def _times_near(pairs: Keys, word: IntView, joined: ByteView) -> Ints:
    """How often each pair's first word closely follows its second, and its second its first."""
    met = []
    for token in range(len(word)):
        before = token
        while word[token] >= 0 and joined[before] and token - before < _NEAR:
            before -= 1
            if word[before] >= 0:
                met.append(_pair(word[before], word[token]))
                if word[before] == word[token]:  # each follows the other
                    met.append(met[-1])
    table = KeyTable(pairs)
    found = table.positions(np.array(met, np.uint64), len(pairs))
    return np.bincount(found, minlength=len(pairs)).take(table.first)


@cython.cfunc
@cython.exceptval(check=False)
def _pair(one: Key, other: Key) -> Key:
    """One key for two small numbers, in either order."""
    return min(one, other) << 32 | max(one, other)


@cython.cfunc
def _untagged_uses(word: IntView, hashtags: IntView, words: Int) -> IntView:
    uses: IntBuffer = np.zeros(words, np.intp)
    for number in word:
        if number >= 0:
            uses[number] += 1
    for token in hashtags:
        if word[token] >= 0:
            uses[word[token]] -= 1
    return uses


def _starts(parts: list[str]) -> list[int]:
    """Of all but the first."""
    return [*accumulate(map(len, parts[:-1]))]


def _models(tokens: Tokens) -> list[tuple[int, str, list[int]]]:
    """The model numbers in short titles, each with its letters and the cuts around them."""
    bounds: IntView = tokens.bounds
    hit: IntView = tokens.hit
    with_digit: IntView = tokens.with_digit
    most: Int = _TITLE_WORDS
    at = [token for token in with_digit if bounds[hit[token] + 1] - bounds[hit[token]] <= most]
    return [
        (number, found[1], [cut for cut in found.span(1) if cut])
        for number, word in zip(at, tokens.slices(tokens.text, at) if at else (), strict=True)
        if (found := _MODEL.fullmatch(word)) and not is_variable(word.lower())
    ]


@cython.cfunc
def _camel_parts(word: str) -> list[str]:
    """HTTPServerError is HTTP, Server and Error. Two or more, or none."""
    if len(word) > LONGEST_COMPOUND or not word.isalpha():
        return []
    parts = []
    start: Int = 0
    for at in range(1, len(word)):
        if not ord("a") <= ord(word[at]) <= ord("z") and word[at : at + 1].isupper():
            is_hump: Flag = word[at - 1 : at].islower() or word[at + 1 : at + 2].islower()
            if is_hump:
                parts.append(word[start:at])
                start = at
    return [*parts, word[start:]] if parts else []
