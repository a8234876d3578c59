"""Finds copies and boilerplate, which would otherwise pass for topics."""

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints, Keys, factorise, run_starts, scramble
from unbury.core.counting import count_pairs
from unbury.core.text.characters import ABUGIDA, HAN, HANGUL, HIRAGANA
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import Tokens
from unbury.core.tuning import Tuning

_WINDOW = 6  # words in a row
_TOKENS_A_WORD = {HIRAGANA: 2, HAN: 2, HANGUL: 2, ABUGIDA: 4}  # where tokens are pairs
_MIX = scramble(np.arange(16)) | np.uint64(1)


def originals(terms: Terms, embeddings: Floats | None) -> Ints:
    """For each hit, the first with the same content words and embedding; -1 if it has neither."""
    counts = terms.counts
    marks = np.zeros(counts.nnz + 1, np.uint64)
    scramble(np.arange(counts.shape[1])).take(counts.indices).cumsum(out=marks[1:])
    bags = marks.take(counts.indptr[1:]) - marks.take(counts.indptr[:-1])
    if embeddings is not None:
        bags += embeddings.view(np.uint32) @ scramble(np.arange(embeddings.shape[1]))
    first, bag = factorise(bags)
    return np.where(bags > 0, first.take(bag), -1)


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
    held = count_pairs(hit[counted], terms.term[counted], terms.shape).indices
    shared = own & (np.bincount(held, minlength=terms.shape[1]) >= 2).take(terms.term)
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
    windows = window_keys(words, width)
    ordered = np.sort(windows)
    common = ordered[least - 1 :][ordered[least - 1 :] == ordered[: 1 - least]]
    if not len(common):
        return None

    at = np.isin(windows, common[run_starts(common)]).nonzero()[0]
    at = at[hit.take(at) == hit.take(at + width - 1)]
    first, passage = factorise(windows.take(at))
    counted = distinct.take(hit.take(at))
    held = count_pairs(hit.take(at[counted]), passage[counted], (len(distinct), len(first)))
    df = np.bincount(held.indices, minlength=len(first)).take(passage)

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


def window_keys(words: Keys, most: int) -> Keys:
    """A hash of the `most` tokens from each one on, for a width from `window_width`."""
    windows: Keys = (words[:-2] * _MIX[0] + words[1:-1]) * _MIX[0] + words[2:]
    width = 3
    while width < most:
        windows, width = windows[:-width] * _MIX[width] + windows[width:], 2 * width
    return windows


def _tokens_a_word(tokens: Tokens) -> int:
    return _TOKENS_A_WORD.get(int(np.bincount(tokens.script).argmax()), 1) if tokens.paired else 1
