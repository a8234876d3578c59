"""Finds words under Hebrew prefixes and Korean endings.

A word may itself start or end with the same letters. So they count as an affix only if the rest
also occurs bare or with another affix, in the hits or in the space.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from unbury.core.text.stop_words import listed

_PREFIXES, _ENDINGS = listed("hebrew_prefixes"), listed("korean_endings")
_HANGUL_WORD = re.compile("[가-힣]+")
_LEAST_HEBREW = 3  # letters


def without_prefixes(stems: Sequence[str], known: Collection[str], alone: bool) -> list[str]:
    """With `alone`, each stem is read as if there were no others."""
    seen: dict[str, set[str]] = defaultdict(set)
    for stem in () if alone else stems:
        for rest in (stem, *_rests(stem)):
            seen[rest].add(stem)
    return [
        min((r for r in _rests(stem) if r in known or len(seen[r]) > 1), key=len, default=stem)
        for stem in stems
    ]


def _rests(word: str) -> Iterator[str]:
    longest = min(len(word) - _LEAST_HEBREW, 4)
    return (word[size:] for size in range(1, longest + 1) if word[:size] in _PREFIXES)


def blank_endings(texts: Sequence[str], known: Collection[str], alone: bool) -> list[str]:
    """The texts at the same length, with blanks in place of their words' endings."""
    words = {word for text in texts for word in _HANGUL_WORD.findall(text)}
    seen: dict[str, set[str]] = defaultdict(set)
    for word in () if alone else words:
        for rest in (word, *_without_endings(word)):
            seen[rest].add(word)

    def is_word(rest: str) -> bool:
        # One syllable starts many words by chance.
        return len(seen[rest]) > 1 + (len(rest) == 1) or rest in known

    bare = {word: next(filter(is_word, _without_endings(word)), word) for word in words}
    return [_HANGUL_WORD.sub(lambda w: bare[w[0]].ljust(len(w[0])), text) for text in texts]


def _without_endings(word: str) -> Iterator[str]:
    """The shortest first, but one syllable last."""
    sizes = [*range(max(len(word) - 3, 2), len(word)), 1]
    return (word[:size] for size in sizes if word[size:] in _ENDINGS)
