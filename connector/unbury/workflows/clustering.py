"""Clusters hits as a job asks. Writes nothing."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from opensearchpy import AuthorizationException

from unbury.core.clustering import cluster
from unbury.core.space.model import Space
from unbury.files import load_space
from unbury.opensearch.collection import Collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.spaces import Manifest, best_manifest, find_space, list_manifests
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import as_text, words_of
from unbury.workflows.report import Found, Subject, warned

log = logging.getLogger(__name__)


def cluster_in_own_space(
    store: Store, job: Job, collection: Collection, hits: Sequence[Json]
) -> Found:
    """Uses the job's space file, or else the best stored space, or else one fitted on the hits."""
    if job.space:
        return cluster_hits(job, collection, hits, load_space(job.space), str(job.space))
    try:
        stored = stored_for(store, job, collection)
    except AuthorizationException:
        warning = f"You may not read {store.spaces}, so a space was fitted on the hits."
        return warned(cluster_hits(job, collection, hits), warning)
    return cluster_hits(job, collection, hits, *((stored[1], stored[0].name) if stored else ()))


def stored_for(store: Store, job: Job, collection: Collection) -> tuple[Manifest, Space] | None:
    manifests = list_manifests(store, job.index)
    best = best_manifest(manifests, collection.fields, job.settings.language, job.fit_query)
    return find_space(store, best.name) if best else None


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
        search_fields=collection.search_fields(paths),
        **vars(replace(job.settings, explain=job.settings.explain or to_store)),
    )
    subject = Subject(job.name, job.index, as_text(job.query))
    return warned(Found(subject, result, hits, paths, name), *collection.warnings)
