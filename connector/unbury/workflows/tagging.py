"""Brings the tags on documents in line with a job's clusters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from opensearchpy import OpenSearch

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import Identity, count, identity
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lock
from unbury.opensearch.store.records import JobState
from unbury.opensearch.tags.safety import UnsafeToTagError, check_indices
from unbury.opensearch.tags.tagger import Edit, Tagger, Tags, holders_query
from unbury.workflows.jobs.job import Job
from unbury.workflows.report import Found

Places = tuple[int, ...]  # of a hit's clusters in the result


@dataclass(frozen=True)
class TagPlan:
    edits: list[Edit]
    strays: list[Identity]  # documents that carry the job's tags but are hits no more
    skipped: Counter[str]

    @property
    def counts(self) -> Counter[str]:
        planned = Counter(edit.outcome for edit in self.edits)
        return planned + self.skipped + Counter(untagged=len(self.strays))


def open_tagger(store: Store, job: Job) -> Tagger:
    """Raises if any index behind the job's cannot be tagged safely."""
    targets = check_indices(store.client, job.index, job.tag_field)
    return Tagger(store.client, job.name, job.tag_field, targets)


def tags_of(clusters: Sequence[Json], places: Places) -> Tags:
    chosen = [clusters[place] for place in places]
    names = (cluster[part] for cluster in chosen for part in ("label", "broader"))
    return tuple(cluster["id"] for cluster in chosen), tuple(filter(None, names))


def memberships(found: Found) -> dict[Identity, Places]:
    places: dict[Identity, Places] = {}
    for place, cluster in enumerate(found.result.clusters):
        for rank in cluster.ranks:
            key = identity(found.hits[rank - 1])
            places[key] = (*places.get(key, ()), place)
    return places


def holders(client: OpenSearch, state: JobState, index: str, field: str) -> Json:
    return holders_query(client, index, state.job, field, (topic.id for topic in state.topics))


def plan_tags(tagger: Tagger, found: Found, clusters: Sequence[Json], state: JobState) -> TagPlan:
    tags_for = cache(partial(tags_of, clusters))
    wanted = {key: tags_for(places) for key, places in memberships(found).items()}
    edits, skipped = tagger.plan(found.hits, wanted)
    query = holders(tagger.client, state, state.index, tagger.field)
    hits = set(map(identity, found.hits))
    strays = [key for key in tagger.find(query) if key not in hits]
    return TagPlan(edits, strays, skipped)


def note_targets(state: JobState, tagger: Tagger) -> None:
    state.tagged[tagger.field] = sorted({*state.tagged.get(tagger.field, ()), *tagger.targets})


def write_tags(lock: Lock, job: Job, tagger: Tagger, plan: TagPlan) -> Counter[str]:
    bulk = tagger.writer(lock.renew, job.writes_per_second)
    counts = plan.skipped + tagger.write(plan.edits, bulk) + tagger.untag(plan.strays, bulk)
    if plan.edits or plan.strays:
        tagger.refresh()
    return counts


def untag_elsewhere(
    lock: Lock, state: JobState, rate: float | None, keep: Tagger | None = None
) -> tuple[Counter[str], list[str]]:
    """Clears the job's tags wherever it once wrote them, but for the indices of `keep`.

    Returns the counts and, for each index that still has tags, the reason.
    """
    counts, reasons = Counter[str](), []
    for field, indices in list(state.tagged.items()):
        kept = keep.targets if keep and keep.field == field else {}
        for index in [index for index in indices if index not in kept]:
            try:
                counts += (here := _untag_index(lock, state, field, index, rate))
            except UnsafeToTagError as error:
                reasons.append(f"{index} keeps this job's tags, because {error.cause}.")
                continue
            if left := here["unsafe_numbers"] + here["busy"] + here["rejected"]:
                reasons.append(f"{left:,} documents in {index} could not be updated and keep tags.")
            else:
                indices.remove(index)
        if not indices:
            del state.tagged[field]
    return counts, reasons


def _untag_index(
    lock: Lock, state: JobState, field: str, index: str, rate: float | None
) -> Counter[str]:
    client = lock.store.client
    if not client.indices.exists(index=index):
        return Counter()
    client.indices.refresh(index=index)
    query = holders(client, state, index, field)
    if not count(client, index, query):
        return Counter()
    tagger = Tagger(client, state.job, field, check_indices(client, index, field))
    counts = tagger.untag(tagger.find(query), tagger.writer(lock.renew, rate))
    tagger.refresh()
    return counts
