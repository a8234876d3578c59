"""`unbury demo`: the whole job on real text, with nothing to set up."""

import sys
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING

from unbury.cli.options import command, option
from unbury.cli.tables import STRIP_WIDTH, run_summary, taught
from unbury.cli.terminal import say, say_table
from unbury.errors import InputError, needs_extra
from unbury.strips import text_axis, text_strip
from unbury.web.options import Options
from unbury.workflows.report import Json

if TYPE_CHECKING:
    from unbury.demo.tour import Tour

_TITLE_WIDTH = 80
_BURIED_SHOWN = 3
_SUBJECTS_SHOWN, _TOPICS_SHOWN = 8, 4


@command()
def demo(
    keep: bool = option("--keep", "Serve the page until Ctrl-C."),
    url: str | None = option("--url URL", "Use this server, in a temporary index."),
) -> None:
    """Start a throw-away OpenSearch, cluster real documents, and show what was written.

    The first run downloads OpenSearch and Java from conda-forge, and a model from Hugging Face.
    OPENSEARCH_URL is never used.

    Example: unbury demo --keep
    """
    from unbury.opensearch.failures import opensearch_errors

    with opensearch_errors():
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
    from unbury.workflows.recorded import Recorded
    from unbury.workflows.run import run_job

    job = tour.job
    if own_node:
        say(f"Started a throw-away OpenSearch at {tour.url}.")
    say(f"Loaded {tour.documents:,} docstrings of nltk, numpy, scipy and scikit-learn.", "")
    options = f"--job {job.name} --top {job.settings.top} --tag-documents"
    say(f"$ unbury run {job.index} {job.query} {options}")
    report = run_job(tour.store, job)
    found = report.found
    recorded, hits = Recorded.read(tour.store, job.name), found.result.hits
    clusters, space = recorded.topics, taught(recorded.state.model)
    say(*found.result.warnings, f"The space is {space}.", run_summary(report), "")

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
    from unbury.workflows.recorded import Recorded
    from unbury.workflows.run import run_job

    job = tour.whole
    say("", f"$ unbury run {job.index} '*' --job {job.name} --all --tag-documents")
    say(run_summary(run_job(tour.store, job)), "")
    rows = [
        (sum(t["size"] for t in own), subject["label"], "; ".join(map(_name, own[:_TOPICS_SHOWN])))
        for subject, own in Recorded.read(tour.store, job.name).subjects
    ]
    say(f"The largest of the whole index's {len(rows)} subjects:", "")
    say_table(("DOCS", "SUBJECT", "LARGEST TOPICS"), sorted(rows, reverse=True)[:_SUBJECTS_SHOWN])


def _name(cluster: Json) -> str:
    return f"{cluster['label']} ({cluster['broader']})" if cluster["broader"] else cluster["label"]


def _invite(tour: "Tour", own_node: bool, base: str) -> None:
    from unbury.web.server import page_address

    say("", "It stays up until Ctrl-C. In another terminal, try:")
    say(f"  unbury search {tour.job.index} tree --explain --url {tour.url if own_node else 'URL'}")
    say("", f"The whole index's topics: {base}/jobs?job={tour.whole.name}")
    say(f"The web page: {page_address(base, tour.job.index, str(tour.job.query))}")
    sys.stdout.flush()
