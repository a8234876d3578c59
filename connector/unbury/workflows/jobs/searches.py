"""Turns a job's query into a search of its indices."""

from unbury.opensearch.collection import Collection
from unbury.opensearch.reading.searches import NO_PIPELINE, Search
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import EVERYTHING, Query


def query_search(collection: Collection, query: Query, pipeline: str | None = None) -> Search:
    if isinstance(query, dict):
        body = query
    else:
        body = {"query": {"match_all": {}} if query == EVERYTHING else collection.match(query)}
    pipeline = NO_PIPELINE if pipeline == "none" else pipeline
    return collection.search(body | {"_source": collection.paths}, pipeline)


def job_search(job: Job, collection: Collection) -> Search:
    search = query_search(collection, job.query, job.search_pipeline)
    others = filter(None, [job.vector_field, job.category_field])
    return search.plus(_source=[*collection.paths, *others])
