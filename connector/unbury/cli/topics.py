"""The command that lists a job's topics."""

from pathlib import Path

from unbury.cli.options import AsJson, JobName, Store, command, option
from unbury.cli.terminal import say_json, warn
from unbury.errors import InputError
from unbury.files import file_errors, save_topics
from unbury.workflows.jobs.queries import read_query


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
    from unbury.cli import topic_tables
    from unbury.opensearch.reading.breakdown import MOST_VALUES
    from unbury.web.jobs.view import render_report
    from unbury.workflows import reuse
    from unbury.workflows.compare import count_topics
    from unbury.workflows.overview import overview

    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    if html and query is not None:
        raise InputError("--html saves the whole job, so leave out --query.")
    if export:
        _, taxonomy = reuse.stored_taxonomy(store, job)
        save_topics(taxonomy.topic_set, export)
        warn(" ".join([f"Saved the topic set to {export}.", *reuse.left_out(taxonomy)]))
        if not (as_json or as_csv or html or by or query):
            return None
    if html:
        report = render_report(store, job, by)
        with file_errors(html):
            html.write_text(report, encoding="utf-8", errors="replace")
    if by is None and query is None:
        show = topic_tables.overview_as_csv if as_csv else topic_tables.show_overview
        return (say_json if as_json else show)(overview(store, job))
    found = count_topics(store, job, None if query is None else read_query(query), by)
    if len(found.by) == MOST_VALUES:
        warn(f"unbury: Only the {MOST_VALUES} commonest values of {by} are counted.")
    if as_json:
        return say_json(found)
    return topic_tables.counts_as_csv(found) if as_csv else topic_tables.show_counts(found, by)
