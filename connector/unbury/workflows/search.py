"""Clusters the hits of a query. Writes nothing."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from unbury.opensearch.collection import open_collection
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.store.indices import Store
from unbury.process import importing
from unbury.workflows.jobs.job import Job
from unbury.workflows.report import Found

if TYPE_CHECKING:
    from unbury.core.space.model import Space

log = logging.getLogger(__name__)


def search(
    store: Store,
    job: Job,
    space: "Space | None" = None,
    count: bool = False,
    stored: str | None = None,
) -> Found:
    """With no space given and none in the cluster, one is fitted on the hits.

    `stored` names a job whose topics are counted among the matches.
    """
    with importing("unbury.workflows.clustering"):
        collection = open_collection(store.client, job.index, job.fields)
        log.info("Searching %s", job.index)
        query = collection.search_for(job.query, job.search_pipeline, *job.other_fields)
        hits = top_hits(store.client, query, job.size)
    from unbury.workflows.clustering import cluster_hits, cluster_in_own_space
    from unbury.workflows.compare import count_topics
    from unbury.workflows.filters import with_counts, with_tried_filters
    from unbury.workflows.recorded import Recorded

    if space:
        found = cluster_hits(job, collection, hits, space)
    else:
        found = cluster_in_own_space(store, job, collection, hits)
    result = with_tried_filters(found, store.client, collection).result
    if count:
        result = with_counts(result, store.client, query)
    if stored is not None:
        result = replace(result, stored=count_topics(Recorded(store, stored), query))
    return replace(found, result=result)
