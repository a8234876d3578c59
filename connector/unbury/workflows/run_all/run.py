"""One run with --all, from top to bottom."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from unbury.core.diverse import diverse_ranks
from unbury.opensearch.reading.changes import Checkpoint, checkpoint
from unbury.opensearch.reading.own_writes import are_all_writes
from unbury.opensearch.reading.scrolls import WINDOW, all_hits, batches
from unbury.opensearch.reading.searches import count, identity
from unbury.opensearch.store.blobs import drop_blobs, write_blob
from unbury.opensearch.store.clusters import replace_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import Assigned, Change, Counts, JobState, Learnt, Mark, Sweep
from unbury.opensearch.tags.outcomes import Outcome
from unbury.workflows.jobs.job import Job
from unbury.workflows.journal import Journal
from unbury.workflows.report import RunReport
from unbury.workflows.run_all.counting import count_tags, with_earlier_periods
from unbury.workflows.run_all.describing import Description, describe
from unbury.workflows.run_all.filtering import filters_of_run
from unbury.workflows.run_all.planning import Plan, make_plan, sweep_to_do
from unbury.workflows.run_all.scope import Scope, digest
from unbury.workflows.run_all.strays import untag_strays
from unbury.workflows.run_all.sweep import sweep_all, sweep_changes
from unbury.workflows.source import Source
from unbury.workflows.tagging import Tagging
from unbury.workflows.tracking.changes import arrivals, changes, with_unreported
from unbury.workflows.workers import Tasks

_LEAST_GROWTH = 5  # documents; among hundreds of small topics, fewer is chance


def preview_all(
    store: Store, job: Job, source: Source, state: JobState, started: datetime
) -> RunReport:
    """The sizes are those in the sample, so no topic is said to have grown."""
    plan = make_plan(store, job, source, state, started, lease=None)
    assigned = _assigned(store, job, plan, {}, Counts(plan.lesson.sampled), None, last=None)
    description = describe(
        plan.lesson.taxonomy, plan.lesson.learnt, assigned, filters_of_run(job, source, plan)
    )
    documents = count(store.client, plan.scope.to_assign)
    return _report(store, plan, description, documents, _changes(state, description, {}))


def run_all(
    journal: Journal, job: Job, source: Source, started: datetime, tasks: Tasks
) -> RunReport:
    """Writes the topic set, the state, the tags, and last the aggregation index with its counts."""
    lock, store, before, tagging = journal.lock, journal.lock.store, journal.state, source.tagging
    plan = make_plan(store, job, source, before, started, lock.lease)
    scope, taxonomy, learnt = plan.scope, plan.lesson.taxonomy, plan.lesson.learnt
    sweep = sweep_to_do(job, plan, before, tagging, tasks)

    if plan.lesson.data:
        write_blob(lock, learnt.blob.name, plan.lesson.data)
    top_ids = [hit["_id"] for hit in plan.found.hits]
    journal.begin_all(tagging, learnt, sweep, top_ids, plan.known_words)
    if tagging:
        tagging.begin()

    tags, counts, period = _assign_documents(journal, job, plan, tagging, sweep, tasks)
    last = before.assigned
    if job.keep_tags and last and (last.since, last.period) == (learnt.since, period):
        counts = with_earlier_periods(counts, last.counts)

    is_resumed = sweep and sweep.start != scope.start
    reached = scope.start if is_resumed else _past_own_writes(store, scope, tagging)
    assigned = _assigned(store, job, plan, reached, counts, period, last)
    learnt = learnt if plan.new_only else _settled(learnt, scope.start, reached)
    description = describe(taxonomy, learnt, assigned, filters_of_run(job, source, plan))
    noted = [] if plan.new_only else _changes(before, description, assigned.arrived)
    report = _report(store, plan, description, sum(counts.total.values()), noted)

    journal.expect_topics(job, noted)
    journal.note_topic_set(learnt, assigned, description.records, description.pins)
    replace_clusters(lock, job.name, report.documents(journal.started))
    drop_blobs(lock, learnt.blob.name, keep=set(learnt.blob.keys))
    return replace(report, tags=tags if tagging else None, new_only=plan.new_only)


def _assign_documents(
    journal: Journal,
    job: Job,
    plan: Plan,
    tagging: Tagging | None,
    sweep: Sweep | None,
    tasks: Tasks,
) -> tuple[Counter[Outcome], Counts, str | None]:
    """What became of their tags, their counts, and the period of those."""
    scope, lock, last = plan.scope, journal.lock, journal.state.assigned
    tags, changed = Counter[Outcome](), None
    if sweep:
        since, period = sweep.start, sweep.period
    else:
        assert last
        since, period = last.mark.checkpoint, last.period
    if tagging and since != scope.start:  # written since the last run, or since a stopped one
        changed = scope.changed_since(since)
        tags = sweep_changes(journal, scope, tagging, changed, tasks)
    if sweep:
        sweep = sweep_all(journal, job, scope, tagging, sweep, tasks)
        tags = Counter(sweep.tags) + Counter({k: tags[k] for k in ("tagged", "untagged")})
    if tagging:
        tags += untag_strays(lock, tagging, scope.to_assign, among=None if sweep else changed or [])
        tagging.index_copied_tags(lock)
    if sweep and since == scope.start:
        return tags, sweep.counts, period
    return (
        tags,
        count_tags(lock.store.client, job, plan.lesson.taxonomy, scope.to_assign, period),
        period,
    )


def _past_own_writes(store: Store, scope: Scope, tagging: Tagging | None) -> Checkpoint:
    """If the tags were the only writes, the next run need not read those documents again."""
    if not (tagging and tagging.tagger.writes.count):
        return scope.start
    end = checkpoint(store.client, scope.indices)
    is_alone = are_all_writes(store.client, tagging.tagger.writes, scope.indices, scope.start, end)
    return end if is_alone else scope.start


def _settled(learnt: Learnt, start: Checkpoint, reached: Checkpoint) -> Learnt:
    """Once every document has its place, what was reshuffled is accounted for."""
    mark = (
        Mark(learnt.mark.fingerprint, reached) if learnt.mark.checkpoint == start else learnt.mark
    )
    return structs.replace(learnt, mark=mark, reshuffled={})


def _assigned(
    store: Store,
    job: Job,
    plan: Plan,
    reached: Checkpoint,
    counts: Counts,
    period: str | None,
    last: Assigned | None,
) -> Assigned:
    taxonomy, hits, mark = plan.lesson.taxonomy, plan.found.hits, Mark(plan.fingerprint, reached)
    if taxonomy.by_query:  # only the search for all matches says which category a hit meets
        batched = batches((hit["_id"] for hit in hits), WINDOW)
        named = (
            h for ids in batched for h in all_hits(store.client, plan.scope.to_assign.among(ids))
        )
        by_identity = {identity(hit): hit for hit in named}
        hits = [by_identity.get(identity(hit), hit) for hit in hits]
    top = [(h["_index"], h["_id"], t) for h, t in zip(hits, taxonomy.assign(hits), strict=True)]
    if last and plan.new_only:
        return structs.replace(last, mark=mark, counts=counts, period=period, top=top)
    sizes, categories, arrived = taxonomy.sizes(counts.total), digest(job.categories), {}
    if last and last.categories == categories:
        arrived = arrivals(last.baseline, sizes, plan.lesson.learnt.reshuffled)
    return Assigned(mark, counts, period, top, categories, sizes, arrived, plan.lesson.learnt.since)


def _changes(state: JobState, description: Description, arrived: dict[str, int]) -> list[Change]:
    """Each topic is taken to have had its present size, less its arrivals."""
    arrived = {key: n for key, n in arrived.items() if abs(n) >= _LEAST_GROWTH}
    sizes = {t.id: t.size - arrived.get(t.id, 0) for t in description.records if t.size}
    before = [structs.replace(old, size=sizes.get(old.id, old.size)) for old in state.topics]
    return with_unreported(state.unreported, changes(before, description.records, description.pins))


def _report(
    store: Store, plan: Plan, description: Description, documents: int, noted: list[Change]
) -> RunReport:
    result = replace(plan.found.result, clusters=description.clusters, hits=documents, search=None)
    diverse = diverse_ranks(result.clusters, range(1, len(result.hit_ids) + 1))
    result = replace(
        result, diverse=[result.hit_ids[r - 1] for r in diverse], diverse_ranks=diverse
    )
    return RunReport(replace(plan.found, result=result), description.tracked, store.clusters, noted)
