"""The command that lists a job's topics as tables or CSV: all, or counted by --by and --query."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from unbury.cli.options import AsJson, JobName, Store, command, option
from unbury.cli.tables import counted, measured, named, trend_of, trends_summary
from unbury.cli.terminal import printable, say, say_json, say_table, warn
from unbury.errors import InputError
from unbury.files import file_errors, save_topics
from unbury.results import CountedTopic, TopicCounts
from unbury.workflows.jobs.queries import read_query

if TYPE_CHECKING:
    from unbury.workflows.overview import ListedTopic, Overview

_Topic: TypeAlias = "ListedTopic | CountedTopic"

# A formula starts at the start of a cell. In some locales a semicolon starts a new cell.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
_NUMBER = re.compile(r"[\d.,:/ -]+(?:e\d+)?", re.IGNORECASE)
_FIRST_COLUMNS = ("id", "parent", "label", "size")


@command()
def topics(
    store: Store,
    job: JobName,
    as_json: AsJson = False,
    as_csv: bool = option("--csv", "Print CSV, for a spreadsheet."),
    html: Path | None = option("--html FILE", "Also save the page for this job."),
    export: Path | None = option("--export FILE", "Save the set, for `run --topics`."),
    by: str | None = option("--by FIELD", "Compare them by a keyword or a number."),
    query: str | None = option("--query QUERY", "Count them in its matches."),
) -> None:
    """List a job's topics with their full sizes, the new and the rising ones first.

    Example: unbury topics tickets --html tickets.html
    """
    from unbury.opensearch.reading.breakdown import MOST_VALUES
    from unbury.web.jobs.view import render_report
    from unbury.workflows.compare import count_topics
    from unbury.workflows.overview import overview
    from unbury.workflows.recorded import Recorded

    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    if html and query is not None:
        raise InputError("--html saves the whole job, so leave out --query.")
    if export:
        from unbury.workflows.run_all.taxonomy import stored_taxonomy  # with all of the core

        _, taxonomy = stored_taxonomy(store, job)
        save_topics(taxonomy.topic_set, export)
        warn(" ".join([f"Saved the topic set to {export}.", *taxonomy.left_out]))
        if not (as_json or as_csv or html or by or query):
            return None
    if html:
        report = render_report(store, job, by)
        with file_errors(html):
            html.write_text(report, encoding="utf-8", errors="replace")
    if by is None and query is None:
        show = _overview_as_csv if as_csv else _show_overview
        return (say_json if as_json else show)(overview(store, job))
    found = count_topics(Recorded(store, job), None if query is None else read_query(query), by)
    if len(found.by) == MOST_VALUES:
        warn(f"unbury: Only the {MOST_VALUES} commonest values of {by} are counted.")
    if as_json:
        return say_json(found)
    return _counts_as_csv(found) if as_csv else _show_counts(found, by)


def _show_overview(overview: "Overview") -> None:
    topics = overview.topics
    _say_rows(("ID", "DOCUMENTS", "TREND", "LABEL"), (row for t in topics for row in _rows(t)))
    _say_rows(("ID", "DOCUMENTS", "SUBJECT"), _subject_rows(overview))
    say(
        f"{counted(len(topics), 'topic')}{trends_summary(topic.trend for topic in topics)} and "
        f"{counted(sum(len(topic.children) for topic in topics), 'sub-topic')} in "
        f"{counted(overview.documents, 'document')}, of which {overview.unplaced:,} are in none."
    )
    if overview.hidden:
        say("Hidden: " + ", ".join(f"{key} ({label})" for key, label in overview.hidden.items()))


def _show_counts(found: TopicCounts, by: str | None) -> None:
    over = "OVER-REPRESENTED" if by else ""
    rows = (_counted_row(t, "- " * (t is not top)) for top, t in _both_levels(found.topics))
    _say_rows(("ID", "DOCUMENTS", "LABEL", over), rows)
    _say_rows(("ID", "DOCUMENTS", "SUBJECT", over), map(_counted_row, found.subjects))
    say(
        f"{counted(len(found.topics), 'topic')} in {counted(found.documents, 'document')}, "
        f"of which {found.unplaced + found.hidden:,} are in none."
    )
    if by and found.documents:
        shares = (f"{value}: {n / found.documents:.0%}" for value, n in found.by.items())
        say(f"Of all, by {by}: {', '.join([*shares][:12]) or 'none has a value'}")


def _overview_as_csv(overview: "Overview") -> None:
    topics, subjects = _both_levels(overview.topics), {s.id: s.label for s in overview.subjects}
    described = any(topic.description for _, topic in topics)
    columns = ["trend", "lift", "broader", "keywords", "example", "subject"]
    columns += ["description"] * described
    rows: list[list[Any]] = [[*_FIRST_COLUMNS, *columns, *overview.periods]]
    for top, t in topics:
        example = next(filter(None, (each.title for each in t.examples)), "")
        texts = [t.broader, ", ".join(t.keywords), example, subjects.get(top.subject or "")]
        cells = map(spreadsheet_cell, texts + [t.description] * described)
        rows.append([*_first_cells(top, t), t.trend, t.lift, *cells, *t.counts])
    _say_csv(rows)


def _counts_as_csv(found: TopicCounts) -> None:
    subjects = {topic.id: each.label for each in found.subjects for topic in each.children}
    rows: list[list[Any]] = [[*_FIRST_COLUMNS, "subject", *map(spreadsheet_cell, found.by)]]
    for top, topic in _both_levels(found.topics):
        counts = (topic.by.get(value, 0) for value in found.by)
        rows.append([*_first_cells(top, topic), spreadsheet_cell(subjects.get(top.id)), *counts])
    _say_csv(rows)


def spreadsheet_cell(text: str | None) -> str:
    """Adds an apostrophe where a spreadsheet would see a formula, a number or a date."""
    text = printable(text or "")
    return f"'{text}" if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def _both_levels(topics: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Pairs each topic with itself, and then with each of its sub-topics."""
    return [(top, each) for top in topics for each in (top, *top.children)]


