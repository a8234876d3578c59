"""Prints a job's topics as a table, or as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from unbury.cli.tables import counted, measured, named
from unbury.cli.terminal import printable, say, say_table
from unbury.workflows.overview import ListedTopic, Overview

# A formula starts at the start of a cell. In some locales a semicolon starts a new cell.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
_NUMBER = re.compile(r"[\d.,:/ -]+(?:e\d+)?", re.IGNORECASE)


def show_overview(overview: Overview) -> None:
    rows = [row for topic in overview.topics for row in _rows(topic)]
    if rows:
        say_table(("ID", "DOCUMENTS", "TREND", "LABEL"), rows)
        say()
    if overview.subjects:
        say_table(("ID", "DOCUMENTS", "SUBJECT"), list(_subject_rows(overview)))
        say()
    subtopics = sum(len(topic.children) for topic in overview.topics)
    say(
        f"{counted(len(overview.topics), 'topic')} and {counted(subtopics, 'sub-topic')} in "
        f"{counted(overview.documents, 'document')}, of which {overview.unplaced:,} are in none."
    )
    if overview.hidden:
        say("Hidden: " + ", ".join(f"{key} ({label})" for key, label in overview.hidden.items()))


def as_spreadsheet(overview: Overview) -> bytes:
    """Returns CSV with a byte-order mark, which Excel needs to read it as UTF-8."""
    text = io.StringIO()
    table = csv.writer(text)
    columns = ("id", "parent", "label", "size", "trend", "lift", "broader", "keywords", "example")
    are_described = any(t.description for top in overview.topics for t in (top, *top.children))
    table.writerow([*columns, *["description"] * are_described, *overview.periods])
    for top in overview.topics:
        for topic in (top, *top.children):
            parent = "" if topic is top else top.id
            example = next(filter(None, (each.title for each in topic.examples)), "")
            names = map(spreadsheet_cell, (topic.id, parent, topic.label))
            texts = [topic.broader or "", ", ".join(topic.keywords), example]
            words = map(spreadsheet_cell, texts + [topic.description or ""] * are_described)
            table.writerow([*names, topic.size, topic.trend, topic.lift, *words, *topic.counts])
    return text.getvalue().encode("utf-8-sig")


def spreadsheet_cell(text: str) -> str:
    """Adds an apostrophe where a spreadsheet would see a formula, a number or a date."""
    text = printable(text)
    return f"'{text}" if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def _subject_rows(overview: Overview) -> Iterator[Sequence[object] | str]:
    labels = {topic.id: topic.label for topic in overview.topics}
    for subject in overview.subjects:
        yield subject.id, subject.size, subject.label + " (pinned)" * subject.pinned
        yield from _indented([subject.description])
        names = "; ".join(labels[key] for key in subject.topics)
        yield f"{'':16}{counted(len(subject.topics), 'topic')}: {names}"


def _rows(topic: ListedTopic, lead: str = "") -> Iterator[Sequence[object] | str]:
    trend = f"rising {topic.lift:.1f}x" if topic.trend == "rising" else topic.trend or ""
    yield (
        topic.id,
        topic.size,
        trend,
        lead + named(topic) + " (pinned)" * topic.pinned + measured(topic),
    )
    titles = [example.title for example in topic.examples if example.title]
    yield from _indented([topic.description, *titles[: 3 if topic.trend else int(not lead)]])
    for child in topic.children:
        yield from _rows(child, "- ")


def _indented(lines: Sequence[str | None]) -> Iterator[str]:
    return (f"{'':16}{line}" for line in lines if line)
