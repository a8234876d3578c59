"""Rank strips: where along a result list a topic's hits lie, as text or as HTML."""

from collections.abc import Sequence
from html import escape

_SVG_WIDTH = 400


def text_strip(ranks: Sequence[int], hits: int, width: int) -> str:
    marked = _places(ranks, hits, width)
    return "".join("|" if place in marked else "." for place in range(min(width, hits)))


def text_axis(hits: int, width: int) -> str:
    """Returns the heading of a column of text strips."""
    return "RANK 1" + f" {hits:,}".rjust(min(width, hits) - len("RANK 1"))


def html_strips(rows: Sequence[tuple[str, Sequence[int]]], hits: int) -> str:
    """Returns a table of strips. It has no script or style sheet, which notebooks may drop."""
    axis = f'<span style="float:left">Rank 1</span><span style="float:right">{hits:,}</span>'
    lines = [f'<tr><th>Hits</th><th style="text-align:left">Topic</th><th>{axis}</th></tr>']
    for label, ranks in rows:
        text = escape(label.encode(errors="replace").decode())
        name = f'<td style="text-align:left" dir="auto">{text}</td>'
        lines.append(f"<tr><td>{len(ranks):,}</td>{name}<td>{_svg(ranks, hits)}</td></tr>")
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'


def _svg(ranks: Sequence[int], hits: int) -> str:
    step = _SVG_WIDTH / min(_SVG_WIDTH, hits)
    places = sorted(_places(ranks, hits, _SVG_WIDTH))
    marks = "".join(f"M{(place + 0.5) * step:.1f} 1v12" for place in places)
    return (
        f'<svg width="{_SVG_WIDTH}" height="14" stroke="#c2571a">'
        f'<path d="M0 7h{_SVG_WIDTH}" opacity="0.25"/><path d="{marks}" stroke-width="1.5"/></svg>'
    )


def _places(ranks: Sequence[int], hits: int, width: int) -> set[int]:
    return {(rank - 1) * min(width, hits) // hits for rank in ranks}
