"""Decides what only a whole collection can tell about its words."""

from collections.abc import Sequence

from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import Conventions, Vocabulary, bare

_SAMPLE_CHARS = 4_000_000


def analyse_collection(texts: Sequence[str], language: str) -> Terms:
    """Reads texts that have no space, and so are their own collection."""
    return analyse(texts, bare(language))


def learn_vocabulary(texts: Sequence[str], language: str) -> Vocabulary:
    """Learns how to read a collection from an even sample of it."""
    terms = analyse_collection(texts[:: sum(map(len, texts)) // _SAMPLE_CHARS + 1], language)
    return Vocabulary(language, conventions=Conventions(tuple(sorted(terms.other_languages))))
