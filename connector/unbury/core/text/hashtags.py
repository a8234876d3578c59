"""Reads a hashtag as the words that it was made of."""

from collections.abc import Iterator
from itertools import compress

from unbury.core.text.keys import KeyTable
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
LONGEST_COMPOUND = 40  # letters


def hashtag_words(tokens: Tokens, known: Vocabulary | None = None) -> dict[int, list[str]]:
    """By its key, each hashtag as the fewest words: known ones if any are given, else the hits'."""
    if not len(at := tokens.hashtags):
        return {}
    spelt = zip(tokens.key.take(at).tolist(), tokens.slices(tokens.folded, at), strict=True)
    tags = {key: tag for key, tag in spelt if len(tag) <= LONGEST_COMPOUND and tag.isalpha()}
    if not (pieces := list({piece for tag in tags.values() for piece in _pieces(tag)})):
        return {}
    keys = word_keys(pieces)
    if known:
        words = set(compress(pieces, known.look_up(keys)))
    else:
        held = KeyTable(keys).positions(tokens.key)
        words = {pieces[piece] for piece in held[held >= 0].tolist()}
    return {key: parts for key, tag in tags.items() if (parts := _fewest_words(tag, words))}


def _pieces(tag: str) -> Iterator[str]:
    for start in range(len(tag)):
        yield from (tag[start:end] for end in range(start + LEAST_PART, len(tag) + 1))


def _fewest_words(tag: str, words: set[str]) -> list[str]:
    """Two or more; none if the tag cannot be made of these."""
    best: dict[int, list[str]] = {0: []}
    for end in range(LEAST_PART, len(tag) + 1):
        pieces = ((start, tag[start:end]) for start in best)
        ways = [[*best[start], piece] for start, piece in pieces if piece in words and piece != tag]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(tag), [])
