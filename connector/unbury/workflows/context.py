"""What a run starts from, and the steps that every kind of run offers."""

import logging
from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Protocol

from opensearchpy import RequestError

from unbury.errors import UnburyError
from unbury.opensearch.collection import open_collection
from unbury.opensearch.mappings import Json, source_paths
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.searches import hits_of
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import Outcome
from unbury.opensearch.tags.inputs import TagInputs, fields_in
from unbury.opensearch.tags.safety import check_hits
from unbury.opensearch.tags.tagger import WHOLE_DOCUMENTS
from unbury.workflows.jobs.job import Job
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


class RunContext:
    """A job, with its indices opened and checked. A dry run has no journal, and stores nothing."""

    def __init__(
        self, store: Store, job: Job, started: datetime, may_teach: bool, journal: Journal | None
    ) -> None:
        self.store, self.job, self.started = store, job, started
        self.may_teach = may_teach  # a worker may not
        self.state = journal.state if journal else state_for(store, job)  # as the last run left it
        self.lease = journal.lock.lease if journal else None
        self.collection = collection = open_collection(store.client, job.index, job.fields)
        self.text_search = collection.search_for(job.query, job.search_pipeline, *job.other_fields)
        self.search = self.text_search  # with all that it takes to update the hits, if it tags
        self.warnings: list[str] = []  # any step may add to them
        self.tagging: Tagging | None = None
        if job.tag_documents:
            self.tagging = Tagging(store, job, self.state, self._tag_inputs())
            self.search = self.search.plus(**WHOLE_DOCUMENTS | self._asking_for_vectors())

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

    def _tag_inputs(self) -> TagInputs:
        """Names the fields that decide a tag: the text, the embedding, and those of categories."""
        job, collection = self.job, self.collection
        queries = [each.query for each in job.categories if isinstance(each.query, dict)]
        names = {*fields_in(queries), *filter(None, [job.category_field])}
        others = names.union(source_paths(collection.mappings.values(), sorted(names)))
        # Elasticsearch may leave its vectors out of a document that is fetched by ID.
        if job.vector_field and not collection.has_type(job.vector_field, "dense_vector"):
            others.add(job.vector_field)
        return TagInputs(collection.paths, sorted(others - {job.tag_field}))

    def _asking_for_vectors(self) -> Json:
        """From 9.2 Elasticsearch returns vectors only if asked. Older ones refuse the question."""
        if self.collection.has_type(self.job.vector_field or "", "dense_vector"):
            asking = {"_source": {"exclude_vectors": False}}
            with suppress(RequestError):
                hits_of(self.store.client, self.collection.search(asking), 0)
                return asking
        return {}
