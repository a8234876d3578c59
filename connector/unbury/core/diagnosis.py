"""Says why a result is empty or poor, and what to try."""

from collections.abc import Sequence

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.hits.fields import Hit, field_names, source_of
from unbury.core.text.foreign import are_signs, find_languages
from unbury.core.text.vocabulary import bare
from unbury.settings import Settings

_FEW_KNOWN, _MOSTLY_KNOWN = 0.5, 0.8  # of the words
_FEW_FOREIGN = 0.04  # of the words; a list in another language has more of its stop words
_ENOUGH_HITS = 10  # to judge a space by, where there are clusters
_FOREIGN_RATIO, _FOREIGN_WORDS = 2, 5  # of another language's stop words: to its own, and at least


def diagnose(
    analysed: AnalysedHits, hits: Sequence[Hit], settings: Settings, has_clusters: bool
) -> list[str]:
    """One line at most, with the first cause. An empty list of hits is no fault."""
    if not hits:
        return []
    line = _no_text(analysed, hits) or _other_language(analysed)
    if not line and (not has_clusters or len(hits) >= _ENOUGH_HITS):
        line = _unknown_words(analysed)
    if not line and not has_clusters:
        line = f"No clusters: {_nothing_shared(analysed, settings)}"
    return [line] if line else []


def _no_text(analysed: AnalysedHits, hits: Sequence[Hit]) -> str | None:
    empty = analysed.terms.tokens.empty_texts
    if 2 * empty <= len(hits) or analysed.embeddings is not None:
        return None
    names = ", ".join(field_names([source_of(hit) for hit in hits[:100]])[:20]) or "none"
    return (
        f"{empty:,} of {len(hits):,} hits have no text in the fields that were read. "
        f"Name the field that has it with --field (fields=). Their fields are: {names}."
    )


def _other_language(analysed: AnalysedHits) -> str | None:
    terms = analysed.terms
    is_strange = analysed.known_words < _MOSTLY_KNOWN  # the space may never have met the language
    languages = [*terms.other_languages] if terms.foreign_share >= _FEW_FOREIGN else []
    if is_strange:
        languages = find_languages(terms.forms, terms.vocabulary)
    if not languages:
        return None
    uses = np.bincount(terms.forms.of_token)
    is_own = bare(terms.language).look_up(terms.forms.keys) > 0
    stops = {other: are_signs(other, terms.forms.keys) for other in languages}
    other = max(sorted(stops), key=lambda language: uses[stops[language]].sum())
    theirs, own = uses[stops[other] & ~is_own].sum(), uses[is_own & ~stops[other]].sum()
    if theirs < max(_FOREIGN_RATIO * own, _FOREIGN_WORDS):
        return None
    cure = "Fit a space on such documents" if terms.vocabulary.first_stop else "Name it"
    return (
        f"The hits seem to be in {other}, but were read as {terms.language}. "
        f"{cure} with --language {other} (language=)."
    )


def _unknown_words(analysed: AnalysedHits) -> str | None:
    if (share := analysed.known_words) >= _FEW_KNOWN:
        return None
    return (
        f"The space knows only {share:.0%} of the hits' words, so it comes from other documents or "
        f"they are not in {analysed.terms.language}. Fit one on these with `unbury fit`."
    )


def _nothing_shared(analysed: AnalysedHits, settings: Settings) -> str:
    hits = len(analysed.original)
    if hits < settings.min_size:
        return f"a cluster needs {settings.min_size} hits, and the list has {hits}. Fetch more."
    if not (analysed.list_df >= 2)[~analysed.in_query].any():
        return (
            "no two hits share a word, the query and stop words aside. "
            "Fetch more hits, or read a longer field with --field (fields=)."
        )
    if settings.method == "cliques":
        return f"no hits are as alike as delta {settings.delta} asks. Try a lower --delta."
    if settings.min_size > 2:
        return f"no topic has {settings.min_size} hits. Try a lower --min-size."
    if settings.banned_labels:
        return "the hits share too little that is not banned. Try fewer banned labels."
    return (
        "the hits share too few words. Fetch more, or read a longer field with --field (fields=)."
    )
