"""What an index surely finds in a document, whatever its analyzer."""

import re
from functools import cache

from unbury.core.hits.fields import Hit, values
from unbury.core.text.characters import fold
from unbury.core.text.stop_words import stop_words, stop_words_and_nouns, weak_words

_OPENS = re.compile(r"""(?<![^\s(\[{>"/=-])""")
_GOES_ON = re.compile(r"[.,:;]\w|[\w'’]")


@cache
def droppable(language: str) -> frozenset[str]:
    """What an analyzer may take for a stop word, as "IT". Only its English list is short."""
    longer = () if language == "english" else weak_words(language)
    return frozenset(map(fold, [*stop_words("english"), *stop_words_and_nouns(language), *longer]))


def indexed_text(source: Hit, path: str) -> str:
    value = source.get(path)
    return value if type(value) is str else "\n".join(values(source, path))


def stands_alone(part: str, text: str) -> bool:
    """In this very case: Lucene lowers İ and a final Σ otherwise than Python does."""
    at = text.find(part)
    while at >= 0 and (not _OPENS.match(text, at) or _GOES_ON.match(text, at + len(part))):
        at = text.find(part, at + 1)
    return at >= 0
