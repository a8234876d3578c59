"""Prints `topics --by` and `topics --query`."""

import csv
import io
import sys

from unbury.cli.tables import counted
from unbury.cli.terminal import say, say_json, say_table, warn
from unbury.cli.topic_tables import spreadsheet_cell
from unbury.opensearch.reading.breakdown import MOST_VALUES
from unbury.opensearch.store.indices import Store
from unbury.results import CountedTopic, TopicCounts
from unbury.workflows.compare import count_topics
from unbury.workflows.jobs.queries import read_query


def compare(
    store: Store, job: str, query: str | None, by: str | None, as_json: bool, as_csv: bool
) -> None:
    found = count_topics(store, job, None if query is None else read_query(query), by)
    if len(found.by) == MOST_VALUES:
        warn(f"unbury: Only the {MOST_VALUES} commonest values of {by} are counted.")
    if as_json:
        return say_json(found)
    if as_csv:
        return _say_csv(found)
    topics = [row for t in found.topics for row in (_row(t), *(_row(c, "- ") for c in t.children))]
    for name, rows in (("LABEL", topics), ("SUBJECT", [*map(_row, found.subjects)])):
        if rows:
            say_table(("ID", "DOCUMENTS", name, "OVER-REPRESENTED" if by else ""), rows)
            say()
    say(
        f"{counted(len(found.topics), 'topic')} in {counted(found.documents, 'document')}, "
        f"of which {found.unplaced + found.hidden:,} are in none."
    )
    if by:
        shares = (f"{value}: {n / found.documents:.0%}" for value, n in found.by.items())
        say(f"Of all, by {by}: {', '.join([*shares][:12]) or 'none has a value'}")


def _row(topic: CountedTopic, lead: str = "") -> tuple[object, ...]:
    over = [f"{v}: {topic.by[v] / topic.size:.0%} ({lift:.1f}x)" for v, lift in topic.over.items()]
    return topic.id, topic.size, lead + topic.label, ", ".join(over[:3])


def _say_csv(found: TopicCounts) -> None:
    table = csv.writer(text := io.StringIO())
    table.writerow(["id", "parent", "label", "size", *map(spreadsheet_cell, found.by)])
    for top in found.topics:
        for topic in (top, *top.children):
            names = map(spreadsheet_cell, (topic.id, "" if topic is top else top.id, topic.label))
            table.writerow([*names, topic.size, *(topic.by.get(value, 0) for value in found.by)])
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))
