"""Works out all that a run will write. A dry run stops here."""

import hashlib
import logging
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from unbury.core.space.model import Space
from unbury.errors import UnburyError
from unbury.opensearch.collection import Collection, open_collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import identity, steady_sample, top_hits
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease
from unbury.opensearch.store.records import JobState, Topic
from unbury.opensearch.tags.safety import check_hits
from unbury.opensearch.tags.tagger import WHOLE_DOCUMENTS, Tagger
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.report import Found
from unbury.workflows.search import cluster_hits, job_body, job_report
from unbury.workflows.spaces import space_for
from unbury.workflows.tagging import TagPlan, open_tagger, plan_tags
from unbury.workflows.tracking.ids import carry_over

log = logging.getLogger(__name__)

SAMPLE = 2000  # documents that join the top hits under --all
_WORSE_THAN_FRESH = 0.05  # a smaller loss of known words is not worth a refit


@dataclass(frozen=True)
class Source:
    """Where a job reads and, if it tags, writes."""

    collection: Collection
    body: Json
    tagger: Tagger | None


@dataclass(frozen=True)
class Plan:
    found: Found
    report: Json
    topics: list[Topic]
    space: Space | None  # None if there are no hits
    known_words: float | None
    tags: TagPlan | None


def open_source(store: Store, job: Job) -> Source:
    collection = open_collection(store.client, job.index, job.fields)
    body = job_body(job, collection)
    if job.tag_documents:
        return Source(collection, body | WHOLE_DOCUMENTS, open_tagger(store, job))
    return Source(collection, body, None)


def make_plan(
    store: Store, job: Job, source: Source, state: JobState, started: datetime, lease: Lease | None
) -> Plan:
    """With a lease, a space that has to be fitted is stored. Nothing else is written."""
    top, sampled = _read(store, job, source, state)
    hits = top + sampled
    if not hits and state.last_hits and not job.allow_empty:
        raise UnburyError(
            f"The query has no hits, though it had {state.last_hits:,} before, so the last result "
            "stays. If that is right, run with --allow-empty."
        )
    if source.tagger:
        check_hits(hits, job.tag_field)

    cluster = partial(cluster_hits, job, source.collection, hits, to_store=True)
    space, known_words = None, state.known_words
    if hits:
        chosen = space_for(store, job, source.collection, started, lease)
        found = cluster(chosen.space, chosen.name)
        if not chosen.settled and _has_aged(found.result.known_words, job, state):
            chosen = space_for(store, job, source.collection, started, lease, refit=True)
            found = cluster(chosen.space, chosen.name)
        space = chosen.space
        known_words = found.result.known_words if chosen.settled else known_words
    else:
        found = cluster()

    found = replace(found, ranked=len(top))
    same_rules = state.label_rules == label_rules(job)
    found, topics = carry_over(found, state.topics, state.pins, started, same_rules)
    report: Json = {"buried_reasons": []} | job_report(job, found)
    for entry, topic in zip(report["clusters"], topics, strict=False):
        entry |= {"pinned": topic.id in state.pins, "first_seen": topic.first_seen.isoformat()}
    tags = None
    if source.tagger and not job.all:
        tags = plan_tags(source.tagger, found, report["clusters"], state)
    return Plan(found, report, topics, space, known_words, tags)


def label_rules(job: Job) -> str:
    """A digest of all that can rule a label out."""
    settings = job.settings
    rules = (
        words_of(job.query),
        [*settings.banned_labels],
        [*settings.stop_words],
        settings.language,
    )
    return hashlib.sha256(ascii(rules).encode()).hexdigest()[:16]


def _read(store: Store, job: Job, source: Source, state: JobState) -> tuple[list[Json], list[Json]]:
    log.info("Searching %s", job.index)
    client = source.tagger.client if source.tagger else store.client
    top = top_hits(client, job.index, source.body, job.size, state.top_ids)
    if not job.all or len(top) < job.size:
        return top, []
    log.info("Sampling the other hits")
    ranked = set(map(identity, top))
    drawn = steady_sample(client, job.index, source.body, SAMPLE)
    return top, [hit for hit in drawn if identity(hit) not in ranked]


def _has_aged(known: float, job: Job, state: JobState) -> bool:
    """Some hits have words that even a fresh space lacks. They must not cause a refit each run."""
    fresh = 1.0 if state.known_words is None else state.known_words
    return known < min(job.refit_below, fresh - _WORSE_THAN_FRESH)
