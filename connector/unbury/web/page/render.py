"""The page: what it shows of a result, and its HTML, served or saved as one file."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from string import Template
from typing import Any

from unbury.core.hits.display import snippet_of, title_of
from unbury.results import BURIED_AFTER, Result
from unbury.web.assets import asset, policy_digest

Hits = Sequence[Mapping[str, Any]]
_SCRIPTS = ("map.js", "hits.js", "view.js")


def render_file(
    result: Result, hits: Hits, *, query: str, index: str = "", fields: Sequence[str] | None = None
) -> str:
    """A page that needs no server. Cluster with explain=True for it to give reasons."""
    title = " in ".join(filter(None, [query and f"“{query}”", index])) or "Clustered hits"
    title = escape(title.encode(errors="replace").decode())
    data = view_data(result, hits, query=query, fields=fields)
    return _render(f"{title} · unbury", f'<h1 dir="auto">{title}</h1>', _SCRIPTS, data)


def render_search_page(method: str) -> str:
    form = asset("page/static/form.html").replace(f"<option>{method}", f"<option selected>{method}")
    return _render("unbury", form, (*_SCRIPTS, "search.js"), None)


def view_data(
    result: Result, hits: Hits, *, query: str, fields: Sequence[str] | None
) -> dict[str, Any]:
    """What view.js draws. Of each hit it holds a title and a snippet, not the whole source."""
    described = result.to_dict()
    reasons = described.get("buried_reasons")
    finished = result.search is None or result.search.finished
    return {
        "query": query,
        "hits": [_shown(hit, fields) for hit in hits],
        "clusters": described["clusters"],
        "buried": reasons or [{"rank": rank} for rank in result.buried_ranks],
        "buried_after": BURIED_AFTER,
        "notes": [f"{result.method} method", result.language.title()],
        "warnings": [] if finished else ["the search for cores was cut short"],
    }


def _shown(hit: Mapping[str, Any], fields: Sequence[str] | None) -> dict[str, str]:
    name = str(hit.get("_id", hit.get("id", "")))
    return {
        "id": name,
        "index": str(hit.get("_index", "")),
        "title": title_of(hit, fields) or name,
        "snippet": snippet_of(hit, fields),
    }


def _render(title: str, heading: str, scripts: Sequence[str], data: object) -> str:
    style, script = (
        asset("theme.css", "page/static/page.css"),
        asset(*(f"page/static/{name}" for name in scripts)),
    )
    policy = (
        f"default-src 'none'; script-src {policy_digest(script)}; "
        f"style-src {policy_digest(style)}; "
        f"connect-src '{'none' if data else 'self'}'; img-src data:; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'"
    )
    return Template(asset("page/static/page.html")).substitute(
        policy=policy,
        title=title,
        heading=heading,
        style=style,
        script=script,
        data=json.dumps(data).replace("<", "\\u003c"),  # so no text can end the script element
    )
