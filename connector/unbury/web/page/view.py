"""The search page, served or saved as one file, and the data that view.js draws."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from string import Template

import msgspec
import numpy as np

from unbury.core.hits.display import content_words, passage, title_and_text
from unbury.core.hits.fields import Hit
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.limits import MAX_DOCUMENT_CHARS
from unbury.results import BURIED_AFTER, Result
from unbury.web.assets import asset, render_page
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import EVERYTHING, Query, as_text, words_of
from unbury.workflows.report import Json, both_levels

_SCRIPTS = ("map.js", "hits.js", "pair.js", "address.js", "view.js")
_SIZES = (100, 200, 500, 1000)
_WHOLE_TEXT = 200_000  # characters of each hit of a pair
_QUERY_WEIGHT = 4  # in choosing a snippet; a topic's word counts once each time it is listed


def render_file(
    result: Result,
    hits: Sequence[Hit],
    *,
    query: Query,
    index: str = "",
    fields: Sequence[str] | None = None,
) -> str:
    """Renders a page that needs no server. Cluster with explain=True for it to give reasons."""
    text = as_text(query)
    name = {EVERYTHING: "Everything", "": ""}.get(text, f"“{text}”" if text == query else text)
    title = " in ".join(filter(None, [name, index])) or "Clustered hits"
    title = escape(title.encode(errors="replace").decode())
    data = view_data(result, hits, query=text, words=words_of(query), fields=fields)
    heading = f'<h1 dir="auto" title="{title}">{title}</h1>'
    return render_page("page/static", _SCRIPTS, data, title=f"{title} · unbury", heading=heading)


def render_search_page(method: str, max_size: int) -> str:
    usual = min(Job.size, max_size)
    sizes = "".join(
        f'<option value="{size}"{" selected" * (size == usual)}>{size:,} hits</option>'
        for size in sorted({min(size, max_size) for size in _SIZES})
    )
    form = Template(asset("page/static/form.html")).substitute(sizes=sizes)
    form = form.replace(f"<option>{method}", f"<option selected>{method}")
    scripts = (*_SCRIPTS, "indices.js", "stored.js", "search.js")
    return render_page("page/static", scripts, None, title="unbury", heading=form)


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
        "language": result.language,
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