def _first_cells(top: _Topic, topic: _Topic) -> list[Any]:
    parent = "" if topic is top else top.id
    return [*map(spreadsheet_cell, (topic.id, parent, topic.label)), topic.size]


def _say_csv(rows: Iterable[Iterable[object]]) -> None:
    """Starts with a byte-order mark, which Excel needs to read UTF-8."""
    csv.writer(text := io.StringIO()).writerows(rows)
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))


def _say_rows(header: Sequence[str], rows: Iterable[Sequence[object] | str]) -> None:
    if rows := list(rows):
        say_table(header, rows)
        say()


def _counted_row(topic: CountedTopic, lead: str = "") -> Sequence[object]:
    over = [f"{v}: {topic.by[v] / topic.size:.0%} ({lift:.1f}x)" for v, lift in topic.over.items()]
    return topic.id, topic.size, lead + topic.label, ", ".join(over[:3])


def _subject_rows(overview: "Overview") -> Iterator[Sequence[object] | str]:
    labels = {topic.id: topic.label for topic in overview.topics}
    for subject in overview.subjects:
        yield subject.id, subject.size, subject.label + " (pinned)" * subject.pinned
        yield from _indented([subject.description])
        names = "; ".join(labels[key] for key in subject.topics)
        yield f"{'':16}{counted(len(subject.topics), 'topic')}: {names}"


def _rows(topic: "ListedTopic", lead: str = "") -> Iterator[Sequence[object] | str]:
    label = lead + named(topic) + " (pinned)" * topic.pinned + measured(topic)
    yield topic.id, topic.size, trend_of(topic), label
    titles = [example.title for example in topic.examples if example.title]
    shown = (1 if lead else 3) if topic.trend else (0 if lead else 1)
    yield from _indented([topic.description, *titles[:shown]])
    for child in topic.children:
        yield from _rows(child, "- ")


def _indented(lines: Sequence[str | None]) -> Iterator[str]:
    return (f"{'':16}{line}" for line in lines if line)
