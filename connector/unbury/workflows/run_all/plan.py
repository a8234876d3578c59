"""The plan of a run with --all: its topic set, and which documents it has to assign."""

from collections import Counter
from dataclasses import replace

from msgspec import structs

from unbury.core.diverse import diverse_ranks
from unbury.core.space.model import Space
from unbury.opensearch.reading.changes import Checkpoint, are_all_writes, checkpoint
from unbury.opensearch.reading.scrolls import WINDOW, all_hits, batches
from unbury.opensearch.reading.searches import count, identity
from unbury.opensearch.store.blobs import write_blob
from unbury.opensearch.store.records import (
    Assignment,
    AssignmentPass,
    Change,
    Counts,
    Outcome,
    Progress,
)
from unbury.opensearch.tags.targets import FORMAT_VERSION as TAG_FORMAT
from unbury.workflows.changes import arrivals, changes, with_recent_arrivals, with_unreported
from unbury.workflows.clustering import cluster_hits
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import digest
from unbury.workflows.journal import Journal, source_of
from unbury.workflows.report import RunReport, unplaced_warnings
from unbury.workflows.run_all.assignment import (
    assign_all,
    assign_changed,
    can_trust_tags,
    count_slices,
    count_to_read,
    split_shards,
)
from unbury.workflows.run_all.counting import choose_period, count_tags, with_earlier_periods
from unbury.workflows.run_all.describing import Description, describe, with_run_filters
from unbury.workflows.run_all.drift import unplaced_arrivals, usual_unplaced
from unbury.workflows.run_all.learning import given_set, learn_or_update, stored_set
from unbury.workflows.run_all.scope import Scope
from unbury.workflows.spaces import cluster_in_job_space, other_model
from unbury.workflows.trends import LEAST_DOCUMENTS
from unbury.workflows.workers import Tasks


