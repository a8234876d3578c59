"""Brings the tags on documents in line with a job's clusters."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from unbury.opensearch.bulk import Bulk
from unbury.opensearch.collection import listed
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Changed
from unbury.opensearch.reading.scrolls import WINDOW, batches, identities
from unbury.opensearch.reading.searches import Identity, Search, count, identity, index_lists
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lock
from unbury.opensearch.store.records import JobState, Outcome
from unbury.opensearch.tags.inputs import TagInputs
from unbury.opensearch.tags.lookup import (
    find_tagged,
    tag_searches,
    unsearchable_levels,
    unsearchable_values,
)
from unbury.opensearch.tags.owners import check_owner, set_owner
from unbury.opensearch.tags.safety import UnsafeToTagError, check_field, check_updates
from unbury.opensearch.tags.tagger import Tagger
from unbury.opensearch.tags.targets import Target, find_targets, put_mapping
from unbury.opensearch.tags.values import Tags
from unbury.results import Cluster
from unbury.topics import Topic
from unbury.workflows.jobs.job import Job

log = logging.getLogger(__name__)


class Tagging:
    """A job's open indices, which have passed every check."""

    def __init__(self, store: Store, job: Job, state: JobState, inputs: TagInputs) -> None:
        """Writes nothing, and raises if any of the indices cannot be tagged safely."""
        self.store, self.job, client = store, job, store.client
        targets, self.closed = find_targets(client, job.index, job.tag_field)
        self._to_map = []
        for target in targets:
            check_updates(client, target)
            has_unindexed = check_field(client, target)
            is_verified_now = target.unverified and not has_unindexed and target.layout == "keyword"
            target.unverified &= has_unindexed
            if not job.adopt_tags:
                check_owner(client, target, job.name, store.prefix, job.tag_field in state.tagged)
            if target.layout == "absent" or target.outdated or is_verified_now:
                self._to_map.append(target)
        self.tagger = Tagger(client, job.name, job.tag_field, targets, inputs)
        self.indices = [target.name for target in targets]
        self.countable = all(target.searchable for target in targets)  # by an aggregation

    @property
    def warnings(self) -> list[str]:
        """Warns of tags mapped as text, only when the job first meets such an index."""
        targets, field = self.tagger.targets, self.job.tag_field
        as_text = [t.name for t in targets if t.layout == "text" and self.job.name not in t.owners]
        if not as_text:
            return []
        return [
            f"The tags in {listed(as_text)} are mapped as text, so searches match their words and "
            f"filters need {field}.ids.keyword. Reindex with the mapping of {field} to mend that."
        ]

    def begin(self) -> None:
        """Records the tags' owner, and puts the field's mapping."""
        self.claim()
        for target in self._to_map:
            put_mapping(self.store.client, target, verified=not target.unverified)

    def claim(self) -> None:
        """Records the owner. A run repeats it at its end, as another prefix may overwrite it."""
        for target in self.tagger.targets:
            set_owner(self.store, target, self.job.name, self.store.prefix)

    def writer(self, lock: Lock) -> Bulk:
        return self.tagger.writer(lock.renew, self.job.writes_per_second)

    def index_copied_tags(self, lock: Lock) -> None:
        """Rewrites documents whose tags were copied in unmapped, so that filters find them."""
        client = self.store.client

        def rewrite(hits: Iterable[Json], index: str) -> bool:
            is_complete = self.tagger.rewrite(map(identity, hits), self.writer(lock))
            client.indices.refresh(index=index)
            return is_complete

        for target in self.tagger.targets:
            verified = not target.unverified
            if target.unverified and target.layout != "text":
                verified = rewrite(unsearchable_values(client, target), target.name)
                put_mapping(client, target, verified)
            if target.outdated and rewrite(unsearchable_levels(client, target), target.name):
                target.outdated = False
                put_mapping(client, target, verified)

    def untag_unmatched(
        self, lock: Lock, matches: Search, among: list[Changed] | None
    ) -> Counter[Outcome]:
        """Untags what the query, or an alias's filter, no longer lets in. Refreshes the indices."""
        tagger, counts, bulk = self.tagger, Counter[Outcome](), self.writer(lock)
        tagger.refresh()
        if self.job.keep_tags:
            return counts
        log.info("Looking for tags on documents that match no more")
        for batch in batches(self._tagged(matches, among), WINDOW):
            kept = set(identities(tagger.client, matches.among(key[1] for key in batch)))
            counts += tagger.untag((key for key in batch if key not in kept), bulk)
        if counts:
            tagger.refresh()
        return counts

    def _tagged(self, matches: Search, among: list[Changed] | None) -> Iterable[Identity]:
        """Finds those in `among`, or else all, unless two counts show that they all still match."""
        client, targets, job = self.tagger.client, self.tagger.targets, self.job.name
        tagged = list(tag_searches(client, targets, job))
        if among is not None:
            parts = (changed.narrow(search) for changed in among for search in tagged)
            return (key for part in parts for key in identities(client, part))
        inside = matches.where({"bool": {"should": [search.body["query"] for search in tagged]}})
        if self.countable and sum(count(client, s) for s in tagged) in (0, count(client, inside)):
            return ()
        return find_tagged(client, targets, job)


