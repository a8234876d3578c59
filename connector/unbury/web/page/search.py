"""Runs the web page's search, as `unbury search` would."""

from collections.abc import Mapping
from dataclasses import replace
from time import perf_counter
from typing import Any

from unbury.opensearch.collection import open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.ranked import top_hits
from unbury.web.engine import Caller, checked_index
from unbury.web.options import Options
from unbury.web.page.render import view_data
from unbury.web.queue import stop_if_abandoned
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import parse_query
from unbury.workflows.search import cluster_hits
from unbury.workflows.source import job_search


def search_view(caller: Caller, params: Mapping[str, str], options: Options) -> Json:
    words = params.get("q", "")
    method: Any = params.get("method") or options.settings.method
    job = Job(
        checked_index(params.get("index", "").strip()),
        parse_query(words),  # unlike the command's, it never names a file
        size=options.checked_size(params.get("size") or min(Job.size, options.max_size)),
        settings=replace(options.settings, method=method, explain=True),
    )
    collection = open_collection(caller.client, job.index, options.fields)
    hits = top_hits(caller.client, job_search(job, collection), job.size)
    stop_if_abandoned()
    space = caller.space(job.index, collection.fields, job.settings.language) if hits else None
    stop_if_abandoned()
    started = perf_counter()
    found = cluster_hits(job, collection, hits, space)
    took = f"grouped in {1000 * (perf_counter() - started):,.0f} ms"

    view = view_data(found.result, hits, query=words, fields=found.fields)
    origin = f"stored space of {space.documents:,} documents" if space else "no stored space"
    return view | {"notes": [*view["notes"], origin, took]}
