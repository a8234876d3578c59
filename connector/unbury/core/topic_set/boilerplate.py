"""Signatures and disclaimers, found once in the sample and then cut from every document."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unbury.core.arrays import Flags, Ints, Keys, ranges
from unbury.core.counting import count_pairs
from unbury.core.text.characters import code_points
from unbury.core.text.duplicates import originals, repeated_tokens, window_width
from unbury.core.text.keys import window_keys
from unbury.core.text.markup import BREAK
from unbury.core.text.terms import Terms
from unbury.core.text.words import tokenize_in
from unbury.core.tuning import SET_TUNING, TUNING


@dataclass(frozen=True, eq=False)
class Boilerplate:
    keys: Keys  # of its windows of tokens
    width: int  # of a window

    @classmethod
    def of(cls, texts: list[str], terms: Terms) -> Self:
        """The passages that stand beside prose. One beside a few names is a log's template."""
        is_distinct = originals(terms, None) == np.arange(len(texts))
        if (repeated := repeated_tokens(terms, is_distinct, TUNING)) is None:
            return cls(np.zeros(0, np.uint64), 0)
        tokens = tokenize_in(texts, terms.language)  # as `cut_from` sees them, with no word parted
        width, in_terms = (
            window_width(tokens),
            terms.tokens.start.searchsorted(tokens.start, "right"),
        )
        at = np.flatnonzero(sliding_window_view(repeated[in_terms - 1], width).all(axis=1))
        at = at[tokens.hit[at] == tokens.hit[at + width - 1]]
        keys, passage, holders = np.unique(
            window_keys(tokens.key, width)[at], return_inverse=True, return_counts=True
        )
        words, stops = (
            np.bincount(passage, own[tokens.hit[at]]) / holders
            for own in _own_words(terms, repeated)
        )
        is_prose = words >= SET_TUNING.prose_words * np.where(stops >= 0.5, 0.5, 1)
        return cls(keys[is_prose & (holders >= TUNING.boilerplate_hits)], width)

    def cut_from(self, texts: list[str], language: str) -> list[str]:
        """The texts keep their lengths."""
        if not len(self.keys):
            return texts
        tokens = tokenize_in(texts, language)
        first = np.isin(window_keys(tokens.key, self.width), self.keys).nonzero()[0]
        first = first[tokens.hit[first] == tokens.hit[first + self.width - 1]]
        cut = np.unique(first[:, None] + np.arange(self.width))
        codes = code_points(tokens.text).astype("<u4")
        codes[ranges(tokens.start[cut], tokens.end[cut] - tokens.start[cut])] = ord(BREAK)
        whole = str(codes.data, "utf-32-le", "surrogatepass")
        return [
            whole[at : at + len(text)] for at, text in zip(tokens.offsets[:-1], texts, strict=True)
        ]


def _own_words(terms: Terms, repeated: Flags) -> list[Ints]:
    """Each text's content words and stop words, less those of a template and one-off names."""
    hit, texts, vocabulary = terms.tokens.hit, terms.shape[0], terms.vocabulary
    df = np.bincount(count_pairs(hit, terms.term, terms.shape).indices)[terms.term]
    is_own = ~repeated & (df > 2) & (df < TUNING.long_passage_share * texts)
    is_stop = (terms.row >= vocabulary.first_stop) & (terms.row < len(vocabulary.stem_list))
    kinds = terms.content, is_stop[terms.term]
    return [np.bincount(hit[is_own & kind], minlength=texts) for kind in kinds]