@dataclass
class Removal:
    """What came of taking a job's tags out of indices."""

    counts: Counter[Outcome] = field(default_factory=Counter)
    left: dict[str, list[str]] = field(default_factory=dict)  # field -> indices that keep tags
    obstacles: list[str] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)  # all that could not be looked into


def tags_of(clusters: Sequence[Cluster | Topic]) -> Tags:
    """Returns the tags of a document that is in these clusters, each taken as a topic."""
    return Tags(
        ids=tuple(cluster.id for cluster in clusters),
        labels=tuple(name for each in clusters for name in (each.label, each.broader) if name),
        topics=tuple(cluster.label for cluster in clusters),
    )


def remove_tags(
    lock: Lock, job: str, tagged: dict[str, list[str]], rate: float | None, keep: Tagging | None
) -> Removal:
    """Clears the job's tags from these fields and indices or patterns, but for those of `keep`."""
    removal = Removal()
    for tag_field, names in tagged.items():
        is_kept = keep and keep.job.tag_field == tag_field
        kept = {*keep.indices, *keep.closed, keep.job.index} if keep and is_kept else set()
        left = kept.intersection(names)
        for listing in index_lists(name for name in names if name not in kept):
            targets, closed = find_targets(lock.store.client, listing, tag_field)
            removal.closed += (name for name in closed if name not in kept)
            left.update(name for name in closed if name in names)
            for target in targets:
                if target.name not in kept and not _clear(lock, job, target, rate, removal):
                    left.add(target.name)
        if left:
            removal.left[tag_field] = sorted(left)
    return removal


def _clear(lock: Lock, job: str, target: Target, rate: float | None, removal: Removal) -> bool:
    """Removes the job's tags from one index. Returns whether a fresh search finds none."""
    client = lock.store.client
    if target.owners.get(job, lock.store.prefix) != lock.store.prefix:
        return True
    tagger = Tagger(client, job, target.field, [target])
    tagger.refresh()
    if next(find_tagged(client, [target], job), None):
        try:
            check_updates(client, target)
            bulk = tagger.writer(lock.renew, rate)
            removal.counts += tagger.untag(find_tagged(client, [target], job), bulk)
        except UnsafeToTagError as error:
            removal.obstacles.append(f"{target.name} keeps this job's tags, because {error.cause}.")
            return False
        tagger.refresh()
        if left := sum(1 for _ in find_tagged(client, [target], job)):
            obstacle = f"{left:,} documents in {target.name} could not be updated and keep tags."
            removal.obstacles.append(obstacle)
            return False
    if not target.hazard:  # a blocked index may refuse even this
        set_owner(lock.store, target, job, None)
    return True