class SetPlan:
    def __init__(self, run: RunContext, tasks: Tasks) -> None:
        self.run, self.tasks, self.scope = run, tasks, Scope(run)
        job, state = run.job, run.state
        # The top hits are also clustered as a list of their own, for the buried ones.
        as_list = replace(job, settings=replace(job.settings, method="topics", subtopics=False))
        space: Space | None
        if given := given_set(run):  # it has a space of its own, so none is fitted
            space, name, self.known_words = given.topic_set.space, job.topics, state.known_words
            self.found = cluster_hits(as_list, run.collection, run.hits, space, str(name), True)
        else:
            self.found, space, self.known_words = cluster_in_job_space(run, as_list)
        if job.settings.method != "topics":
            run.warnings.append(f"--all has one method, so {job.settings.method} is not used.")
        # With `new_only` the topics stay as they are, and a full run will report any growth.
        # A run that finishes a stopped one reports in its place.
        self.new_only = job.new_only and not (state.unfinished_pass or state.unreported)
        if known := stored_set(run, self.scope):
            self.learnt = known
            if self._can_keep_set() and not (given and given.rules != known.record.rules):
                return
        self.learnt, self.new_only = learn_or_update(run, self.scope, known, space, given), False

    def preview(self) -> RunReport:
        """The sizes are those in the sample, so no topic is said to have grown."""
        assigned = self._assignment({}, Counts(self.learnt.sampled), None, last=None)
        description = self._describe(assigned)
        documents = count(self.run.store.client, self.scope.to_assign)
        return self._report(description, documents, self._changes(description, {}))

    def store_topics(self, journal: Journal) -> None:
        record, to_do = self.learnt.record, self._pass_to_do()
        if self.learnt.data:
            write_blob(journal.lock, record.blob.name, self.learnt.data)
        space, run = self.learnt.taxonomy.topic_set.space, self.run
        facts = {"known_words": self.known_words, "model": space.model, "language": space.language}
        journal.begin(run.tagging, run.hits, learnt=record, **facts, unfinished_pass=to_do)

    def write_tags(self, journal: Journal) -> Counter[Outcome]:
        run, scope, to_do = self.run, self.scope, journal.state.unfinished_pass
        since, _ = _start_and_period(journal)
        tags, changed = Counter[Outcome](), []
        if run.tagging and since != scope.start:  # written since the last run, or a stopped one
            changed = scope.changed_since(since)
            tags = assign_changed(run, journal, scope, changed, self.tasks)
        if to_do:  # it may meet those documents again, so only their writes are added
            written = Counter[Outcome]({"tagged": tags["tagged"], "untagged": tags["untagged"]})
            tags = written + assign_all(run, journal, scope, self.learnt.taxonomy, self.tasks)
        if run.tagging:
            among = None if to_do else changed
            tags += run.tagging.untag_unmatched(journal.lock, scope.to_assign, among)
        return tags

    def finish(self, journal: Journal) -> RunReport:
        run, scope = self.run, self.scope
        record, taxonomy = self.learnt.record, self.learnt.taxonomy
        done, last = journal.state.unfinished_pass, run.state.assigned
        since, period = _start_and_period(journal)
        if done and since == scope.start:
            counts = done.counts
        else:  # no single pass has seen all the documents as they are now
            counts = count_tags(run.store.client, run.job, taxonomy, scope.to_assign, period)
            if earlier := done or last:
                total = taxonomy.with_hidden(counts.total, earlier.counts.total)
                counts = structs.replace(counts, total=total)
        of_this_set = last if last and last.since == record.since else None
        if run.job.keep_tags and of_this_set and of_this_set.period == period:
            counts = with_earlier_periods(counts, of_this_set.counts)

        end, wrote_alone = self._end()
        is_resumed = done and since != scope.start
        # If the tags were the only writes, the next run need not read those documents again.
        reached = end if wrote_alone and not is_resumed else scope.start
        if of_this_set and of_this_set.unplaced:
            unplaced = unplaced_arrivals(run, scope, taxonomy, of_this_set.unplaced, end)
        else:
            unplaced = usual_unplaced(counts, end)
        assigned = self._assignment(reached, counts, period, last)
        assigned = structs.replace(assigned, unplaced=unplaced)
        if not self.new_only:  # every document has its place, so `reshuffled` is accounted for
            record = structs.replace(record, reshuffled={})
            if record.progress.checkpoint == scope.start:
                record = structs.replace(record, progress=Progress(scope.fingerprint, reached))

        arrived = assigned.arrived
        if last and last.categories == assigned.categories and not self.new_only:
            assigned = with_recent_arrivals(assigned, last)
        description = self._describe(assigned)
        noted = [] if self.new_only else self._changes(description, arrived)
        topics = {"topics": description.records, "pins": description.pins, "unreported": noted}
        journal.save_set(record, assigned, **topics, **source_of(run.job))
        run.warnings += unplaced_warnings(unplaced)
        return self._report(description, sum(counts.total.values()), noted)

    @property
    def _fingerprint(self) -> str:
        """While it stays the same, so do the tags of an unchanged document."""
        return digest(self.scope.fingerprint, self.learnt.taxonomy.checksum, TAG_FORMAT)

    def _can_keep_set(self) -> bool:
        """Whether the stored set serves without an update. A dry run needs an update's sample."""
        job, learnt, progress = self.run.job, self.learnt, self.learnt.record.progress
        if not self.run.lease or learnt.taxonomy.is_empty or job.relearn:
            return False
        if learnt.reads_wrong_fields or progress.fingerprint != self.scope.fingerprint:
            return False
        needs_names = job.has_namer and learnt.taxonomy.topic_set.unasked(job.namer_language)
        is_current = progress.checkpoint == self.scope.start and not needs_names
        return job.new_only or is_current or bool(self._resumable())

    def _resumable(self) -> AssignmentPass | None:
        """Returns a stopped pass if its slices still divide the same indices by the same set."""
        stopped = self.run.state.unfinished_pass
        if not stopped or stopped.fingerprint != self._fingerprint:
            return None
        return stopped if stopped.start.keys() == self.scope.start.keys() else None

    def _pass_to_do(self) -> AssignmentPass | None:
        """Returns None if it is enough to assign the documents that have changed."""
        run, scope, last = self.run, self.scope, self.run.state.assigned
        can_count_tags = run.tagging and run.tagging.countable
        if (stopped := self._resumable()) and (can_count_tags or stopped.start == scope.start):
            return stopped
        is_current = last and last.progress.fingerprint == self._fingerprint
        if self.new_only and is_current and can_count_tags:
            return None
        client, matches = run.store.client, scope.to_assign
        total, period = count(client, matches), choose_period(client, run.job, matches)
        slices = count_slices(run.job, scope, total, self.tasks)
        whole = AssignmentPass(self._fingerprint, slices, scope.start, period)
        if not (last and is_current and can_count_tags and can_trust_tags(run.job, run.state.runs)):
            return whole
        since = last.progress.checkpoint
        parts = split_shards(run.job, scope, self.learnt.taxonomy, since)
        if 2 * count_to_read(run, parts) > total:  # slices share out so much work better
            return whole
        return structs.replace(whole, slices=len(parts), tagged_until=since)

    def _end(self) -> tuple[Checkpoint, bool]:
        """Returns the checkpoint after the run's tags, and whether nobody else wrote meanwhile."""
        client, scope, tagging = self.run.store.client, self.scope, self.run.tagging
        if not (tagging and tagging.tagger.writes.count):
            return scope.start, False
        end = checkpoint(client, scope.indices)
        return end, are_all_writes(client, tagging.tagger.writes, scope.indices, scope.start, end)

    def _assignment(
        self, reached: Checkpoint, counts: Counts, period: str | None, last: Assignment | None
    ) -> Assignment:
        record, progress = self.learnt.record, Progress(self._fingerprint, reached)
        top = self._topics_of_top_hits()
        if last and self.new_only:
            return structs.replace(last, progress=progress, counts=counts, period=period, top=top)
        sizes = self.learnt.taxonomy.sizes(counts.total)
        categories = digest(self.run.job.categories)
        arrived = {}
        if last and last.categories == categories:
            arrived = arrivals(last.baseline, sizes, record.reshuffled)
        return Assignment(counts, period, top, categories, sizes, arrived, progress, record.since)

    def _topics_of_top_hits(self) -> list[tuple[str, str, str]]:
        taxonomy, hits = self.learnt.taxonomy, self.run.hits
        if taxonomy.by_query:  # only the search for all matches says which category a hit meets
            batched = batches((hit["_id"] for hit in hits), WINDOW)
            searches = map(self.scope.to_assign.among, batched)
            named = {identity(h): h for s in searches for h in all_hits(self.run.store.client, s)}
            hits = [named.get(identity(hit), hit) for hit in hits]
        return [
            (h["_index"], h["_id"], t) for h, t in zip(hits, taxonomy.assign(hits), strict=True)
        ]

    def _describe(self, assigned: Assignment) -> Description:
        taxonomy = self.learnt.taxonomy
        described = describe(taxonomy, self.learnt.record, assigned)
        clusters = with_run_filters(self.run, self.scope, taxonomy, described.clusters)
        return described._replace(clusters=clusters)

    def _changes(self, description: Description, arrived: dict[str, int]) -> list[Change]:
        """Only arrivals are growth, so a topic's former size is its present one less those."""
        state, records = self.run.state, description.records
        arrived = {key: n for key, n in arrived.items() if abs(n) >= LEAST_DOCUMENTS}
        sizes = {topic.id: topic.size - arrived.get(topic.id, 0) for topic in records if topic.size}
        before = [structs.replace(old, size=sizes.get(old.id, old.size)) for old in state.topics]
        noted = changes(before, records, description.pins)
        # A stray document or two often land in a topic that was gone, and leave it again.
        quiet = {"new": {old.id for old in before}, "gone": set(state.gone)}
        noted = [c for c in noted if c.size >= LEAST_DOCUMENTS or c.id not in quiet.get(c.kind, ())]
        return with_unreported(state.unreported, noted)

    def _report(self, description: Description, documents: int, noted: list[Change]) -> RunReport:
        run, topic_set, result = self.run, self.learnt.taxonomy.topic_set, self.found.result
        if not run.job.topics:
            run.warnings += topic_set.warnings + other_model(run.job, topic_set.space)
        result = replace(result, clusters=description.clusters, hits=documents, search=None)
        ranks = diverse_ranks(result.clusters, range(1, len(result.hit_ids) + 1))
        ids = [result.hit_ids[rank - 1] for rank in ranks]
        found = replace(self.found, result=replace(result, diverse=ids, diverse_ranks=ranks))
        report = RunReport(found, description.tracked, run.store.clusters, noted)
        return replace(report, new_only=self.new_only, prompts=self.learnt.prompts)


def _start_and_period(journal: Journal) -> tuple[Checkpoint, str | None]:
    """Returns where the current pass began or, without one, where the last run ended."""
    if current := journal.state.unfinished_pass:
        return current.start, current.period
    assert journal.state.assigned
    return journal.state.assigned.progress.checkpoint, journal.state.assigned.period
