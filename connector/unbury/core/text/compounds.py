"""Splits a word that the vocabulary lacks into the parts that it knows.

One rule serves #railstrike, RailStrike and the closed compounds of languages such as German.
"""

import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Flags, Ints, Keys, run_starts
from unbury.core.text.characters import HAN
from unbury.core.text.codes import is_variable
from unbury.core.text.keys import KeyTable, factorise, pair_keys
from unbury.core.text.language import profile
from unbury.core.text.loops import (
    AFFIX,
    CAMEL,
    CLOSED,
    HASHTAG,
    IDEOGRAPHS,
    LINK,
    STOP,
    UNKNOWN,
    WORD,
    piece_keys,
    segment,
)
from unbury.core.text.tokens import (
    HASHED,
    HUMPED,
    WITH_DIGIT,
    Tokens,
    span_keys,
    word_key,
    word_keys,
)
from unbury.core.text.vocabulary import Vocabulary

_SHORTEST, _LONGEST = 7, 40  # letters of a closed compound, and of any
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_RARE = 3  # uses of a closed compound that is split though one part is new
_BATCH = 250  # words at a time, since each has hundreds of pieces
_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_TITLE_WORDS = 6  # a text of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series

# What a piece costs, by the compound's style, its role, whether it is at an edge, and its length.
_COSTS = np.zeros((4, 5, 2, _LONGEST + 1), np.intp)
_COSTS[HASHTAG, (WORD, STOP), :, 3:] = 1
_COSTS[CAMEL, WORD, :, 3:] = _COSTS[CAMEL, STOP, :, 2:] = 1
_COSTS[CLOSED, WORD, :, 4:] = _COSTS[IDEOGRAPHS, WORD, :, 2:] = 3
_COSTS[CLOSED, LINK] = 1
_COSTS[CLOSED, (STOP, AFFIX), 1] = 2  # so a derived word is read as that, and stays whole
_WITH_NEW_PARTS = _COSTS.copy()  # the shorter the unknown part, the better
_WITH_NEW_PARTS[CLOSED, UNKNOWN, 1, 3:] = 10 + np.arange(3, _LONGEST + 1)
_WITH_NEW_PARTS[IDEOGRAPHS, UNKNOWN, 1, 1:] = 10 + np.arange(1, _LONGEST + 1)


class _Parts(NamedTuple):
    """The parts of some tokens, in reading order."""

    token: Ints
    start: Ints
    end: Ints

    def only(self, kept: Flags | Ints) -> "_Parts":
        return _Parts(self.token[kept], self.start[kept], self.end[kept])


class Cuts:
    """Where the compounds of some texts were split."""

    def __init__(self, tokens: Tokens, parts: _Parts) -> None:
        self._parts, self._keys = parts, tokens.key.take(parts.token)
        self._offsets = tokens.start.take(parts.token)

    def split(self, word: str, folded: str) -> list[tuple[str, str]]:
        """The parts of a word, as written and folded."""
        found = (self._keys == word_key(folded)).nonzero()[0]
        if not len(found):
            return [(word, folded)]
        parts = self._parts.only(self._parts.token == self._parts.token[found[0]])
        offset = self._offsets[found[0]]
        spans = zip(parts.start - offset, parts.end - offset, strict=True)
        return [(word[start:end], folded[start:end]) for start, end in spans]


def split_compounds(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Tokens, Cuts | None]:
    """Gives each part a token. The cuts let a query be split in the same places."""
    at, style = _candidates(tokens, vocabulary)
    is_new = vocabulary.roles.of(tokens.key.take(at)) == UNKNOWN
    parts = _split(tokens, at[is_new], style[is_new], vocabulary)
    if models := _models(tokens):
        is_series = vocabulary.knows(word_keys([model[1] for model in models.values()]))
        models = dict(compress(models.items(), is_series))
        parts = _with_series(parts, models)
    if not len(parts.token):
        return tokens, None
    is_further = ~run_starts(parts.token)
    further = parts.token[is_further]
    result = tokens.select(np.sort(np.append(np.arange(len(tokens.key)), further), kind="stable"))
    new = parts.token + is_further.cumsum()
    result.start[new], result.end[new] = parts.start, parts.end
    result.key[new] = span_keys(tokens.letters, parts.start, parts.end)
    result.joined[new[is_further]], result.capital[new[is_further]] = True, False
    series = result.start.searchsorted([model.start(1) for model in models.values()])
    return result.in_capitals(series.tolist()), Cuts(tokens, parts)


def written_together(tokens: Tokens, vocabulary: Vocabulary) -> Keys:
    """The compounds of a collection, given a vocabulary that knows every word of it.

    A word stays whole if it is much commoner than its parts are side by side. Closed compounds
    are never written apart, so there the rarest part counts, wherever it stands.
    """
    at, style = _candidates(tokens, vocabulary)
    if not len(at):
        return tokens.key[:0]
    distinct = np.sort(factorise(pair_keys(tokens.key.take(at), style.astype(np.uint64)))[0])
    at, style = at[distinct], style[distinct]
    parts = _split(tokens, at, style, vocabulary)
    if not len(parts.token):
        return tokens.key[:0]
    keys = span_keys(tokens.letters, parts.start, parts.end)
    first = run_starts(parts.token).nonzero()[0]
    whole = tokens.key.take(parts.token[first])
    uses = _uses(whole, tokens.key) - _uses(whole, tokens.key.take(tokens.marked(HASHED)))
    pairs = pair_keys(tokens.key[:-1], tokens.key[1:])[tokens.joined[1:]]
    apart = _uses(pair_keys(keys, np.roll(keys, -1)), pairs)
    apart[first - 1] = 0  # a last part, and the first of the next word
    limit = np.maximum.reduceat(apart, first) * _WHOLE_RATIO + 1
    if (is_closed := style[at.searchsorted(parts.token[first])] < HASHTAG).any():
        rarest = np.minimum.reduceat(_uses(keys, tokens.key), first)
        limit[is_closed] = rarest[is_closed] * _WHOLE_RATIO + _RARE
    compounds = whole[uses <= limit]
    # The inflected form of a closed compound passed for a derived word.
    at = at[style == CLOSED]
    bases = (span_keys(tokens.letters, tokens.start[at], tokens.end[at] - size) for size in (1, 2))
    return np.concatenate([compounds, *(tokens.key[at[_uses(b, compounds) > 0]] for b in bases)])


