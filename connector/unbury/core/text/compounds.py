"""Parts what is written as one word and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, compress, pairwise

import numpy as np

from unbury.core.arrays import Flags, Ints, among
from unbury.core.text.codes import is_variable
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

Cuts = dict[int, list[int]]  # a word's key -> where in it its further parts start

_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
_NEAR = 2  # tokens, as in "timeout of connection"
_LONGEST = 40  # letters of a word that is parted
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series


def find_cuts(tokens: Tokens, vocabulary: Vocabulary, alone: bool) -> Cuts:
    """A word is parted if the hits, or else the space, have its parts as words."""
    humped = _words_at(tokens, tokens.humped, tokens.text)
    spellings = {key: parts for key, word in humped.items() if len(parts := _camel_parts(word)) > 1}
    if len(tokens.hashtags):
        spellings = _hashtags(tokens, vocabulary, alone) | spellings
    if not spellings:
        return {}
    pieces = list({part.lower() for parts in spellings.values() for part in parts})
    piece_keys, whole_keys = word_keys(pieces), np.array([*spellings], np.uint64)
    rows = vocabulary.rows.take(vocabulary.look_up(piece_keys))
    known = set(compress(pieces, (rows >= 0) & (rows < vocabulary.first_stop)))
    stops = set(compress(pieces, rows >= vocabulary.first_stop))
    apart, untagged = Counter[tuple[str, str]](), Counter[int]()
    if not alone:
        words = dict(zip(piece_keys.tolist(), pieces, strict=True))
        apart = _neighbours(tokens, {key: word for key, word in words.items() if word not in stops})
        untagged.update(tokens.key.take(among(tokens.key, whole_keys)).tolist())
        untagged.subtract(tokens.key.take(tokens.hashtags).tolist())

    cuts = {}
    for (whole, spelt), entry in zip(
        spellings.items(), vocabulary.look_up(whole_keys), strict=True
    ):
        parts = [part.lower() for part in spelt if part.lower() not in stops]
        if len(parts) < 2 or min(map(len, spelt)) < 2:
            continue
        often = max(apart[one, other] + apart[other, one] for one, other in pairwise(parts))
        is_in_hits = often > 0 and often * _WHOLE_RATIO >= untagged[whole]
        is_in_space = not entry and all(len(p) >= _LEAST_PART and p in known for p in parts)
        if is_in_hits or is_in_space:
            cuts[whole] = [*accumulate(map(len, spelt[:-1]))]
    return cuts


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


def find_series(tokens: Tokens, vocabulary: Vocabulary, alone: bool) -> Cuts:
    """Cuts around the letters that many model numbers in short titles have in common.

    With `alone`, the series are those that the space knows.
    """
    at = tokens.with_digit
    at = at[np.diff(tokens.bounds).take(tokens.hit.take(at)) <= _TITLE_WORDS]
    uses = Counter(tokens.key.take(at).tolist())
    series: dict[str, Cuts] = defaultdict(dict)
    for key, word in _words_at(tokens, at, tokens.text).items():
        if (found := _MODEL.fullmatch(word)) and not is_variable(word.lower()):
            series[found[1]][key] = [cut for cut in found.span(1) if cut]

    def is_series(letters: str, models: Cuts) -> bool:
        if alone:
            return bool(vocabulary.look_up(word_keys([letters]))[0])
        # A number that most of the hits repeat is a code, or a product of its own.
        return len(models) >= max(_LEAST_MODELS, sum(uses[key] for key in models) / 2)

    return {key: at for each in series.items() if is_series(*each) for key, at in each[1].items()}


def parted(tokens: Tokens, cuts: Cuts) -> Tokens:
    """With a token for each part of these words."""
    at = among(tokens.key, np.array([*cuts], np.uint64))
    owners, starts = [], []
    for token, key in zip(at.tolist(), tokens.key.take(at).tolist(), strict=True):
        owners += [token] * len(cuts[key])
        starts += [tokens.start.item(token) + cut for cut in cuts[key]]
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
