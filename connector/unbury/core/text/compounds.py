"""Parts what is written as one word and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, compress, pairwise
from typing import Self

import numpy as np

from unbury.core.arrays import Flags, Ints, among
from unbury.core.text.codes import is_variable
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

Cuts = dict[int, list[int]]  # a word's key -> where in it its further parts start
TokenCuts = dict[int, list[int]]  # the same by token

_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
_NEAR = 2  # tokens, as in "timeout of connection"
_LONGEST = 40  # letters of a word that is parted
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series


def find_cuts(tokens: Tokens, vocabulary: Vocabulary) -> Cuts:
    """A word is parted, in any spelling, if the hits or else the space have its parts as words."""
    humped = _words_at(tokens, tokens.humped, tokens.text)
    spellings = {key: parts for key, word in humped.items() if len(parts := _camel_parts(word)) > 1}
    if len(tokens.hashtags):
        spellings = _hashtags(tokens, vocabulary, alone=False) | spellings
    if not spellings:
        return {}
    wholes = np.array([*spellings], np.uint64)
    pieces = _Pieces.of(spellings.values(), vocabulary)
    apart = _neighbours(tokens, pieces.content)
    untagged = Counter(tokens.key.take(among(tokens.key, wholes)).tolist())
    untagged.subtract(tokens.key.take(tokens.hashtags).tolist())

    cuts = {}
    for (whole, spelt), entry in zip(spellings.items(), vocabulary.look_up(wholes), strict=True):
        pairs = pairwise(pieces.words(spelt))
        often = max((apart[one, other] + apart[other, one] for one, other in pairs), default=0)
        is_in_hits = often > 0 and often * _WHOLE_RATIO >= untagged[whole]
        if is_in_hits or (not entry and pieces.are_known(spelt)):
            cuts[whole] = [*accumulate(map(len, spelt[:-1]))]
    return cuts


def cuts_alone(tokens: Tokens, vocabulary: Vocabulary) -> TokenCuts:
    """Each token by its own spelling and the space, whatever the other texts have."""
    tags = _hashtags(tokens, vocabulary, alone=True)
    spellings = {n: tags.get(tokens.key.item(n), []) for n in tokens.hashtags.tolist()}
    humped = zip(tokens.humped.tolist(), tokens.slices(tokens.text, tokens.humped), strict=True)
    spellings |= {token: parts for token, word in humped if len(parts := _camel_parts(word)) > 1}
    pieces = _Pieces.of(spellings.values(), vocabulary)
    entries = vocabulary.look_up(tokens.key.take(np.array([*spellings], np.intp)))
    cuts = {
        token: [*accumulate(map(len, spelt[:-1]))]
        for (token, spelt), entry in zip(spellings.items(), entries, strict=True)
        if not entry and pieces.are_known(spelt)
    }
    models = list(_models(tokens))
    entries = vocabulary.look_up(word_keys([letters for _, letters, _ in models]))
    return cuts | {token: at for token, _, at in compress(models, entries)}


@dataclass(frozen=True)
class _Pieces:
    """What a vocabulary knows of some words' parts, in small letters."""

    content: dict[int, str]  # by key, all but the stop words
    stops: set[str]
    known: set[str]  # as terms

    @classmethod
    def of(cls, spellings: Iterable[list[str]], vocabulary: Vocabulary) -> Self:
        pieces = list({part.lower() for parts in spellings for part in parts})
        keys = word_keys(pieces)
        rows = vocabulary.rows.take(vocabulary.look_up(keys))
        is_stop = rows >= vocabulary.first_stop
        content = dict(compress(zip(keys.tolist(), pieces, strict=True), ~is_stop))
        known = set(compress(pieces, (rows >= 0) & ~is_stop))
        return cls(content, set(compress(pieces, is_stop)), known)

    def words(self, spelt: list[str]) -> list[str]:
        """None if a part is a single letter, as in iPhone."""
        words = [part.lower() for part in spelt if part.lower() not in self.stops]
        return words if all(len(part) > 1 for part in spelt) else []

    def are_known(self, spelt: list[str]) -> bool:
        words = self.words(spelt)
        return len(words) > 1 and all(len(w) >= _LEAST_PART and w in self.known for w in words)


def _words_at(tokens: Tokens, at: Ints, text: str) -> dict[int, str]:
    return dict(zip(tokens.key.take(at).tolist(), tokens.slices(text, at), strict=True))


def _neighbours(tokens: Tokens, words: Mapping[int, str]) -> Counter[tuple[str, str]]:
    """How often one of these words, given by key, closely follows another."""
    at = among(tokens.key, np.array([*words], np.uint64))
    pairs = Counter[tuple[str, str]]()
    for step in range(1, _NEAR + 1):
        one, other = at[:-step], at[step:]
        is_near = (other - one <= _NEAR) & (tokens.run.take(one) == tokens.run.take(other))
        sides = (map(words.__getitem__, tokens.key[x[is_near]].tolist()) for x in (one, other))
        pairs.update(zip(*sides, strict=True))
    return pairs


