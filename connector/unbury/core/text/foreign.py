"""Finds the stop words of the hits that are written in another language."""

from collections.abc import Iterator

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.text.identify import by_stop_words
from unbury.core.text.tallies import uses_in_each
from unbury.core.text.vocabulary import bare
from unbury.core.text.words import Words
from unbury.core.tuning import Tuning

_PROBED_WORDS = 30  # of a hit
_PROBES = 3  # hits identified in vain before the search for other languages ends


def foreign_stops(
    words: Words, own: Ints, language: str, tuning: Tuning
) -> Iterator[tuple[str, Flags]]:
    """Each other language found, and its stop words' tokens in the hits that are written in it.

    Only the hits that lack the most of their `own` are identified. Stop words then tell the rest.
    """
    tokens, bounds = words.tokens, words.tokens.bounds
    lacking = tuning.usual_stop_share * (bounds[1:] - bounds[:-1]) - own
    misses = 0
    while misses < _PROBES and len(lacking) and lacking[hit := lacking.argmax()] > 0.5:
        lacking[hit] = 0
        misses += 1
        first, end = bounds[hit : hit + 2].tolist()
        probed = tokens.slices(tokens.text, np.arange(first, min(end, first + _PROBED_WORDS)))
        if other := by_stop_words([*map(str.lower, probed)], language, tuning.foreign_stop_share):
            written, stops = written_in(other, words, own)
            misses -= bool(written[hit])
            lacking[written] = 0
            yield other, stops


def written_in(language: str, words: Words, own: Ints) -> tuple[Flags, Flags]:
    """The hits with more of its stop words than their `own`, and those words' tokens in them."""
    theirs = bare(language).look_up(words.keys) > 0
    written = uses_in_each(words.tokens.bounds, words.form, theirs) > own
    return written, theirs.take(words.form) & written.take(words.tokens.hit)
