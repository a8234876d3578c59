"""Where a job reads: opens its indices, and checks what it is to tag."""

import logging
from dataclasses import dataclass
from typing import Self

from opensearchpy import OpenSearch, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json, source_paths
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.searches import Search, hits_of
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.opensearch.tags.inputs import TagInputs, fields_in
from unbury.opensearch.tags.safety import check_hits
from unbury.opensearch.tags.tagger import WHOLE_DOCUMENTS
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.searches import job_search
from unbury.workflows.tagging import Tagging

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    collection: Collection
    search: Search
    client: OpenSearch  # which reads hits as the tagger needs them
    tagging: Tagging | None

    @classmethod
    def open(cls, store: Store, job: Job, state: JobState) -> Self:
        collection = open_collection(store.client, job.index, job.fields)
        if not job.tag_documents:
            return cls(collection, job_search(job, collection), store.client, None)
        tagging = Tagging.checked(store, job, state, _tag_inputs(job, collection))
        search = _tagging_search(store.client, job, collection)
        return cls(collection, search, tagging.tagger.client, tagging)

    def top_hits(self, job: Job, state: JobState) -> list[Json]:
        log.info("Searching %s", job.index)
        hits = top_hits(self.client, self.search, job.size, state.top_ids)
        if not hits and state.last_hits and not job.allow_empty:
            raise UnburyError(
                f"The query has no hits, though it had {state.last_hits:,} before, so the last "
                "result stays. If that is right, run with --allow-empty."
            )
        if self.tagging:
            check_hits(hits, job.tag_field)
        return hits


def _tag_inputs(job: Job, collection: Collection) -> TagInputs:
    """The text, the embedding, and the fields of the categories' queries."""
    queries = [each.query for each in job.categories if isinstance(each.query, dict)]
    names = {*fields_in(queries)}
    others = names.union(source_paths(collection.mappings.values(), sorted(names)))
    # Elasticsearch may leave its vectors out of a document that is fetched by ID.
    if job.vector_field and not collection.has_type(job.vector_field, "dense_vector"):
        others.add(job.vector_field)
    return TagInputs(collection.paths, sorted(others - {job.tag_field}))


def _tagging_search(client: OpenSearch, job: Job, collection: Collection) -> Search:
    """The job's search, with all that it takes to update the hits."""
    search = job_search(job, collection).plus(**WHOLE_DOCUMENTS)
    if not (job.vector_field and collection.has_type(job.vector_field, "dense_vector")):
        return search
    # From 9.2 Elasticsearch returns vectors only if asked, and older ones refuse the question.
    with_vectors = {"exclude_vectors": False}
    try:
        hits_of(client, collection.search({"_source": with_vectors}), 0)
    except RequestError:
        return search
    return search.plus(_source=with_vectors)
