"""The plan of a run on a result list: its clusters, and the edits that tag its hits."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Identity, identity
from unbury.opensearch.store.records import Outcome
from unbury.opensearch.tags.lookup import find_tagged
from unbury.opensearch.tags.tagger import Edit, Tagger
from unbury.opensearch.tags.values import Tags
from unbury.workflows.changes import changes, with_unreported
from unbury.workflows.context import RunContext
from unbury.workflows.filters import with_tried_filters
from unbury.workflows.jobs.job import Job, digest
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.journal import Journal, source_of
from unbury.workflows.recognising import carry_over
from unbury.workflows.report import Found, RunReport, Tracked
from unbury.workflows.spaces import cluster_in_job_space
from unbury.workflows.tagging import tags_of

log = logging.getLogger(__name__)


class ListPlan:
    def __init__(self, run: RunContext, hits: list[Json]) -> None:
        self.run, job, state = run, run.job, run.state
        found, space, self.known_words = cluster_in_job_space(run, job)
        self.model = space.model if space else state.model
        found = with_tried_filters(found, run.store.client, run.collection)
        before, pins = [topic for topic in state.topics if not topic.parent], state.pins
        same_rules = state.label_rules == _label_rules(job)
        found, self.topics = carry_over(found, before, pins, run.started, same_rules)
        tracked = {topic.id: Tracked(topic.first_seen, topic.id in pins) for topic in self.topics}
        noted = with_unreported(state.unreported, changes(before, self.topics, pins))
        self.report = RunReport(found, tracked, run.store.clusters, noted)
        self.edits, self.skipped = list[Edit](), Counter[Outcome]()
        self.former_hits: list[Identity] = []  # they carry the job's tags, but are hits no more
        if run.tagging:
            self.edits, self.skipped = run.tagging.tagger.plan(hits, _wanted_tags(found))
            self.former_hits = [] if job.keep_tags else _former_hits(run.tagging.tagger, hits)

    def preview(self) -> RunReport:
        tags = self.skipped + Counter(edit.outcome for edit in self.edits)
        tags["untagged"] += len(self.former_hits)
        return replace(self.report, tags=tags if self.run.tagging else None)

    def store_topics(self, journal: Journal) -> None:
        journal.begin(
            self.run.tagging,
            self.run.hits,
            **source_of(self.run.job),
            language=self.report.result.language,
            unreported=self.report.changes,
            topics=self.topics,
            label_rules=_label_rules(self.run.job),
            known_words=self.known_words,
            model=self.model,
            unfinished_pass=None,
            assigned=None,
        )

    def write_tags(self, journal: Journal) -> Counter[Outcome]:
        if not (self.run.tagging and (self.edits or self.former_hits)):
            return self.skipped
        log.info("Updating %s documents", f"{len(self.edits) + len(self.former_hits):,}")
        tagger, bulk = self.run.tagging.tagger, self.run.tagging.writer(journal.lock)
        tags = tagger.write(self.edits, bulk) + tagger.untag(self.former_hits, bulk)
        tagger.refresh()
        return self.skipped + tags

    def finish(self, journal: Journal) -> RunReport:
        return self.report


def _wanted_tags(found: Found) -> dict[Identity, Tags]:
    clusters = defaultdict(list)
    for cluster in found.result.clusters:
        for rank in cluster.ranks:
            clusters[identity(found.hits[rank - 1])].append(cluster)
    return {hit: tags_of(own) for hit, own in clusters.items()}


def _former_hits(tagger: Tagger, hits: list[Json]) -> list[Identity]:
    present = set(map(identity, hits))
    tagged = find_tagged(tagger.client, tagger.targets, tagger.job)
    return [key for key in tagged if key not in present]


def _label_rules(job: Job) -> str:
    """Returns a digest of all that can rule a label out."""
    given = job.settings
    return digest(words_of(job.query), [*given.banned_labels], [*given.stop_words], given.language)
