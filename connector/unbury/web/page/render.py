"""The page's HTML, served or saved as one file."""

from collections.abc import Sequence
from html import escape
from string import Template

from unbury.core.hits.fields import Hit
from unbury.results import Result
from unbury.web.assets import asset, render_page
from unbury.web.page.view import view_data
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import EVERYTHING, Query, as_text, words_of

_SCRIPTS = ("map.js", "hits.js", "pair.js", "address.js", "view.js")
_SIZES = (100, 200, 500, 1000)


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
