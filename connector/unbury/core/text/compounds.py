"""Parts what is written as one word and meant as several: RailStrike, #heatwave, DHP482."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, compress, pairwise

from unbury.core.arrays import Ints
from unbury.core.text.codes import is_variable
from unbury.core.text.keys import KeyTable
from unbury.core.text.parting import Cuts, TokenCuts, in_short_texts, neighbours, untagged_uses
from unbury.core.text.tokens import Tokens, word_keys
from unbury.core.text.vocabulary import Vocabulary

_MODEL = re.compile(r"(?:\d{2,3})?([A-Z]{1,5})\d[A-Za-z\d]*")  # a size may come first
_LEAST_PART = 3  # letters, where only the space or a hashtag suggests a part
_LONGEST = 40  # letters of a word that is parted
_WHOLE_RATIO = 4  # a word that is this much commoner than its parts is a name, as JavaScript is
_TITLE_WORDS = 6  # a hit of so few has little but its model number to go by
_LEAST_MODELS = 3  # of a series


def find_cuts(tokens: Tokens, vocabulary: Vocabulary) -> Cuts:
    """A word is parted, in any spelling, if the hits or else the space have its parts as words."""
    humped = _words_at(tokens, tokens.humped, tokens.text)
    spellings = {key: parts for key, word in humped.items() if len(parts := _camel_parts(word)) > 1}
    if len(tokens.hashtags):
        spellings = _hashtags(tokens, vocabulary, alone=False) | spellings
    content = {key: _content(spelt, vocabulary) for key, spelt in spellings.items()}
    content = {key: words for key, words in content.items() if len(words) > 1}
    if not content:
        return {}
    apart = neighbours(tokens, [*{*chain(*content.values())}])
    untagged = untagged_uses(tokens, [*content]) if apart else {}

    cuts = {}
    for whole, words in content.items():
        often = max(apart.get((a, b), 0) + apart.get((b, a), 0) for a, b in pairwise(words))
        is_in_hits = often > 0 and often * _WHOLE_RATIO >= untagged[whole]
        if is_in_hits or (not vocabulary.entry_of(whole) and _are_known(words, vocabulary)):
            cuts[whole] = _starts(spellings[whole])
    return cuts


def cuts_alone(tokens: Tokens, vocabulary: Vocabulary) -> TokenCuts:
    """Each token by its own spelling and the space, whatever the other texts have."""
    tags = _hashtags(tokens, vocabulary, alone=True)
    spellings = {n: tags.get(tokens.key.item(n), []) for n in tokens.hashtags.tolist()}
    humped = zip(tokens.humped.tolist(), tokens.slices(tokens.text, tokens.humped), strict=True)
    spellings |= {token: parts for token, word in humped if len(parts := _camel_parts(word)) > 1}
    cuts = {
        token: _starts(spelt)
        for token, spelt in spellings.items()
        if not vocabulary.entry_of(tokens.key.item(token))
        and _are_known(_content(spelt, vocabulary), vocabulary)
    }
    return cuts | {n: at for n, letters, at in _models(tokens) if vocabulary.row_of(letters) >= 0}


def _content(parts: list[str], vocabulary: Vocabulary) -> list[str]:
    """In small letters, but for stop words. None if a part is a single letter, as in iPhone."""
    if 1 in map(len, parts):
        return []
    return [w for w in map(str.lower, parts) if vocabulary.row_of(w) < vocabulary.first_stop]


def _are_known(words: list[str], vocabulary: Vocabulary) -> bool:
    is_known = (len(word) >= _LEAST_PART and vocabulary.row_of(word) >= 0 for word in words)
    return len(words) > 1 and all(is_known)


def _starts(parts: list[str]) -> list[int]:
    """Of all but the first."""
    return [*accumulate(map(len, parts[:-1]))]


def _words_at(tokens: Tokens, at: Ints, text: str) -> dict[int, str]:
    return dict(zip(tokens.key.take(at).tolist(), tokens.slices(text, at), strict=True))


def find_series(tokens: Tokens) -> Cuts:
    """Cuts around the letters that many model numbers have in common."""
    series: dict[str, Cuts] = defaultdict(dict)
    uses = Counter[str]()
    for token, letters, at in _models(tokens):
        series[letters][tokens.key.item(token)] = at
        uses[letters] += 1
    # A number that most of the hits repeat is a code, or a product of its own.
    found = (m for name, m in series.items() if len(m) >= max(_LEAST_MODELS, uses[name] / 2))
    return {key: at for models in found for key, at in models.items()}


def _models(tokens: Tokens) -> Iterator[tuple[int, str, list[int]]]:
    """The model numbers in short titles, each with its letters and the cuts around them."""
    at = in_short_texts(tokens, tokens.with_digit, _TITLE_WORDS)
    for token, word in zip(at, tokens.slices(tokens.text, at), strict=True):
        if (found := _MODEL.fullmatch(word)) and not is_variable(word.lower()):
            yield token, found[1], [cut for cut in found.span(1) if cut]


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
    held = vocabulary.look_up(keys) > 0 if alone else KeyTable(tokens.key).positions(keys) >= 0
    words = set(compress(pieces, held))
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
