"""What the demo does and says. It reads its results back as a user's program would."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from textwrap import shorten

from unbury.cli.tables import STRIP_WIDTH, run_summary, taught
from unbury.cli.terminal import say, say_table
from unbury.demo.documents import docstrings, load
from unbury.demo.node import throwaway_node
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search, aggregate
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import read_state
from unbury.opensearch.store.spaces import list_manifests
from unbury.strips import text_axis, text_strip
from unbury.workflows.jobs.job import Job
from unbury.workflows.recorded import Recorded
from unbury.workflows.run import run_job
from unbury.workflows.spaces import delete_space
from unbury.workflows.upkeep import forget

_TITLE_WIDTH = 80
_BURIED_SHOWN = 3
_SUBJECTS_SHOWN, _TOPICS_SHOWN = 8, 4
_LABELS = f"{Job.tag_field}.labels"


class Tour:
    """Two jobs on the demo's documents: of one search, and of the whole index."""

    def __init__(self, url: str, own_node: bool) -> None:
        self.url, self.own_node = url, own_node  # a user's URL may contain a password
        self.store = Store(connect(url, credentials=not own_node))
        name = "demo" if own_node else f"unbury-demo-{secrets.token_hex(4)}"
        tagging: Json = {"index": "docstrings" if own_node else name, "tag_documents": True}
        self.job = Job.of(query="transform", name=name, top=8, **tagging)
        self.whole = Job.of(query="*", name=f"{name}-all", all=True, **tagging)

    def show_search(self) -> None:
        job, store = self.job, self.store
        load(store.client, job.index, documents := docstrings())
        say(f"Loaded {len(documents):,} docstrings of nltk, numpy, scipy and scikit-learn.", "")
        options = f"--job {job.name} --top {job.settings.top} --tag-documents"
        say(f"$ unbury run {job.index} {job.query} {options}")
        report = run_job(store, job)
        found, recorded, hits = report.found, Recorded(store, job.name), report.result.hits
        clusters, space = recorded.topics, taught(recorded.state.model)
        say(*found.result.warnings, f"The space is {space}.", run_summary(report), "")

        say(f"Read back from the aggregation index {store.clusters}:", "")
        rows = [(c["size"], _name(c), text_strip(c["ranks"], hits, STRIP_WIDTH)) for c in clusters]
        say_table(("HITS", "LABEL", text_axis(hits, STRIP_WIDTH)), rows)

        say("", "Buried hits that belong with the top ones:", "")
        reasons = {each["rank"]: each for cluster in clusters for each in cluster["buried_reasons"]}
        for why in [reasons[r] for r in found.result.buried_ranks if r in reasons][:_BURIED_SHOWN]:
            for lead, rank in (("", why["rank"]), ("like", why["like_rank"])):
                title = found.hits[rank - 1]["_source"]["title"]
                say(f"{lead:>6}{f'#{rank}':>5}  {shorten(title, _TITLE_WIDTH, placeholder=' ...')}")

        say("", f"Read back from the documents, by a terms aggregation on {_LABELS}:", "")
        terms = {"terms": {"field": _LABELS, "size": 100}}
        buckets = aggregate(store.client, Search.plain(job.index), terms)["buckets"]
        say_table(("DOCS", "KEY"), [(each["doc_count"], each["key"]) for each in buckets])

    def show_whole_index(self) -> None:
        job = self.whole
        say("", f"$ unbury run {job.index} '*' --job {job.name} --all --tag-documents")
        say(run_summary(run_job(self.store, job)), "")
        rows = [
            (sum(t["size"] for t in own), each["label"], "; ".join(map(_name, own[:_TOPICS_SHOWN])))
            for each, own in Recorded(self.store, job.name).subjects
        ]
        rows.sort(reverse=True)
        say(f"The largest of the whole index's {len(rows)} subjects:", "")
        say_table(("DOCS", "SUBJECT", "LARGEST TOPICS"), rows[:_SUBJECTS_SHOWN])

    def invite(self, base: str) -> None:
        from unbury.web.server import page_address

        index, url = self.job.index, self.url if self.own_node else "URL"
        say("", "It stays up until Ctrl-C. In another terminal, try:")
        say(f"  unbury search {index} tree --explain --url {url}")
        say("", f"The whole index's topics: {base}/jobs?job={self.whole.name}")
        say(f"The web page: {page_address(base, index, str(self.job.query))}")
        sys.stdout.flush()

    def clean_up(self) -> None:
        try:
            for job in (self.job, self.whole):
                if read_state(self.store, job.name):
                    forget(self.store, job.name)
            for manifest in list_manifests(self.store, self.job.index):
                delete_space(self.store, manifest.name)
        finally:
            self.store.client.indices.delete(index=self.job.index, ignore_unavailable=True)


@contextmanager
def tour_at(url: str | None) -> Iterator[Tour]:
    """Works on a throw-away node, or in a new index at `url`, which lasts for this block."""
    with opensearch_errors(), ExitStack() as stack:
        if url is None:
            tour = Tour(stack.enter_context(throwaway_node(meanwhile=docstrings)), own_node=True)
            say(f"Started a throw-away OpenSearch at {tour.url}.")
        else:
            tour = Tour(url, own_node=False)
            tour.store.client.info()  # fails before the clean-up is set, if the server is down
            stack.callback(tour.clean_up)
        yield tour


def _name(cluster: Json) -> str:
    return f"{cluster['label']} ({cluster['broader']})" if cluster["broader"] else cluster["label"]
