"""Clusters the hits of a query. Writes nothing."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from opensearchpy import AuthorizationException

from unbury.core.clustering import cluster
from unbury.core.space.model import Space
from unbury.files import load_space
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import top_hits
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.spaces import find_space, space_name
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import EVERYTHING, Query, as_text, words_of
from unbury.workflows.report import Found, describe

log = logging.getLogger(__name__)


def search(store: Store, job: Job) -> Found:
    """With no space in the cluster, one is fitted on the hits."""
    collection = open_collection(store.client, job.index, job.fields)
    log.info("Searching %s", job.index)
    hits = top_hits(store.client, job.index, job_body(job, collection), job.size)
    if job.space:
        return cluster_hits(job, collection, hits, load_space(job.space), str(job.space))
    try:
        stored = find_space(store, name := job_space_name(job, collection))
    except AuthorizationException:
        warning = f"You may not read {store.spaces}, so a space was fitted on the hits."
        return replace(cluster_hits(job, collection, hits), warnings=(warning,))
    return cluster_hits(job, collection, hits, *((stored[1], name) if stored else ()))


def search_body(collection: Collection, query: Query | None) -> Json:
    if isinstance(query, dict):
        body = query
    else:
        everything = query is None or query == EVERYTHING
        body = {"query": {"match_all": {}} if everything else collection.match(str(query))}
    return body | {"_source": collection.paths}


def job_body(job: Job, collection: Collection) -> Json:
    body = search_body(collection, job.query)
    return body | {"_source": [*body["_source"], *filter(None, [job.vector_field])]}


def job_space_name(job: Job, collection: Collection) -> str:
    return space_name(job.index, collection.fields, job.settings.language, job.fit_query)


def cluster_hits(
    job: Job,
    collection: Collection,
    hits: Sequence[Json],
    space: Space | None = None,
    name: str | None = None,
    to_store: bool = False,
) -> Found:
    """A result `to_store` is always explained, and names no word that only one hit holds."""
    log.info("Clustering %s hits", f"{len(hits):,}")
    paths = collection.paths_in(hits)
    result = cluster(
        hits,
        query=words_of(job.query),
        space=space,
        fields=paths,
        vectors=job.vector_field if hits else None,
        discreet=to_store,
        **vars(replace(job.settings, explain=job.settings.explain or to_store)),
    )
    return Found(hits, paths, result, len(hits), name)


def job_report(job: Job, found: Found) -> Json:
    return {"job": job.name, "index": job.index, "query": as_text(job.query), **describe(found)}
