"""Uses a topic set away from the run that learnt it."""

from collections.abc import Sequence
from typing import NamedTuple

from unbury.core.hits.documents import sources_of
from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError
from unbury.files import load_topics
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState
from unbury.opensearch.tags.values import EMPTY, Tags, are_tags, replaced
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job, digest
from unbury.workflows.journal import existing_state
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy

FROM_FILE = "file:"  # starts the `rules` of a set that the job did not learn


class GivenSet(NamedTuple):
    topic_set: TopicSet
    rules: str  # changes with the file, and with the fields that are read


def stored_taxonomy(store: Store, job: str) -> tuple[JobState, Taxonomy]:
    for _ in range(2):  # a run or a correction may replace the set between the two reads
        if not (learnt := (state := existing_state(store, job)).learnt):
            raise InputError(f"{job} has no topic set, as it has never run with --all.")
        if taxonomy := load_taxonomy(store, learnt.blob, learnt.by_query):
            return state, taxonomy
    raise UnburyError(f"This job's topic set is gone from {store.spaces}.")


def left_out(taxonomy: Taxonomy) -> list[str]:
    """Warns of the categories that only a search can tell."""
    labels = ", ".join(taxonomy.by_query.values())
    return [f"Categories that a query defines are left out: {labels}."] if labels else []


def given_set(run: RunContext) -> GivenSet | None:
    """Loads the file of --topics. Fields that the job names take the place of the set's own."""
    job, collection = run.job, run.collection
    if not job.topics:
        return None
    topic_set, file = load_topics(job.topics), Blob.of("", job.topics.read_bytes())
    shared = [path for path in topic_set.fields if path in collection.paths]
    if not (fields := collection.paths if collection.named else shared):
        raise InputError(
            f"The topics in {job.topics} read {', '.join(topic_set.fields)}, but the text of "
            f"{job.index} is in {', '.join(collection.fields) or 'no field'}. Name it with --field."
        )
    rules = FROM_FILE + digest(file.sha256, fields, job.vector_field)
    return GivenSet(topic_set.with_fields(fields, job.vector_field), rules)


def assign(state: JobState, taxonomy: Taxonomy, documents: Sequence[Json]) -> Json:
    """Gives each document its path, and what to add to it so that a run has nothing to write."""
    field, sources = next(reversed(state.tagged), Job.tag_field), sources_of(documents)
    hits = [document | {"matched_queries": None} for document in documents]  # no search was made
    finest, tags = taxonomy.assign(hits), []
    for number, (source, key) in enumerate(zip(sources, finest, strict=True), 1):
        if not are_tags(present := source.get(field, EMPTY)):
            raise InputError(f"The field {field!r} of document {number} holds no tags of unbury.")
        value = replaced(state.job, Tags.of(present), taxonomy.tags[key])
        tags.append({field: value} if value != EMPTY or field in source else {})
    paths = [[*taxonomy.shown_in(key)] for key in finest]
    return {"topics": paths, "tags": tags, "warnings": left_out(taxonomy)}
