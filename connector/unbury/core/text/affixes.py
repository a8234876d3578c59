"""Finds words under attached function words, such as Hebrew prefixes and Korean endings.

A word may itself start or end with the same letters. So they count as an affix only if the rest is
known, which it is if the collection has it bare or with another affix.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress

from unbury.core.arrays import Flags
from unbury.core.text.language import profile

Knows = Callable[[list[str]], Flags]

_HANGUL_WORD = re.compile("[가-힣]+")
_LEAST_AFTER_PREFIX = 3  # letters
_LONGEST_AFFIX = 4


def without_prefixes(stems: list[str], language: str, knows: Knows) -> list[str]:
    if not profile(language).prefixes:
        return stems
    return [*map(_bare_words(stems, language, knows).__getitem__, stems)]


def blank_endings(texts: Sequence[str], language: str, knows: Knows) -> list[str]:
    """The texts at the same length, with blanks in place of their words' endings."""
    bare = _bare_words(words_with_endings(texts), language, knows)
    return [_HANGUL_WORD.sub(lambda w: bare[w[0]].ljust(len(w[0])), text) for text in texts]


def words_with_endings(texts: Sequence[str]) -> list[str]:
    return _HANGUL_WORD.findall(" ".join(texts))


def shared_rests(words: Iterable[str], language: str) -> list[str]:
    """What several of these words are under their affixes. One syllable starts many by chance."""
    seen = Counter(rest for word in {*words} for rest in (word, *_rests(word, language)))
    return [rest for rest, count in seen.items() if count > 1 + (len(rest) == 1)]


def _bare_words(words: list[str], language: str, knows: Knows) -> dict[str, str]:
    rests = {word: _rests(word, language) for word in {*words}}
    every = [rest for each in rests.values() for rest in each]
    known = {*compress(every, knows(every))}
    return {word: next(filter(known.__contains__, each), word) for word, each in rests.items()}


def _rests(word: str, language: str) -> list[str]:
    """The word without each affix that it may have: the shortest first, but one syllable last."""
    prefixes, endings = _affixes(language)
    if prefixes:
        sizes = range(min(len(word) - _LEAST_AFTER_PREFIX, _LONGEST_AFFIX), 0, -1)
        return [word[size:] for size in sizes if word[:size] in prefixes]
    ends = [*range(max(len(word) - _LONGEST_AFFIX, 2), len(word)), 1]
    return [word[:end] for end in ends if word[end:] in endings]


@cache
def _affixes(language: str) -> tuple[set[str], set[str]]:
    return {*profile(language).prefixes.split()}, {*profile(language).endings.split()}
