"""What a run starts from, and the steps that every kind of run offers."""

import logging
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Protocol, Self

from opensearchpy import OpenSearch, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json, source_paths
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.searches import Search, hits_of
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease
from unbury.opensearch.store.records import JobState
from unbury.opensearch.tags.inputs import TagInputs, fields_in
from unbury.opensearch.tags.outcomes import Outcome
from unbury.opensearch.tags.safety import check_hits
from unbury.opensearch.tags.tagger import WHOLE_DOCUMENTS
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.searches import job_search
from unbury.workflows.journal import Journal, state_for
from unbury.workflows.report import RunReport
from unbury.workflows.tagging import Tagging

log = logging.getLogger(__name__)


class FitDue(BaseException):
    """A worker leaves a fit to its parent, so that only that loads a model. It is no failure."""


class Plan(Protocol):
    """A run's topics, found but not yet written. `run.py` takes these steps in this order."""

    def preview(self) -> RunReport:
        """Reports what would be written. A dry run takes this step alone."""

    def store_topics(self, journal: Journal) -> None:
        """Stores all that decides the tags, so that the run after a kill gives the same IDs."""

    def write_tags(self, journal: Journal) -> Counter[Outcome]:
        """Gives the documents their topics, and tags them if the job asks for that."""

    def finish(self, journal: Journal) -> RunReport:
        """Stores what only the documents could tell, such as the topics' sizes."""


@dataclass(frozen=True)
class RunContext:
    """A job, with its indices opened and checked."""

    store: Store
    job: Job
    state: JobState  # as the last run left it
    started: datetime
    lease: Lease | None  # of the job's lock. A dry run has none, and stores nothing
    collection: Collection
    search: Search
    tagging: Tagging | None
    may_teach: bool  # a worker may not

    @classmethod
    def open(
        cls, store: Store, job: Job, started: datetime, may_teach: bool, journal: Journal | None
    ) -> Self:
        """A dry run has no journal."""
        state = journal.state if journal else state_for(store, job)
        collection = open_collection(store.client, job.index, job.fields)
        tagging, search = None, job_search(job, collection)
        if job.tag_documents:
            tagging = Tagging.checked(store, job, state, _tag_inputs(job, collection))
            search = _tagging_search(store.client, job, collection)
        lease = journal.lock.lease if journal else None
        return cls(store, job, state, started, lease, collection, search, tagging, may_teach)

    @cached_property
    def hits(self) -> list[Json]:
        """The query's top hits."""
        job, state = self.job, self.state
        log.info("Searching %s", job.index)
        client = self.tagging.tagger.client if self.tagging else self.store.client
        hits = top_hits(client, self.search, job.size, state.top_ids)
        if not hits and state.last_hits and not job.allow_empty:
            raise UnburyError(
                f"The query has no hits, though it had {state.last_hits:,} before, so the last "
                "result stays. If that is right, run with --allow-empty."
            )
        if self.tagging:
            check_hits(hits, job.tag_field)
        return hits


def _tag_inputs(job: Job, collection: Collection) -> TagInputs:
    """Names the fields that decide a tag: the text, the embedding, and those of categories."""
    queries = [each.query for each in job.categories if isinstance(each.query, dict)]
    names = {*fields_in(queries), *filter(None, [job.category_field])}
    others = names.union(source_paths(collection.mappings.values(), sorted(names)))
    # Elasticsearch may leave its vectors out of a document that is fetched by ID.
    if job.vector_field and not collection.has_type(job.vector_field, "dense_vector"):
        others.add(job.vector_field)
    return TagInputs(collection.paths, sorted(others - {job.tag_field}))


def _tagging_search(client: OpenSearch, job: Job, collection: Collection) -> Search:
    """Returns the job's search, with all that it takes to update the hits."""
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
