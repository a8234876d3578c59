"""Parts what is written as one word and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, compress, pairwise

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text.codes import is_variable
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

Cuts = dict[int, list[int]]  # a word's key -> where in it its further parts start

_MODEL = re.compile(r"(?:\d{2,3})?([a-z]{1,5})\d[a-z\d]*")  # a size may come first
_LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
_NEAR = 2  # tokens, as in "timeout of connection"
_LONGEST = 40  # letters of a word that is parted
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series


def find_cuts(tokens: Tokens, keys: Keys, form: Ints, vocabulary: Vocabulary, alone: bool) -> Cuts:
    """A word is parted if the hits, or else the space, have its parts as words.

    `keys` are the distinct ones, and `form` is each token's place among them.
    """
    spellings = _humped(tokens, form)
    if "#" in tokens.text:
        spellings = _hashtags(tokens, keys, form, vocabulary, alone) | spellings
    if not spellings:
        return {}
    pieces = list({part.lower() for parts in spellings.values() for part in parts})
    piece_keys = word_keys(pieces)
    rows = vocabulary.rows.take(vocabulary.look_up(piece_keys))
    known = set(compress(pieces, (rows >= 0) & (rows < vocabulary.first_stop)))
    stops = set(compress(pieces, rows >= vocabulary.first_stop))
    apart = Counter[tuple[str, str]]() if alone else _neighbours(tokens, piece_keys, pieces)
    untagged = np.bincount(np.delete(form, tokens.hashtags), minlength=len(keys))
    is_new = vocabulary.look_up(keys.take(list(spellings))) == 0

    cuts = {}
    for (whole, spelt), new in zip(spellings.items(), is_new.tolist(), strict=True):
        parts = [part.lower() for part in spelt]
        words = [part for part in parts if part not in stops]
        if len(words) < 2 or min(map(len, parts)) < 2:
            continue
        often = max(apart[one, other] + apart[other, one] for one, other in pairwise(words))
        is_in_hits = often > 0 and often * _WHOLE_RATIO >= untagged[whole]
        is_in_space = new and all(len(word) >= _LEAST_PART and word in known for word in words)
        if is_in_hits or is_in_space:
            cuts[int(keys[whole])] = [*accumulate(map(len, spelt[:-1]))]
    return cuts


def _neighbours(tokens: Tokens, keys: Keys, words: list[str]) -> Counter[tuple[str, str]]:
    """How often one of these words closely follows another."""
    word_of = dict(zip(keys.tolist(), words, strict=True))
    at = np.isin(tokens.key, keys).nonzero()[0]
    pairs = Counter[tuple[str, str]]()
    for step in range(1, _NEAR + 1):
        one, other = at[:-step], at[step:]
        is_near = (other - one <= _NEAR) & (tokens.run.take(one) == tokens.run.take(other))
        sides = (map(word_of.__getitem__, tokens.key[x[is_near]].tolist()) for x in (one, other))
        pairs.update(zip(*sides, strict=True))
    return pairs


def find_series(
    tokens: Tokens, keys: Keys, form: Ints, models: Mapping[int, str], known: Vocabulary | None
) -> Cuts:
    """Cuts after the letters that many model numbers in short titles start with.

    `models` are forms with a digit. With `known`, the series are those that it holds.
    """
    series: dict[str, list[int]] = defaultdict(list)
    for number, word in models.items():
        if (found := _MODEL.fullmatch(word)) and not is_variable(word):
            series[found[1]].append(number)
    if known:
        is_known = known.look_up(word_keys([letters.upper() for letters in series])) > 0
        series = {letters: series[letters] for letters in np.array([*series])[is_known].tolist()}
    elif any(len(forms) >= _LEAST_MODELS for forms in series.values()):
        is_short = (np.diff(tokens.bounds) <= _TITLE_WORDS).take(tokens.hit)
        uses = np.bincount(form, minlength=len(keys))
        in_titles = np.bincount(form[is_short & tokens.capital], minlength=len(keys))
        series = {
            letters: forms
            for letters, forms in series.items()
            # A number that most of the hits repeat is a code, or a product of its own.
            if np.count_nonzero(in_titles[forms]) >= max(_LEAST_MODELS, uses[forms].sum() / 2)
        }
    else:
        return {}
    starts = ((n, letters, models[n].index(letters)) for letters in series for n in series[letters])
    return {int(keys[n]): [at, at + len(letters)][at == 0 :] for n, letters, at in starts}


def parted(tokens: Tokens, cuts: Cuts) -> Tokens:
    """With a token for each part of these words."""
    at = np.isin(tokens.key, np.array(list(cuts), np.uint64)).nonzero()[0]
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


def _humped(tokens: Tokens, form: Ints) -> dict[int, list[str]]:
    """The parts of each form that is spelt in camel case somewhere."""
    forms, first = np.unique(form.take(tokens.humped), return_index=True)
    words = tokens.slices(tokens.text, tokens.humped.take(first))
    found = (
        (number, _camel_parts(word)) for number, word in zip(forms.tolist(), words, strict=True)
    )
    return {number: parts for number, parts in found if len(parts) > 1}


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


def _hashtags(
    tokens: Tokens, keys: Keys, form: Ints, vocabulary: Vocabulary, alone: bool
) -> dict[int, list[str]]:
    """Each hashtag as the fewest words that the hits have, or the space if they are read alone."""
    forms, first = np.unique(form.take(tokens.hashtags), return_index=True)
    tags = dict(
        zip(forms.tolist(), tokens.slices(tokens.folded, tokens.hashtags[first]), strict=True)
    )
    tags = {number: tag for number, tag in tags.items() if len(tag) <= _LONGEST and tag.isalpha()}
    pieces = list({piece for tag in tags.values() for piece in _pieces(tag)})
    piece_keys = word_keys(pieces)
    is_word = vocabulary.look_up(piece_keys) > 0 if alone else np.isin(piece_keys, keys)
    words = {piece for piece, found in zip(pieces, is_word.tolist(), strict=True) if found}
    found = ((number, _fewest_words(tag, words)) for number, tag in tags.items())
    return {number: parts for number, parts in found if parts}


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
