"""Which hits hold a phrase, read as clustering reads them."""

from collections.abc import Sequence

from unbury.core.hits.documents import read_texts
from unbury.core.hits.fields import Hit
from unbury.core.text.matching import Concordance, is_shared_spelling
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.core.text.words import tokenize_in


def ranks_holding(
    phrases: Sequence[str], hits: Sequence[Hit], fields: Sequence[str] | None, language: str
) -> dict[str, set[int]]:
    """For each phrase, the ranks of the hits whose text has its words, in any inflection."""
    terms = analyse(read_texts(hits, fields).texts, bare(language))
    concordance = Concordance(terms)
    found = zip(phrases, terms.find(phrases), strict=True)
    return {phrase: set((concordance.hits(words) + 1).tolist()) for phrase, words in found}


def shared_spellings(
    spellings: Sequence[str], hits: Sequence[Hit], fields: Sequence[str] | None, language: str
) -> set[str]:
    """Those that two or more hits have letter for letter, and that may therefore be stored."""
    tokens = tokenize_in(read_texts(hits, fields).texts, language)
    return {spelling for spelling in spellings if is_shared_spelling(tokens, spelling)}
