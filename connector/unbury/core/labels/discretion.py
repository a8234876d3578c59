"""Keeps what only one hit holds out of the WordNet terms of a result that is to be stored."""

import re
from collections.abc import Sequence
from dataclasses import replace

from unbury.core.labels.enrich import Enrichment
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.text.matching import Concordance
from unbury.core.text.terms import Terms


def discreet_enrichments(terms: Terms, enrichments: Sequence[Enrichment]) -> list[Enrichment]:
    """A word stays if two hits spell it so, in any case; a synonym also if no hit holds it."""
    offered = [word for each in enrichments for word in each.synonyms]
    concordance, found = Concordance(terms), zip(offered, terms.find(offered), strict=True)
    unheld = {word for word, phrase in found if not len(concordance.occurrences(phrase))}

    spellings = SharedSpellings(terms.tokens)

    def is_shared(word: str) -> bool:
        return spellings.of(word) is not None

    def may_link(link: str, broader: str | None) -> bool:
        words = re.split(" = | → ", link.removesuffix(f" → {broader}"))
        return all(map(is_shared, words))

    return [
        replace(
            each,
            synonyms=[word for word in each.synonyms if word in unheld or is_shared(word)],
            links=[link for link in each.links if may_link(link, each.broader)],
        )
        for each in enrichments
    ]
