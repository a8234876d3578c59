"""Decides how much a run with --all has to do: learn, resume, or assign only the changes."""

from dataclasses import dataclass, replace
from datetime import datetime

from msgspec import structs

from unbury.errors import UnburyError
from unbury.opensearch.reading.searches import count
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease
from unbury.opensearch.store.records import JobState, Sweep
from unbury.workflows.jobs.job import Job
from unbury.workflows.report import Found, warned
from unbury.workflows.run_all.counting import choose_period
from unbury.workflows.run_all.inheriting import with_pins
from unbury.workflows.run_all.learning import Lesson, learn_or_update
from unbury.workflows.run_all.scope import Scope, digest
from unbury.workflows.run_all.sweep import count_slices
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy
from unbury.workflows.source import Source
from unbury.workflows.spaces import cluster_in_job_space
from unbury.workflows.tagging import Tagging
from unbury.workflows.workers import Tasks


@dataclass(frozen=True)
class Plan:
    scope: Scope
    found: Found  # the top hits as a list of their own, for the buried ones
    known_words: float | None
    lesson: Lesson
    new_only: bool  # the topics stay as they are, and growth is left for a full run to report

    @property
    def fingerprint(self) -> str:
        """While it stays the same, so does the topic of an unchanged document."""
        return digest(self.scope.fingerprint, self.lesson.learnt.blob.sha256)

    def resumes(self, stopped: Sweep | None) -> bool:
        """Slices divide the same documents only while the indices are the same ones."""
        if stopped is None or stopped.fingerprint != self.fingerprint:
            return False
        return stopped.start.keys() == self.scope.start.keys()


def make_plan(
    store: Store, job: Job, source: Source, state: JobState, started: datetime, lease: Lease | None
) -> Plan:
    """With a lease, a space that has to be fitted is stored. Nothing else is written."""
    scope, hits = Scope.of(job, source), source.top_hits(job, state)
    as_list = replace(job, settings=replace(job.settings, method="topics", subtopics=False))
    found, space, known_words = cluster_in_job_space(
        store, as_list, source.collection, hits, state.known_words, started, lease
    )
    if job.settings.method != "topics":
        found = warned(found, f"--all has one method, so {job.settings.method} is not used.")

    known = _stored_lesson(store, job, source, state)
    if lease and known and known.taxonomy.topics and not job.relearn:
        mark = known.learnt.mark
        # A run that finishes a stopped one reports in its place.
        new_only = job.new_only and not (state.sweep or state.unreported)
        as_it_is = Plan(scope, warned(found, *known.warnings), known_words, known, new_only)
        nothing_written = mark.checkpoint == scope.start
        needs_no_update = job.new_only or nothing_written or as_it_is.resumes(state.sweep)
        is_same_job = mark.fingerprint == scope.fingerprint
        if needs_no_update and is_same_job and not known.has_lost_fields:
            return as_it_is
    lesson = learn_or_update(store, job, source.collection, scope, state, known, space, started)
    return Plan(scope, warned(found, *lesson.warnings), known_words, lesson, new_only=False)


def sweep_to_do(
    job: Job, plan: Plan, state: JobState, tagging: Tagging | None, tasks: Tasks
) -> Sweep | None:
    """None if it is enough to assign the documents that have changed."""
    can_catch_up = tagging and tagging.countable
    is_unwritten = state.sweep and state.sweep.start == plan.scope.start
    if plan.resumes(state.sweep) and (can_catch_up or is_unwritten):
        return state.sweep
    is_current = state.assigned and state.assigned.mark.fingerprint == plan.fingerprint
    if plan.new_only and is_current and not state.sweep and can_catch_up:
        return None
    client, matches = tasks.store.client, plan.scope.to_assign
    slices = count_slices(job, plan.scope, count(client, matches), tasks)
    return Sweep(plan.fingerprint, slices, plan.scope.start, choose_period(client, job, matches))


def _stored_lesson(store: Store, job: Job, source: Source, state: JobState) -> Lesson | None:
    """None if there is none that can tell today's documents apart."""
    if not (learnt := state.learnt):
        return None
    taxonomy = load_taxonomy(store, learnt.blob, learnt.by_query)
    paths = source.collection.paths
    lost = [path for path in learnt.fields or () if path not in paths]
    if not taxonomy or lost == learnt.fields:
        if job.relearn:
            return None
        cause = f"reads {', '.join(lost)}, which {job.index} no longer has"
        raise UnburyError(
            f"This job's topic set {cause if taxonomy else f'is gone from {store.spaces}'}, so its "
            "tags stay as they are. Restore that, or run with --relearn, which then keeps IDs and "
            "pins, but no merges or hidden topics."
        )
    is_whole = set(learnt.blob.keys) <= store.ids(store.spaces, name=learnt.blob.name)
    if is_whole and state.assigned:
        return Lesson(taxonomy, learnt, has_lost_fields=bool(lost))
    # Only the local copy is left, or labels may have been pinned on a result list since.
    topic_set, warnings = with_pins(taxonomy.topic_set, state.pins)
    data = topic_set.to_bytes()
    learnt = structs.replace(learnt, blob=Blob.of(learnt.blob.name, data))
    taxonomy = Taxonomy(topic_set, learnt.by_query)
    return Lesson(taxonomy, learnt, data, warnings=warnings, has_lost_fields=bool(lost))
