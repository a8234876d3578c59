"""What view.js draws of a result."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from unbury.core.hits.fields import Hit
from unbury.core.text.stop_words import stop_words
from unbury.results import BURIED_AFTER, Result
from unbury.web.page.passages import heading_and_text, passage, shared_words
from unbury.workflows.report import both_levels

Json = dict[str, Any]

_WHOLE_TEXT = 200_000  # characters of each hit of a pair
_MOST_WORDS = 12  # of a query, or of a topic's phrases
_QUERY_WEIGHT = 4  # of a word; a notable one weighs as often as it is listed


def view_data(
    result: Result, hits: Sequence[Hit], *, query: str, words: str, fields: Sequence[str] | None
) -> Json:
    """Only the buried hits and their likes come with their whole text."""
    reasons = msgspec.to_builtins(result.buried_reasons or [])
    pairs = [(reason["rank"], reason["like_rank"]) for reason in reasons]
    whole = {r: heading_and_text(hits[r - 1], fields, _WHOLE_TEXT) for pair in pairs for r in pair}
    if pairs:
        texts = {rank: "\n".join(parts) for rank, parts in whole.items()}
        for reason, shared in zip(
            reasons, shared_words(texts, pairs, result.language), strict=True
        ):
            reason["shared"] = shared
    asked = content_words(words, result.language)
    notable: list[list[str]] = [[] for _ in hits]
    label_words = {}
    for topic in both_levels(result.clusters):
        label_words[topic.id] = content_words(topic.label, result.language)
        phrases = " ".join(topic.explanation.phrases if topic.explanation else ())
        own = 2 * label_words[topic.id] + content_words(phrases, result.language)
        for rank in topic.ranks:
            notable[rank - 1] += own
    for reason in reasons:
        notable[reason["rank"] - 1] += map(str.lower, reason["words"])
    finished = result.search is None or result.search.finished
    return {
        "query": query,
        "words": asked,
        "label_words": label_words,
        "hits": [shown(hit, fields, asked, own) for hit, own in zip(hits, notable, strict=True)],
        "texts": {rank: text for rank, (_, text) in whole.items()},
        "clusters": msgspec.to_builtins(result.clusters),
        "buried": reasons or [{"rank": rank} for rank in result.buried_ranks],
        "buried_after": BURIED_AFTER,
        "notes": [f"{result.method} method", result.language.title()],
        "warnings": [] if finished else ["the search for cores was cut short"],
    }


def shown(
    hit: Hit, fields: Sequence[str] | None, asked: Sequence[str], notable: Sequence[str]
) -> dict[str, str]:
    """Its snippet is where the query's words and the notable ones stand closest."""
    heading, text = heading_and_text(hit, fields)
    weights = dict(Counter(notable)) | dict.fromkeys(asked, _QUERY_WEIGHT)
    return {
        "id": str(hit.get("_id", hit.get("id", ""))),
        "index": str(hit.get("_index", "")),
        "title": heading,
        "snippet": passage(text, weights),
    }


def content_words(text: str, language: str) -> list[str]:
    words = dict.fromkeys(word.strip("\"'(),.:;?!") for word in text.lower().split())
    return [word for word in words if word and word not in stop_words(language)][:_MOST_WORDS]