def find_series(tokens: Tokens) -> Cuts:
    """Cuts around the letters that many model numbers have in common."""
    series: dict[str, Cuts] = defaultdict(dict)
    uses = Counter[str]()
    for token, letters, at in _models(tokens):
        series[letters][tokens.key.item(token)] = at
        uses[letters] += 1
    # A number that most of the hits repeat is a code, or a product of its own.
    found = (m for name, m in series.items() if len(m) >= max(_LEAST_MODELS, uses[name] / 2))
    return {key: at for models in found for key, at in models.items()}


def _models(tokens: Tokens) -> Iterator[tuple[int, str, list[int]]]:
    """The model numbers in short titles, each with its letters and the cuts around them."""
    at = tokens.with_digit
    at = at[np.diff(tokens.bounds).take(tokens.hit.take(at)) <= _TITLE_WORDS]
    for token, word in zip(at.tolist(), tokens.slices(tokens.text, at), strict=True):
        if (found := _MODEL.fullmatch(word)) and not is_variable(word.lower()):
            yield token, found[1], [cut for cut in found.span(1) if cut]


def everywhere(tokens: Tokens, cuts: Cuts) -> TokenCuts:
    at = among(tokens.key, np.array([*cuts], np.uint64)).tolist() if cuts else []
    return {token: cuts[tokens.key.item(token)] for token in at}


def parted(tokens: Tokens, cuts: TokenCuts) -> Tokens:
    """With a token for each part."""
    owners, starts = [], []
    for token, at in sorted(cuts.items()):
        owners += [token] * len(at)
        starts += [tokens.start.item(token) + cut for cut in at]
    if not owners:
        return tokens
    after = np.array(owners) + 1
    start, end = np.insert(tokens.start, after, starts), np.insert(tokens.end, after - 1, starts)
    added = after + np.arange(len(after))
    changed = np.union1d(added - 1, added)

    def renumbered(old: Ints) -> Ints:
        new: Ints = old + after.searchsorted(old, "right")
        return new

    result = replace(
        tokens,
        key=np.insert(tokens.key, after, 0),
        start=start,
        end=end,
        hit=np.insert(tokens.hit, after, tokens.hit.take(owners)),
        joined=np.insert(tokens.joined, after, True),
        capital=np.insert(tokens.capital, after, False),
        script=np.insert(tokens.script, after, tokens.script.take(owners)),
        bounds=start.searchsorted(tokens.offsets),
        humped=tokens.humped[:0],
        shouted=renumbered(tokens.shouted),
        hashtags=renumbered(tokens.hashtags),
        with_digit=renumbered(tokens.with_digit + 1) - 1,  # a model number's last part
    )
    result.key[changed] = word_keys(result.slices(tokens.folded, changed))
    return result


def series_letters(tokens: Tokens) -> Ints:
    """The tokens that `parted` has cut from a model number."""
    at = (tokens.end[:-1] == tokens.start[1:]).nonzero()[0]
    is_series: Flags = np.array([tokens.text[end].isdigit() for end in tokens.end[at]], bool)
    letters: Ints = at[is_series & (tokens.script.take(at) == tokens.script.take(at + 1))]
    return letters


@lru_cache(10_000)
def _camel_parts(word: str) -> list[str]:
    """HTTPServerError is HTTP, Server and Error."""
    if len(word) > _LONGEST or not word.isalpha():
        return []
    cuts = [
        at
        for at in range(1, len(word))
        if word[at].isupper() and (word[at - 1].islower() or word[at + 1 : at + 2].islower())
    ]
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


def _hashtags(tokens: Tokens, vocabulary: Vocabulary, alone: bool) -> dict[int, list[str]]:
    """Each hashtag as the fewest words that the hits have, or the space if they are read alone."""
    tags = _words_at(tokens, tokens.hashtags, tokens.folded)
    tags = {key: tag for key, tag in tags.items() if len(tag) <= _LONGEST and tag.isalpha()}
    if not (pieces := list({piece for tag in tags.values() for piece in _pieces(tag)})):
        return {}
    keys = word_keys(pieces)
    held = tokens.key.take(among(tokens.key, keys))
    is_word = vocabulary.look_up(keys) > 0 if alone else np.isin(keys, held)
    words = set(compress(pieces, is_word))
    return {key: parts for key, tag in tags.items() if (parts := _fewest_words(tag, words))}


def _pieces(tag: str) -> Iterator[str]:
    for start in range(len(tag)):
        yield from (tag[start:end] for end in range(start + _LEAST_PART, len(tag) + 1))


def _fewest_words(tag: str, words: set[str]) -> list[str]:
    """Two or more; none if the tag cannot be made of these."""
    best: dict[int, list[str]] = {0: []}
    for end in range(_LEAST_PART, len(tag) + 1):
        pieces = ((start, tag[start:end]) for start in best)
        ways = [[*best[start], piece] for start, piece in pieces if piece in words and piece != tag]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(tag), [])
