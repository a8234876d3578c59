"""Decides which words are written as one and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from itertools import chain, compress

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
    KeyBuffer,
    KeyView,
)

from unbury.core.arrays import Keys
from unbury.core.text.characters import CAPITALS
from unbury.core.text.codes import is_variable
from unbury.core.text.hashtags import LEAST_PART, LONGEST_COMPOUND, hashtag_words
from unbury.core.text.keys import KeyTable
from unbury.core.text.parting import Cuts, TokenCuts
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_NEAR = cython.declare(Int, 2)  # tokens, as in "timeout of connection"
# A word that is this much commoner than its parts is a name, as JavaScript is.
_WHOLE_RATIO = cython.declare(Int, 4)
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series
_CAPITALS = cython.declare(ByteView, CAPITALS)


def find_cuts(tokens: Tokens, vocabulary: Vocabulary) -> Cuts:
    """A word is parted, in any spelling, if the hits or else the space have its parts as words."""
    spellings = hashtag_words(tokens) | _camel_words(tokens)
    if not spellings:
        return {}
    compounds = _Compounds([*spellings], [*spellings.values()], vocabulary)
    is_apart: ByteView = compounds.stand_apart(tokens)
    number: Int
    cuts = {}
    for number, (key, parts) in enumerate(spellings.items()):
        if is_apart[number] or compounds.is_of_known_words(number):
            cuts[key] = _starts(parts)
    return cuts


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

    keys: Keys
    is_known: ByteBuffer  # to the space: a compound as it stands, a part as a long enough term
    bounds: IntBuffer  # of each compound's parts

    def __init__(self, keys: list[int], spellings: list[list[str]], vocabulary: Vocabulary) -> None:
        words = [*map(str.lower, chain.from_iterable(spellings))]
        every = np.concatenate([np.array(keys, np.uint64), word_keys(words)])
        key: KeyBuffer = every
        row: IntView = vocabulary.rows.take(vocabulary.look_up(every))
        first_stop: Int = vocabulary.first_stop
        self.is_known, self.bounds = np.empty(len(key), bool), np.empty(len(keys) + 1, np.intp)
        size: Int = len(keys)
        at: Int = size
        self.bounds[0] = size
        for number in range(len(keys)):
            self.is_known[number] = row[number] >= 0
            has_initial: Flag = False
            for part in spellings[number]:
                has_initial |= len(part) == 1
            for _ in spellings[number]:
                if row[at] < first_stop and not has_initial:
                    key[size] = key[at]
                    self.is_known[size] = row[at] >= 0 and len(words[at - len(keys)]) >= LEAST_PART
                    size += 1
                at += 1
            self.bounds[number + 1] = size
        self.keys = every[:size]

    @cython.cfunc
    def is_of_known_words(self, number: Int) -> Flag:
        """Whether the space knows its parts, and not the whole."""
        first, end = self.bounds[number], self.bounds[number + 1]
        known: Int = 0
        for part in range(first, end):
            known += self.is_known[part]
        return known == end - first > 1 and not self.is_known[number]

    @cython.cfunc
    def stand_apart(self, tokens: Tokens) -> ByteView:
        """For each, whether the hits have two of its parts side by side, and often enough."""
        table = KeyTable(self.keys, sparse=True)
        word: IntView = table.first
        at, words = table.matches(tokens.key)
        near: IntView = _times_near(word, at, words, tokens.joined)
        uses: IntView = _untagged_uses(at, words, tokens.hashtags, len(word))
        is_apart: ByteBuffer = np.empty(len(self.bounds) - 1, bool)
        for number in range(len(is_apart)):
            often: Int = 0
            for part in range(self.bounds[number], self.bounds[number + 1] - 1):
                often = max(often, near[part])
            is_apart[number] = often > 0 and often * _WHOLE_RATIO >= uses[number]
        return is_apart


@cython.cfunc
def _times_near(parts: IntView, token: IntView, word: IntView, joined: ByteView) -> IntView:
    """How often each part closely follows the next, or is followed by it, among these tokens."""
    pairs, met = np.empty(len(parts) - 1, np.uint64), np.empty(2 * _NEAR * len(token), np.uint64)
    pair: KeyBuffer = pairs
    for at in range(len(pair)):
        pair[at] = _pair(parts[at], parts[at + 1])
    meeting: KeyBuffer = met
    size: Int = 0
    for at in range(len(token)):
        reach = token[at]
        while joined[reach] and token[at] - reach < _NEAR:
            reach -= 1
        before = at - 1
        while before >= 0 and token[before] >= reach:
            for _ in range(2 if word[before] == word[at] else 1):  # each follows the other
                meeting[size] = _pair(word[before], word[at])
                size += 1
            before -= 1
    table = KeyTable(pairs)
    return np.bincount(table.positions(met[:size], len(pair)), minlength=len(pair)).take(
        table.first
    )


@cython.cfunc
@cython.exceptval(check=False)
def _pair(one: Key, other: Key) -> Key:
    """One key for two small numbers, in either order."""
    return min(one, other) << 32 | max(one, other)


@cython.cfunc
def _untagged_uses(token: IntView, word: IntView, hashtags: IntView, words: Int) -> IntView:
    uses: IntBuffer = np.zeros(words, np.intp)
    tag: Int = 0
    for at in range(len(token)):
        while tag < len(hashtags) and hashtags[tag] < token[at]:
            tag += 1
        uses[word[at]] += tag == len(hashtags) or hashtags[tag] != token[at]
    return uses


@cython.cfunc
def _starts(parts: list[str]) -> list[int]:
    """Of all but the first."""
    starts = []
    start: Int = 0
    for at in range(len(parts) - 1):
        start += len(parts[at])
        starts.append(start)
    return starts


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


def _camel_words(tokens: Tokens) -> dict[int, list[str]]:
    """By its key, the parts of each word in camel case, as it is last written."""
    key: KeyView = tokens.key
    start: IntView = tokens.start
    end: IntView = tokens.end
    humped: IntView = tokens.humped
    last = {key[token]: token for token in humped}
    text: str = tokens.text
    at: Int
    words = {}
    for number, at in last.items():
        if parts := _camel_parts(text[start[at] : end[at]]):
            words[number] = parts
    return words


@cython.cfunc
def _camel_parts(word: str) -> list[str]:
    """HTTPServerError is HTTP, Server and Error. Two or more, or none."""
    size: Int = len(word)
    if size > LONGEST_COMPOUND or not word.isalpha():
        return []
    parts = []
    start: Int = 0
    for at in range(1, size):
        if _CAPITALS[ord(word[at])] and (_is_small(word, at - 1) or _is_small(word, at + 1)):
            parts.append(word[start:at])
            start = at
    if parts:
        parts.append(word[start:])
    return parts


@cython.cfunc
def _is_small(word: str, at: Int) -> Flag:
    if at == len(word) or _CAPITALS[ord(word[at])]:
        return False
    return ord("a") <= ord(word[at]) <= ord("z") or word[at : at + 1].islower()
