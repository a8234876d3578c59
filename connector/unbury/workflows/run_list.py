"""`run` on a result list: one plan serves the dry run and the writes."""

import hashlib
import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Identity, identity
from unbury.opensearch.store.clusters import replace_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease
from unbury.opensearch.store.records import JobState, TopicRecord
from unbury.opensearch.tags.lookup import find_tagged
from unbury.opensearch.tags.outcomes import Outcome
from unbury.opensearch.tags.tagger import Edit, Tagger
from unbury.results import Cluster
from unbury.workflows.filter_trial import with_tried_filters
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.journal import Journal
from unbury.workflows.report import Found, RunReport, Tracked
from unbury.workflows.source import Source
from unbury.workflows.spaces import cluster_in_job_space
from unbury.workflows.tagging import tags_of
from unbury.workflows.tracking.changes import changes, with_unreported
from unbury.workflows.tracking.ids import carry_over

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Plan:
    report: RunReport
    topics: list[TopicRecord]
    known_words: float | None
    edits: list[Edit]
    strays: list[Identity]  # documents that carry the job's tags but are hits no more
    skipped: Counter[Outcome]


def preview_list(
    store: Store, job: Job, source: Source, hits: list[Json], state: JobState, started: datetime
) -> RunReport:
    plan = _plan(store, job, source, hits, state, started, lease=None)
    tags = plan.skipped + Counter(edit.outcome for edit in plan.edits)
    tags["untagged"] += len(plan.strays)
    return replace(plan.report, tags=tags if source.tagging else None)


def run_list(
    journal: Journal, job: Job, source: Source, hits: list[Json], started: datetime
) -> RunReport:
    """Writes the state, then the aggregation index, then the tags, which are a copy of it."""
    lock, tagging = journal.lock, source.tagging
    plan = _plan(lock.store, job, source, hits, journal.state, started, lock.lease)
    top_ids = [hit["_id"] for hit in hits]
    journal.expect_topics(job, plan.report.changes)
    journal.begin_list(tagging, plan.topics, _label_rules(job), top_ids, plan.known_words)
    if tagging:
        tagging.begin()
    log.info("Writing the clusters to %s", lock.store.clusters)
    replace_clusters(lock, job.name, plan.report.documents(journal.started))
    if not tagging:
        return plan.report

    log.info("Updating %s documents", f"{len(plan.edits) + len(plan.strays):,}")
    tagger, bulk = tagging.tagger, tagging.writer(lock)
    tags = plan.skipped + tagger.write(plan.edits, bulk) + tagger.untag(plan.strays, bulk)
    if plan.edits or plan.strays:
        tagger.refresh()
    tagging.index_copied_tags(lock)
    return replace(plan.report, tags=tags)


def _plan(
    store: Store,
    job: Job,
    source: Source,
    hits: list[Json],
    state: JobState,
    started: datetime,
    lease: Lease | None,
) -> _Plan:
    """With a lease, a space that has to be fitted is stored. Nothing else is written."""
    found, _, known_words = cluster_in_job_space(
        store, job, source.collection, hits, state.known_words, started, lease
    )
    found = with_tried_filters(found, store.client, source.collection)
    before = [topic for topic in state.topics if not topic.parent]
    same_rules = state.label_rules == _label_rules(job)
    found, topics = carry_over(found, before, state.pins, started, same_rules)
    tracked = {topic.id: Tracked(topic.first_seen, topic.id in state.pins) for topic in topics}
    noted = with_unreported(state.unreported, changes(before, topics, state.pins))
    report = RunReport(found, tracked, store.clusters, noted)
    if not source.tagging:
        return _Plan(report, topics, known_words, [], [], Counter())
    tagger = source.tagging.tagger
    edits, skipped = tagger.plan(
        hits, {key: tags_of(of) for key, of in _clusters_of(found).items()}
    )
    strays = [] if job.keep_tags else _strays(tagger, found)
    return _Plan(report, topics, known_words, edits, strays, skipped)


def _clusters_of(found: Found) -> dict[Identity, list[Cluster]]:
    clusters = defaultdict(list)
    for cluster in found.result.clusters:
        for rank in cluster.ranks:
            clusters[identity(found.hits[rank - 1])].append(cluster)
    return clusters


def _strays(tagger: Tagger, found: Found) -> list[Identity]:
    hits = set(map(identity, found.hits))
    return [
        key for key in find_tagged(tagger.client, tagger.targets, tagger.job) if key not in hits
    ]


def _label_rules(job: Job) -> str:
    """A digest of all that can rule a label out."""
    given = job.settings
    rules = words_of(job.query), [*given.banned_labels], [*given.stop_words], given.language
    return hashlib.sha256(ascii(rules).encode()).hexdigest()[:16]
