"""Turns a result into the data that view.js draws."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from unbury.core.hits.display import title_and_text
from unbury.core.hits.fields import Hit
from unbury.core.hits.passages import content_words, passage
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.limits import MAX_DOCUMENT_CHARS
from unbury.results import BURIED_AFTER, Result
from unbury.workflows.report import Json, both_levels

_WHOLE_TEXT = 200_000  # characters of each hit of a pair
_QUERY_WEIGHT = 4  # in choosing a snippet; a topic's word counts once each time it is listed


def view_data(
    result: Result, hits: Sequence[Hit], *, query: str, words: str, fields: Sequence[str] | None
) -> Json:
    """Only buried hits, and the top hits that they resemble, come with their whole text."""
    reasons = msgspec.to_builtins(result.buried_reasons or [])
    pairs = [(reason["rank"], reason["like_rank"]) for reason in reasons]
    whole = {r: title_and_text(hits[r - 1], fields, _WHOLE_TEXT) for pair in pairs for r in pair}
    if pairs:
        texts = {rank: "\n".join(parts) for rank, parts in whole.items()}
        in_both = _shared_words(texts, pairs, result.language)
        for reason, shared in zip(reasons, in_both, strict=True):
            reason["shared"] = shared
    asked = content_words(words, result.language)
    topical: list[list[str]] = [[] for _ in hits]
    label_words = {}
    for topic in both_levels(result.clusters):
        label_words[topic.id] = content_words(topic.label, result.language)
        phrases = " ".join(topic.explanation.phrases if topic.explanation else ())
        own = 2 * label_words[topic.id] + content_words(phrases, result.language)
        for rank in topic.ranks:
            topical[rank - 1] += own
    for reason in reasons:
        topical[reason["rank"] - 1] += map(str.lower, reason["words"])
    finished = result.search is None or result.search.finished
    return {
        "query": query,
        "words": asked,
        "label_words": label_words,
        "hits": [shown(hit, fields, asked, own) for hit, own in zip(hits, topical, strict=True)],
        "texts": {rank: text for rank, (_, text) in whole.items()},
        "clusters": msgspec.to_builtins(result.clusters),
        "buried": reasons or [{"rank": rank} for rank in result.buried_ranks],
        "buried_after": BURIED_AFTER,
        "notes": [f"{result.method} method", result.language.title()],
        "warnings": [] if finished else ["the search for cores was cut short"],
    }


def shown(
    hit: Hit, fields: Sequence[str] | None, asked: Sequence[str], topical: Sequence[str]
) -> dict[str, str]:
    """Describes a hit. Its snippet has the most words of the query and of its topic."""
    title, text = title_and_text(hit, fields)
    weights = dict(Counter(topical)) | dict.fromkeys(asked, _QUERY_WEIGHT)
    return {
        "id": str(hit.get("_id", hit.get("id", ""))),
        "index": str(hit.get("_index", "")),
        "title": title,
        "snippet": passage(text, weights),
    }


def _shared_words(
    texts: Mapping[int, str], pairs: Sequence[tuple[int, int]], language: str
) -> list[list[str]]:
    """Lists, for each pair of texts, every spelling of the content words that both contain."""
    terms = analyse([text[:MAX_DOCUMENT_CHARS] for text in texts.values()], bare(language))
    content = terms.content.nonzero()[0]
    starts = content.searchsorted(terms.tokens.bounds[1:-1])
    tokens_of = dict(zip(texts, np.split(content, starts), strict=True))
    found = []
    for one, other in pairs:
        tokens = np.concatenate([tokens_of[one], tokens_of[other]])
        term, first = terms.term[tokens].tolist(), len(tokens_of[one])
        both = set(term[:first]).intersection(term[first:])
        at = tokens[[each in both for each in term]]
        found.append(sorted(set(terms.tokens.slices(terms.tokens.text, at))))
    return found
