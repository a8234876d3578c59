"""Finds copies and boilerplate, which would otherwise pass for topics."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Int, IntBuffer, IntView

from unbury.core.arrays import Flags, Floats, Ints, Keys, scramble
from unbury.core.text.characters import ABUGIDA, HAN, HANGUL, HIRAGANA
from unbury.core.text.keys import KeyTable, bag_keys, maybe_frequent, window_keys
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import Tokens
from unbury.core.tuning import Tuning

_WINDOW = 6  # words in a row
_TOKENS_A_WORD = {HIRAGANA: 2, HAN: 2, HANGUL: 2, ABUGIDA: 4}  # where tokens are pairs


def originals(terms: Terms, embeddings: Floats | None) -> Ints:
    """For each hit, the first with the same content words and embedding; -1 if it has neither."""
    bags = bag_keys(terms.tallies.bounds, terms.tallies.term)
    if embeddings is not None:
        bags += embeddings.view(np.uint32) @ scramble(np.arange(embeddings.shape[1]))
    return np.where(bags > 0, KeyTable(bags).first, -1)


def without_boilerplate(terms: Terms, original: Ints, tuning: Tuning) -> Terms:
    """Leaves out the passages that many distinct hits repeat word for word.

    A hit that is little else loses its own words instead, and so becomes a copy of its like.
    """
    repeated = repeated_tokens(terms, original == np.arange(len(original)), tuning)
    if repeated is None:
        return terms
    hit, hits = terms.tokens.hit, len(original)
    own = terms.content & ~repeated
    counted = own & (original.take(hit) == hit)
    df = terms.keeping(counted).df
    shared = own & (df >= 2).take(terms.term)
    is_filler = np.bincount(hit, own, hits) <= (1 - tuning.filler_share) * np.bincount(
        hit, terms.content, hits
    )
    is_filler &= np.bincount(hit, shared, hits) == 0
    return terms.keeping(is_filler.take(hit) == repeated)


def repeated_tokens(terms: Terms, distinct: Flags, tuning: Tuning) -> Flags | None:
    """The tokens in passages that many distinct hits repeat; None if there are none."""
    words, hit, hits = terms.tokens.key, terms.tokens.hit, np.count_nonzero(distinct)
    least = max(tuning.boilerplate_hits, int(tuning.long_passage_share * hits))
    scale = _tokens_a_word(terms.tokens)
    if len(words) < least * _WINDOW * scale:
        return None
    width = window_width(terms.tokens)
    if not len(at := maybe_frequent(words, width, least)):
        return None
    df = _holders(window_keys(words, width).take(at), at, hit, distinct, width)
    if df.max() < least:
        return None

    def covered(starts: Ints) -> Flags:
        tokens = np.zeros(len(words), bool)
        tokens[starts[:, None] + np.arange(width)] = True
        return tokens

    repeated = covered(at[df >= least])
    repeated &= (np.bincount(hit, repeated) >= tuning.long_passage * scale).take(hit)
    repeated |= covered(at[df >= max(least, tuning.short_passage_share * hits)])
    return repeated if repeated.any() else None


def window_width(tokens: Tokens) -> int:
    """The tokens in the shortest passage."""
    return _WINDOW * _tokens_a_word(tokens)


def _holders(windows: Keys, start: IntView, hit: IntView, distinct: ByteView, width: Int) -> Ints:
    """How many distinct hits hold each of these windows; 0 for one that spans two hits."""
    passage: IntView = KeyTable(windows).first
    df: IntBuffer = np.zeros(len(start), np.intp)
    last_hit: IntBuffer = np.full(len(start), -1, np.intp)
    holders = np.zeros(len(start), np.intp)
    held: IntBuffer = holders
    with cython.nogil:
        for at in range(len(start)):
            own = hit[start[at]]
            if own == hit[start[at] + width - 1] and distinct[own] and last_hit[passage[at]] != own:
                last_hit[passage[at]] = own
                df[passage[at]] += 1
        for at in range(len(start)):
            if hit[start[at]] == hit[start[at] + width - 1]:
                held[at] = df[passage[at]]
    return holders


def _tokens_a_word(tokens: Tokens) -> int:
    return _TOKENS_A_WORD.get(int(np.bincount(tokens.script).argmax()), 1) if tokens.paired else 1