def also_plain(tokens: Tokens, compounds: Keys) -> tuple[int, ...]:
    """The keys of the compounds that one text marks by humps or "#", and another does not.

    Those two texts are no copies, so the keys may be stored.
    """
    marked = tokens.marked(HUMPED | HASHED)
    marked = marked[_uses(tokens.key[marked], compounds) > 0]
    at = (KeyTable(tokens.key[marked], sparse=True).positions(tokens.key) >= 0).nonzero()[0]
    in_text, marked_in_text = (
        pair_keys(tokens.key[each], tokens.hit[each].astype(np.uint64)) for each in (at, marked)
    )
    return tuple(sorted({*tokens.key[at[_uses(in_text, marked_in_text) == 0]].tolist()}))


def find_series(tokens: Tokens) -> list[str]:
    """The letters that several model numbers share, such as the DHP of DHP482."""
    models = _models(tokens).values()
    uses = Counter(model[1] for model in models)
    kinds = Counter({model[0].lower(): model[1] for model in models}.values())
    # A number that most of the texts repeat is a code, or a product of its own.
    return [name for name, count in kinds.items() if count >= max(_LEAST_MODELS, uses[name] / 2)]


def _candidates(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """The tokens that may be compounds, and the style of each."""
    style = np.full(len(tokens.key), -1, np.int8)
    if vocabulary.conventions.closed_compounds and profile(vocabulary.language).links:
        style[tokens.end - tokens.start >= _SHORTEST] = CLOSED
    if vocabulary.conventions.closed_compounds and not tokens.paired:
        style[tokens.script == HAN] = IDEOGRAPHS  # a segmenter leaves some compounds whole
    if vocabulary.conventions.compounds:
        style[vocabulary.compounds.positions(tokens.key) >= 0] = HASHTAG
    for mark, its_style in (HASHED, HASHTAG), (HUMPED, CAMEL), (WITH_DIGIT, -1):
        style[tokens.marked(mark)] = its_style
    at = (style >= 0).nonzero()[0]
    at = at[tokens.end.take(at) - tokens.start.take(at) <= _LONGEST]
    return at, style.take(at).astype(np.intp)


def _split(tokens: Tokens, at: Ints, style: Ints, vocabulary: Vocabulary) -> _Parts:
    """The parts of those tokens that are made of two words or more."""
    if not len(at):
        return _Parts(at, at, at)
    costs, batches = _WITH_NEW_PARTS if vocabulary.conventions.new_parts else _COSTS, []
    for n in range(0, len(at), _BATCH):
        batch = at[n : n + _BATCH]
        keys = piece_keys(tokens.letters, tokens.start.take(batch), tokens.end.take(batch))
        batches.append(segment(tokens, batch, style[n:], vocabulary.roles.of(keys), costs))
    if not len(pieces := np.concatenate(batches)):
        return _Parts(at[:0], at[:0], at[:0])
    token, start, end, role = pieces.take(pieces[:, 1].argsort(), axis=0).T
    word = at.searchsorted(token)
    is_word = role <= WORD
    is_compound = np.bincount(word[is_word], minlength=len(at)) > 1
    is_compound &= np.bincount(word[role == WORD], minlength=len(at)) > 0
    is_part = is_word | (style.take(word) >= HASHTAG)
    parts = _Parts(token, start, end).only(is_part & is_compound.take(word))
    # An affix stays with the part beside it, and a link belongs to neither.
    first = run_starts(parts.token).nonzero()[0]
    parts.start[first] = tokens.start.take(parts.token[first])
    parts.end[first - 1] = tokens.end.take(parts.token[first - 1])
    return parts


def _models(tokens: Tokens) -> dict[int, re.Match[str]]:
    """The model numbers in short titles, by token."""
    at, sizes = tokens.marked(WITH_DIGIT), tokens.bounds[1:] - tokens.bounds[:-1]
    if not len(at := at[sizes.take(tokens.hit.take(at)) <= _TITLE_WORDS]):
        return {}
    spans = zip(at.tolist(), tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)
    found = ((token, _MODEL.fullmatch(tokens.text, start, end)) for token, start, end in spans)
    return {token: model for token, model in found if model and not is_variable(model[0].lower())}


def _with_series(parts: _Parts, models: dict[int, re.Match[str]]) -> _Parts:
    """Adds the letters of these model numbers, and what stands before and after them."""
    rows = [
        (token, start, end)
        for token, model in models.items()
        for start, end in (
            (model.start(), model.start(1)),
            model.span(1),
            (model.end(1), model.end()),
        )
        if start < end
    ]
    every = _Parts(*np.hstack([parts, np.array(rows, np.intp).reshape(-1, 3).T]))
    return every.only(every.start.argsort())


def _uses(keys: Keys, among: Keys) -> Ints:
    table = KeyTable(keys, sparse=True)
    return np.bincount(table.positions(among, len(keys)), minlength=len(keys)).take(table.first)
