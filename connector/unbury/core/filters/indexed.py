"""Predicts, without a server, which words an index with a usual analyzer finds in a hit."""

import re
from collections.abc import Sequence
from functools import cache

from unbury.core.hits.fields import Hit, source_of, values
from unbury.core.text.characters import fold
from unbury.core.text.language import DEFAULT, profile
from unbury.core.text.stop_words import stop_words, stop_words_and_nouns, weak_words

_WORD_STARTS = re.compile(r"""(?<![^\s(\[{>"/=-])""")
_WORD_GOES_ON = re.compile(r"[.,:;]\w|[\w'’]")
_HAN_WORD = "[\u3400-\u9fff]{2,}"


def may_be_dropped(phrase: str, language: str) -> bool:
    """Whether an analyzer may take all of it for stop words, as it does "IT"."""
    return _analyzer_stop_words(language).issuperset(re.findall(r"\w+", fold(phrase)))


@cache
def _analyzer_stop_words(language: str) -> frozenset[str]:
    """An analyzer's list is short where the language's own is."""
    longer = () if profile(language).published_lists == "short" else weak_words(language)
    return frozenset(map(fold, [*stop_words(DEFAULT), *stop_words_and_nouns(language), *longer]))


def indexed_text(hit: Hit, paths: Sequence[str]) -> str:
    """Returns the text as it was sent to the index, with its markup."""
    source, texts = source_of(hit), []
    for path in paths:
        texts += [text] if type(text := source.get(path)) is str else values(source, path)
    return "\n".join(texts)


def stands_alone(phrase: str, text: str) -> bool:
    """Matches case too, because Lucene lowers İ and a final Σ otherwise than Python does."""
    at = text.find(phrase)
    if at >= 0 and not phrase.isascii() and re.fullmatch(_HAN_WORD, phrase):
        return True
    while at >= 0 and (
        not _WORD_STARTS.match(text, at) or _WORD_GOES_ON.match(text, at + len(phrase))
    ):
        at = text.find(phrase, at + 1)
    return at >= 0
