"""Lays out a job's topics. Every text from an index or a user passes `_text`."""

from html import escape
from string import Template

from unbury.web.assets import asset, policy_digest
from unbury.workflows.overview import ListedTopic, Overview

_MOST_CARDS = 12
_BAR = 0.78  # of a period's width


def render_report(overview: Overview) -> str:
    every = [(topic, top) for top in overview.topics for topic in (top, *top.children)]
    # A sub-topic gets no card for a trend that its parent shares.
    notable = [(t, top) for t, top in every if t.trend and (t is top or top.trend != t.trend)]
    notable.sort(key=lambda pair: (pair[0].expected or 0) - (pair[0].recent or 0))
    sections = ""
    if cards := "".join(_card(overview, *pair) for pair in notable[:_MOST_CARDS]):
        sections = f'<h2>New and rising</h2>\n<div class="cards">{cards}</div>\n'
    if rows := "".join(_row(overview, topic) for topic in overview.topics):
        sections += f'<h2>All topics</h2>\n<div class="table">{rows}</div>'
    placed = f"{1 - overview.unplaced / overview.documents:.0%}" if overview.documents else "–"
    figures = {
        "documents": f"{overview.documents:,}",
        "topics": f"{len(overview.topics):,}",
        "sub-topics": f"{len(every) - len(overview.topics):,}",
        "in a topic": placed,
        "new or rising": f"{len(notable):,}",
    }
    when = f" · as of {overview.updated:%Y-%m-%d %H:%M} UTC" if overview.updated else ""
    style = asset("theme.css", "report/report.css")
    return Template(asset("report/report.html")).substitute(
        policy=policy_digest(style),
        style=style,
        job=escape(overview.job),
        subject=f"Index {_text(overview.index)} · query {_text(overview.query[:200])}{when}",
        figures="".join(f"<div><dt>{name}</dt><dd>{n}</dd></div>" for name, n in figures.items()),
        sections=sections or "<h2>This job has no topics</h2>",
        method=_method(overview),
    )


def _card(overview: Overview, topic: ListedTopic, top: ListedTopic) -> str:
    facts = [f"{topic.size:,} documents"]
    facts += [f"{topic.recent:,} of them recent"] if topic.recent is not None else []
    facts += [f"within {_text(top.label)}"] if topic is not top else []
    ends = "".join(f"<span>{at}</span>" for at in overview.periods[:1] + overview.periods[1:][-1:])
    return (
        f'<article class="{topic.trend}"><h3>{_name(topic)}</h3>'
        f"<p><small>{' · '.join(facts)}</small> <code>{escape(topic.id)}</code></p>"
        f'<div>{_chart(overview, topic)}<div class="axis">{ends}</div></div>'
        f"{_examples(topic)}</article>\n"
    )


def _row(overview: Overview, topic: ListedTopic) -> str:
    is_open = " open" * any(child.trend not in (None, topic.trend) for child in topic.children)
    return (
        f'<details{is_open}><summary class="{topic.trend or ""}"><span>{_name(topic)}'
        f'<span class="keywords">{", ".join(map(_text, topic.keywords))}</span></span>'
        f'<span class="size">{topic.size:,}</span>{_chart(overview, topic)}</summary>'
        f'<div class="about"><code>{escape(topic.id)}</code>{_examples(topic)}</div>'
        f"{''.join(_row(overview, child) for child in topic.children)}</details>\n"
    )


def _name(topic: ListedTopic) -> str:
    name = f"<b>{_text(topic.label)}</b>"
    name += f" <small>({_text(topic.broader)})</small>" if topic.broader else ""
    badge = f"rising {topic.lift:.1f}×" if topic.trend == "rising" else topic.trend
    return name + (f' <span class="badge">{badge}</span>' if badge else "")


def _examples(topic: ListedTopic) -> str:
    items = (f"<li>{_text(example.title or example.id)}</li>" for example in topic.examples)
    return f'<ul class="examples">{"".join(items)}</ul>'


def _chart(overview: Overview, topic: ListedTopic) -> str:
    """Draws the topic's share of each period, or without periods its relative size."""
    if not overview.periods:
        width = topic.size / max(each.size for each in overview.topics)
        bars = [f'<rect class="recent" y="0.35" width="{width:.4f}" height="0.3"/>']
        return _svg(bars, f"{topic.size:,} documents")
    # A period with hardly any documents would give one of them a tall bar.
    least = sorted(overview.totals)[len(overview.totals) // 2] / 4 or 1
    shares = [n / max(of, least) for n, of in zip(topic.counts, overview.totals, strict=True)]
    first_recent, tallest = len(shares) - overview.recent_periods, max(shares) or 1
    bars = []
    for place, (start, n) in enumerate(zip(overview.periods, topic.counts, strict=True)):
        height = max(shares[place] / tallest, 0.02)
        recent = ' class="recent"' * (place >= first_recent)
        bars.append(
            f'<rect{recent} x="{place}" y="{1 - height:.2f}" width="{_BAR}" height="{height:.2f}">'
            f"<title>{start}: {n:,}</title></rect>"
        )
    return _svg(bars, f"Documents by {overview.period}: {', '.join(map(str, topic.counts))}")


def _svg(bars: list[str], description: str) -> str:
    box = f'viewBox="0 0 {len(bars)} 1" preserveAspectRatio="none"'
    return f'<svg {box} role="img" aria-label="{description}">{"".join(bars)}</svg>'


def _method(overview: Overview) -> str:
    if not overview.periods:
        return "A bar is a topic's size. Recent documents are those that the last run added."
    recent = overview.periods[-overview.recent_periods]
    return (
        f"A bar is the topic's share of one {overview.period}'s documents, on the topic's own "
        f"scale. A rising topic's factor compares periods from {recent} on with its past rate."
    )


def _text(text: str) -> str:
    return f"<bdi>{escape(text)}</bdi>"
