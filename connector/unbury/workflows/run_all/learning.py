"""Loads a job's topic set, and learns or updates it from a sample of the documents."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from math import inf
from typing import Any, NamedTuple

from msgspec import structs

from unbury.core.space.model import Space
from unbury.core.topic_set.api import TopicSet, learn
from unbury.errors import InputError, UnburyError
from unbury.files import load_topics
from unbury.limits import FIT_SAMPLE, MAX_CATEGORY_EXAMPLES
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.samples import stable_sample
from unbury.opensearch.reading.searches import Identity, count, hits_of, identity
from unbury.opensearch.store.blobs import Blob
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import JobState, Progress, SetRecord, topics_blob_name
from unbury.topics import Category
from unbury.workflows.chat import chat_namer
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job, digest
from unbury.workflows.jobs.queries import words_of
from unbury.workflows.run_all.drift import (
    check_new_indices_have_text,
    sample_changed,
    with_moved_text,
)
from unbury.workflows.run_all.inheriting import with_former_ids, with_pins
from unbury.workflows.run_all.scope import Scope, category_query
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy
from unbury.workflows.spaces import job_space

log = logging.getLogger(__name__)

_ARRIVALS = FIT_SAMPLE // 3  # of a large index's sample, so that a small new topic shows
_FEW, _OUTGROWN = 1000, 10  # a set from under 1,000 documents is relearnt at ten times as many
_EXAMPLES = 3
_FROM_FILE = "file:"  # starts the `rules` of a set that the job did not learn
_FOR_LISTS_ONLY = ("method", "explain", "delta", "weighting", "terms")


@dataclass(frozen=True)
class LearntSet:
    taxonomy: Taxonomy
    record: SetRecord
    data: bytes | None = None  # of the set, if it is yet to be stored
    sampled: dict[str, int] = field(default_factory=dict)  # documents by their finest topic
    reads_wrong_fields: bool = False  # one is gone from the index, or the text has moved
    moved: list[Json] = field(default_factory=list)  # documents whose text has moved
    prompts: list[str] | None = None  # that a dry run did not send


class GivenSet(NamedTuple):
    topic_set: TopicSet
    rules: str  # changes with the file, and with the fields that are read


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
    rules = _FROM_FILE + digest(file.sha256, fields, job.vector_field)
    return GivenSet(topic_set.with_fields(fields, job.vector_field), rules)


def stored_set(run: RunContext, scope: Scope) -> LearntSet | None:
    """Returns None if the job has no set, or --relearn is to replace one that is of no use."""
    store, job, state = run.store, run.job, run.state
    if not (record := state.learnt) or (job.topics and not state.assigned):  # no pins recorded yet
        return None
    taxonomy = load_taxonomy(store, record.blob, record.by_query)
    lost = [path for path in record.fields or () if path not in run.collection.paths]
    if not taxonomy or lost == record.fields:
        if job.relearn or job.topics:
            return None
        cause = f"reads {', '.join(lost)}, which {job.index} no longer has"
        raise UnburyError(
            f"This job's topic set {cause if taxonomy else f'is gone from {store.spaces}'}, so its "
            "tags stay as they are. Restore that, or run with --relearn, which then keeps IDs and "
            "pins, but no merges or hidden topics."
        )
    check_new_indices_have_text(run, scope, record.progress.checkpoint)
    data = None
    is_whole = set(record.blob.keys) <= store.ids(store.spaces, name=record.blob.name)
    # Only the local copy may be left, or labels may have been pinned on a result list since.
    if not (is_whole and state.assigned):
        topic_set = with_pins(run, taxonomy.topic_set)
        data, taxonomy = topic_set.to_bytes(), Taxonomy(topic_set, record.by_query)
        record = structs.replace(record, blob=Blob.of(record.blob.name, data))
    moved = with_moved_text(run, scope, record.fields) if record.fields and not job.topics else []
    if moved:
        fields = ", ".join(run.collection.paths_in(moved) or ())
        run.warnings += [f"Some documents now have their text in {fields}, so topics are relearnt."]
    return LearntSet(taxonomy, record, data, {}, bool(lost or moved), moved)


def learn_or_update(
    run: RunContext,
    scope: Scope,
    known: LearntSet | None,
    space: Space | None,
    from_file: GivenSet | None,
) -> LearntSet:
    """Updates the `known` set if it can be kept, and else learns afresh. Writes nothing."""
    job, state = run.job, run.state
    namer = chat_namer(job.namer_url, job.namer_model or "") if job.namer_url else job.namer
    total, rules = count(run.store.client, scope.to_learn), digest(_arguments(job))
    is_outgrown = known and known.record.documents < min(_FEW, total / _OUTGROWN)
    accepted = rules, _FROM_FILE  # a job that is no longer given its set goes on from that set
    is_usable = known and not known.taxonomy.is_empty and known.record.rules.startswith(accepted)
    is_stale = job.relearn or is_outgrown or (known and known.reads_wrong_fields)
    kept = known if is_usable and not is_stale else None
    if from_file:  # the stored copy has the corrections made since
        rules, is_outgrown = from_file.rules, False
        kept = known if known and known.record.rules == rules else None
    stable, arrivals = _read(run, scope, total, kept.record.progress if kept else None)
    moved = known.moved if known else []  # the sample may have none of them
    filled = []  # a sample of a large index may have too few of these
    if job.category_field and total > FIT_SAMPLE:
        filled = _sample(run, scope, {"exists": {"field": job.category_field}}, _ARRIVALS)
    documents = [*{identity(hit): hit for hit in (*moved, *arrivals, *filled, *stable)}.values()]
    categories = _categories(run, scope)
    fields = kept.record.fields if kept else run.collection.paths_in(documents)

    log.info("Learning topics from %s documents", f"{len(documents):,}")
    given: dict[str, Any] = _arguments(job) | {"fields": fields, "categories": categories}
    if is_outgrown and space:
        space = job_space(run, refit=True).space
    given |= {"space": space} if space else {"model": None}
    if from_file:
        topic_set = kept.taxonomy.topic_set if kept else from_file.topic_set
        fields = topic_set.fields
    elif kept:
        in_use = [] if total <= FIT_SAMPLE else _in_use(state)
        topic_set = kept.taxonomy.topic_set.update(documents, categories=categories, in_use=in_use)
    elif known:
        topic_set = known.taxonomy.topic_set.relearn(documents, **given)
    else:
        topic_set = with_pins(run, with_former_ids(run, scope, learn(documents, **given)))
    prompts = None
    if run.lease:
        topic_set = topic_set.name(documents, namer, job.namer_language)
    elif namer:
        prompts = topic_set.prompts(documents, job.namer_language)

    taxonomy = Taxonomy(topic_set, {key: label for key, (label, _) in scope.categories.items()})
    finest = dict(zip(map(identity, documents), taxonomy.assign(documents), strict=True))
    reshuffled = _reshuffled(state, known, taxonomy, stable, finest, total) if known else {}
    if kept:  # a topic that an update adds or wakes is made of arrivals
        shown = kept.taxonomy.paths.keys() - kept.taxonomy.topic_set.retired
        reshuffled = {key: n for key, n in reshuffled.items() if key in shown}
    seen = {topic.id: topic.first_seen for topic in state.topics}
    seen |= known.record.first_seen if known else {}
    data = topic_set.to_bytes()
    record = SetRecord(
        blob=Blob.of(topics_blob_name(job.name), data),
        rules=rules,
        since=kept.record.since if kept else run.started,
        documents=kept.record.documents if kept else total,
        progress=Progress(scope.fingerprint, scope.start),
        fields=fields,
        by_query=taxonomy.by_query,
        first_seen={key: seen.get(key, run.started) for key in taxonomy.topics},
        examples=_examples(run.store, scope, taxonomy, finest),
        reshuffled=reshuffled,
    )
    is_stored = known and not known.data and known.record.blob == record.blob
    sampled = Counter(finest.values())
    return LearntSet(taxonomy, record, None if is_stored else data, sampled, prompts=prompts)


def _categories(run: RunContext, scope: Scope) -> list[Category]:
    """Returns the categories that have examples, and warns of each that should have had."""
    categories = []
    for each in run.job.categories:
        examples: Sequence[str | Json]
        if isinstance(each.examples, tuple):
            examples = each.examples
        else:
            query = category_query(run.collection, each.label, each.examples)
            examples = _sample(run, scope, query, MAX_CATEGORY_EXAMPLES)
        if examples:
            categories.append(Category(each.label, examples))
        elif each.query is None:
            run.warnings += [f"The category {each.label!r} is left out, as it matches no example."]
    return categories


def _sample(run: RunContext, scope: Scope, query: Json, size: int) -> list[Json]:
    return stable_sample(run.store.client, scope.to_learn.where(query), size, scope.shards)


def _in_use(state: JobState) -> list[str] | None:
    """Returns the topics that had documents at the last run, or None if it did not count them."""
    if state.unfinished_pass or not state.assigned:
        return None
    return [key for key, documents in state.assigned.counts.total.items() if documents]


def _reshuffled(
    state: JobState,
    known: LearntSet,
    new: Taxonomy,
    stable: list[Json],
    finest: dict[Identity, str],
    total: int,
) -> dict[str, int]:
    """Estimates what each topic wins or loses by the change of the set alone. That is no growth."""

    def scaled(taxonomy: Taxonomy, topics: list[str]) -> Counter[str]:
        sizes = taxonomy.sizes(Counter(topics))
        return Counter({key: round(n * total / len(stable)) for key, n in sizes.items()})

    gains = scaled(new, [finest[identity(hit)] for hit in stable])
    try:
        gains.subtract(scaled(known.taxonomy, known.taxonomy.assign(stable)))
        gains.update(known.record.reshuffled)  # what a stopped run left unaccounted for
    except InputError:  # the old set cannot read the new vectors, so every change is put down to it
        gains.subtract(state.assigned.baseline if state.assigned else {})
    return {key: n for key, n in gains.items() if n}


def _arguments(job: Job) -> dict[str, Any]:
    """Returns the arguments of `learn`. A change in any of them calls for learning afresh."""
    settings = {k: v for k, v in vars(job.settings).items() if k not in _FOR_LISTS_ONLY}
    reading = {"query": words_of(job.query), "vectors": job.vector_field, "fields": job.fields}
    return (
        settings | reading | ({"category_field": job.category_field} if job.category_field else {})
    )


def _read(
    run: RunContext, scope: Scope, total: int, since: Progress | None
) -> tuple[list[Json], list[Json]]:
    """Returns a sample of all the documents and, of a large index, one of the newly written."""
    log.info("Sampling the documents")
    client, shards = run.store.client, scope.shards
    if since is None or total <= FIT_SAMPLE:
        return stable_sample(client, scope.to_learn, FIT_SAMPLE, shards), []
    arrivals = sample_changed(run, scope.to_learn, scope.changed_since(since.checkpoint), _ARRIVALS)
    return stable_sample(client, scope.to_learn, FIT_SAMPLE - _ARRIVALS, shards), arrivals


def _examples(
    store: Store, scope: Scope, taxonomy: Taxonomy, finest: dict[Identity, str]
) -> dict[str, list[tuple[str, str]]]:
    """Picks each topic's typical documents if they are in the sample, and else other members."""
    members = defaultdict(list)
    for (index, document, _), key in finest.items():
        for shown in taxonomy.paths[key]:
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
