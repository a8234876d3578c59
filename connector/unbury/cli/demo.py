"""`unbury demo`: the whole job on real text, with nothing to set up."""

import sys
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

from unbury.cli.tables import STRIP_WIDTH, run_summary, taught
from unbury.cli.terminal import exit_on_known_errors, say, say_table
from unbury.errors import InputError, needs_extra
from unbury.strips import text_axis, text_strip
from unbury.web.options import Options
from unbury.workflows.report import Json

if TYPE_CHECKING:
    from unbury.demo.tour import Tour

_TITLE_WIDTH = 80
_BURIED_SHOWN = 3
_SUBJECTS_SHOWN, _TOPICS_SHOWN = 8, 4


def demo(
    keep: Annotated[bool, typer.Option("--keep", help="Serve the page until Ctrl-C.")] = False,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Use this server, in a temporary index."),
    ] = None,
) -> None:
    """Start a throw-away OpenSearch, cluster real documents, and show what was written.

    The first run downloads OpenSearch and Java from conda-forge, and a model from Hugging Face.
    OPENSEARCH_URL is never used.

    Example: unbury demo --keep
    """
    from unbury.opensearch.failures import opensearch_errors

    with exit_on_known_errors(), opensearch_errors():
        if url is not None and not url.strip():  # an empty URL would mean OPENSEARCH_URL
            raise InputError("--url is empty.")
        if keep:
            with needs_extra("serve"):
                from unbury.web.server import serve
        from unbury.demo.tour import prepared_tour

        with prepared_tour(url) as tour:
            _show(tour, own_node=url is None)
            _show_whole_index(tour)
            if keep:
                options = Options(edit=url is None)  # on a user's server it could edit other jobs
                serve(tour.url, options, port=0, ready=partial(_invite, tour, url is None))
        done = "Removed the index, its jobs and its space." if url else "Stopped the node."
        say("", done if keep else f"{done} With --keep it stays up, and serves a web page.")


def _show(tour: "Tour", own_node: bool) -> None:
    from unbury.demo.tour import LABELS
    from unbury.opensearch.store.clusters import read_clusters
    from unbury.workflows.run import run_job
    from unbury.workflows.upkeep import existing_state

    job = tour.job
    if own_node:
        say(f"Started a throw-away OpenSearch at {tour.url}.")
    say(f"Loaded {tour.documents:,} docstrings of nltk, numpy, scipy and scikit-learn.", "")
    options = f"--job {job.name} --top {job.settings.top} --tag-documents"
    say(f"$ unbury run {job.index} {job.query} {options}")
    report = run_job(tour.store, job)
    found = report.found
    model = existing_state(tour.store, job.name).model
    say(*found.result.warnings, f"The space is {taught(model)}.", run_summary(report), "")

    clusters, hits = read_clusters(tour.store, str(job.name)), found.result.hits
    say(f"Read back from the aggregation index {tour.store.clusters}:", "")
    rows = [(c["size"], _name(c), text_strip(c["ranks"], hits, STRIP_WIDTH)) for c in clusters]
    say_table(("HITS", "LABEL", text_axis(hits, STRIP_WIDTH)), rows)

    say("", "Buried hits that belong with the top ones:", "")
    reasons = {each["rank"]: each for cluster in clusters for each in cluster["buried_reasons"]}
    for reason in [reasons[r] for r in found.result.buried_ranks if r in reasons][:_BURIED_SHOWN]:
        for lead, rank in (("", reason["rank"]), ("like", reason["like_rank"])):
            title = found.hits[rank - 1]["_source"]["title"]
            say(f"{lead:>6}{f'#{rank}':>5}  {shorten(title, _TITLE_WIDTH, placeholder=' ...')}")

    say("", f"Read back from the documents, by a terms aggregation on {LABELS}:", "")
    say_table(("DOCS", "KEY"), tour.label_counts())


def _show_whole_index(tour: "Tour") -> None:
    from unbury.workflows.overview import overview
    from unbury.workflows.run import run_job

    job = tour.whole
    say("", f"$ unbury run {job.index} '*' --job {job.name} --all --tag-documents")
    say(run_summary(run_job(tour.store, job)), "")
    found = overview(tour.store, job.name, examples=False)
    labels = {topic.id: topic.label for topic in found.topics}
    rows = [
        (each.size, each.label, "; ".join(labels[key] for key in each.topics[:_TOPICS_SHOWN]))
        for each in found.subjects[:_SUBJECTS_SHOWN]
    ]
    say(f"The largest of the whole index's {len(found.subjects)} subjects:", "")
    say_table(("DOCS", "SUBJECT", "LARGEST TOPICS"), rows)


def _name(cluster: Json) -> str:
    return f"{cluster['label']} ({cluster['broader']})" if cluster["broader"] else cluster["label"]


def _invite(tour: "Tour", own_node: bool, base: str) -> None:
    from unbury.web.server import page_address

    say("", "It stays up until Ctrl-C. In another terminal, try:")
    say(f"  unbury search {tour.job.index} tree --explain --url {tour.url if own_node else 'URL'}")
    say("", f"The whole index's topics: {base}/jobs?job={tour.whole.name}")
    say(f"The web page: {page_address(base, tour.job.index, str(tour.job.query))}")
    sys.stdout.flush()
