"""Learns a job's topic set at first, and later adds to it."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from heapq import nsmallest
from math import inf
from typing import Any

from unbury.core.space.model import Space
from unbury.core.topic_set.api import learn
from unbury.limits import FIT_SAMPLE
from unbury.opensearch.collection import Collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.samples import sample, stable_sample
from unbury.opensearch.reading.searches import Identity, count, hits_of, identity
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState, Learnt, Mark, topics_blob_name
from unbury.topics import Category
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.run_all.inheriting import with_former_ids, with_pins
from unbury.workflows.run_all.scope import Scope, digest
from unbury.workflows.run_all.taxonomy import Taxonomy

log = logging.getLogger(__name__)

_ARRIVALS = FIT_SAMPLE // 3  # of a large index's sample, so that a small new topic shows
_FEW, _OUTGROWN = 1000, 10  # a set from so few documents is relearnt at so many times as many
_EXAMPLES = 3
_FOR_LISTS_ONLY = ("method", "explain", "delta", "weighting", "terms")


@dataclass(frozen=True)
class Lesson:
    taxonomy: Taxonomy
    learnt: Learnt
    data: bytes | None = None  # of the set, if it is yet to be stored
    sampled: dict[str, int] = field(default_factory=dict)  # documents by their finest topic
    warnings: tuple[str, ...] = ()
    has_lost_fields: bool = False  # the set reads some that the index no longer has


def learn_or_update(
    store: Store,
    job: Job,
    collection: Collection,
    scope: Scope,
    state: JobState,
    known: Lesson | None,
    space: Space | None,
    started: datetime,
) -> Lesson:
    """Writes nothing."""
    total, rules = count(store.client, scope.to_learn), digest(_arguments(job))
    is_outgrown = known and known.learnt.documents < min(_FEW, total / _OUTGROWN)
    is_usable = known and known.taxonomy.topics and known.learnt.rules == rules
    is_stale = job.relearn or is_outgrown or (known and known.has_lost_fields)
    kept = known if is_usable and not is_stale else None
    steady, arrivals = _read(store, scope, total, kept.learnt.mark if kept else None)
    documents = [*{identity(hit): hit for hit in (*arrivals, *steady)}.values()]
    categories = [Category(c.label, list(c.examples)) for c in job.categories if c.examples]
    fields = kept.learnt.fields if kept else collection.paths_in(documents)

    log.info("Learning topics from %s documents", f"{len(documents):,}")
    given: dict[str, Any] = _arguments(job) | {"fields": fields, "categories": categories}
    given["space"] = None if is_outgrown and not job.space else space
    warnings = known.warnings if known else ()
    if kept:
        topic_set = kept.taxonomy.topic_set.update(documents, categories=categories)
    elif known:
        topic_set = known.taxonomy.topic_set.relearn(documents, **given)
    else:
        topic_set = with_former_ids(store, scope, state, learn(documents, **given))
        topic_set, warnings = with_pins(topic_set, state.pins)

    taxonomy = Taxonomy(topic_set, {key: label for key, (label, _) in scope.categories.items()})
    finest = dict(zip(map(identity, documents), taxonomy.assign(documents), strict=True))
    reshuffled = _reshuffled(known, taxonomy, steady, finest, total) if known else {}
    if kept:  # what an update adds is made of arrivals
        reshuffled = {key: n for key, n in reshuffled.items() if key in kept.taxonomy.paths}
    seen = {topic.id: topic.first_seen for topic in state.topics}
    seen |= known.learnt.first_seen if known else {}
    data = topic_set.to_bytes()
    learnt = Learnt(
        blob=Blob.of(topics_blob_name(job.name), data),
        rules=rules,
        since=kept.learnt.since if kept else started,
        documents=kept.learnt.documents if kept else total,
        mark=Mark(scope.fingerprint, scope.start),
        fields=fields,
        by_query=taxonomy.by_query,
        first_seen={key: seen.get(key, started) for key in (*taxonomy.topics, *taxonomy.by_query)},
        examples=_examples(store, scope, taxonomy, finest),
        reshuffled=reshuffled,
    )
    is_stored = known and not known.data and known.learnt.blob == learnt.blob
    return Lesson(taxonomy, learnt, None if is_stored else data, Counter(finest.values()), warnings)


def _reshuffled(
    known: Lesson, new: Taxonomy, steady: list[Json], finest: dict[Identity, str], total: int
) -> dict[str, int]:
    """What each topic wins or loses by the change of the set alone, as the sample shows it."""
    moved = new.sizes(Counter(finest[identity(hit)] for hit in steady))
    moved.subtract(known.taxonomy.sizes(Counter(known.taxonomy.assign(steady))))
    unsettled = Counter(known.learnt.reshuffled)  # by a run that was stopped
    unsettled.update({key: round(n * total / len(steady)) for key, n in moved.items() if n})
    return dict(unsettled)


def _arguments(job: Job) -> dict[str, Any]:
    """A change in any of these calls for learning afresh."""
    settings = {k: v for k, v in vars(job.settings).items() if k not in _FOR_LISTS_ONLY}
    reading = {"query": words_of(job.query), "vectors": job.vector_field, "fields": job.fields}
    return settings | reading


def _read(
    store: Store, scope: Scope, total: int, since: Mark | None
) -> tuple[list[Json], list[Json]]:
    """A sample that stands for all the documents, and one of those written since the mark."""
    log.info("Sampling the documents")
    shards = max(index.count for index in scope.indices)
    if since is None or total <= FIT_SAMPLE:
        return stable_sample(store.client, scope.to_learn, FIT_SAMPLE, shards), []
    changed = scope.changed_since(since.checkpoint)
    drawn = (
        sample(store.client, part.narrow(scope.to_learn), _ARRIVALS // len(changed))
        for part in changed
    )
    arrivals = [hit for hits in drawn for hit in hits][:_ARRIVALS]
    return stable_sample(store.client, scope.to_learn, FIT_SAMPLE - _ARRIVALS, shards), arrivals


def _examples(
    store: Store, scope: Scope, taxonomy: Taxonomy, finest: dict[Identity, str]
) -> dict[str, list[tuple[str, str]]]:
    """The set's typical documents while they are in the sample, and else others from it."""
    members = defaultdict(list)
    for (index, document, _), key in finest.items():
        for shown in taxonomy.shown_in(key):
            members[shown].append((index, document))
    examples = {}
    for key, held in members.items():
        typical = {document: n for n, document in enumerate(taxonomy.topics[key].examples)}
        examples[key] = nsmallest(_EXAMPLES, held, key=lambda each: typical.get(each[1], inf))
    earlier: list[Json] = []
    for key, (_, query) in scope.categories.items():
        own = scope.to_assign.where({"bool": {"filter": query, "must_not": [*earlier]}})
        hits = hits_of(store.client, own.plus(_source=False), _EXAMPLES)
        examples[key] = [(hit["_index"], hit["_id"]) for hit in hits]
        earlier.append(query)
    return examples
